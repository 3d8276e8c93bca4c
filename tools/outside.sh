#!/usr/bin/env bash
# Installs the outside tools and runs the tests that need them. For Debian 12 or newer.
#
#   BRIL_CORPUS=/path/to/bril tools/outside.sh [install | test]
#
# BRIL_CORPUS is a checkout of https://github.com/sampsyo/bril at commit 978eb80a.
set -euo pipefail
cd "$(dirname "$0")/.."
python_tools=target/python

install_tools() {
    local packages=(libllvm22 binutils)
    if ! dpkg --status "${packages[@]}" > /dev/null 2>&1; then
        local as_root=()
        [[ $EUID -eq 0 ]] || as_root=(sudo)
        "${as_root[@]}" apt-get update --quiet
        "${as_root[@]}" apt-get install --quiet --yes --no-install-recommends "${packages[@]}"
    fi
    python3 -m venv "$python_tools"
    "$python_tools/bin/pip" install --quiet --requirement tools/requirements.txt
}

run_tests() {
    : "${BRIL_CORPUS:?set it to a checkout of Bril}"
    cargo test --locked -- --ignored

    # Plain `cargo test` has used Debian's LLVM, and someone with only Rust gets this one.
    local rusts_llvm=("$(rustc --print sysroot)"/lib/libLLVM.so.*)
    BRILGPU_LLVM="${rusts_llvm[0]}" cargo test --locked --workspace --test kernels -- examples

    "$python_tools/bin/ruff" check --no-cache .
    "$python_tools/bin/ruff" format --no-cache --check .
    "$python_tools/bin/mypy" --strict --cache-dir "$python_tools/mypy" tools
    "$python_tools/bin/python" tools/coefficients.py --check
}

case "${1:-all}" in
    install) install_tools ;;
    test) run_tests ;;
    all) install_tools; run_tests ;;
    *) echo "usage: $0 [install | test]" >&2; exit 1 ;;
esac
