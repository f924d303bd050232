# Needs sqlite3 3.38 or later. It expects queue.db to hold this table; replace the names throughout to suit yours.
#
#   jobs (id, status, payload, last_error, finished_at)    status is queued, running, done or dead
#
# Each command reads the job's record from stdin, as JSON, so no id is ever part of the SQL.
# -readonly keeps a missing database from being created, and .timeout waits for a busy one.
loop_name: Revive dead jobs
loop_slug: sqlite-queue
goal: Every dead job in queue.db has been run again and has finished.
motivation: A dead job is work that somebody asked for and that never happened.
target_scope: |
  The rows of the table `jobs` in queue.db whose `status` is `dead`.

target_discovery_command: |
  sqlite3 -init /dev/null -batch -readonly -cmd '.timeout 5000' queue.db "
    SELECT json_object('id', id, 'payload', CAST(payload AS TEXT), 'last_error', last_error, 'finished_at', finished_at)
    FROM jobs WHERE status = 'dead' ORDER BY id"
target_identity_key: id

success_criteria:
  - say: The job is `done`, with a new `finished_at` and its payload unchanged
    by: verify
  - The queue's own runner ran it, and no other job was touched

human_only_blockers:
  - The payload is wrong, or the job should no longer run
  - Running it again could repeat something that cannot be undone, such as a payment or an email
  - A secret is missing or has expired

evidence_sources:
  - name: The job, and how many dead jobs share its error
    command: |
      sqlite3 -init /dev/null -batch -readonly -cmd '.timeout 5000' -line queue.db "
        SELECT *, (SELECT count(*) FROM jobs WHERE status = 'dead' AND last_error IS job.last_error) AS dead_with_this_error
        FROM jobs AS job WHERE id = CAST(readfile('/dev/stdin') AS TEXT) ->> 'id'" <"$LOOP_TARGET_FILE"
  - The code that runs this kind of job, and the runner's log

fail_condition_rule: 3 failures on the same (target, symptom) pair
# Name your test command here, to have it run at the end.
local_proxy_command: none
write_mode: worker_owned_writes

runtime:
  instructions: |
    To work on one, find why it died and fix that. Then set its `status` to `queued` in the live queue.db, and stop.
    The loop waits for the queue's own runner to take the job.
  allow: [sqlite3]
  # A job may send a payment or an email. Set this to true if every kind of job can run twice.
  safe_to_repeat: false
  # So that a backlog does not flood the runner.
  rate: 60/m
  # Add a line for each service that the jobs call, such as: curl -fsS "$SERVICE_URL/health"
  # A missing database is a mistake, which discovery reports, and no outage to wait for.
  health: |
    test ! -e queue.db || sqlite3 -init /dev/null -batch -readonly -cmd '.timeout 5000' queue.db "SELECT 1 FROM jobs LIMIT 1"
  mutable_state: [queue.db]

  # Queues the job in the copy. To see it run there, add a last line that starts your runner on the copy.
  probe: |
    sqlite3 -init /dev/null -batch -line "$LOOP_STATE_DIR/queue.db" "
      UPDATE jobs SET status = 'queued'
      WHERE id = CAST(readfile('/dev/stdin') AS TEXT) ->> 'id' RETURNING *" <"$LOOP_TARGET_FILE"

  # Exit 75 means that the database could not be read. That is "could not tell", never "no".
  pending: |
    status=$(sqlite3 -init /dev/null -batch -readonly -cmd '.timeout 5000' queue.db "
      SELECT status FROM jobs WHERE id = CAST(readfile('/dev/stdin') AS TEXT) ->> 'id'" <"$LOOP_TARGET_FILE") || exit 75
    [ "$status" = queued ] || [ "$status" = running ]

  # A new finished_at is the sign that the runner, and not an UPDATE, made the job done.
  verify: |
    problem=$(sqlite3 -init /dev/null -batch -readonly -cmd '.timeout 5000' queue.db "
      SELECT CASE
        WHEN id IS NULL THEN 'the job was deleted'
        WHEN CAST(payload AS TEXT) IS NOT record ->> 'payload' THEN 'its payload was changed'
        WHEN status = 'dead' THEN 'dead: ' || replace(coalesce(last_error, 'no error recorded'), char(10), ' ')
        WHEN status IS NOT 'done' THEN 'its status is ' || quote(status)
        WHEN finished_at IS NULL OR finished_at IS record ->> 'finished_at' THEN 'it was marked done without being run'
      END
      FROM (SELECT CAST(readfile('/dev/stdin') AS TEXT) AS record) LEFT JOIN jobs ON id = record ->> 'id'
    " <"$LOOP_TARGET_FILE") || exit 75
    [ -z "$problem" ] || { echo "$problem"; exit 1; }
