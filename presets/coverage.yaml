loop_name: Raise test coverage
loop_slug: coverage
goal: The tests cover all the code that they can.
motivation: Code that no test runs can break unnoticed.
target_scope: The share of lines that the tests run, in percent
target_identity_key: name
success_criteria:
  - say: The tests run more of the code
    by: discovery
  - say: Each new test asserts something, and no test is weakened
    by: keep_tests
  - say: Only tests change, and nothing is excluded from the count
    by: [only, no_suppressions, settings]
  - say: Tests that passed still pass
    by: tests
human_only_blockers:
  - A new test shows that the code is wrong.
  - What is left needs a service, a secret or a package that is missing.
evidence_sources:
  - The lines that no test runs, as the coverage tool reports them
fail_condition_rule: { threshold: 3, group_by: [target, symptom] }
write_mode: worker_owned_writes
runtime:
  isolation: worktree
  improve: { direction: higher }
  guards:
    - keep_code
    - no_suppressions
    - keep_tests
    - no_junk
    - only: ["{test,tests,__tests__}", "*.{test,spec}.*", "test_*.py", "*_test.{py,go}", testdata]
