#!/usr/bin/env bash
# The lines of `kernel` and `ffi` that the kernels' tests, the C tests and the kernels' fuzzer run.
source scripts/verify/common.sh
scripts/require.sh llvm-19

# Only our own crates are instrumented.
cat >"$cache/instrument" <<'END'
#!/bin/sh
exec "$@" -Cinstrument-coverage
END
chmod +x "$cache/instrument"
export RUSTC_WORKSPACE_WRAPPER=$cache/instrument CARGO_TARGET_DIR=$cache/coverage
export LLVM_PROFILE_FILE=$scratch/%m.profraw
tests=(cargo test --locked --test kernels --test ffi)
quietly "${tests[@]}" --no-run
library=$cache/coverage/debug/deps/libmeshlane.so
kernels=$(sed -n 's/.*Executable tests\/kernels.*(\(.*\))/\1/p' "$scratch/log")
quietly "$kernels"
quietly "${tests[@]}" programs_pass_with_the_shared_library
quietly "$(build_program fuzz "$library")" 300

llvm-profdata-19 merge -sparse "$scratch"/*.profraw -o "$scratch/merged"
llvm-cov-19 export -format=lcov -instr-profile "$scratch/merged" "$library" -object "$kernels" src/kernel src/ffi \
    >"$cache/coverage.lcov"
for module in kernel ffi; do
    awk -F '[:,]' -v module="$module" '
        $1 == "SF" { counts = index($2, "/src/" module "/") }
        $1 == "DA" && counts { lines++; run += $3 > 0 }
        END { printf "%s: %.1f%% of %d lines; the goal is 95%%\n", module, 100 * run / lines, lines; exit run < 0.85 * lines }
    ' "$cache/coverage.lcov" || fail "under 85% of $module is run"
done
echo "Each line's count is in $cache/coverage.lcov"
