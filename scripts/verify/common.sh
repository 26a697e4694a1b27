# What the checks share. They run in the repository's root.
# shellcheck shell=bash disable=SC2034
set -euo pipefail
shopt -s inherit_errexit

root=$PWD
target=$(realpath -m "${CARGO_TARGET_DIR:-target}")
# Toolchains and builds are kept here between runs.
cache=$target/verify
mkdir -p "$cache"
# This lies outside the checkout, as a user's project does.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
system_libraries=(-lpthread -ldl -lm)
release=e7604a0

fail() {
    echo "error: $*" >&2
    exit 1
}

# Shows a command's output only if it fails.
quietly() {
    "$@" >"$scratch/log" 2>&1 || fail "$* printed:"$'\n'"$(tail -n 60 "$scratch/log")"
}

# build_program NAME ARCHIVE [FLAG...]: builds a program of ffi-tests/verify/ with $CC, and prints its path.
build_program() {
    "${CC:-cc}" -std=gnu99 -O2 -g -ffp-contract=off -Wall -Wextra -Werror -Wno-missing-field-initializers -Iinclude \
        "ffi-tests/verify/$1.c" "${@:2}" "${system_libraries[@]}" -o "$scratch/$1"
    echo "$scratch/$1"
}

# Prints the path of the core's static library, as it is installed.
core_archive() {
    quietly make library FEATURES=
    echo "$target/cmake-core/libmeshlane.a"
}

# sanitized_archive SANITIZER FEATURES [FLAG...]: prints the path of an instrumented static library, which has overflow
# checks too. Stable Rust has the sanitizers behind RUSTC_BOOTSTRAP.
sanitized_archive() {
    local host
    host=$(rustc --print host-tuple)
    RUSTC_BOOTSTRAP=1 RUSTFLAGS="-Zsanitizer=$1 -Copt-level=1 ${*:3}" cargo rustc --quiet --locked --lib \
        --crate-type staticlib --no-default-features --features "$2" --target "$host" --target-dir "$cache/$1"
    echo "$cache/$1/$host/debug/libmeshlane.a"
}

# cargo_for TARGET VERSION ARGUMENT...: runs cargo for another target. Its standard library comes from rustup, or
# else from conda-forge together with that version of Rust.
cargo_for() {
    local triple=$1 version=$2 path=$PATH
    local toolchain=$cache/rust-$version
    if [[ -d $toolchain/lib/rustlib/$triple ]]; then
        path=$toolchain/bin:$PATH
    elif [[ -d $(rustc --print sysroot)/lib/rustlib/$triple ]]; then
        :
    elif command -v micromamba >/dev/null; then
        local verb=create
        [[ ! -d $toolchain ]] || verb=install
        quietly micromamba "$verb" -y -p "$toolchain" -c conda-forge "rust=$version" "rust-std-$triple=$version"
        path=$toolchain/bin:$PATH
    else
        rustup target add "$triple" || fail "$triple needs rustup or micromamba"
    fi
    PATH=$path cargo "${@:3}" --quiet --locked --target "$triple" --target-dir "$cache/cargo-$version"
}

# cargo_at VERSION ARGUMENT...: runs that version of Rust, from conda-forge or else from rustup.
cargo_at() {
    local toolchain=$cache/rust-$1 arguments=("${@:2}" --quiet --locked --target-dir "$cache/cargo-$1")
    if command -v micromamba >/dev/null; then
        [[ -d $toolchain ]] || quietly micromamba create -y -p "$toolchain" -c conda-forge "rust=$1"
        PATH=$toolchain/bin:$PATH cargo "${arguments[@]}"
    else
        rustup run --install "$1" cargo "${arguments[@]}"
    fi
}

# add_target TARGET: gives the installed Rust a standard library for another target. conda-forge has none for MinGW or
# WASI, so there it is built from its source.
add_target() {
    local triple=$1 version
    [[ ! -d $(rustc --print sysroot)/lib/rustlib/$triple ]] || return 0
    if ! command -v micromamba >/dev/null; then
        rustup target add "$triple" || fail "$triple needs rustup or micromamba"
        return
    fi
    version=$(rustc --version | cut -d' ' -f2)
    local sysroot=$cache/sysroot-$version
    [[ -d $sysroot/lib/rustlib/$triple ]] || quietly scripts/build-std.sh "$triple" "$version" "$sysroot"
    local name=${triple^^}
    export "CARGO_TARGET_${name//-/_}_RUSTFLAGS=--sysroot=$sysroot"
}

# conda_program NAME: puts a program from conda-forge on the path, unless it is there.
conda_program() {
    ! command -v "$1" >/dev/null || return 0
    command -v micromamba >/dev/null || fail "install $1, or micromamba to have it fetched"
    [[ -x $cache/$1/bin/$1 ]] || quietly micromamba create -y -p "$cache/$1" -c conda-forge "$1"
    PATH=$PATH:$cache/$1/bin
}

# cross_build TOOLCHAIN FEATURES: installs meshlane in $scratch/prefix, and configures the C tests in $scratch/tests.
cross_build() {
    local options=(--toolchain "$root/cmake/toolchains/$1.cmake" -G Ninja -DCMAKE_INSTALL_LIBDIR=lib)
    quietly cmake -S . -B "$cache/$1" "${options[@]}" "-DMESHLANE_FEATURES=$2"
    quietly cmake --build "$cache/$1"
    quietly cmake --install "$cache/$1" --prefix "$scratch/prefix"
    quietly cmake -S ffi-tests -B "$scratch/tests" "${options[@]}" -DCMAKE_BUILD_TYPE=Release \
        "-Dmeshlane_DIR=$scratch/prefix/lib/cmake/meshlane"
}

# Compares its input with what ffi-tests/verify/hash.c prints here.
has_the_native_hash() {
    tr -d '\r' >"$scratch/foreign"
    "$(build_program hash "$(core_archive)")" | diff - "$scratch/foreign"
    echo "The hash is the same as here: $(tail -n 1 "$scratch/foreign")"
}

# declared_functions PREFIX: the functions in an installed tree's headers, sorted.
declared_functions() {
    cc -E "$1/include/meshlane.h" | grep -oP '\bmeshlane_\w+(?=\()' | sort -u
}
