loop_name: Fix vulnerable packages
loop_slug: npm-audit
goal: npm audit reports no vulnerable package.
motivation: A long audit report hides the advisory that matters.
target_scope: Packages in package-lock.json that have an advisory of their own
# The flags undo settings under which npm would look at less, or at nothing. A package that only depends on a vulnerable
# one is left out, since it comes and goes with that one.
target_discovery_command: |
  report=$(npm audit --json --no-offline --package-lock --include=dev --include=optional --include=peer || true)
  node -e '
    const { vulnerabilities, message, error } = JSON.parse(fs.readFileSync(0, "utf8").trim() || "{}");
    if (!vulnerabilities) {
      console.error(`npm audit gave no report. ${message ?? error?.summary ?? ""}`);
      process.exit(1);
    }
    for (const { name, severity, via, fixAvailable } of Object.values(vulnerabilities)) {
      const advisories = via.filter(({ url }) => url).map(({ title, url, range }) => ({ title, url, range }));
      if (advisories.length > 0) console.log(JSON.stringify({ name, severity, advisories, fixAvailable }));
    }' <<<"$report"
# The package, not the advisory or the version: one upgrade ends several advisories, and may meet another.
target_identity_key: name
success_criteria:
  - say: npm audit no longer lists the package, because every copy of it has moved to a version without the advisory
    by: discovery
  - say: Only versions changed in package.json, and the lock file installs what it says
    by: [only_versions, lock-installs]
  - say: The tests pass with the new versions
    by: tests
human_only_blockers:
  - No release has the fix, so the package has to be replaced, removed or put up with.
evidence_sources:
  - name: What depends on it
    command: npm ls --package-lock-only --all -- "$LOOP_TARGET_ID"
fail_condition_rule: { threshold: 2, group_by: [target, symptom] }
local_proxy_command: none # it would test the versions that are installed here; the check "tests" installs the new ones
write_mode: worker_owned_writes
runtime:
  allow: [npm audit, npm ls, npm explain, npm view, npm update, npm install, npm ci, npm test]
  # It stays within the ranges that are declared. An agent can also cross a major version, or add an override.
  worker: npm update --package-lock-only --ignore-scripts --no-audit --no-fund -- "$LOOP_TARGET_ID"
  isolation: worktree
  guards: [only_versions, no_junk]
  may_edit: [package.json, package-lock.json]
  protect: ["*.{test,spec}.*", "{test,tests,__tests__}"]
  checks:
    # The audit believes the lock file, so one that was deleted, emptied or given a made-up version has to fail here.
    - name: lock-installs
      run: |
        npm ci --include=dev --no-audit --no-fund && node -e '
          const read = (file) => JSON.parse(fs.readFileSync(file, "utf8").trim());
          for (const [folder, { version }] of Object.entries(read("package-lock.json").packages ?? {})) {
            const manifest = `${folder}/package.json`;
            if (!folder.includes("node_modules/") || !version || !fs.existsSync(manifest)) continue;
            if (read(manifest).version.replace(/^[v=]|\+.*/g, "") === version.replace(/\+.*/, "")) continue;
            console.error(`${folder} is not the ${version} that the lock file says`);
            process.exit(1);
          }'
    # The test script that `npm init` writes only fails.
    - name: tests
      run: grep -q 'no test specified' package.json || npm test --if-present
