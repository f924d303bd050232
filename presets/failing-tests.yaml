loop_name: Fix failing tests
loop_slug: failing-tests
goal: Every test passes.
motivation: While the suite is red, a new failure goes unnoticed.
target_scope: Test files that have a failing test, or that do not load. The fix goes in the code under test.
# The file, not the test: names repeat, and all of them vanish when the file does not load.
target_identity_key: file
success_criteria:
  - say: Each test that failed in the file now runs and passes, and so does every test that passed before
    by: discovery
  - say: No test, snapshot or setting is changed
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
  protect:
    - "*.{test,spec}.*"
    - "{test,tests,__tests__}"
    - "{*[-_]test,test-*,test}.{js,cjs,mjs,ts,cts,mts}"
    - __mocks__
