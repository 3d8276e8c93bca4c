#!/usr/bin/env bash
# Builds a wheel that carries the Rust toolchain's libLLVM and linker, for Linux. It needs
# `pip install maturin wheel`.
#
#   tools/bundle-wheel.sh [FOLDER]
set -euo pipefail
out=$(realpath --canonicalize-missing "${1:-$(dirname "$0")/../target/bundled-wheel}")
cd "$(dirname "$0")/.."
work=$(mktemp --directory)
trap 'rm -rf "$work"' EXIT
sysroot=$(rustc --print sysroot)

maturin build --quiet --locked --release --out "$work"
python3 -m wheel unpack --dest "$work/unpacked" "$work"/*.whl
root=$(echo "$work"/unpacked/*)
# The linker looks for its library in ../lib.
mkdir -p "$root"/brilgpu/llvm/{bin,lib} "$out"
cp "$sysroot"/lib/libLLVM.so.* "$root/brilgpu/llvm/lib"
cp "$sysroot/lib/rustlib/$(rustc --print host-tuple)/bin/rust-lld" "$root/brilgpu/llvm/bin/lld"
{
    echo "LLVM and LLD, in brilgpu/llvm, are from the LLVM Project, as built for $(rustc --version)."
    cat "$sysroot"/share/doc/rust/licenses/{Apache-2.0,LLVM-exception,NCSA}.txt
} > "$(echo "$root"/*.dist-info)/licenses/LICENSE-LLVM"
sed --in-place 's/^License-Expression: MIT$/& AND Apache-2.0 WITH LLVM-exception/' "$root"/*.dist-info/METADATA
python3 -m wheel pack --dest-dir "$out" "$root"
