loop_name: Shrink the bundle
loop_slug: bundle-size
goal: The bundle is as small as it can be made.
motivation: Every user downloads and parses every byte.
target_scope: The size of the bundle, in bytes
target_identity_key: name
success_criteria:
  - say: The bundle is smaller
    by: discovery
  - say: No feature or export is removed, and the build's settings stay as they are
    by: [keep_code, settings]
  - say: Tests that passed still pass
    by: tests
  - No code is moved out of the bundle, to be loaded at run time
human_only_blockers:
  - The only gain left is to drop a feature, or to change a dependency or the build.
evidence_sources:
  - The largest inputs of the bundle, as its bundler reports them
fail_condition_rule: { threshold: 3, group_by: [target, symptom] }
write_mode: worker_owned_writes
runtime:
  isolation: worktree
  improve: { direction: lower }
