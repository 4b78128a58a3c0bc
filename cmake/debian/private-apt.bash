#!/usr/bin/env bash
# Functions that unpack packages from Debian's other suites into a folder, for scripts to source.

keyring=/usr/share/keyrings/debian-archive-keyring.gpg
state=$(mktemp -d)
trap 'rm -rf "$state"' EXIT

die() {
  echo "${0##*/}: $*" >&2
  exit 1
}

# apt with lists of its own, so that the system's never hear of these suites.
private_apt() {
  "$1" -o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=/dev/null \
    -o "Dir::State::Lists=$state/lists" -o "Dir::State::status=$state/status" \
    -o "Dir::Cache=$state/cache" -o Dir::Cache::pkgcache=pkgcache.bin \
    -o "APT::Sandbox::User=$(id -un)" "${@:2}"
}

# The arguments are the suites.
read_suites() {
  local mirror suite
  # shellcheck disable=SC2016 # $(...) is apt's own format syntax
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' |
    awk -v suite="$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" \
      '!found && ($2 == suite || $2 ~ /^(stable|oldstable|testing|unstable|sid)$/) { print $1; found = 1 }')
  [[ -n $mirror && -f $keyring ]] || die "apt names no Debian mirror, or $keyring is missing"
  mkdir -p "$state/lists/partial" "$state/cache/archives/partial"
  touch "$state/status"
  for suite in "$@"; do
    echo "deb [signed-by=$keyring] $mirror $suite main"
  done >"$state/sources.list"
  private_apt apt-get -qq --error-on=any update
}

# The suites move, so the newest version is looked up, and its run-time package read off it.
newest_field() {
  private_apt apt-cache show "$1" | awk -v key="$2:" '!found && $1 == key { print $2; found = 1 }'
}

unpack() {
  local into=$1 package
  mkdir -p "$into"
  for package in "${@:2}"; do
    (cd "$state" && private_apt apt-get -qq download "$package=$(newest_field "$package" Version)")
    dpkg -x "$state/${package}_"*.deb "$into"
  done
}
