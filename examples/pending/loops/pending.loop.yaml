# The result comes later. While pending holds, a target gets no verdict and no second attempt, even across runs.
version: 2
root: ..
loop_name: Export every month
loop_slug: pending
goal: Every month has an export.
motivation: Each export is slow, and must not be asked for twice.
target_scope: The months in months.txt with no file in exports/
target_discovery_command: while read -r month; do [ -e "exports/$month.csv" ] || echo "$month"; done <months.txt
target_identity_key: line
success_criteria: The month's export exists
human_only_blockers: []
evidence_sources: []
fail_condition_rule: 2 failures on the same target
write_mode: worker_owned_writes
runtime:
  worker: ./exporter.sh request "$LOOP_TARGET_ID"
  pending: ./exporter.sh is-busy "$LOOP_TARGET_ID"
  backoff: 200ms
  notify: echo "$LOOP_TARGET_ID is $LOOP_STATUS" >>pages.log
