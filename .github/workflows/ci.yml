name: CI

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      # Each release of clippy brings new lints, so the version is chosen here.
      - run: rustup toolchain install 1.95.0 --component clippy,rustfmt && rustup default 1.95.0
      - run: .ci/run

  library:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest glibc at hand, so that the archive links on the most systems.
          - { os: ubuntu-22.04, name: x86_64-linux }
          - { os: windows-2022, name: x86_64-windows }
          - { os: macos-15, name: arm64-macos }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    env:
      TREE: meshlane-${{ github.ref_type == 'tag' && github.ref_name || 'snapshot' }}-${{ matrix.name }}
    steps:
      - uses: actions/checkout@v4
      - name: Build and install
        run: |
          cmake -S . -B target/cmake -DCMAKE_INSTALL_LIBDIR=lib
          cmake --build target/cmake --config Release
          cmake --install target/cmake --config Release --strip --prefix "target/$TREE"
      - name: Run the C and C++ tests, apart from those that need Vulkan
        run: |
          cmake -S ffi-tests -B target/tests -DCMAKE_BUILD_TYPE=Release "-DCMAKE_PREFIX_PATH=$GITHUB_WORKSPACE/target/$TREE"
          cmake --build target/tests --config Release --parallel
          ctest --test-dir target/tests --build-config Release --exclude-regex '^render' --no-tests=error --output-on-failure
          target/tests/hash | tr -d '\r' >'target/hash-${{ matrix.name }}.txt'
      - run: tar -C target -czf "target/$TREE.tar.gz" "$TREE"
      - uses: actions/upload-artifact@v4
        with:
          name: hash-${{ matrix.name }}
          path: target/hash-*.txt
      - uses: actions/upload-artifact@v4
        with:
          name: release-archive-${{ matrix.name }}
          path: target/*.tar.gz

  same-bits:
    needs: library
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: hash-*
          merge-multiple: true
      - run: diff --from-file hash-x86_64-linux.txt hash-x86_64-windows.txt hash-arm64-macos.txt

  wheel:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2022, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: '3.12'
      - uses: PyO3/maturin-action@v1
        with:
          working-directory: python
          args: --release --locked --out ../wheels
          manylinux: '2_28'
      - run: pip install wheels/*.whl && python -c 'import meshlane'
      - uses: actions/upload-artifact@v4
        with:
          name: release-wheel-${{ matrix.os }}
          path: wheels/*.whl

  release:
    if: github.ref_type == 'tag'
    needs: [test, same-bits, wheel]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: release-*
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes ./*
        env:
          GH_TOKEN: ${{ github.token }}
