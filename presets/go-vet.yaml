loop_name: Clear go vet findings
loop_slug: go-vet
goal: go vet reports nothing.
motivation: Most of what go vet reports is a bug, and old reports hide new ones.
target_scope: Files in which go vet finds something
target_identity_key: file
success_criteria:
  - say: go vet reports nothing in the file
    by: discovery
  - say: No build constraint is added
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
  - go vet's messages, under findings in the target's record
fail_condition_rule: { threshold: 2, group_by: [target, symptom] }
write_mode: worker_owned_writes
runtime:
  isolation: worktree
