# Sourced by the other scripts. Everything here prints to standard error, and
# prints nothing when there is nothing to do.
# shellcheck shell=bash

root=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.." && pwd)
build=$root/build
# What CMake is told when that folder is new.
configure=()

is_installed() {
  [[ $(dpkg-query -W -f '${db:Status-Abbrev}' "$1" 2>/dev/null) == ?i* ]]
}

# Installs those of the named Debian packages that are missing.
install_packages() {
  # Elsewhere CMake says what is missing.
  command -v dpkg-query >/dev/null || return 0
  local package missing=() as_root=()
  for package in "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}" >&2
  # One broken source must not stop us if the others have the packages.
  "${as_root[@]}" apt-get update -qq >&2 </dev/null || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq \
    --no-install-recommends "${missing[@]}" >&2 </dev/null
}

# The same for packages that each have a service of their name. Those that it
# installs start neither now nor at the next boot.
install_daemons() (
  command -v dpkg-query >/dev/null || exit 0
  missing=() as_root=() policy=/usr/sbin/policy-rc.d
  for package in "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || exit 0
  ((EUID == 0)) || as_root=(sudo)
  # A package starts its service unless this program answers 101. If the machine
  # has one of its own, that decides.
  if [[ ! -e $policy && ! -L $policy ]]; then
    trap '"${as_root[@]}" rm -f "$policy"' EXIT
    printf '#!/bin/sh\nexit 101\n' | "${as_root[@]}" tee "$policy" >/dev/null &&
      "${as_root[@]}" chmod 755 "$policy" || exit
  fi
  install_packages "${missing[@]}" || exit
  for package in "${missing[@]}"; do
    "${as_root[@]}" update-rc.d "$package" disable >&2 || exit
  done
)

install_test_packages() {
  # The tests run these releases, native code, and the tools that call `bisect`
  # and `interesting`.
  install_packages llvm-15 llvm-16 llvm-19 lld-22 qemu-user git cvise
  # Those of reports read the page in a browser.
  install_packages chromium python3
  # Those of the package build it, and read its man page and completions.
  install_packages dpkg-dev file man-db zsh fish shellcheck
  # Those of --slurm start a Slurm of their own.
  install_daemons munge slurmctld slurmd
  install_packages slurm-client
  # Those of --analysis svf-* run the real SVF.
  XDG_DATA_HOME=$build/data "$root/scripts/install-svf"
}

# Builds the named targets.
build_targets() {
  install_packages cmake ninja-build clang-22 llvm-22-dev llvm-22-tools \
    libclang-rt-22-dev libz3-dev libzstd-dev zlib1g-dev libedit-dev \
    libcurl4-openssl-dev libgtest-dev libgmock-dev libpolly-22-dev \
    csmith libcsmith-dev || return
  mkdir -p "$build" || return
  (
    # Two of these scripts may run at once, as in a pipeline.
    flock 9
    if [[ ! -e $build/build.ninja && ! -e $build/Makefile ]]; then
      cmake -S "$root" -B "$build" -G Ninja --log-level=WARNING \
        "${configure[@]}" || exit
    fi
    # Ninja checks the globs each time, and says so.
    cmake --build "$build" --parallel "$(nproc)" --target "$@" |
      sed -uE '/Re-checking globbed|no work to do/d'
    exit "${PIPESTATUS[0]}"
  ) >&2 </dev/null 9>"$build/scripts.lock"
}
