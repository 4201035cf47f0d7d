#!/bin/sh
# ./x        provisions libtorch once and links it as .libtorch
# ./x cuda   does the same with its CUDA libraries; programs that are built already will find them
# ./x ARGS   provisions, then runs cargo ARGS
set -eu
cd "$(dirname "$0")"

# provision FOLDER SIZE PIP-ARGUMENTS...
provision() {
  cache="${XDG_CACHE_HOME:-$HOME/.cache}/$1" size=$2
  shift 2
  if [ ! -d "$cache" ]; then
    echo "Downloading libtorch 2.11.0 to $cache ($size, once)" >&2
    mkdir -p "${cache%/*}"
    staging=$(mktemp -d "$cache.XXXXXX")
    trap 'rm -rf "$staging"' EXIT
    python3 -m pip install -q --no-compile --target "$staging" torch==2.11.0 "$@"
    mv -T "$staging" "$cache" || [ -d "$cache" ] # another checkout may have been faster
  fi
  ln -sfn "$cache/torch" .libtorch
}

if [ "${1:-}" = cuda ]; then
  provision libtorch-2.11.0-cuda "4.5 GB"
  exit
fi
[ -e .libtorch/lib/libtorch_cpu.so ] ||
  provision libtorch-2.11.0 "1.2 GB" --no-deps nvidia-cuda-runtime==13.0.96 nvidia-cuda-cupti==13.0.85
[ $# -eq 0 ] || exec cargo "$@"
