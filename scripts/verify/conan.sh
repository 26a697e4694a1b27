#!/usr/bin/env bash
# The Conan recipe, which builds the core and runs a consumer.
source scripts/verify/common.sh

conda_program conan
# Only the packaging is under test, and an unoptimized build keeps this short.
export CARGO_PROFILE_RELEASE_OPT_LEVEL=0
export CONAN_HOME=$scratch/conan
quietly conan profile detect
quietly conan create packaging/conan --no-remote "-c:a=tools.cmake.cmake_layout:test_folder=$scratch/test" \
    -c:a=tools.cmake.cmaketoolchain:user_presets= "$@"
echo "conan create works"
