#!/usr/bin/env bash
# The Rust tests that are too slow for `make test`.
source scripts/verify/common.sh

cargo test --quiet --locked --release --tests -- --ignored --skip public_files
