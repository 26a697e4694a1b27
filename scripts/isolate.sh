#!/usr/bin/env bash
# isolate.sh ARCHIVE OBJECT: turns cargo's static library into one object whose only global symbols are meshlane's.
# Every Rust library carries the standard library, and two of them would otherwise clash in one program.
set -euo pipefail
archive=$1 object=$2

mapfile -t roots < <("${READELF:-readelf}" --syms --wide "$archive" |
    awk '$5 == "GLOBAL" && $7 != "UND" && $8 ~ /^meshlane_/ { print "--undefined=" $8 }')
# Section groups are dissolved, or the final link could swap ours for another library's.
"${LD:-ld}" --relocatable --gc-sections --force-group-allocation --strip-debug "${roots[@]}" "$archive" -o "$object.tmp"
"${OBJCOPY:-objcopy}" --wildcard --keep-global-symbol='meshlane_*' --remove-section='.llvm*' "$object.tmp" "$object"
rm "$object.tmp"
