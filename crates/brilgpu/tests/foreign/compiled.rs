//! The CUDA programs again, from the PTX that nvcc and Clang make of them with NVIDIA's headers.

use crate::Program;
use crate::common::{Folder, files_in, repository};
use std::fs;
use std::process::Command;

/// `compiler` gives a command that lacks only its files.
fn run_from_ptx(left_out: &[&str], devices: &[&str], compiler: impl Fn() -> Command) {
    let folder = Folder::with(&[]);
    for host in files_in(&repository().join("tests/foreign/cuda"), &["sexp"]) {
        if left_out.iter().any(|name| host.ends_with(name)) {
            continue;
        }
        let path = folder.path(host.file_name().unwrap().to_str().unwrap());
        let mut command = compiler();
        command.arg(host.with_extension("cu")).arg("-o").arg(path.with_extension("ptx"));
        let output = command.output().expect("the compiler is on the path");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

        let source = fs::read_to_string(&host).unwrap().replace(".cu\"", ".ptx\"");
        fs::write(&path, &source).unwrap();
        let program = Program { path, source };
        for device in devices {
            if let Some(outcome) = program.failure(device) {
                panic!("{outcome}");
            }
        }
    }
}

#[test]
#[ignore = "needs nvcc"]
fn by_nvcc() {
    run_from_ptx(&[], &["interp", "cpu"], || {
        let mut nvcc = Command::new("nvcc");
        nvcc.args(["-ptx", "-arch=sm_90", "-lineinfo", "--expt-relaxed-constexpr"]);
        nvcc
    });
}

#[test]
#[ignore = "needs clang-22, and NVIDIA's headers under CUDA_HOME"]
fn by_clang() {
    let toolkit = std::env::var("CUDA_HOME").expect("CUDA_HOME is set");
    // Clang includes this header of cuRAND, which nothing here uses.
    let missing = Folder::with(&[("curand_mtgp32_kernel.h", "")]);
    // With these headers, Clang lacks `__dp4a` and the host's `max`.
    run_from_ptx(&["integers.sexp", "program.sexp"], &["interp"], || {
        let mut clang = Command::new("clang-22");
        clang.args(["-S", "-O2", "--cuda-device-only", "--offload-arch=sm_80"]);
        clang.args([format!("--cuda-path={toolkit}"), format!("-I{toolkit}/include/cccl")]);
        clang.arg("-I").arg(missing.path(""));
        clang
    });
}
