#!/usr/bin/env bash
# Makes a scratch repository of demo/project, generates a loop there, and runs it with ESLint.
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

build
repository=$PWD
create-loop() { node "$repository/dist/cli.cjs" "$@"; }
show() {
  printf '\n$ %s\n' "$*"
  "$@"
}

scratch=$(mktemp -d "${TMPDIR:-/tmp}/create-loop-demo.XXXXXX")
cp -R demo/project/. demo/answers.yaml "$scratch"
cd "$scratch"

# Your own git settings, such as signing and hooks, stay out of it.
export GIT_CONFIG_GLOBAL=/dev/null
git init --quiet --initial-branch=main
git config user.name Demo
git config user.email demo@example.com
git add --all
git commit --quiet --message 'Open the shop'

show create-loop --preset eslint --accept-criteria --answers answers.yaml
status=0
show create-loop run || status=$?
show git --no-pager log --reverse --format=%s

printf '\nThe run exited %s. Its repository, doc, driver, ledger and trail are in %s\n' "$status" "$scratch"
# 3 means that a person is needed, which is how this project is meant to end.
[ "$status" = 3 ]
