#!/usr/bin/env bash
# Builds the earlier releases from the git history, for the upgrade test, unless the cache has them already.
# Prints a line for each: its version, a space and its folder, which is laid out as a release archive.
set -euo pipefail
shopt -s inherit_errexit 2>/dev/null || true
home=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/../.." && pwd)
source "$home/bin/lib/servers.sh"

# A version and its commit. Each release adds a line.
releases='
0.1.0 9c03d7707aa20db79e3717fbfd8ee72861bedc19'

build_release() (
  version=$1 commit=$2 folder=$3
  git -C "$home" cat-file -e "$commit^{commit}" 2>/dev/null || {
    echo "The upgrade test builds release $version from commit $commit, which $home lacks." \
      "In a shallow clone run \"git fetch --unshallow\". Sources without .git must be cloned instead." >&2
    exit 2
  }
  echo "Building release $version into $folder." >&2
  umask 022
  mkdir -p "$servers_cache"
  [[ -O $servers_cache ]] || { echo "$servers_cache belongs to another user. Set SIEVESYNC_SERVERS_DIR." >&2; exit 2; }
  work=$(mktemp -d "$servers_cache/work.XXXXXX")
  trap 'rm -rf "$work"' EXIT
  git -C "$home" archive "$commit" | tar -x -C "$work"
  (cd "$work" && mvn -B -q -Dmaven.test.skip=true package) >&2 </dev/null
  mkdir "$work/unpacked"
  tar -xf "$work/job/target/sievesync-$version.tar" -C "$work/unpacked" --strip-components=1
  # The folder appears whole or not at all. Another test run may have built it meanwhile.
  [[ -d $folder ]] || mv "$work/unpacked" "$folder"
)

while read -r version commit; do
  [[ -n $version ]] || continue
  folder=$servers_cache/sievesync-$commit
  [[ -O $folder ]] || build_release "$version" "$commit" "$folder"
  echo "$version $folder"
done <<<"$releases"
