#!/usr/bin/env bash
# Builds a stand-in for NVIDIA's driver that runs PTX on the CPU, and prints its folder. For Linux.
#
#   LD_LIBRARY_PATH=$(tools/simulated-cuda.sh) target/debug/brilgpu run FILE --device cuda
set -euo pipefail
cd "$(dirname "$0")/.."

cargo build --quiet --locked --example simulated_cuda
folder=$(realpath "${CARGO_TARGET_DIR:-target}")/debug/simulated-cuda
mkdir -p "$folder"
ln --symbolic --force ../examples/libsimulated_cuda.so "$folder/libcuda.so.1"
echo "$folder"
