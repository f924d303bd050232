# Each CSV file in the inbox is a target, and each of its rows an iteration.
version: 2
root: ..
loop_name: Write the welcome letters
loop_slug: csv-batch
goal: The inbox is empty.
motivation: Sign-ups arrive as spreadsheets.
target_scope: The CSV files in inbox/
target_discovery_command: find inbox -name '*.csv'
target_identity_key: line
success_criteria: Every subscriber in the file has a letter
human_only_blockers: []
evidence_sources: []
fail_condition_rule: 3 failures on the same (target, symptom) pair
write_mode: worker_owned_writes
runtime:
  isolation: none # The letters are output, and not a change to commit.
  steps:
    - for_each:
        in: { file: "{{target.id}}" }
        as: row
        parallel: 8
        skip_if: vars.row.subscribed != "yes"
        do:
          - run: node letter.mjs # The row arrives as JSON, in LOOP_VAR_ROW.
    - run: mkdir -p done && mv "$LOOP_TARGET_ID" done/
