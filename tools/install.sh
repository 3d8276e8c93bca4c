#!/usr/bin/env bash
# Installs the outside tools, on Debian 12 for x86-64: Debian's packages on the system, and the rest
# under target/. NVIDIA's and Intel's packages from pip are proprietary, and serve only the tests.
#
# `tools/install.sh debian` installs only Debian's packages, and `tools/install.sh peers` only what
# bench/peers.py needs, all of it under target/.
set -euo pipefail
cd "$(dirname "$0")/.."
pip=(target/python/bin/pip --quiet --disable-pip-version-check)

as_root() {
    if [[ $EUID -eq 0 ]]; then "$@"; else sudo "$@"; fi
}

install_debian_packages() {
    local packages=(
        libllvm22 clang-22 llvm-22 lld-22
        g++ # for nvcc
        qemu-user
        hsail-tools gccbrig-11
        libamdhip64-dev rocm-device-libs
        spirv-tools intel-opencl-icd ocl-icd-libopencl1 ocl-icd-opencl-dev opencl-c-headers
    )
    if ! dpkg --status "${packages[@]}" > /dev/null 2>&1; then
        as_root apt-get update --quiet
        as_root apt-get install --quiet --yes --no-install-recommends "${packages[@]}"
    fi
}

# Takes a vendor, and the option with which pip gives its packages their layout. The copy of the
# requirements comes last, and so marks a folder that is whole and up to date.
install_vendor() {
    local requirements=tools/requirements-$1.txt folder=target/$1
    cmp --silent "$requirements" "$folder/requirements.txt" && return
    rm -rf "$folder"
    "${pip[@]}" install --no-deps --ignore-installed "$2" "$folder" --requirement "$requirements"
    cp "$requirements" "$folder/requirements.txt"
}

register_intels_runtime() {
    mkdir -p target/intel/vendors
    echo "$PWD/target/intel/lib/libintelocl.so" > target/intel/vendors/intel-cpu.icd
}

install_python_and_intel() {
    python3 -m venv target/python
    "${pip[@]}" install --requirement tools/requirements.txt
    install_vendor intel --prefix
    register_intels_runtime
}

# Takes a folder under target/, and packages of conda-forge.
install_conda() {
    [[ -f target/$1/installed ]] && return
    if ! command -v micromamba > /dev/null; then
        echo "error: $1 is installed with micromamba, which is not on the path" >&2
        exit 1
    fi
    rm -rf "target/$1"
    micromamba create --quiet --yes --prefix "$PWD/target/$1" --channel conda-forge "${@:2}"
    touch "target/$1/installed"
}

# Only their kernels are wanted, so they are not installed. The folder appears whole or not at all.
unpack_kernel_packages() {
    local downloads=target/kernel-packages.partial
    rm -rf "$downloads"
    mkdir -p "$downloads"
    apt-cache show piglit > /dev/null 2>&1 || as_root apt-get update --quiet
    (cd "$downloads" && apt-get download --quiet piglit pocl-tests ufo-filters-data)
    dpkg-deb --extract "$downloads"/pocl-tests_*.deb "$downloads/files"
    dpkg-deb --extract "$downloads"/ufo-filters-data_*.deb "$downloads/files"
    # The rest of piglit takes 2 GB.
    dpkg-deb --fsys-tarfile "$downloads"/piglit_*.deb |
        tar --extract --directory "$downloads/files" --wildcards '*tests/cl/*'
    mv "$downloads/files" target/kernel-packages
    rm -r "$downloads"
}

if [[ ${1:-} == peers ]]; then
    install_conda pocl pocl-cpu=7.1
    install_python_and_intel
    exit
fi
install_debian_packages
[[ ${1:-} == debian ]] && exit 0
install_python_and_intel
install_vendor nvidia --target
install_conda llvm-spirv llvm-spirv-19=19.1.13 llvm-tools-19
[[ -d target/kernel-packages ]] || unpack_kernel_packages
