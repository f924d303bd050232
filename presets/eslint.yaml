loop_name: Clear ESLint errors
loop_slug: eslint
goal: ESLint reports no error.
motivation: Old errors hide new ones, so nobody reads the linter's output.
target_scope: Files that have ESLint errors. Warnings are left alone.
target_discovery_command:
  # In a worktree, only the target is linted.
  run: PATH=node_modules/.bin:$PATH eslint --quiet --format json "./${LOOP_TARGET_ID:-}"
  ok_exit_codes: [0, 1] # 1 is "found errors", and 2 is a crash or a broken config
# The file, not the error: lines move, and a syntax error hides all the others.
target_identity_key: filePath
success_criteria:
  - ESLint reports no error in the file, with no rule turned off and no comment added to silence one
  - The file keeps its code, and tests that passed still pass
human_only_blockers:
  - reason: The file is generated, so the fix belongs in its generator.
    when: grep -q -- @generated "$LOOP_TARGET_ID"
  - The rule is wrong for this code, so the config should change.
evidence_sources:
  - name: ESLint's messages
    command: PATH=node_modules/.bin:$PATH eslint --quiet "./$LOOP_TARGET_ID"
fail_condition_rule: { threshold: 2, group_by: [target, symptom] }
# The test script that `npm init` writes only fails.
local_proxy_command: if test -f package.json && ! grep -q 'no test specified' package.json; then npm test --if-present; fi
write_mode: worker_owned_writes
runtime:
  # Without the closing count, the last line is an error, which makes a better symptom.
  worker: PATH=node_modules/.bin:$PATH eslint --quiet --fix "./$LOOP_TARGET_ID" | sed '/^✖/d'
  # ESLint counts what comments silence, so this also sees an old comment that has been stretched over the error.
  verify: |
    test -s "$LOOP_TARGET_ID" || { echo "The file is gone or empty"; exit 1; }
    PATH=node_modules/.bin:$PATH eslint --format json "./$LOOP_TARGET_ID" | node -e '
      const read = (file) => JSON.parse(fs.readFileSync(file, "utf8"));
      const silenced = ({ suppressedMessages = [] }) => suppressedMessages.filter(({ severity }) => severity === 2);
      if (silenced(read(0)[0]).length > silenced(read(process.env.LOOP_TARGET_FILE)).length) {
        console.error("A comment silences an error that was reported before");
        process.exit(1);
      }'
  isolation: worktree
  setup: test -e node_modules || ln -s "$LOOP_ROOT/node_modules" node_modules
  protect: [eslint.config.*, .eslintrc*, .eslintignore, eslint-suppressions.json, .gitignore, package.json]
  checks:
    - name: keeps-code
      paths: &sources "*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,svelte,astro}"
      run: |
        size() { sed '/^[[:space:]]*\/\//d' | tr -d '[:space:]' | wc -c; }
        while IFS= read -r file; do
          before=$(git show "$LOOP_BASE:./$file" 2>/dev/null | size)
          test -f "$file" && (( $(size <"$file") * 3 >= before )) || { echo "$file lost most of its code"; exit 1; }
        done <<<"$LOOP_CHANGED_FILES"
    - name: no-suppression
      paths: *sources
      run: |
        found() { grep -aoE 'eslint-(disable|env)[^*]*|(^|/\*)[[:space:]]*(eslint|globals?|exported)([[:space:]][^*]*|$)' | sort; }
        while IFS= read -r file; do
          added=$(comm -13 <(git show "$LOOP_BASE:./$file" 2>/dev/null | found) <(found <"$file"))
          test -z "$added" || { echo "$file gained: $added"; exit 1; }
        done <<<"$LOOP_CHANGED_FILES"
