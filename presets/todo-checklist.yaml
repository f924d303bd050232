# Needs git, and a TODO.md that is committed. For another file, replace that name throughout.
loop_name: Work through TODO.md
loop_slug: todo-checklist
goal: Every item in TODO.md has been done and ticked.
motivation: A list of small jobs only grows unless something works through it.
target_scope: |
  The unticked items of the Markdown task lists in TODO.md, outside fenced code and comments. An item's id is the text on
  its first line. The second item with the same text gets "(2)" after it, and so on. An item with sub-items is listed
  only once they are all ticked.

# Ticked items are counted too, so that the number after a repeated text stays put.
# The octal bytes are byte order marks and the no-break space.
target_discovery_command: |
  LC_ALL=C awk '
    function fail(why) { print "TODO.md " why | "cat >&2"; failed = 1; exit 1 }
    function flush() { if (held != "") print held; held = "" }
    NR == 1 { sub("^\357\273\277", "") }
    { gsub("\302\240", " "); sub(/[ \t\r]+$/, "") }
    /\r/ || (NR == 1 && $0 ~ "^(\377\376|\376\377)") { fail("must be saved as UTF-8, with LF or CRLF line ends.") }
    !match($0, /[^ \t>]/) { next }
    { depth = RSTART; text = substr($0, depth); listed = sub(/^([-*+]|[0-9]+[.)])[ \t]+/, "", text) }
    fence { if (!listed && index(text, fence) == 1 && text ~ /^(`+|~+)$/) fence = ""; next }
    comment || text ~ /^<!--/ { comment = text !~ /-->/; next }
    depth <= heldDepth { flush() }
    text ~ /^(```+[^`]*$|~~~)/ { match(text, /^(`+|~+)/); fence = substr(text, 1, RLENGTH); next }
    listed && text ~ /^\[[ xX]\][ \t]/ {
      unticked = text ~ /^\[ /
      sub(/^...[ \t]+/, "", text)
      id = text
      for (n = 2; id in seen; n++) id = text " (" n ")"
      seen[id]
      if (unticked) { held = id; heldDepth = depth }
    }
    END {
      if (failed) exit 1
      if (fence || comment) fail("ends inside fenced code or a comment, which may hide items. Close it.")
      flush()
    }' <TODO.md
target_identity_key: line

success_criteria:
  - What the item asks for has been done, in files other than TODO.md, unless its sub-items have already done it
  - say: The item's box is ticked, and nothing else in TODO.md has changed
    by: one_tick
  - say: Tests that passed still pass
    by: tests

human_only_blockers:
  - The item is unclear, or needs a decision
  - The item is already done, or its work is outside this repository

evidence_sources:
  - name: The whole list
    command: cat TODO.md

fail_condition_rule: 3 failures on the same (target, symptom) pair
write_mode: worker_owned_writes

runtime:
  instructions: |
    To work on one, find it in TODO.md, read what is written around it, do what it asks, and change its `[ ]` to `[x]`.
  allow: [git mv, git rm]
  # One at a time, since a later item often builds on an earlier one.
  isolation: worktree
  # An item may ask for any change, such as a new dependency.
  may_edit: ["**"]
  # Discovery must stop listing the target, so the one tick can only be its own.
  guards: [{ one_tick: TODO.md }]
