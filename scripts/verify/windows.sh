#!/usr/bin/env bash
# Everything built for Windows with MinGW and run under Wine.
source scripts/verify/common.sh

scripts/require.sh g++-mingw-w64-x86-64-posix wine wine64 ninja-build xvfb xauth
# Wine reaches Vulkan through a display.
[[ ${1:-} == --on-xvfb ]] || { xvfb-run --auto-servernum "$0" --on-xvfb; exit; }

scripts/verify/msvc.sh
add_target x86_64-pc-windows-gnu
cross_build mingw default
quietly cmake --build "$scratch/tests"
bin=$scratch/prefix/bin

x86_64-w64-mingw32-objdump --private-headers "$bin/meshlane.dll" |
    awk '/Ordinal\/Name Pointer\] Table/ { inside = 1; next } !NF { inside = 0 } inside { print $NF }' |
    sort | diff <(declared_functions "$scratch/prefix") -
echo "The DLL exports what the headers declare, and nothing else"

export WINEPREFIX=$cache/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=' LC_ALL=C.UTF-8
trap 'wineserver --kill || true; rm -rf "$scratch"' EXIT
quietly wine wineboot --init
stand_in=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
[[ -f $stand_in ]] || x86_64-w64-mingw32-gcc-posix -shared scripts/verify/process_prng.c -ladvapi32 -o "$stand_in"

# render.c needs Vulkan's validation layer, which Wine lacks. The command draws below.
quietly ctest --test-dir "$scratch/tests" --exclude-regex ^render --no-tests=error --output-on-failure
grep 'tests passed' "$scratch/log"
[[ -s $scratch/tests/work/files-shared/é.glb ]] || fail "a path from C was not taken as UTF-8"
wine "$scratch/tests/hash.exe" | has_the_native_hash

# No code page holds all of these letters. The material and its image are found through the model's folder.
folder=$scratch/модели\ 模型
mkdir "$folder"
sed 's/house.mtl/σπίτι.mtl/' examples/assets/house.obj >"$folder/maison é.obj"
sed 's/house.png/家.png/' examples/assets/house.mtl >"$folder/σπίτι.mtl"
cp examples/assets/house.png "$folder/家.png"
(
    cd "$scratch"
    quietly wine "$bin/meshlane.exe" cook 'модели 模型\maison é.obj' -o 'модели 模型\집🏠.glb'
    ! grep warning log || fail "the command warned"
    grep -qa IHDR "$folder/집🏠.glb" || fail "the cooked model lacks its image"
    quietly wine "$bin/meshlane.exe" render 'модели 模型\집🏠.glb' -o 'модели 模型\ß.png'
    cp "$folder/ß.png" "$cache/wine.png"
)
echo "The command cooks and draws files whose names are not ASCII"
