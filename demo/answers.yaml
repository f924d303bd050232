loop_name: Clear lint errors
loop_slug: lint
goal: ESLint reports no error in src/.
motivation: Old errors hide new ones, so nobody reads the linter's output.
target_scope: Files in src/ that have ESLint errors
target_discovery_command:
  run: eslint --quiet --format json src
  ok_exit_codes: [0, 1] # ESLint exits 1 when it finds something
target_identity_key: filePath
success_criteria:
  - ESLint passes on the file with no rule turned off
  - The tests still pass
human_only_blockers:
  - reason: The file is generated, so the fix belongs in its generator.
    when: grep -q @generated "$LOOP_TARGET_ID"
evidence_sources:
  - name: ESLint's messages
    command: eslint "$LOOP_TARGET_ID"
fail_condition_rule: 3 failures on the same (target, symptom) pair
local_proxy_command: node --test
write_mode: worker_owned_writes
runtime:
  # Without its closing count, ESLint's last line is an error, which makes a better symptom.
  worker: eslint --fix "$LOOP_TARGET_ID" | sed '/ problem/d'
  parallel: 2
