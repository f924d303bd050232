# It checks tsconfig.json. For another project, add -p FILE to each tsc command.
loop_name: Clear type errors
loop_slug: tsc-errors
goal: tsc reports no error.
motivation: While the type check is red, it cannot stop a new mistake.
target_scope: Files in which tsc reports errors
target_discovery_command:
  # The build info goes nowhere. --listFiles shows that tsc had something to check, and a broken config lists nothing.
  run: |
    PATH=node_modules/.bin:$PATH
    tsc --noEmit --emitDeclarationOnly false --pretty false --incremental --tsBuildInfoFile /dev/null --listFiles | awk '
      /^error TS|^[^ ].*\.json\([0-9]+,[0-9]+\): error TS/ { print | "cat >&2"; broken = 1 }
      /^\// { checked = 1; next }
      { print }
      END { if (broken || !checked) { print "tsc did not check the project." | "cat >&2"; exit 3 } }'
  format: tsc
# The file, not the error: lines move, and one fix can end many errors or change their codes.
target_identity_key: file
success_criteria:
  - tsc reports no error in the file, with no option changed, no @ts- comment added and no new any
  - The file keeps its code and is still compiled
  - No other file has gained an error, and tests that passed still pass
human_only_blockers:
  - reason: The file is generated or installed, so the fix belongs where it comes from.
    when: '[[ $LOOP_TARGET_ID == *node_modules/* ]] || grep -q -- @generated "$LOOP_TARGET_ID"'
  - The fix needs a new package or another compiler option.
evidence_sources:
  - tsc's messages, under findings in the target's record
fail_condition_rule: { threshold: 2, group_by: [target, symptom] }
# The test script that `npm init` writes only fails.
local_proxy_command: if test -f package.json && ! grep -q 'no test specified' package.json; then npm test --if-present; fi
write_mode: worker_owned_writes
runtime:
  # A file that only an import brings in would leave the list with that import.
  verify: |
    PATH=node_modules/.bin:$PATH
    test -s "$LOOP_TARGET_ID" && tsc --listFilesOnly | grep -xF "$(pwd -P)/$LOOP_TARGET_ID" >/dev/null ||
      { echo "The file is gone, empty or no longer compiled"; exit 1; }
  isolation: worktree
  copy: [node_modules]
  protect: [tsconfig*.json, .gitignore, package.json]
  checks:
    # It compares the sizes of each file before and after, without white space and // comments.
    - name: keeps-code
      paths: &sources "*.{ts,tsx,mts,cts,js,jsx,mjs,cjs}"
      run: |
        tr '\n' '\0' <<<"$LOOP_CHANGED_FILES" |
          xargs -0 git --literal-pathspecs diff-index --text --no-prefix -U9999999 "$LOOP_BASE" -- | LC_ALL=C awk '
            /^diff / { file = substr($0, 12, (length($0) - 12) / 2); inHunk = 0 }
            !inHunk { inHunk = /^@@/; next }
            /^[ +-]/ && !/^.[ \t]*\/\// {
              size = gsub(/[^ \t\r]/, "&") - !/^ /
              if (!/^[+]/) before[file] += size
              if (!/^-/) after[file] += size
            }
            END {
              for (file in before) if (after[file] * 3 < before[file]) { print file " lost most of its code"; lost = 1 }
              exit lost
            }'
    - name: no-suppression
      paths: *sources
      run: |
        pattern='@ts-(ignore|nocheck|expect-error)|(^|[^[:alnum:]])as +(any|never|unknown +as)|[:<=|] *any([^[:alnum:]]|$)'
        found() { grep -aoiE "$pattern" | tr -cd '[:alpha:]@\n-' | sort; }
        while IFS= read -r file; do
          added=$(comm -13 <(git show "$LOOP_BASE:./$file" 2>/dev/null | found) <(found <"$file"))
          test -z "$added" || { echo "$file gained a @ts- comment, an any or a forced cast"; exit 1; }
        done < <(tr '\n' '\0' <<<"$LOOP_CHANGED_FILES" | xargs -0 grep -alsiE -- "$pattern")
