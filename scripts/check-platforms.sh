#!/usr/bin/env bash
# Type-checks the program for macOS and Windows, on Linux: check-platforms.sh. It needs micromamba.
# No C is compiled and nothing is linked or run, so this finds only Rust that does not exist on those systems.
set -euo pipefail
cd "$(dirname "$0")/.."
toolchain=$PWD/target/ci/rust
targets=(aarch64-apple-darwin x86_64-pc-windows-msvc)

if [ ! -x "$toolchain/bin/cargo" ]; then
    micromamba create --quiet --yes --prefix "$toolchain" --channel conda-forge rust=1.96.0 "${targets[@]/#/rust-std-}"
fi
export PATH=$toolchain/bin:$PATH CARGO_TARGET_DIR=$PWD/target/platforms
export CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER=cc

# The build scripts of libgit2, tree-sitter and mimalloc get a compiler and an archiver that only make empty files.
cat >"$toolchain/bin/empty-output" <<'END'
#!/bin/sh
for argument; do
    case $argument in
    *.o | *.a | *.lib) argument=${argument#-Fo} && : >>"${argument#-out:}" ;;
    esac
done
END
chmod +x "$toolchain/bin/empty-output"
export TARGET_CC=empty-output TARGET_CXX=empty-output TARGET_AR=empty-output

for target in "${targets[@]}"; do
    RUSTFLAGS="-D warnings" cargo check --quiet --locked --features blake3/pure --target "$target"
    echo "It type-checks for $target."
done
