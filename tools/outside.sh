#!/usr/bin/env bash
# Installs the outside tools and runs the tests that need them. For Debian 12 or newer.
#
#   BRIL_CORPUS=/path/to/bril tools/outside.sh [install | test | conformance]
#
# BRIL_CORPUS is a checkout of https://github.com/sampsyo/bril at commit 978eb80a.
# `conformance` is the part of `test` that docs/conformance.md describes, and needs no corpus.
set -euo pipefail
cd "$(dirname "$0")/.."
python_tools=target/python
python=$python_tools/bin/python
kernel_packages=target/kernel-packages

as_root() {
    if [[ $EUID -eq 0 ]]; then "$@"; else sudo "$@"; fi
}

install_tools() {
    local packages=(libllvm22 clang-22)
    if ! dpkg --status "${packages[@]}" > /dev/null 2>&1; then
        as_root apt-get update --quiet
        as_root apt-get install --quiet --yes --no-install-recommends "${packages[@]}"
    fi
    python3 -m venv "$python_tools"
    "$python_tools/bin/pip" install --quiet --requirement tools/requirements.txt
    [[ -d $kernel_packages ]] || unpack_kernel_packages
}

# Only their kernels are wanted, so they are not installed. The folder appears whole or not at all.
unpack_kernel_packages() {
    local downloads=$kernel_packages.partial
    rm -rf "$downloads"
    mkdir -p "$downloads"
    apt-cache show piglit > /dev/null 2>&1 || as_root apt-get update --quiet
    (cd "$downloads" && apt-get download --quiet piglit pocl-tests ufo-filters-data)
    dpkg-deb --extract "$downloads"/pocl-tests_*.deb "$downloads/files"
    dpkg-deb --extract "$downloads"/ufo-filters-data_*.deb "$downloads/files"
    # The rest of piglit takes 2 GB.
    dpkg-deb --fsys-tarfile "$downloads"/piglit_*.deb |
        tar --extract --directory "$downloads/files" --wildcards '*tests/cl/*'
    mv "$downloads/files" "$kernel_packages"
    rm -r "$downloads"
}

run_tests() {
    : "${BRIL_CORPUS:?set it to a checkout of Bril}"
    cargo test --locked -- --ignored --skip print_float_results

    # Plain `cargo test` has used Debian's LLVM, and someone with only Rust gets this one.
    local rusts_llvm=("$(rustc --print sysroot)"/lib/libLLVM.so.*)
    BRILGPU_LLVM="${rusts_llvm[0]}" cargo test --locked --workspace --test kernels -- examples

    "$python_tools/bin/ruff" check --no-cache .
    "$python_tools/bin/ruff" format --no-cache --check .
    "$python_tools/bin/mypy" --strict --cache-dir "$python_tools/mypy" tools bench
    "$python" tools/coefficients.py --check

    check_float_maths
    check_conformance
}

check_float_maths() {
    BRILGPU_MATHS_SAMPLES=300 cargo test --locked --workspace --test maths \
        -- --ignored --nocapture print_float_results |
        "$python" tools/maths_errors.py | "$python" -m tools.conformance.maths_bounds
}

check_conformance() {
    cargo build --locked --release --package brilgpu
    local brilgpu=target/release/brilgpu
    suite() { "$python" -m tools.conformance "$1" "$brilgpu" "$kernel_packages" "${@:2}"; }

    "$python" bench/make_inputs.py target/bench
    "$python" bench/run.py "$brilgpu" target/bench
    rm -r target/bench
    suite pocl
    suite ufo
    suite piglit --device interp --every 3
    suite piglit
}

case "${1:-all}" in
    install) install_tools ;;
    test) run_tests ;;
    conformance) check_conformance ;;
    all) install_tools; run_tests ;;
    *) echo "usage: $0 [install | test | conformance]" >&2; exit 1 ;;
esac
