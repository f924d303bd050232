# Targets that stay listed: verify says which are done, and a failed migration is rolled back.
version: 2
root: ..
loop_name: Migrate every tenant
loop_slug: migrate
goal: Every tenant's database has the plan column.
motivation: The next release reads that column.
target_scope: The tenants in tenants.txt
target_discovery_command: cat tenants.txt
target_identity_key: line
success_criteria: The column can be selected
human_only_blockers: []
evidence_sources: []
fail_condition_rule: 3 failures on the same (target, symptom) pair
write_mode: worker_owned_writes
runtime:
  done_when: verified
  verify: sqlite3 "$LOOP_TARGET_ID.db" 'SELECT plan FROM accounts'
  steps:
    - run: sqlite3 "$LOOP_TARGET_ID.db" .dump >"$LOOP_TARGET_ID.backup"
    - try:
        do:
          - run: sqlite3 -bail "$LOOP_TARGET_ID.db" <migration.sql
        catch:
          - run: rm "$LOOP_TARGET_ID.db" && sqlite3 "$LOOP_TARGET_ID.db" <"$LOOP_TARGET_ID.backup"
          - blocked: "The migration was rolled back: {{iter.previous}}"
        finally:
          - run: rm "$LOOP_TARGET_ID.backup"
