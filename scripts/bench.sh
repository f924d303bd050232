#!/usr/bin/env bash
# Runs the benchmarks, or only those named as arguments.
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

system_programs jq parallel
node bench/index.js "$@"
