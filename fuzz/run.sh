#!/bin/sh
# Fuzzes the targets named, or all of them, for FUZZ_SECONDS each. It needs cargo-fuzz.
set -eu
cd "$(dirname "$0")/.."
models=tests/fixtures/models
[ $# -gt 0 ] || set -- obj mtl stl ply gltf json xml3d typeface tree
for target; do
    corpus=fuzz/corpus/$target
    mkdir -p "$corpus"
    case $target in
    obj | mtl) cp "$models/house.$target" "$corpus" ;;
    stl) cp "$models"/*.stl "$corpus" ;;
    ply) cp tests/fixtures/wall.ply "$corpus" ;;
    gltf) cp "$models"/rig.gl* tests/fixtures/torus_*.glb "$corpus" ;;
    json) cp "$models/grass.json" "$corpus" ;;
    xml3d) cp fuzz/seeds/scene.xml tests/fixtures/strips.xml "$corpus" ;;
    typeface) cp fuzz/seeds/typeface.json "$corpus" ;;
    tree) cp tests/fixtures/trees/*.bvh "$corpus" ;;
    esac
    # The parsers have no unsafe code, and debug assertions check a tree's unchecked reads, so stable Rust with no
    # sanitizer loses little.
    cargo fuzz run --sanitizer none --debug-assertions --codegen-units 16 "$target" -- \
        -max_total_time="${FUZZ_SECONDS:-600}" -max_len=16384 -timeout=20 -rss_limit_mb=1024
done
