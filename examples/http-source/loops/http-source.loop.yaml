# Items from a paged API, with a secret. Start it with: node api.mjs & API_TOKEN=example-token create-loop run
version: 2
root: ..
loop_name: Archive every project
loop_slug: http-source
goal: Every project's tickets are in archive/.
motivation: The tracker is being shut down.
target_scope: The projects in projects.txt with no archive
target_discovery_command: while read -r name; do [ -d "archive/$name" ] || echo "$name"; done <projects.txt
target_identity_key: line
success_criteria: The archive has a file for each ticket
human_only_blockers: []
evidence_sources: []
fail_condition_rule: 3 failures on the same (target, symptom) pair
write_mode: worker_owned_writes
runtime:
  steps:
    - run: mkdir -p archive "partial/$LOOP_TARGET_ID"
    - for_each:
        in:
          http:
            url: http://127.0.0.1:8642/projects/{{target.id}}/tickets
            headers: { Authorization: "Bearer {{env.API_TOKEN}}" }
          select: tickets
        as: ticket
        do:
          - run: echo "$LOOP_VAR_TICKET" >"partial/$LOOP_TARGET_ID/$LOOP_ITERATION.json"
    - run: mv "partial/$LOOP_TARGET_ID" archive/
