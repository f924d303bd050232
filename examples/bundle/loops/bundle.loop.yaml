# A number to improve: the size of a bundle that holds lodash. Of the worker's four ideas, one gains nothing and one
# breaks a test. First run: npm install && git init && git add -A && git commit -m start
version: 2
root: ..
loop_name: Shrink the bundle
loop_slug: bundle
goal: The bundle is at most 12,000 bytes.
motivation: Every visitor downloads it.
target_scope: The size of the minified bundle
target_discovery_command:
  run: |
    bytes=$(node_modules/.bin/esbuild src/index.js --bundle --minify --format=esm | wc -c)
    echo "bytes $bytes"
  format: metrics
target_identity_key: name
success_criteria:
  - say: The bundle is smaller
    by: discovery
  - say: It does what it did
    by: [tests, keep_code]
human_only_blockers: []
evidence_sources: []
fail_condition_rule: 3 failures on the same target
local_proxy_command: node --test
write_mode: worker_owned_writes
runtime:
  improve: { direction: lower, goal: 12000 }
  worker: ./shrink.sh
