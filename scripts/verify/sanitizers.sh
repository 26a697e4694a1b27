#!/usr/bin/env bash
# The C tests under AddressSanitizer and valgrind. A leak fails.
source scripts/verify/common.sh

archive=$(sanitized_archive address models)
"$(build_program fuzz "$archive" -fsanitize=address)" 3000
"$(build_program handles "$archive" -fsanitize=address)" "${HANDLE_RUNS:-1000}"

quietly make library
libraries=("-L$target/cmake-default" "-Wl,-rpath,$target/cmake-default" -lmeshlane "${system_libraries[@]}")
for source in ffi-tests/*.c ffi-tests/*.cpp; do
    compiler=cc
    [[ $source == *.c ]] || compiler=c++
    "$compiler" -g -Iinclude "$source" "${libraries[@]}" -o "$scratch/plain"
    "$compiler" -g -Iinclude "$source" "${libraries[@]}" -o "$scratch/sanitized" -fsanitize=address
    # The driver leaks, and once it is unloaded only valgrind can tell its blocks from ours.
    leaks=1
    [[ $source != ffi-tests/render* ]] || leaks=0
    quietly env -C "$(mktemp -d -p "$scratch")" ASAN_OPTIONS=detect_leaks=$leaks "$scratch/sanitized"
    quietly env -C "$(mktemp -d -p "$scratch")" valgrind --quiet --error-exitcode=1 --leak-check=full \
        --errors-for-leak-kinds=definite --keep-debuginfo=yes "--suppressions=$root/scripts/verify/drivers.supp" \
        "$scratch/plain"
    echo "$source is clean"
done
