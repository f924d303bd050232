#!/usr/bin/env bash
# Runs the benchmarks, or only those named as arguments.
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

build
system_programs bwrap:bubblewrap hyperfine jq parallel
conda_programs temporal:temporalio-cli cargo-clippy:rust mypy
npm_packages test/tools
node bench/index.js "$@"
