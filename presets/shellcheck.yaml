loop_name: Clear ShellCheck findings
loop_slug: shellcheck
goal: ShellCheck reports nothing.
motivation: A script with an unquoted variable works until the day that a name has a space in it.
target_scope: Shell scripts that git tracks, and in which ShellCheck finds something
target_identity_key: file
success_criteria:
  - say: ShellCheck reports nothing in the script
    by: discovery
  - say: No check is turned off, and no disable directive is added
    by: [settings, no_suppressions]
  - say: The script keeps its code
    by: keep_code
  - say: Tests that passed still pass
    by: tests
human_only_blockers:
  - reason: The script is generated, so the fix belongs in its generator.
    when: grep -qsE -- '@generated|DO NOT EDIT' "$LOOP_TARGET_ID"
  - The script is right as it is, so the finding should be silenced.
evidence_sources:
  - ShellCheck's messages, under findings in the target's record
fail_condition_rule: { threshold: 2, group_by: [target, symptom] }
write_mode: worker_owned_writes
runtime:
  isolation: worktree
