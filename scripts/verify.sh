#!/usr/bin/env bash
# verify.sh [CHECK...]: runs the slow checks in scripts/verify/, or those named. `make verify` installs their tools.
set -euo pipefail
cd "$(dirname "$0")/.."
(($#)) || set -- kernels sanitizers races processors platforms windows wasm packages conan vcpkg workflows crate python semver coverage vulkan ignored

failed=()
for check in "$@"; do
    echo "== $check"
    "scripts/verify/$check.sh" || failed+=("$check")
done
if ((${#failed[@]})); then
    echo "Failed: ${failed[*]}" >&2
    exit 1
fi
echo "Passed: $*"
