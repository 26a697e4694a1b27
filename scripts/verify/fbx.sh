#!/usr/bin/env bash
# Each FBX file in $MODELS/fbx, converted to glTF, against ufbx's own evaluation.
source scripts/verify/common.sh

cargo test --quiet --locked --release --test files -- --ignored public_files
