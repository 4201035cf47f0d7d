#!/bin/bash
# Builds gradlaw into the active environment. It needs no sudo.
set -euo pipefail

# FILL IN: the public repository and a tag or commit, as in https://example.org/gradlaw.git@v0.1.0
source="${GRADLAW_SOURCE:-}"

python -m pip install "git+${source:?set GRADLAW_SOURCE, or fill it in here}"
