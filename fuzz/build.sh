#!/bin/sh
# Builds the targets with coverage feedback on a stable toolchain. Arguments go to cargo.
set -eu
cd "$(dirname "$0")"
RUSTFLAGS="--cfg fuzzing -Cpasses=sancov-module \
-Cllvm-args=-sanitizer-coverage-level=4 \
-Cllvm-args=-sanitizer-coverage-inline-8bit-counters \
-Cllvm-args=-sanitizer-coverage-pc-table \
-Cllvm-args=-sanitizer-coverage-trace-compares"
export RUSTFLAGS
# Naming the target keeps these flags away from build scripts.
cargo build --release --target "$(rustc --print host-tuple)" "$@"
