#!/usr/bin/env bash
# Installs what is needed, lints, type-checks, and runs the unit and command tests. Arguments go to vitest.
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

system_programs git git-lfs jq shellcheck sqlite3 tmux zsh &
system_job=$!
build
node scripts/temporal-types.js
wait "$system_job"

biome check --error-on-warnings .
shellcheck -x .ci/run scripts/*.sh
tsc
vitest run --project unit --project command "$@"
