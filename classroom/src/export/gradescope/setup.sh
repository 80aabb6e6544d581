#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the autograder's image.
set -euo pipefail
export PATH="$HOME/.cargo/bin:$PATH"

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
# Where there is no Landlock, another user compiles each submission, and must reach the compiler.
folder="$(rustc --print sysroot)"
while [[ "$folder" != / ]]; do
    chmod o+x "$folder"
    folder="$(dirname "$folder")"
done

cd /autograder/source/kit
# With `realpath` as its runner, `cargo run` builds the program and prints where it is.
classroom="$(cargo run --bin classroom --config 'target."cfg(unix)".runner="realpath"')"
ln -sf "$classroom" classroom-program
# A student's program may use crates that the reference doesn't, and grading has no network.
for program in @PROGRAMS@; do
    cargo build --bin "$program"
done
# Builds what answers are linked with, and stops here if the reference answer fails.
cargo run --bin check @LESSON@ --solutions --holdouts @HOLDOUTS@
# Tries the sandbox on an empty submission, so that a fault shows now and not to students.
trial="$(mktemp -d)"
mkdir "$trial/submission"
./classroom-program autograde @LESSON@ "$trial/submission" @OPTIONS@ \
    --out "$trial/results.json" @HOLDOUTS@
rm -r "$trial"
