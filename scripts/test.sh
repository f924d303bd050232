#!/usr/bin/env bash
# Installs what the tests need, then lints, type-checks and tests. Arguments go to vitest.
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

conda_tools() {
  [ -x .tools/bin/jq ] || conda_packages jq || echo "Without micromamba, the driver is tested on one jq only."
  conda_programs actionlint gh temporal:temporalio-cli
}

# Each installer uses one core at most, so they run side by side.
npm_packages test/tools &
npm_job=$!
conda_tools &
conda_job=$!
system_programs chromium git jq shellcheck sqlite3 tmux zsh &
system_job=$!
build
for job in "$npm_job" "$conda_job" "$system_job"; do wait "$job"; done

# pi needs a newer Node than create-loop does. Both ways of getting one leave it in .tools/bin.
(
  cd test/tools/node_modules
  [ -x .tools/bin/node ] || conda_packages nodejs=22 || npm install --global --prefix .tools --loglevel=error node@22
)

biome check --error-on-warnings .
shellcheck -x .ci/run scripts/*.sh
tsc
vitest run --reporter=default --reporter=./test/support/count-reporter.js "$@"
