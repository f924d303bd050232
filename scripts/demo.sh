#!/usr/bin/env bash
# Copies demo/project to a scratch folder, generates a loop there, and runs it with ESLint.
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

build
repository=$PWD
create-loop() {
  printf '\n$ create-loop %s\n' "$*"
  node "$repository/dist/cli.cjs" "$@"
}

scratch=$(mktemp -d "${TMPDIR:-/tmp}/create-loop-demo.XXXXXX")
cp -R demo/project/. demo/answers.yaml "$scratch"
cd "$scratch"

create-loop --answers answers.yaml
status=0
create-loop run || status=$?

printf '\nThe run exited %s. Its project, doc, driver, ledger and trail are in %s\n' "$status" "$scratch"
# 3 means that a person is needed, which is how this project is meant to end.
[ "$status" = 3 ]
