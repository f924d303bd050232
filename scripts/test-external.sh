#!/usr/bin/env bash
# Installs the agent CLIs, Temporal, gh, Gitea, Chromium, bubblewrap, actionlint, a current jq and the presets' tools, and
# runs the tests that use them. Arguments go to vitest.
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

conda_tools() {
  [ -x .tools/bin/jq ] || conda_packages jq || echo "Without micromamba, the driver is tested on one jq only."
  conda_programs actionlint gh temporal:temporalio-cli cargo-clippy:rust coverage go golangci-lint lychee mypy pre-commit pytest ruff
  # It would bring a second git.
  has gitea || conda_packages --no-deps gitea
}

# Each installer uses one core at most, so they run side by side.
npm_packages test/tools &
npm_job=$!
conda_tools &
conda_job=$!
system_programs bwrap:bubblewrap chromium git git-lfs hyperfine jq shellcheck sqlite3 tmux &
system_job=$!
build
for job in "$npm_job" "$conda_job" "$system_job"; do wait "$job"; done

# pi needs a newer Node than create-loop does. Both ways of getting one leave it in .tools/bin.
(
  cd test/tools/node_modules
  [ -x .tools/bin/node ] || conda_packages nodejs=22 || npm install --global --prefix .tools --loglevel=error node@22
  # Node's test runner reports differently in each version.
  mkdir -p .node-24 && cd .node-24
  [ -x .tools/bin/node ] || conda_packages nodejs=24 || npm install --global --prefix .tools --loglevel=error node@24
)

vitest run --project 'external*' "$@"
