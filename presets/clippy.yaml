loop_name: Clear Clippy warnings
loop_slug: clippy
goal: Clippy reports nothing.
motivation: Old warnings hide new ones, so nobody reads the linter's output.
target_scope: Files in which cargo clippy reports a warning or an error
target_identity_key: file
success_criteria:
  - say: Clippy reports nothing in the file
    by: discovery
  - say: No lint is turned off, and no allow or expect attribute is added
    by: [settings, no_suppressions]
  - say: The file keeps its code
    by: keep_code
  - say: Tests that passed still pass
    by: tests
human_only_blockers:
  - The file is generated, so the fix belongs in its generator.
  - The lint is wrong for this code, or its fix would change a public interface.
evidence_sources:
  - Clippy's messages, under findings in the target's record
fail_condition_rule: { threshold: 2, group_by: [target, symptom] }
write_mode: worker_owned_writes
runtime:
  isolation: worktree
