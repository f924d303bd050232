loop_name: Clear mypy errors
loop_slug: mypy
goal: mypy reports no error.
motivation: While the type check is red, it cannot stop a new mistake.
target_scope: Files in which mypy reports errors
target_identity_key: file
success_criteria:
  - mypy reports no error in the file, with no setting changed, no annotation removed and no comment added to silence one
  - The file keeps its code, no other file has gained an error, and tests that passed still pass
human_only_blockers:
  - reason: The file is generated, so the fix belongs in its generator.
    when: grep -qE -- '@generated|DO NOT EDIT' "$LOOP_TARGET_ID"
  - The fix needs a new package, such as type stubs, or another setting.
evidence_sources:
  - mypy's messages, under findings in the target's record
fail_condition_rule: { threshold: 2, group_by: [target, symptom] }
write_mode: worker_owned_writes
runtime:
  isolation: worktree
  sandbox: auto
  guards: [keep_code, no_suppressions, keep_tests, no_junk]
  protect: [pyproject.toml, "{,.}mypy.ini", "{,.}pytest.{ini,toml}", setup.cfg, tox.ini, .gitignore]
