#!/usr/bin/env bash
# Runs the long tests: those that kill runs, generate cases, compare with the driver, play many rounds, or wait on clocks
# and terminals.
# Arguments go to vitest.
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

system_programs bwrap:bubblewrap git git-lfs jq shellcheck sqlite3 tmux zsh &
system_job=$!
build
wait "$system_job"

vitest run --project slow "$@"
