name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          # The tests update courses that earlier releases made.
          fetch-depth: 0
      - name: Install the Rust that the kit is tested with
        run: |
          version=$(sed -n 's/^recommended-rust = "\(.*\)"/\1/p' Cargo.toml)
          rustup toolchain install "$version" --profile minimal --component clippy --component rustfmt --target aarch64-apple-darwin,x86_64-pc-windows-msvc
          rustup default "$version"
      - name: Keep the built kernel
        uses: actions/cache@v4
        with:
          path: |
            ~/.cache/mcp-lab/evcxr-*
            ~/Library/Caches/mcp-lab/evcxr-*
          key: kernel-${{ runner.os }}-${{ runner.arch }}-${{ hashFiles('grader/src/jupyter/kernel.rs') }}
      - name: Use Chrome for the browser tests
        if: runner.os == 'macOS'
        run: echo "CHROMIUM=/Applications/Google Chrome.app/Contents/MacOS/Google Chrome" >> "$GITHUB_ENV"
      - run: .ci/run

  windows:
    runs-on: windows-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: cargo xtask test windows

  wine:
    runs-on: ubuntu-latest
    # The step is made for Debian 12's Wine, and installs it when it runs as root.
    container: rust:1.95-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - name: Let git read a checkout that another user owns
        run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: cargo xtask test windows
