#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the autograder's image.
set -euo pipefail
export PATH="$HOME/.cargo/bin:$PATH" MCP_LAB_INTERPRETERS=/autograder/interpreters

if ! command -v cc >/dev/null || ! command -v curl >/dev/null; then
    apt-get update
    apt-get install --yes --no-install-recommends build-essential ca-certificates curl
fi
# The version that the kit is tested with, whichever one the image came with.
if [[ "$(rustc --version 2>&1)" != "rustc @RUST@."* ]]; then
    if ! command -v rustup >/dev/null; then
        curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs |
            sh -s -- -y --default-toolchain none
    fi
    rustup toolchain install @RUST@ --profile minimal
    rustup default @RUST@
fi
# Where there is no Landlock, another user runs each submission, and must reach the compiler and
# the interpreters.
open_path_to() {
    local folder
    folder="$(realpath "$1")"
    while [[ "$folder" != / ]]; do
        chmod o+x "$folder"
        folder="$(dirname "$folder")"
    done
}
open_path_to "$(rustc --print sysroot)"

install_python() {
    if ! python3 -c 'import ensurepip' 2>/dev/null; then
        apt-get update
        apt-get install --yes --no-install-recommends python3 python3-venv
    fi
}

# Ubuntu's own Node is too old to run TypeScript.
install_node() {
    if node -e 'process.exit(process.features.typescript ? 0 : 1)' 2>/dev/null; then
        return
    fi
    local site=https://nodejs.org/dist/latest-v22.x machine=x64 sum archive
    if [[ "$(uname -m)" == aarch64 ]]; then
        machine=arm64
    fi
    read -r sum archive < <(curl -fsS "$site/SHASUMS256.txt" | grep "linux-$machine.tar.gz$")
    mkdir -p /opt/node
    curl -fsS --output /opt/node/archive "$site/$archive"
    sha256sum --check <<<"$sum  /opt/node/archive"
    tar -xzf /opt/node/archive --directory /opt/node --strip-components 1 --no-same-owner
    rm /opt/node/archive
    export PATH="/opt/node/bin:$PATH"
}

cd /autograder/source/kit
# With `realpath` as its runner, `cargo run` builds the program and prints where it is.
classroom="$(cargo run --bin classroom --config 'target."cfg(unix)".runner="realpath"')"
ln -sf "$classroom" classroom-program
# A student's program may use crates that the reference doesn't, and grading has no network.
for program in @PROGRAMS@; do
    cargo build --bin "$program"
done
for runtime in @RUNTIMES@; do
    "install_$runtime"
    mapfile -t packages <"../$runtime-packages.txt"
    ./classroom-program prepare "$runtime" -- "${packages[@]}"
    open_path_to "$MCP_LAB_INTERPRETERS/$runtime/bin/${runtime/python/python3}"
    chmod -R o+rX "$MCP_LAB_INTERPRETERS"
done
# Builds what answers are linked with, and stops here if the reference answer fails.
cargo run --bin check @LESSON@ --solutions --holdouts @HOLDOUTS@
# Tries the sandbox on a submission, so that a fault shows now and not to students.
try_with() {
    local trial
    trial="$(mktemp -d)"
    mkdir "$trial/submission"
    echo 0 >"$trial/submission/$1"
    ./classroom-program autograde @LESSON@ "$trial/submission" @OPTIONS@ \
        --out "$trial/results.json" @HOLDOUTS@
    rm -r "$trial"
}
if [[ -n "@RUNTIMES@" ]]; then
    try_with main.py
    try_with main.ts
else
    try_with nothing.txt
fi
