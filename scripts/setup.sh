#!/usr/bin/env bash
# Sourced by the other scripts: ways to install what is missing, and to build.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
export PATH="$PWD/node_modules/.bin:$PATH:$PWD/.tools/bin"

has() { command -v "$1" >/dev/null; }

# npm_packages FOLDER: installs from FOLDER's lock file, unless that has been done since it last changed.
npm_packages() {
  cmp -s "$1/package-lock.json" "$1/node_modules/.installed-lock" && return
  # Not `npm ci`, which refuses a lock file that lacks an optional binary for some other platform.
  (cd "$1" && npm install --no-save --include=dev --no-audit --no-fund --loglevel=error "${@:2}")
  cp "$1/package-lock.json" "$1/node_modules/.installed-lock"
}

# system_programs NAME[:PACKAGE]...: installs those that are not on PATH, with the system's package manager.
system_programs() {
  local missing=() sudo=
  for program in "$@"; do has "${program%:*}" || missing+=("${program#*:}"); done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing ${missing[*]}"
  if has apt-get; then
    [ "$(id -u)" = 0 ] || sudo=sudo
    $sudo apt-get update -qq
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
  elif has brew; then
    brew install "${missing[@]}"
  else
    echo "Install ${missing[*]}, then run this again." >&2
    return 1
  fi
}

# conda_packages NAME...: installs conda-forge packages into .tools. Fails if there is no conda client.
conda_packages() {
  local client action=create
  client=$(command -v micromamba || command -v mamba || command -v conda) || return 1
  [ ! -d .tools/conda-meta ] || action=install
  echo "Installing $* into .tools"
  "$client" "$action" --yes --quiet --prefix "$PWD/.tools" --override-channels --channel conda-forge "$@" >/dev/null
}

# conda_programs NAME[:PACKAGE]...: installs those that are not on PATH, from conda-forge.
conda_programs() {
  local missing=()
  for program in "$@"; do has "${program%:*}" || missing+=("${program#*:}"); done
  [ ${#missing[@]} -eq 0 ] || conda_packages "${missing[@]}" || {
    echo "Install ${missing[*]}, or micromamba to have that done for you, then run this again." >&2
    return 1
  }
}

build() {
  npm_packages . --ignore-scripts
  node scripts/build.js
}
