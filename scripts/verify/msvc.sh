#!/usr/bin/env bash
# The headers and the C and C++ tests under MSVC's rules, as clang-cl knows them. Nothing is linked or run.
source scripts/verify/common.sh

scripts/require.sh clang-tools-19 llvm-19 g++-mingw-w64-x86-64-posix
cl=(clang-cl-19 --target=x86_64-pc-windows-msvc /W4 /WX /permissive- -Wpedantic -Wvla -Wno-missing-field-initializers /Iinclude)
for header in include/meshlane.h include/meshlane/*.h; do
    "${cl[@]}" /Zs /TC "$header"
    "${cl[@]}" /Zs /TP "$header"
done

# calls FLAG...: the name by which a program asks the linker for one of our functions.
calls() {
    "${cl[@]}" /c "/Fo$scratch/main.obj" "$@" tests/packaging/main.c
    llvm-nm-19 --undefined-only --just-symbol-name "$scratch/main.obj" | grep meshlane_version
}
[[ $(calls) == meshlane_version ]] || fail "a program that links statically imports from a DLL"
[[ $(calls /DMESHLANE_SHARED) == __imp_meshlane_version ]] || fail "MESHLANE_SHARED does not import from the DLL"

# Microsoft's own headers cannot be redistributed, so MinGW's stand in, and need to be told that the compiler is GCC.
cpp=$(x86_64-w64-mingw32-g++-posix -print-file-name=include/c++)
cl+=(/Zs /clang:-fgnuc-version=12 /U_MSC_VER /D__declspec=__declspec /imsvc/usr/x86_64-w64-mingw32/include)
for source in ffi-tests/*.c ffi-tests/verify/hash.c; do
    [[ $source =~ host_state|render_host ]] || "${cl[@]}" /std:c11 "$source"
done
for source in ffi-tests/*.cpp; do
    "${cl[0]}" "/imsvc$cpp" "/imsvc$cpp/x86_64-w64-mingw32" "${cl[@]:1}" /std:c++17 /EHsc /D__STRICT_ANSI__ "$source"
done
echo "clang-cl accepts the headers and the tests"
