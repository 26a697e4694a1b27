#!/usr/bin/env bash
# Races the renderer against the first release: builds src/bin/record.rs on each, and runs the two in turn.
set -euo pipefail
cd "$(dirname "$0")/../.."
release=74e7d12
work=$(realpath -m "${CARGO_TARGET_DIR:-target}")/released

if [[ ! -d $work/$release ]]; then
    mkdir -p "$work/$release"
    git archive $release | tar -x -C "$work/$release"
fi

# build NAME LIBRARY
build() {
    mkdir -p "$work/$1"
    cp Cargo.lock "$work/$1"
    cat >"$work/$1/Cargo.toml" <<END
[package]
name = "$1"
edition = "2024"
[workspace]
[[bin]]
name = "$1"
path = "$PWD/benches/race/src/bin/record.rs"
[dependencies]
meshlane = { path = "$2", default-features = false, features = ["render"] }
END
    # The library has the same file name on both sides, so they cannot share a target directory.
    cargo build --quiet --release --manifest-path "$work/$1/Cargo.toml" --target-dir "$work/$1/target"
}
build before "$work/$release"
# The dependencies are the same.
[[ -d $work/after ]] || { mkdir "$work/after" && cp -a "$work/before/target" "$work/after"; }
build after "$PWD"

for _ in 1 2 3; do
    for side in before after; do
        "$work/$side/target/release/$side" | sed "s/^/$side\t/"
    done
done | awk -F '\t' -v release=$release '
    !($2 in seen) { seen[$2]; names[++count] = $2 }
    !(($1, $2) in best) || $3 + 0 < best[$1, $2] { best[$1, $2] = $3 + 0 }
    END {
        print "| Work | " release " (ms) | Now (ms) | Speed |\n| --- | ---: | ---: | ---: |"
        for (at = 1; at <= count; at++) {
            before = best["before", names[at]]
            after = best["after", names[at]]
            printf "| %s | %.2f | %.2f | %.1fx |\n", names[at], before / 1e6, after / 1e6, before / after
        }
    }'
