# Builds and tries the packages for every platform, and keeps them as artifacts. It publishes nothing.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  wheels:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, macos-15-intel, windows-2025]
        # A wheel for each version: under the stable ABI, each string and item costs a call.
        python: ["3.10", "3.11", "3.12", "3.13", "3.14", "3.14t", "3.15"]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - uses: PyO3/maturin-action@v1
        with:
          rust-toolchain: ${{ env.RUSTUP_TOOLCHAIN }}
          manylinux: "2_28"
          # Linux builds in a container, which has its own interpreters.
          args: >-
            --release --locked --out dist
            --interpreter ${{ runner.os == 'Linux' && matrix.python || 'python' }}
      - name: Replay the conformance cases
        run: |
          python -m pip install dist/*.whl
          python conformance/replay.py python
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.os }}-${{ matrix.python }}
          path: dist/*.whl
          if-no-files-found: error

  sdist:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: PyO3/maturin-action@v1
        with:
          rust-toolchain: ${{ env.RUSTUP_TOOLCHAIN }}
          command: sdist
          args: --out dist
      - uses: actions/upload-artifact@v4
        with:
          name: sdist
          path: dist/*.tar.gz
          if-no-files-found: error

  native:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - name: Build the addon, and replay the conformance cases
        run: |
          npm run prepare
          python conformance/replay.py node
      - uses: actions/upload-artifact@v4
        with:
          name: addon-${{ matrix.os }}
          path: node/*.node
          if-no-files-found: error
      # An archive, because an artifact loses links and modes.
      - name: Build the C libraries
        run: |
          ffi/install --prefix toolvet
          cp LICENSE-* toolvet
          tar -czf "toolvet-c-$RUNNER_OS-$RUNNER_ARCH.tar.gz" toolvet
      - uses: actions/upload-artifact@v4
        with:
          name: c-${{ matrix.os }}
          path: toolvet-c-*.tar.gz
          if-no-files-found: error

  npm:
    needs: native
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          pattern: addon-*
          path: node
          merge-multiple: true
      # Some versions of npm run `prepare` in spite of --ignore-scripts, and it would replace an addon.
      - name: Pack one tarball with every platform's addon
        run: |
          npm pkg delete scripts.prepare
          npm pack
      - uses: actions/upload-artifact@v4
        with:
          name: npm
          path: toolvet-*.tgz
          if-no-files-found: error
