#!/usr/bin/env bash
# The core as WebAssembly under Node.js: C tests, the hash of all kernels, and that the kernels use SIMD128.
source scripts/verify/common.sh

scripts/require.sh clang-19 lld-19 llvm-19 wasi-libc libclang-rt-19-dev-wasm32 ninja-build
add_target wasm32-wasip1
cross_build wasi ''
tests=(compatibility context deformer geometry kernels_errors kernels_guarded rays)
quietly cmake --build "$scratch/tests" --target hash "${tests[@]/%/-meshlane}"
for test in "${tests[@]}"; do
    node --no-warnings scripts/wasi.js "$scratch/tests/$test-meshlane" || fail "ffi-tests/$test.c failed"
done
echo "${#tests[@]} C tests pass"
node --no-warnings scripts/wasi.js "$scratch/tests/hash" | has_the_native_hash

# Kernels are inlined into their tier's `enter`.
read -r vector scalar < <(llvm-objdump-19 --disassemble --demangle "$scratch/tests/hash" | awk '
    /^[0-9a-f]+ <.*>:$/ { inside = /Baseline.*enter/ }
    inside && /\tf32x4\.(add|sub|mul|div|sqrt)/ { vector++ }
    inside && /\tf32\.(add|sub|mul|div|sqrt)/ { scalar++ }
    END { print vector + 0, scalar + 0 }')
echo "The baseline tier's arithmetic has $vector SIMD128 instructions and $scalar scalar ones"
((vector > 4 * scalar)) || fail "the kernels do not use SIMD128"
