#!/usr/bin/env bash
# Copies the header that the build script wrote to include/.
set -euo pipefail
cd "$(dirname "$0")/.."
out_dir=$(cargo check --lib --no-default-features --message-format=json-render-diagnostics |
    sed -n 's/.*"reason":"build-script-executed".*meshlane[@#][0-9].*"out_dir":"\([^"]*\)".*/\1/p')
cp "$out_dir/meshlane.h" include/meshlane.h
