# It checks tsconfig.json. For another project, add -p FILE to each tsc command.
loop_name: Clear type errors
loop_slug: tsc-errors
goal: tsc reports no error.
motivation: While the type check is red, it cannot stop a new mistake.
target_scope: Files in which tsc reports errors
target_discovery_command:
  # With only references, tsc would pass without checking anything. The build info goes nowhere.
  run: |
    PATH=node_modules/.bin:$PATH
    config=$(tsc --showConfig) || { echo "$config" >&2; exit 3; }
    [[ $config == *'"files"'* ]] || { echo "tsconfig.json takes in no file. Add -p FILE to each tsc command." >&2; exit 3; }
    tsc --noEmit --emitDeclarationOnly false --pretty false --incremental --tsBuildInfoFile /dev/null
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
  - reason: The error is in the compiler's options, which a worker may not change.
    when: "[[ $LOOP_TARGET_ID == . || $LOOP_TARGET_ID == *tsconfig*.json ]]"
  - The fix needs a new package or another compiler option.
evidence_sources:
  - tsc's messages, under findings in the target's record
fail_condition_rule: { threshold: 2, group_by: [target, symptom] }
local_proxy_command: npm test
write_mode: worker_owned_writes
runtime:
  allow: [npx tsc, node_modules/.bin/tsc, npm test]
  # A file that only an import brings in would leave the list with that import.
  verify: |
    PATH=node_modules/.bin:$PATH
    test -s "$LOOP_TARGET_ID" && tsc --listFilesOnly | grep -xF "$(pwd -P)/$LOOP_TARGET_ID" >/dev/null ||
      { echo "The file is gone, empty or no longer compiled"; exit 1; }
  isolation: worktree
  copy: [node_modules]
  sandbox: auto
  guards: [keep_code, no_suppressions, keep_tests, no_junk]
  protect: [tsconfig*.json, .gitignore, package.json]
