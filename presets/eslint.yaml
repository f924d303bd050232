loop_name: Clear ESLint errors
loop_slug: eslint
goal: ESLint reports no error.
motivation: Old errors hide new ones, so nobody reads the linter's output.
target_scope: Files that have ESLint errors. Warnings are left alone.
target_discovery_command:
  # Not --quiet, which leaves out a file whose errors are all silenced. A fix may leave an entry of the suppressions file
  # unused, and only newer versions have the option that allows that.
  run: |
    PATH=node_modules/.bin:$PATH
    unpruned=$(test -f eslint-suppressions.json && eslint --help | grep -o -- --pass-on-unpruned-suppressions || true)
    eslint --format json $unpruned .
  format: eslint
# The file, not the error: lines move, and a syntax error hides all the others.
target_identity_key: file
success_criteria:
  - ESLint reports no error in the file, with no rule turned off and no comment added to silence one
  - The file keeps its code, and tests that passed still pass
human_only_blockers:
  - reason: The file is generated, so the fix belongs in its generator.
    when: grep -q -- @generated "$LOOP_TARGET_ID"
  - The rule is wrong for this code, so the config should change.
evidence_sources:
  - ESLint's messages, under findings in the target's record
fail_condition_rule: { threshold: 2, group_by: [target, symptom] }
local_proxy_command: npm test
write_mode: worker_owned_writes
runtime:
  allow: [npx eslint, node_modules/.bin/eslint, npm run lint, npm test]
  workers:
    # Exit 1 only means that errors are left.
    - worker: |
        PATH=node_modules/.bin:$PATH
        unpruned=$(test -f eslint-suppressions.json && eslint --help | grep -o -- --pass-on-unpruned-suppressions || true)
        xargs -0 sh -c 'eslint "$@" || test $? = 1' sh --quiet --fix $unpruned -- <"$LOOP_BATCH_IDS"
      batch: all
  isolation: worktree
  copy: [node_modules]
  sandbox: auto
  guards: [keep_code, no_suppressions, keep_tests, no_junk]
  protect: [eslint.config.*, .eslintrc*, .eslintignore, eslint-suppressions.json, .gitignore, package.json]
