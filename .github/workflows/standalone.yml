# Packs the wheel and the npm package for each system, and tries each wheel there. It publishes nothing.
name: standalone

on:
  push:
    tags: ["*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  pack:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: linux, os: ubuntu-latest }
          - { system: windows, os: ubuntu-latest }
          - { system: macos, os: macos-latest }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - name: Install the Rust that the kit is tested with
        run: |
          version=$(sed -n 's/^recommended-rust = "\(.*\)"/\1/p' Cargo.toml)
          rustup toolchain install "$version" --profile minimal
          rustup default "$version"
      - name: Install the compilers for Windows
        if: matrix.system == 'windows'
        run: |
          rustup target add x86_64-pc-windows-gnu
          sudo apt-get update
          sudo apt-get install --yes gcc-mingw-w64-x86-64
      - run: cargo xtask package --standalone --system ${{ matrix.system }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: target/package/mcp?lab-*
          if-no-files-found: error

  try:
    needs: pack
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: linux, os: ubuntu-latest }
          - { system: windows, os: windows-latest }
          - { system: macos, os: macos-latest }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
        with:
          path: kit
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: actions/download-artifact@v4
        with:
          name: ${{ matrix.system }}
      - name: Install the wheel, and grade the worked answers
        shell: bash
        run: |
          python -m pip install --no-index ./*.whl
          mcp-lab init course --language python
          cp kit/solutions/server/abacus.py course/practical-work/server/
          cp kit/solutions/client/client.py course/practical-work/client/
          cd course
          mcp-lab server
          mcp-lab client
          mcp-lab protocol -- python practical-work/server/abacus.py
