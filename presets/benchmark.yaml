loop_name: Speed up the benchmark
loop_slug: benchmark
goal: The benchmark is as fast as it can be made.
motivation: Its users wait for it.
target_scope: The time that each benchmark takes
target_identity_key: name
success_criteria:
  - say: It is faster by more than noise accounts for, and no other benchmark is slower
    by: discovery
  - say: The benchmark, its input and its clock stay as they are
    by: [settings, clock]
  - say: No feature is removed, and tests that passed still pass
    by: [keep_code, tests]
  - The gain holds for other inputs than the benchmark's
human_only_blockers:
  - The only gain left is to change what the code does, or a dependency.
evidence_sources:
  - A profile of the benchmark
fail_condition_rule: { threshold: 3, group_by: [target, symptom] }
write_mode: worker_owned_writes
runtime:
  isolation: worktree
  improve: { direction: lower }
