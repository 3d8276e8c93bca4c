//! The flags that set Clang up for each source language.

use std::ffi::OsString;
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    OpenCl,
    Cuda,
    Hip,
}

/// The OpenCL extensions and features that we have. Clang would otherwise claim all it knows.
const EXTENSIONS: &str = "cl_khr_fp16 cl_khr_fp64 cl_khr_byte_addressable_store \
    cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics \
    cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics \
    cl_khr_int64_base_atomics cl_khr_int64_extended_atomics cl_clang_storage_class_specifiers \
    __opencl_c_fp64 __opencl_c_int64 __opencl_c_generic_address_space __opencl_c_subgroups \
    __opencl_c_program_scope_global_variables __opencl_c_work_group_collective_functions \
    __opencl_c_atomic_order_acq_rel __opencl_c_atomic_order_seq_cst \
    __opencl_c_atomic_scope_device __opencl_c_atomic_scope_all_devices";

/// Clang offers these only from OpenCL C 2.0, but declares their functions wherever the macro is
/// defined.
const SUBGROUP_EXTENSIONS: &str = "cl_khr_subgroups cl_khr_subgroup_extended_types \
    cl_khr_subgroup_shuffle cl_khr_subgroup_shuffle_relative";

/// Without `-fno-builtin-printf`, Clang packs the arguments in a vendor's own way. Only debug
/// information tells what the pointers of an `extern "C"` kernel point to.
const CUDA_AND_HIP: &str = "--cuda-device-only -nogpuinc -nogpulib -std=c++17 -fno-builtin-printf \
    -Xclang -debug-info-kind=constructor";

impl Language {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::OpenCl => "OpenCL C",
            Self::Cuda => "CUDA",
            Self::Hip => "HIP",
        }
    }

    /// The user's flags follow these, and so override them.
    pub(super) fn flags(self, headers: &Path, user_flags: &[String]) -> Vec<OsString> {
        let (words, prelude) = match self {
            Self::OpenCl => return split(&opencl_flags(user_flags)),
            Self::Cuda => (
                "-x cuda --offload-arch=sm_80 --cuda-feature=+ptx80 -Wno-unknown-cuda-version",
                "cuda_runtime.h",
            ),
            // Without a version, Clang leaves out its device overloads of the C++ library.
            Self::Hip => (
                "-x hip --offload-arch=gfx1100 --hip-version=6.0.0 --no-gpu-bundle-output",
                "hip/hip_runtime.h",
            ),
        };
        let mut flags = split(&format!("{words} {CUDA_AND_HIP}"));
        flags.extend(["-isystem".into(), headers.into()]);
        flags.extend(["-include".into(), headers.join(prelude).into()]);
        flags
    }
}

fn opencl_flags(user_flags: &[String]) -> String {
    let mut flags = String::from(
        "-x cl --target=spir64 -cl-std=CL1.2 -cl-kernel-arg-info -U__IMAGE_SUPPORT__ \
         -Wno-error=incompatible-pointer-types \
         -Xclang -cl-ext=-all",
    );
    for extension in EXTENSIONS.split_whitespace().chain(SUBGROUP_EXTENSIONS.split_whitespace()) {
        flags += &format!(",+{extension}");
    }
    for extension in SUBGROUP_EXTENSIONS.split_whitespace() {
        flags += &format!(" -D{extension}=1");
    }
    // This macro is the device's version, which is for a runtime to define.
    let standard = user_flags.iter().rev().find_map(|flag| flag.strip_prefix("-cl-std=CL"));
    let version = match standard {
        Some("3.0") => 300,
        Some("2.0") => 200,
        _ => 120,
    };
    flags + &format!(" -D__OPENCL_VERSION__={version}")
}

fn split(words: &str) -> Vec<OsString> {
    words.split_whitespace().map(OsString::from).collect()
}
