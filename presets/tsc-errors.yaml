# It checks tsconfig.json. For another project, add -p FILE to each tsc command.
loop_name: Clear type errors
loop_slug: tsc-errors
goal: tsc reports no error.
motivation: While the type check is red, it cannot stop a new mistake.
target_scope: Files in which tsc reports errors
target_discovery_command:
  # --listFiles shows that tsc got to the end and had something to check. The build info goes nowhere.
  run: |
    PATH=node_modules/.bin:$PATH
    tsc --noEmit --pretty false --incremental --tsBuildInfoFile /dev/null --listFiles | awk '
      /^error TS|^[^ ].*\.json\([0-9]+,[0-9]+\): error TS/ { print | "cat >&2"; broken = 1; next }
      /^[^ ]/ && sub(/\([0-9]+,[0-9]+\): error TS.*/, "") { if (!seen[$0]++) print; next }
      /^\// { checked = 1 }
      END { if (broken || !checked) { print "tsc did not check the project." | "cat >&2"; exit 3 } }'
  ok_exit_codes: [0, 1, 2] # tsc gives 1 or 2 for errors in the code
# Each line is a file, not an error: lines move, and one fix can end many errors or change their codes.
target_identity_key: line
success_criteria:
  - tsc reports no error in the file, with no option changed, no @ts- comment added and no new any
  - The file keeps its code and is still compiled
  - No other file has started to fail, and tests that passed still pass
human_only_blockers:
  - reason: The file is generated or installed, so the fix belongs where it comes from.
    when: '[[ $LOOP_TARGET_ID == *node_modules/* ]] || grep -q -- @generated "$LOOP_TARGET_ID"'
  - The fix needs a new package or another compiler option.
evidence_sources:
  - name: tsc's messages
    command: |
      PATH=node_modules/.bin:$PATH
      tsc --noEmit --pretty false --incremental --tsBuildInfoFile /dev/null |
        awk '/^[^ ]/ { ours = index($0, ENVIRON["LOOP_TARGET_ID"] "(") == 1 } ours'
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
  setup: test -e node_modules || ln -s "$LOOP_ROOT/node_modules" node_modules
  protect: [tsconfig*.json, .gitignore, package.json]
  checks:
    - name: keeps-code
      paths: &sources "*.{ts,tsx,mts,cts,js,jsx,mjs,cjs}"
      run: |
        size() { sed '/^[[:space:]]*\/\//d' | tr -d '[:space:]' | wc -c; }
        while IFS= read -r file; do
          before=$(git show "$LOOP_BASE:./$file" 2>/dev/null | size)
          test -f "$file" && (( $(size <"$file") * 3 >= before )) || { echo "$file lost most of its code"; exit 1; }
        done <<<"$LOOP_CHANGED_FILES"
    - name: no-suppression
      paths: *sources
      run: |
        found() { grep -aoiE '@ts-(ignore|nocheck|expect-error)|(^|[^[:alnum:]])as +(any|never|unknown +as)|[:<=|] *any([^[:alnum:]]|$)' | tr -cd '[:alpha:]@\n-' | sort; }
        while IFS= read -r file; do
          added=$(comm -13 <(git show "$LOOP_BASE:./$file" 2>/dev/null | found) <(found <"$file"))
          test -z "$added" || { echo "$file gained a @ts- comment, an any or a forced cast"; exit 1; }
        done <<<"$LOOP_CHANGED_FILES"
    # One syntax error (TS1nnn, TS17nnn) makes tsc keep quiet about all types. So a new one is refused even in a file that
    # was failing, and what comes to light when the last one is fixed is not held against the fix.
    - name: no-new-errors
      run: |
        PATH=$PWD/node_modules/.bin:$PATH
        failing() {
          tsc --noEmit --pretty false --incremental --tsBuildInfoFile /dev/null | sed -nE '
            s/\([0-9]+,[0-9]+\): error TS17?[0-9]{3}:.*/ (syntax)/p
            s/\([0-9]+,[0-9]+\): error TS.*//p' | sort -u
        }
        after=$(failing)
        test -n "$after" || exit 0
        copy=$(mktemp -d) && trap 'rm -rf "$copy"' EXIT && old=$copy/$(git rev-parse --show-prefix) &&
          git clone -q --shared --no-checkout "$(git rev-parse --show-toplevel)" "$copy" &&
          git -C "$copy" checkout -q "$(git rev-parse "$LOOP_BASE")" && ln -s "$PWD/node_modules" "$old" || exit
        before=$(cd "$old" && failing)
        test -z "$before" || grep -qv ' (syntax)$' <<<"$before" || exit 0
        added=$(comm -13 <(echo "$before") <(echo "$after"))
        test -z "$added" || { echo "Newly failing: $added"; exit 1; }
