//! The GPUs that there is a back end for.

use crate::info::Info;
use crate::{Symbols, amdgpu, gpu, hsail, nvptx, spirv};
use brilgpu_ir::{Diagnostic, Limits, Module, Primitive, Vendor};
use brilgpu_llvm as llvm;
use brilgpu_passes::gpu::{Family, Gpu, ItemProgram, Launcher};

#[derive(Clone, Debug)]
pub enum Architecture {
    Nvidia(nvptx::Arch),
    Amd(amdgpu::Arch),
    Spirv(spirv::Features),
    Hsa(hsail::Arch),
}

/// What a back end writes.
pub enum Code {
    /// LLVM IR, for [`gpu::options`]. It becomes PTX, or an object that is yet to be linked.
    Llvm { text: String, target: llvm::Target },
    /// SPIR-V, which needs nothing more.
    Ready(Vec<u8>),
    /// It holds its information, which it alone can complete.
    Hsail(String, Info),
}

impl Architecture {
    /// What CUDA and HIP pass to a kernel.
    pub const MAX_PARAMS_BYTES: u64 = 4096;

    pub fn vendor(&self) -> Vendor {
        match self {
            Self::Nvidia(_) => Vendor::Nvidia,
            Self::Amd(_) | Self::Hsa(_) => Vendor::Amd,
            Self::Spirv(_) => Vendor::Intel,
        }
    }

    pub fn default_subgroup_size(&self) -> u64 {
        match self {
            Self::Nvidia(_) => nvptx::WARP,
            Self::Amd(arch) => arch.wave(),
            Self::Hsa(arch) => arch.wave,
            Self::Spirv(features) => features.default_subgroup_size(),
        }
    }

    /// What any launch must keep to, where there is no device to ask.
    pub fn limits(&self) -> Limits {
        let (max_shared_bytes, max_private_bytes) = match self {
            Self::Nvidia(_) => (48 << 10, nvptx::MAX_PRIVATE_BYTES),
            Self::Amd(arch) => (arch.shared_bytes(), amdgpu::MAX_PRIVATE_BYTES),
            Self::Spirv(_) => (spirv::MAX_SHARED_BYTES, spirv::MAX_PRIVATE_BYTES),
            Self::Hsa(_) => return Limits::host(1, self.default_subgroup_size()),
        };
        Limits {
            max_shared_bytes,
            max_private_bytes,
            ..Limits::host(1, self.default_subgroup_size())
        }
    }

    /// Whether the device library must stand in for a primitive.
    pub fn lacks(&self, primitive: Primitive) -> bool {
        match self {
            Self::Nvidia(_) => nvptx::lacks(primitive),
            Self::Amd(_) => amdgpu::lacks(primitive),
            Self::Spirv(features) => features.lacks(primitive),
            Self::Hsa(_) => hsail::lacks(primitive),
        }
    }

    /// What the passes need to know, or why subgroups cannot have this size.
    pub fn gpu(&self, subgroup_size: u64, launcher: Launcher) -> Result<Gpu, String> {
        let (family, wave, computes) = match self {
            Self::Nvidia(_) if subgroup_size > nvptx::WARP => {
                return Err(format!(
                    "it needs subgroups of {subgroup_size} lanes, and NVIDIA's have {}",
                    nvptx::WARP
                ));
            }
            Self::Nvidia(_) => (Family::Nvidia, nvptx::WARP, gpu::computes as _),
            Self::Amd(arch) => (Family::Amd, arch.wave().max(subgroup_size), gpu::computes as _),
            Self::Spirv(features) => {
                (Family::OpenCl, features.wave_for(subgroup_size)?, features.computes())
            }
            Self::Hsa(arch) if subgroup_size > arch.wave => {
                return Err(format!(
                    "it needs subgroups of {subgroup_size} lanes, and a wavefront has {}",
                    arch.wave
                ));
            }
            Self::Hsa(arch) => (Family::Hsa, arch.wave, hsail::computes as _),
        };
        Ok(Gpu { family, wave, launcher, computes })
    }

    pub fn write(&self, module: &Module, kernels: &[ItemProgram]) -> Result<Code, Diagnostic> {
        let symbols = Symbols::new(module);
        let through_llvm = |isa: &dyn gpu::Isa| Code::Llvm {
            text: gpu::emit(module, &symbols, kernels, isa).to_string(),
            target: isa.target(),
        };
        Ok(match self {
            Self::Nvidia(arch) => through_llvm(arch),
            Self::Amd(arch) => through_llvm(arch),
            Self::Spirv(features) => {
                Code::Ready(spirv::write(module, &symbols, kernels, features)?)
            }
            Self::Hsa(_) => {
                let (text, info) =
                    hsail::write(module, &symbols, kernels, Info::built(module, kernels))?;
                Code::Hsail(text, info)
            }
        })
    }
}
