#!/usr/bin/env bash
# The crate as cargo's users get it, from outside the checkout. Debug builds keep this short.
source scripts/verify/common.sh

quietly cargo package --locked --allow-dirty --no-verify --target-dir "$scratch/packaged"
mkdir -p "$scratch/meshlane" "$scratch/user/src"
tar -xzf "$scratch"/packaged/package/meshlane-*.crate -C "$scratch/meshlane" --strip-components=1
cp tests/packaging/dependent.rs "$scratch/user/src/main.rs"
cp Cargo.lock "$scratch/user"
commit=$(git rev-parse HEAD)
export CARGO_TARGET_DIR=$cache/crate CARGO_PROFILE_DEV_DEBUG=false

cd "$scratch/user"
quietly cargo init --vcs none
quietly cargo add --path ../meshlane
quietly cargo run
echo "The package works as a dependency"

quietly cargo install --debug --locked --git "file://$root" --rev "$commit" --root "$scratch/installed" meshlane
quietly ../installed/bin/meshlane process torus.obj --weld --normals --tangents -o torus.glb
quietly ../installed/bin/meshlane render torus.glb -o torus.png
[[ -s torus.png ]] || fail "the installed command drew nothing"
echo "cargo install --git works"
