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
    unpruned=$(test -f eslint-suppressions.json && eslint --help | grep -o -- --pass-on-unpruned-suppressions)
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
# The test script that `npm init` writes only fails.
local_proxy_command: if test -f package.json && ! grep -q 'no test specified' package.json; then npm test --if-present; fi
write_mode: worker_owned_writes
runtime:
  workers:
    # Exit 1 only means that errors are left.
    - worker: |
        PATH=node_modules/.bin:$PATH
        unpruned=$(test -f eslint-suppressions.json && eslint --help | grep -o -- --pass-on-unpruned-suppressions)
        xargs -0 sh -c 'eslint "$@" || test $? = 1' sh --quiet --fix $unpruned -- <"$LOOP_BATCH_IDS"
      batch: all
  isolation: worktree
  copy: [node_modules]
  protect: [eslint.config.*, .eslintrc*, .eslintignore, eslint-suppressions.json, .gitignore, package.json]
  checks:
    # It compares the sizes of each file before and after, without white space and // comments.
    - name: keeps-code
      paths: &sources "*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,svelte,astro}"
      run: |
        tr '\n' '\0' <<<"$LOOP_CHANGED_FILES" |
          xargs -0 git --literal-pathspecs diff-index --text --no-prefix -U9999999 "$LOOP_BASE" -- | LC_ALL=C awk '
            /^diff / { file = substr($0, 12, (length($0) - 12) / 2); inHunk = 0 }
            !inHunk { inHunk = /^@@/; next }
            /^[ +-]/ && !/^.[ \t]*\/\// {
              size = gsub(/[^ \t\r]/, "&") - !/^ /
              if (!/^[+]/) before[file] += size
              if (!/^-/) after[file] += size
            }
            END {
              for (file in before) if (after[file] * 3 < before[file]) { print file " lost most of its code"; lost = 1 }
              exit lost
            }'
    # ESLint reports what a comment silences, but not a rule that a comment turns off or a global that it declares.
    - name: no-suppression
      paths: *sources
      run: |
        pattern='eslint-(disable|env)[^*]*|(^|/\*)[[:space:]]*(eslint|globals?|exported)([[:space:]][^*]*|$)'
        found() { grep -aoE "$pattern" | sort; }
        while IFS= read -r file; do
          added=$(comm -13 <(git show "$LOOP_BASE:./$file" 2>/dev/null | found) <(found <"$file"))
          test -z "$added" || { echo "$file gained: $added"; exit 1; }
        done < <(tr '\n' '\0' <<<"$LOOP_CHANGED_FILES" | xargs -0 grep -alsE -- "$pattern")
