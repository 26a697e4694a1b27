#!/usr/bin/env bash
# The threaded kernels under ThreadSanitizer.
source scripts/verify/common.sh

# Jobs synchronize only through the host, so the standard library can stay as it is.
archive=$(sanitized_archive thread '' -Cunsafe-allow-abi-mismatch=sanitizer)
sanitized=(scripts/verify/tsan_copies.c "$archive" -fsanitize=thread)
races=$(build_program races "${sanitized[@]}")
# The sanitizer does not know every layout that a kernel can give the address space.
watched() {
    TSAN_OPTIONS=halt_on_error=1 setarch -R "$@"
}
! watched "$races" careless 2>"$scratch/log" || fail "ThreadSanitizer missed a race that is there"
grep -q 'data race' "$scratch/log" || fail "ThreadSanitizer did not run:"$'\n'"$(cat "$scratch/log")"
watched "$races"
watched "$(build_program threads "${sanitized[@]}")"
