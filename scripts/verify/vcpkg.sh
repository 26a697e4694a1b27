#!/usr/bin/env bash
# vcpkg.sh [PACKAGE]: the overlay port, and a consumer that finds it through vcpkg's toolchain.
source scripts/verify/common.sh

conda_program vcpkg
# Only the packaging is under test, and an unoptimized build keeps this short.
export CARGO_PROFILE_RELEASE_OPT_LEVEL=0
export VCPKG_ROOT=${VCPKG_ROOT:-$cache/vcpkg/share/vcpkg} VCPKG_DISABLE_METRICS=1 VCPKG_FORCE_SYSTEM_BINARIES=1
version=$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
grep -qF "\"version\": \"$version\"" packaging/vcpkg/meshlane/vcpkg.json || fail "the port's version is not $version"

quietly vcpkg install "${1:-meshlane[optimize]}" --overlay-ports=packaging/vcpkg --binarysource=clear \
    --enforce-port-checks "--downloads-root=$scratch/downloads" "--x-install-root=$scratch/installed" \
    "--x-buildtrees-root=$scratch/built" "--x-packages-root=$scratch/packages"
quietly cmake -S tests/packaging -B "$scratch/consumer" --toolchain "$VCPKG_ROOT/scripts/buildsystems/vcpkg.cmake" \
    "-DVCPKG_INSTALLED_DIR=$scratch/installed"
quietly cmake --build "$scratch/consumer"
quietly ctest --test-dir "$scratch/consumer" --no-tests=error --output-on-failure
echo "The vcpkg port works"
