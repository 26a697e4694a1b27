#!/usr/bin/env bash
# The Rust API against the latest release's.
source scripts/verify/common.sh

tool=$cache/tools/bin/cargo-semver-checks
# It reads rustdoc's JSON, so its version goes with Rust's. Unoptimized, it takes far less time to build than it loses.
[[ -x $tool ]] || CARGO_PROFILE_DEV_DEBUG=false quietly cargo install --locked --debug --root "$cache/tools" \
    cargo-semver-checks@0.48.0

# describe FOLDER OUTPUT: the API with the default features. Both sides share their checked dependencies.
describe() {
    (cd "$1" && RUSTC_BOOTSTRAP=meshlane quietly cargo rustdoc --locked --lib --target-dir "$cache/semver" -- \
        -Zunstable-options --output-format=json --document-private-items --document-hidden-items --cap-lints=allow)
    mv "$cache/semver/doc/meshlane.json" "$2"
}

describe . "$scratch/current.json"
if [[ ! -f $cache/api-$release.json ]]; then
    mkdir "$scratch/$release"
    git archive "$release" | tar -x -m -C "$scratch/$release"
    describe "$scratch/$release" "$cache/api-$release.json"
fi
"$tool" semver-checks --baseline-rustdoc "$cache/api-$release.json" --current-rustdoc "$scratch/current.json"
