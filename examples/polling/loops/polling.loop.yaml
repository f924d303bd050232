# Start something slow, then poll until it ends.
version: 2
root: ..
loop_name: Deploy every service
loop_slug: polling
goal: Every service is live.
motivation: Deploys take minutes, and nobody should watch them.
target_scope: The services in services.txt that are not live
target_discovery_command: while read -r name; do [ "$(./platform.sh state "$name")" = live ] || echo "$name"; done <services.txt
target_identity_key: line
success_criteria: The platform reports the service as live
human_only_blockers: []
evidence_sources: []
fail_condition_rule: 3 failures on the same (target, symptom) pair
write_mode: worker_owned_writes
runtime:
  parallel: 2
  steps:
    - run: ./platform.sh deploy "$LOOP_TARGET_ID"
    - repeat_until:
        if: last.value != "deploying"
        max: 60
        delay: 250ms
        do:
          - run: ./platform.sh state "$LOOP_TARGET_ID"
