#!/usr/bin/env bash
# Runs the unit tests, which import src and need no build. Arguments go to vitest.
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

npm_packages . --ignore-scripts
vitest run --project unit "$@"
