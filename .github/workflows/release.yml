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

  musl-wheels:
    strategy:
      fail-fast: false
      matrix:
        arch: [x86_64, aarch64]
        python: ["3.10", "3.11", "3.12", "3.13", "3.14", "3.14t", "3.15"]
    runs-on: ${{ matrix.arch == 'x86_64' && 'ubuntu-24.04' || 'ubuntu-24.04-arm' }}
    env:
      IMAGE: quay.io/pypa/musllinux_1_2_${{ matrix.arch }}
      PYTHON: python${{ matrix.python }}
    steps:
      - uses: actions/checkout@v5
      # Actions do not run under musl on Arm, so only this step is in the container.
      - name: Build the wheel, and replay the conformance cases
        run: |
          docker run --rm -v "$PWD:/io" -w /io -e PYTHON -e RUSTUP_TOOLCHAIN "$IMAGE" bash -euc '
            curl --proto =https -sSf https://sh.rustup.rs |
              sh -s -- -y --profile minimal --default-toolchain "$RUSTUP_TOOLCHAIN"
            source ~/.cargo/env
            "$PYTHON" -m venv /tmp/venv && source /tmp/venv/bin/activate
            pip install "maturin[patchelf]"
            maturin build --release --locked --out dist --compatibility musllinux_1_2
            pip install dist/*.whl
            python conformance/replay.py python'
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-musl-${{ matrix.arch }}-${{ matrix.python }}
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
        include:
          # The wheels' images, so that everything runs on glibc 2.28.
          - { os: ubuntu-24.04, container: quay.io/pypa/manylinux_2_28_x86_64 }
          - { os: ubuntu-24.04-arm, container: quay.io/pypa/manylinux_2_28_aarch64 }
          - { os: macos-15 }
          - { os: macos-15-intel }
          # With the C runtime linked in, users need no Visual C++ redistributable.
          - { os: windows-2025, rustflags: -Ctarget-feature=+crt-static }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    env:
      RUSTFLAGS: ${{ matrix.rustflags }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false
      - if: ${{ !matrix.container }}
        uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - if: matrix.container
        name: Install rustup, and choose a Python
        run: |
          curl --proto =https -sSf https://sh.rustup.rs | sh -s -- -y --default-toolchain none
          printf '%s\n' ~/.cargo/bin /opt/python/cp313-cp313/bin >>"$GITHUB_PATH"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      # There is no WebAssembly here to fall back on, so it is the addon that answers.
      - name: Build the addon, and replay the conformance cases
        run: |
          node node/scripts/build.js release addon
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
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: actions/download-artifact@v5
        with:
          pattern: addon-*
          path: node
          merge-multiple: true
      - name: Build the WebAssembly module, and try it
        env:
          CHROMIUM: google-chrome
        run: |
          npm ci --ignore-scripts
          node node/scripts/build.js release wasm
          python3 conformance/replay.py wasm
          node node/tests/deployed/run.mjs
      - name: Pack the package, and one for each addon
        run: node node/scripts/pack.js
      - uses: actions/upload-artifact@v4
        with:
          name: npm
          path: dist/*.tgz
          if-no-files-found: error
