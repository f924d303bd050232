loop_name: Clear ESLint errors
loop_slug: eslint
goal: ESLint reports no error.
motivation: Old errors hide new ones, so nobody reads the linter's output.
target_scope: Files that have ESLint errors. Warnings are left alone.
# The file, not the error: lines move, and a syntax error hides all the others.
target_identity_key: file
success_criteria:
  - say: ESLint reports no error in the file
    by: discovery
  - say: No rule is turned off, and no comment is added to silence one
    by: [settings, no_suppressions]
  - say: The file keeps its code
    by: keep_code
  - say: Tests that passed still pass
    by: tests
human_only_blockers:
  - reason: The file is generated, so the fix belongs in its generator.
    when: grep -qs -- @generated "$LOOP_TARGET_ID"
  - The rule is wrong for this code, so the config should change.
evidence_sources:
  - ESLint's messages, under findings in the target's record
fail_condition_rule: { threshold: 2, group_by: [target, symptom] }
write_mode: worker_owned_writes
runtime:
  isolation: worktree
