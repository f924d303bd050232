loop_name: Clear Pyright errors
loop_slug: pyright
goal: Pyright reports no error.
motivation: While the type check is red, it cannot stop a new mistake.
target_scope: Files in which Pyright reports errors
target_identity_key: file
success_criteria:
  - say: Pyright reports no error in the file, and no other file has gained one
    by: discovery
  - say: No setting is changed, and no comment is added to silence an error
    by: [settings, no_suppressions]
  - say: The file keeps its code
    by: keep_code
  - say: Tests that passed still pass
    by: tests
human_only_blockers:
  - reason: The file is generated, so the fix belongs in its generator.
    when: grep -qsE -- '@generated|DO NOT EDIT' "$LOOP_TARGET_ID"
  - The fix needs a new package, such as type stubs, or another setting.
evidence_sources:
  - Pyright's messages, under findings in the target's record
fail_condition_rule: { threshold: 2, group_by: [target, symptom] }
write_mode: worker_owned_writes
runtime:
  isolation: worktree
