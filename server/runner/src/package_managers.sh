#!/bin/sh
# Stands in for a package manager that the project's commands name and this machine lacks. It runs under that name.
set -eu
name=${0##*/}

case $name in
pnpm | yarn)
  # Without a pin, corepack would take the newest release, which may need a newer Node.js, and write a pin.
  export COREPACK_DEFAULT_TO_LATEST=0 COREPACK_ENABLE_AUTO_PIN=0 COREPACK_ENABLE_DOWNLOAD_PROMPT=0
  if command -v corepack >/dev/null; then exec corepack "$name" "$@"; fi
  exec npx --yes --package corepack -- corepack "$name" "$@"
  ;;
bun)
  # npx would find this script again on PATH, were the package not named.
  exec npx --yes --package bun -- bun "$@"
  ;;
esac

uv=$(command -v uv || :)
if [ -z "$uv" ] || [ "${uv%/*}" = "${0%/*}" ]; then
  kept=${XDG_CACHE_HOME:-$HOME/.cache}/sdlc
  uv=$kept/uv
  if [ ! -x "$uv" ]; then
    mkdir -p "$kept"
    fresh=$(mktemp -d "$kept/uv.XXXXXX")
    trap 'rm -rf "$fresh"' EXIT
    # pyenv's python3 fails if the project pins a version that it lacks, and if it may not rewrite its shims after pip.
    python=$(cd / && python3 -c 'import sys; print(sys.executable)')
    if ! "$python" -m pip install --quiet --disable-pip-version-check --target "$fresh" uv >&2; then
      echo "$name is not installed, and pip could not fetch uv in its place. Install $name." >&2
      exit 127
    fi
    mv "$fresh/bin/uv" "$uv"
    rm -rf "$fresh"
  fi
fi
if [ "$name" = uv ]; then exec "$uv" "$@"; fi
exec "$uv" tool run --quiet --from "$name" "$name" "$@"
