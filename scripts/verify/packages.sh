#!/usr/bin/env bash
# Every way to link from C, from outside the checkout.
source scripts/verify/common.sh

consumer=$scratch/consumer
cp -r tests/packaging "$consumer"
core=(-DMESHLANE_FEATURES= "-DMESHLANE_CARGO_TARGET_DIR=$target/cmake-core/cargo")

# with_cmake NAME OPTION...: builds and runs the consumer, which finds meshlane as the options say.
with_cmake() {
    quietly cmake -S "$consumer" -B "$scratch/$1" "${@:2}"
    quietly cmake --build "$scratch/$1"
    quietly ctest --test-dir "$scratch/$1" --no-tests=error --output-on-failure
    echo "$1 works"
}

# Uses an installed tree that has been moved, with no Rust on the path.
use_tree() (
    PATH=/usr/bin:/bin
    export PKG_CONFIG_PATH=$1/lib/pkgconfig
    read -ra flags < <(pkg-config --cflags --libs meshlane)
    cc "$consumer/main.c" "${flags[@]}" "-Wl,-rpath,$1/lib" -o "$scratch/program"
    "$scratch/program"
    read -ra flags < <(pkg-config --cflags --libs --static meshlane)
    quietly cc -static "$consumer/main.c" "${flags[@]}" -o "$scratch/program"
    "$scratch/program"
    with_cmake "find_package-${1##*/}" "-DCMAKE_PREFIX_PATH=$1"

    [[ $(readelf --dynamic "$1/lib/libmeshlane.so") =~ soname:\ \[libmeshlane\.so\.[0-9]+\.[0-9]+\] ]] || fail "no soname"
    # The header declares what the libraries define, and they define nothing else.
    declared_functions "$1" >"$scratch/declared"
    nm --dynamic --defined-only --format=just-symbols "$1/lib/libmeshlane.so" | sort | diff "$scratch/declared" -
    nm --extern-only --defined-only --format=just-symbols "$1/lib/libmeshlane.a" | sort | diff "$scratch/declared" -
    ! grep -rF -e "$root" -e "$scratch" "$1"/lib/{cmake,pkgconfig} || fail "the tree names where it was made"
)

quietly make install "PREFIX=$scratch/installed"
mv "$scratch/installed" "$scratch/full"
use_tree "$scratch/full"
quietly env -C "$scratch" full/bin/meshlane build sphere -o sphere.glb

quietly make dist FEATURES=
mkdir "$scratch/core"
tar -xzf "$(sed -n 's/^Wrote //p' "$scratch/log")" -C "$scratch/core" --strip-components=1
use_tree "$scratch/core"
! grep -qi vulkan.so "$scratch/core/lib/libmeshlane.so" || fail "the core loads Vulkan"

# Link-time optimization puts the other library's copy of std in one object, which is when two clash.
rustc -O -Clto --crate-type staticlib "$consumer/neighbor.rs" -o "$scratch/libneighbor.a"
ours=$scratch/core/lib/libmeshlane.a
for order in "$ours $scratch/libneighbor.a" "$scratch/libneighbor.a $ours"; do
    read -ra archives <<<"$order"
    cc -DNEIGHBOR "-I$scratch/core/include" "$consumer/main.c" "${archives[@]}" "${system_libraries[@]}" -o "$scratch/program"
    "$scratch/program"
done
echo "It links beside another Rust library"

with_cmake add_subdirectory "-DSOURCE=$root" "${core[@]}"
core[1]=-DMESHLANE_CARGO_TARGET_DIR=$cache/fetched
with_cmake FetchContent "-DREPOSITORY=file://$root" "-DCOMMIT=$(git rev-parse HEAD)" "${core[@]}"

size=$(stat --dereference --format=%s "$scratch/core/lib/libmeshlane.so")
echo "The core's shared library has $size bytes"
((size < 3600000)) || fail "docs/linking.md promises under 3.6 MB"
