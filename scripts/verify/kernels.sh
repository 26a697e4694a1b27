#!/usr/bin/env bash
# The C kernels under failing allocations, many threads, flush-to-zero, small stacks, traps, nested calls and arbitrary input.
source scripts/verify/common.sh

grep -rhoP 'extern "C" fn \Kmeshlane_\w+' src/ffi/kernel src/ffi/rays | while read -r function; do
    grep -qw "$function" ffi-tests/verify/*.h || fail "no workload of ffi-tests/verify calls $function"
done
archive=$(core_archive)
for name in allocation threads flush_to_zero hosts; do
    "$(build_program "$name" "$archive")"
done
"$(build_program fuzz "$archive")" "${FUZZ_RUNS:-20000}"
