#!/usr/bin/env bash
# Installs the outside tools and runs the tests that need them. For Debian 12 on x86-64.
#
#   BRIL_CORPUS=/path/to/bril tools/outside.sh [install | test | conformance | gpu | wheel]
#
# BRIL_CORPUS is a checkout of https://github.com/sampsyo/bril at commit 978eb80a. Three parts of `test`
# need no corpus: `conformance`, which docs/conformance.md describes; `gpu`, which checks the GPU back
# ends as far as that can be done without a GPU; and `wheel`, the Python package and the docs.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/environment.sh
source tools/together.sh
brilgpu=target/release/brilgpu
random_kernels=target/release/examples/random_kernels
inputs=target/bench-inputs
small_inputs=$inputs/small

run_tests() {
    : "${BRIL_CORPUS:?set it to a checkout of Bril}"
    together run_ignored_tests check_python
    prepare
    together check_conformance check_gpus_and_wheel
}

run_ignored_tests() {
    cargo test --locked -- --ignored --skip print_float_results

    # Plain `cargo test` has used Debian's LLVM, and someone with only Rust gets this one.
    local rusts_llvm=("$(rustc --print sysroot)"/lib/libLLVM.so.*)
    BRILGPU_LLVM="${rusts_llvm[0]}" cargo test --locked --test kernels -- examples

    check_float_maths
}

check_python() {
    ruff check --no-cache .
    ruff format --no-cache --check .
    MYPYPATH=crates/python mypy --strict --cache-dir target/python/mypy tools bench examples crates/python/brilgpu
    python tools/coefficients.py --check
}

check_float_maths() {
    BRILGPU_MATHS_SAMPLES=300 cargo test --locked --test maths \
        -- --ignored --nocapture print_float_results |
        python tools/maths_errors.py | python -m tools.conformance.maths_bounds
}

prepare() {
    # With the Python binding's features, so that the wheel needs no second build.
    cargo build --locked --release --package brilgpu --package brilgpu-python --bins --examples
    trap 'rm -rf "$inputs"' EXIT
    python bench/make_inputs.py "$inputs"
    python bench/make_inputs.py "$small_inputs" --small
    python bench/make_compiled.py ptx "$small_inputs"
    python bench/make_compiled.py spirv "$small_inputs"
}

suite() {
    python -m tools.conformance "$1" "$brilgpu" target/kernel-packages "${@:2}"
}

check_conformance() {
    python bench/run.py "$brilgpu" "$inputs" --device cpu
    python bench/run.py "$brilgpu" "$small_inputs" --device cpu --language cuda
    python bench/run.py "$brilgpu" "$small_inputs" --device cpu --language ptx
    python bench/run.py "$brilgpu" "$small_inputs" --device cpu --language spirv
    python bench/run.py "$brilgpu" "$small_inputs" --device interp
    python bench/run.py "$brilgpu" "$small_inputs" --device interp --language cuda
    "$random_kernels" cpu --count 400
    "$random_kernels" widths --count 20
    "$random_kernels" ptx spirv llvm --count 150
    suite piglit-spirv --every 6
    suite piglit-spirv --only 'conversion|vloada_half-float'
    suite piglit-trips --device interp --every 40
    suite pocl
    suite ufo
    suite piglit --device interp --every 3
    suite piglit
    python -m tools.curand "$brilgpu" "$CUDA_HOME/lib/libcurand.so.10"
}

# The wheel's command is the only `brilgpu` on the path.
check_wheel() {
    rm -rf target/wheels
    maturin build --quiet --locked --release --out target/wheels
    pip install --quiet --disable-pip-version-check --force-reinstall --no-deps target/wheels/*.whl
    pytest --quiet -p no:cacheprovider crates/python/tests
    python bench/python_call.py
}

check_gpus_and_wheel() {
    check_gpu_back_ends
    check_wheel
}

check_gpu_back_ends() {
    python -m tools.offline "$brilgpu"
    python bench/sass.py "$brilgpu" "$inputs"
    python bench/run.py "$brilgpu" "$small_inputs" --device opencl
    python bench/run.py "$brilgpu" "$small_inputs" --device opencl --language cuda
    python bench/run.py "$brilgpu" "$small_inputs" --device opencl --language ptx
    for ptx in "$small_inputs"/*/*.ptx; do
        "$brilgpu" build "$ptx" --target amdgpu --arch gfx942 -o target/from-ptx.hsaco
    done
    python bench/run.py target/release/examples/hsail_launcher "$small_inputs"
    "$random_kernels" opencl hsail --count 50
    suite piglit --device opencl --every 10
}

case "${1:-all}" in
    install) tools/install.sh ;;
    test) run_tests ;;
    conformance) prepare; check_conformance ;;
    wheel) check_wheel ;;
    gpu) prepare; check_gpu_back_ends ;;
    all) tools/install.sh; run_tests ;;
    *) echo "usage: $0 [install | test | conformance | gpu | wheel]" >&2; exit 1 ;;
esac
