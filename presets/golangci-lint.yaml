loop_name: Clear golangci-lint findings
loop_slug: golangci-lint
goal: golangci-lint reports nothing.
motivation: Old findings hide new ones, so nobody reads the linter's output.
target_scope: Files in which golangci-lint finds something
target_identity_key: file
success_criteria:
  - say: golangci-lint reports nothing in the file
    by: discovery
  - say: No linter is turned off, and no nolint comment or build constraint is added
    by: [settings, no_suppressions]
  - say: The file keeps its code
    by: keep_code
  - say: Tests that passed still pass
    by: tests
human_only_blockers:
  - reason: The file is generated, so the fix belongs in its generator.
    when: grep -qsE -- '^// Code generated .* DO NOT EDIT' "$LOOP_TARGET_ID"
  - The fix would change a public interface.
evidence_sources:
  - golangci-lint's messages, under findings in the target's record
fail_condition_rule: { threshold: 2, group_by: [target, symptom] }
write_mode: worker_owned_writes
runtime:
  isolation: worktree
