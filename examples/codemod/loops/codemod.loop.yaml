# A shell worker, with a blocker that keeps it off generated files.
version: 2
root: ..
loop_name: Replace substr with slice
loop_slug: codemod
goal: No file calls substr with one argument.
motivation: substr is deprecated.
target_scope: The files in src/ that call substr
target_discovery_command:
  run: grep -rl '\.substr(' src
  ok_exit_codes: [0, 1] # grep exits 1 when it finds nothing
target_identity_key: line
success_criteria: The call is gone and the file still parses
human_only_blockers:
  - reason: The file is generated. Change its generator.
    when: grep -q '@generated' "$LOOP_TARGET_ID"
evidence_sources: []
fail_condition_rule: 2 failures on the same target
write_mode: worker_owned_writes
runtime:
  # With two arguments the two differ, so such a file is left to get stuck.
  worker: perl -pi -e 's/\.substr\(([^,()]*)\)/.slice($1)/g' "$LOOP_TARGET_ID"
  verify: node --check "$LOOP_TARGET_ID"
  parallel: 4
