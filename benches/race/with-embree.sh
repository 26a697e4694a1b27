#!/usr/bin/env bash
# with-embree.sh PROGRAM [OPTION...]: runs a race where it can load Embree.
set -euo pipefail

cache=$(dirname "$1")/race
mkdir -p "$cache"

if command -v micromamba >/dev/null; then
    export EMBREE=$cache/embree
    [[ -d $EMBREE ]] || micromamba create --yes --quiet --prefix "$EMBREE" --channel conda-forge embree=4
    # It needs a newer C++ library than the one that the race would load.
    export LD_PRELOAD=$EMBREE/lib/libstdc++.so.6
else
    scripts/require.sh libembree-dev
fi
exec "$@"
