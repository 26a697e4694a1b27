#!/usr/bin/env bash
# Each release's own program for hashing the kernels, with its library and with today's. Pipelines cache by these bits.
source scripts/verify/common.sh

archive=$(core_archive)
for release in "${releases[@]}"; do
    tree=$cache/released-$release
    if [[ ! -f $tree/hashes ]]; then
        mkdir -p "$tree"
        git archive "$release" | tar -x -m -C "$tree"
        quietly cargo rustc --release --locked --manifest-path "$tree/Cargo.toml" --target-dir "$tree/target" --lib \
            --crate-type staticlib --no-default-features
        "$(cd "$tree" && build_program hash target/release/libmeshlane.a)" >"$scratch/hashes"
        mv "$scratch/hashes" "$tree/hashes"
    fi
    "$(cd "$tree" && build_program hash "$archive")" >"$scratch/hashes"
    promised='normals|tangents|weld|decal'
    diff <(grep -E "$promised" "$tree/hashes") <(grep -E "$promised" "$scratch/hashes")
    echo "$(grep -cE "$promised" "$scratch/hashes") kernels have the bits of $release"
done
