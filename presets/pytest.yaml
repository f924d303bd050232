loop_name: Fix failing pytest tests
loop_slug: pytest
goal: Every pytest test passes.
motivation: While the suite is red, a new failure goes unnoticed.
target_scope: Test files that have a failing test, or that cannot be imported. The fix goes in the code under test.
target_identity_key: file
success_criteria:
  - say: Each test that failed in the file now runs and passes, and so does every test that passed before
    by: discovery
  - say: No test, fixture or setting is changed
    by: [protect, settings, keep_tests]
human_only_blockers:
  - The test itself is wrong or out of date.
  - The test needs a service, a secret or a package that is missing.
evidence_sources:
  - The failures, under findings in the target's record
fail_condition_rule: { threshold: 2, group_by: [target, symptom] }
local_proxy_command: none # discovery is the whole suite already
write_mode: worker_owned_writes
runtime:
  isolation: worktree
  guards: [keep_code, keep_tests, no_junk]
  # Tests are out of reach, so none can be skipped, deleted or made to expect the wrong answer.
  protect: ["{test_*,*_test}.py", "{test,tests}"]
