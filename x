#!/bin/sh
# ./x provisions libtorch once and links it as .libtorch; ./x ARGS then runs cargo ARGS.
set -eu
cd "$(dirname "$0")"
cache="${XDG_CACHE_HOME:-$HOME/.cache}/libtorch-2.11.0"
if [ ! -e .libtorch/lib/libtorch_cpu.so ]; then
  if [ ! -d "$cache" ]; then
    echo "Downloading libtorch 2.11.0 to $cache (1.2 GB, once)" >&2
    mkdir -p "${cache%/*}"
    staging=$(mktemp -d "$cache.XXXXXX")
    trap 'rm -rf "$staging"' EXIT
    python3 -m pip install -q --no-deps --no-compile --target "$staging" \
      torch==2.11.0 nvidia-cuda-runtime==13.0.96 nvidia-cuda-cupti==13.0.85
    mv -T "$staging" "$cache" || [ -d "$cache" ] # another checkout may have been faster
  fi
  ln -sfn "$cache/torch" .libtorch
fi
[ $# -eq 0 ] || exec cargo "$@"
