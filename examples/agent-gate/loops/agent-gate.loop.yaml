# An agent with a test gate, whose failure goes back into the same conversation.
# It needs claude, and a commit: git init && git add -A && git commit -m start
version: 2
root: ..
loop_name: Make the tests pass
loop_slug: agent-gate
goal: Every test file passes.
motivation: A red suite hides new faults.
target_scope: The failing files in test/
target_discovery_command: for file in test/*; do node --test "$file" >/dev/null || echo "$file"; done
target_identity_key: line
success_criteria: The test file passes, and no test was changed
human_only_blockers: []
evidence_sources:
  - name: The failure
    command: node --test "$LOOP_TARGET_ID"
fail_condition_rule: 3 failures on the same (target, symptom) pair
write_mode: worker_owned_writes
runtime:
  isolation: worktree
  protect: test/
  steps:
    - retry:
        max: 3
        do:
          - id: fix
            agent: prompts/fix.md
          - check: node --test "$LOOP_TARGET_ID"
