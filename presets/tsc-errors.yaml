loop_name: Clear type errors
loop_slug: tsc-errors
goal: tsc reports no error.
motivation: While the type check is red, it cannot stop a new mistake.
target_scope: Files in which tsc reports errors
# The file, not the error: lines move, and one fix can end many errors or change their codes.
target_identity_key: file
success_criteria:
  - say: tsc reports no error in the file, and no other file has gained one
    by: discovery
  - say: No option is changed, and no @ts- comment or any is added
    by: [settings, no_suppressions]
  - say: The file keeps its code
    by: keep_code
  - say: The file is still compiled
    by: verify
  - say: Tests that passed still pass
    by: tests
human_only_blockers:
  - reason: The file is generated or installed, so the fix belongs where it comes from.
    when: '[[ $LOOP_TARGET_ID == *node_modules/* ]] || grep -qs -- @generated "$LOOP_TARGET_ID"'
  - reason: The error is in the compiler's options, which a worker may not change.
    when: "[[ $LOOP_TARGET_ID == . || $LOOP_TARGET_ID == *tsconfig*.json ]]"
  - The fix needs a new package or another compiler option.
evidence_sources:
  - tsc's messages, under findings in the target's record
fail_condition_rule: { threshold: 2, group_by: [target, symptom] }
write_mode: worker_owned_writes
runtime:
  isolation: worktree
