loop_name: Clear Ruff findings
loop_slug: ruff
goal: Ruff reports nothing.
motivation: Old findings hide new ones, so nobody reads the linter's output.
target_scope: Files in which ruff check finds something
target_discovery_command:
  # Without the first two options, a setting could make it edit the files that it is only meant to list.
  run: PATH=$PWD/.venv/bin:$PATH ruff check --no-fix --no-fix-only --no-cache --output-format sarif
  format: sarif
target_identity_key: file
success_criteria:
  - Ruff reports nothing in the file, with no rule turned off and no noqa comment added
  - The file keeps its code, and tests that passed still pass
human_only_blockers:
  - reason: The file is generated, so the fix belongs in its generator.
    when: grep -qE -- '@generated|DO NOT EDIT' "$LOOP_TARGET_ID"
  - The rule is wrong for this code, so the settings should change.
evidence_sources:
  - Ruff's messages, under findings in the target's record
fail_condition_rule: { threshold: 2, group_by: [target, symptom] }
local_proxy_command: PATH=$PWD/.venv/bin:$PATH pytest -q
write_mode: worker_owned_writes
runtime:
  allow: [ruff check, .venv/bin/ruff check, pytest, .venv/bin/pytest, python -m pytest]
  workers:
    - worker: PATH=$PWD/.venv/bin:$PATH xargs -0 ruff check --fix --exit-zero --no-cache --quiet -- <"$LOOP_BATCH_IDS"
      batch: all
  isolation: worktree
  copy: [.venv]
  sandbox: auto
  guards: [keep_code, no_suppressions, keep_tests, no_junk]
  protect: [pyproject.toml, "{,.}ruff.toml", "{,.}pytest.{ini,toml}", setup.cfg, tox.ini, .gitignore, .ignore]
