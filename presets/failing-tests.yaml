# For Vitest. Jest writes the same report: replace each "vitest run --reporter=json --no-cache" with "jest --json".
loop_name: Fix failing tests
loop_slug: failing-tests
goal: Every test passes.
motivation: While the suite is red, a new failure goes unnoticed.
target_scope: Test files that have a failing test, or that do not load. The fix goes in the code under test.
# The report goes to a file because tests print. CI=true keeps snapshots from being written.
target_discovery_command: |
  report=$(mktemp) && trap 'rm -f "$report"' EXIT
  CI=true node_modules/.bin/vitest run --reporter=json --no-cache --outputFile="$report" ${LOOP_TARGET_ID:+"./$LOOP_TARGET_ID"} >&2
  status=$?
  test -s "$report" && node -e '
    const files = JSON.parse(fs.readFileSync(0, "utf8")).testResults.filter(({ status }) => status === "failed");
    if (files.length === 0 && process.argv[1] !== "0") {
      console.error("The run failed, but no test file did: there is none, or an error was not handled.");
      process.exit(1);
    }
    for (const { name, assertionResults } of files) {
      const failing = assertionResults.filter(({ status }) => status === "failed").map(({ fullName }) => fullName);
      console.log(JSON.stringify({ file: name, failing }));
    }' "$status" <"$report"
# The file, not the test: names repeat, and all of them vanish when the file does not load.
target_identity_key: file
success_criteria:
  - Each test that failed in the file now runs and passes, with no test, snapshot or config changed
  - Every test that passed before still passes
human_only_blockers:
  - The test itself is wrong or out of date.
  - The test needs a service, a secret or a package that is missing.
evidence_sources:
  - name: The failures
    command: |
      report=$(mktemp) && trap 'rm -f "$report"' EXIT
      CI=true node_modules/.bin/vitest run --reporter=json --no-cache --outputFile="$report" "./$LOOP_TARGET_ID"
      node -e '
        for (const { message, assertionResults } of JSON.parse(fs.readFileSync(0, "utf8")).testResults) {
          if (message) console.log(message);
          for (const test of assertionResults) for (const failure of test.failureMessages) console.log(`${test.fullName}\n${failure}`);
        }' <"$report"
fail_condition_rule: { threshold: 2, group_by: [target, symptom] }
local_proxy_command: none # discovery is the whole suite already
write_mode: worker_owned_writes
runtime:
  # The code under test can make a test skip itself, and that also takes it off the list.
  verify: |
    report=$(mktemp) && trap 'rm -f "$report"' EXIT
    CI=true node_modules/.bin/vitest run --reporter=json --no-cache --outputFile="$report" "./$LOOP_TARGET_ID"
    test -s "$report" && node -e '
      const read = (file) => JSON.parse(fs.readFileSync(file, "utf8"));
      const ours = read(0).testResults.find(({ name }) => name === path.resolve(process.env.LOOP_TARGET_ID));
      const passed = (ours?.assertionResults ?? []).filter(({ status }) => status === "passed").map(({ fullName }) => fullName);
      const missing = (read(process.env.LOOP_TARGET_FILE).failing ?? []).find((name) => !passed.includes(name));
      if (missing || passed.length === 0) {
        console.error(missing ? `Not passing: ${missing}` : "No test in the file passes");
        process.exit(1);
      }' <"$report"
  isolation: worktree
  setup: test -e node_modules || ln -s "$LOOP_ROOT/node_modules" node_modules
  # Tests are out of reach, so none can be skipped, deleted or made to expect the wrong answer.
  protect:
    - "*.{test,spec}.*"
    - "{test,tests,__tests__,__mocks__,__snapshots__}"
    - "{vite,vitest,jest}.{config,workspace,setup}.*"
    - setupTests.*
    - .gitignore
    - package.json
  checks:
    - name: no-new-failures
      run: |
        work=$(mktemp -d) && trap 'rm -rf "$work"' EXIT && old=$work/copy/$(git rev-parse --show-prefix) &&
          git clone -q --shared --no-checkout "$(git rev-parse --show-toplevel)" "$work/copy" &&
          git -C "$work/copy" checkout -q "$(git rev-parse "$LOOP_BASE")" && ln -s "$PWD/node_modules" "$old" || exit
        passing() {
          CI=true node_modules/.bin/vitest run --reporter=json --no-cache --outputFile="$work/$1.json" >/dev/null
          node -e '
            for (const { name, assertionResults } of JSON.parse(fs.readFileSync(0, "utf8")).testResults)
              for (const { status, fullName } of assertionResults)
                if (status === "passed") console.log(`${path.relative(".", name)} > ${fullName}`);' <"$work/$1.json" | sort
        }
        before=$(cd "$old" && passing before) && after=$(passing after) || exit
        lost=$(comm -23 <(echo "$before") <(echo "$after"))
        test -z "$lost" || { echo "No longer passing: $lost"; exit 1; }
