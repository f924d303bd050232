loop_name: Clear Ruff findings
loop_slug: ruff
goal: Ruff reports nothing.
motivation: Old findings hide new ones, so nobody reads the linter's output.
target_scope: Files in which ruff check finds something
target_identity_key: file
success_criteria:
  - say: Ruff reports nothing in the file
    by: discovery
  - say: No rule is turned off, and no comment is added to silence one
    by: [settings, no_suppressions]
  - say: The file keeps its code
    by: keep_code
  - say: Tests that passed still pass
    by: tests
human_only_blockers:
  - reason: The file is generated, so the fix belongs in its generator.
    when: grep -qsE -- '@generated|DO NOT EDIT' "$LOOP_TARGET_ID"
  - The rule is wrong for this code, so the settings should change.
evidence_sources:
  - Ruff's messages, under findings in the target's record
fail_condition_rule: { threshold: 2, group_by: [target, symptom] }
write_mode: worker_owned_writes
runtime:
  isolation: worktree
