//! How Clang is found, and what reaches it.

use crate::common::{Folder, brilgpu};

const KERNEL: &str = "kernel void store_one(global int *out) { *out = 1; }";

#[test]
fn a_missing_clang_is_explained() {
    let folder = Folder::with(&[("k.cl", KERNEL)]);
    let check = || folder.brilgpu("check k.cl");
    check().env("BRILGPU_CLANG", "").env("PATH", folder.path("")).fails(1, "install Clang 22");
    check().env("BRILGPU_CLANG", folder.path("absent")).fails(1, "BRILGPU_CLANG");
}

#[test]
#[ignore = "needs clang-22"]
fn a_file_name_is_never_an_option() {
    // Clang would read `@k.cl` as the options in `k.cl`.
    let folder = Folder::with(&[("-k.cl", KERNEL), ("@k.cl", KERNEL), ("k.cl", "--version")]);
    for name in ["-k.cl", "@k.cl"] {
        assert!(folder.brilgpu("info --").arg(name).succeeds().contains("store_one"));
    }
}

#[test]
#[ignore = "needs clang-22"]
fn a_source_may_be_standard_input() {
    assert!(brilgpu("info - --from cl").input(KERNEL).succeeds().contains("store_one"));
}

#[test]
#[ignore = "needs clang-22"]
fn warnings_are_shown() {
    let folder = Folder::with(&[("k.cu", "#warning take care\n__global__ void k() {}")]);
    assert!(folder.brilgpu("check k.cu").run().exits(0).stderr.contains("k.cu:1:2: warning: take"));
}

#[test]
#[ignore = "needs clang-22"]
fn fast_math_picks_cudas_approximations() {
    let folder = Folder::with(&[("k.cu", "__global__ void k(float *x) { *x = expf(*x); }")]);
    let converted = |flags| folder.brilgpu("convert k.cu --to text").words(flags).succeeds();
    assert!(converted("").contains("math.exp") && converted("--fast-math").contains("fast.exp"));
}
