//! Calling conventions.

use std::fmt::{self, Display, Formatter};

/// A call must use the same convention as the function it calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum CallingConvention {
    #[default]
    C,
    Fast,
    Cold,
    Tail,
    Ghc,
    AnyReg,
    PreserveMost,
    PreserveAll,
    PreserveNone,
    Swift,
    SwiftTail,
    X86_64SysV,
    Win64,
    X86VectorCall,
    AArch64Vector,
    AArch64SveVector,
    RiscVVector,
    PtxKernel,
    PtxDevice,
    AmdgpuKernel,
    AmdgpuGfx,
    SpirKernel,
    SpirFunction,
    /// Any other convention, by LLVM's number for it.
    Numbered(u32),
}

impl CallingConvention {
    /// The convention, unless it goes without saying.
    pub(super) fn explicit(self) -> Option<Self> {
        (self != Self::C).then_some(self)
    }
}

impl Display for CallingConvention {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::C => "ccc",
            Self::Fast => "fastcc",
            Self::Cold => "coldcc",
            Self::Tail => "tailcc",
            Self::Ghc => "ghccc",
            Self::AnyReg => "anyregcc",
            Self::PreserveMost => "preserve_mostcc",
            Self::PreserveAll => "preserve_allcc",
            Self::PreserveNone => "preserve_nonecc",
            Self::Swift => "swiftcc",
            Self::SwiftTail => "swifttailcc",
            Self::X86_64SysV => "x86_64_sysvcc",
            Self::Win64 => "win64cc",
            Self::X86VectorCall => "x86_vectorcallcc",
            Self::AArch64Vector => "aarch64_vector_pcs",
            Self::AArch64SveVector => "aarch64_sve_vector_pcs",
            Self::RiscVVector => "riscv_vector_cc",
            Self::PtxKernel => "ptx_kernel",
            Self::PtxDevice => "ptx_device",
            Self::AmdgpuKernel => "amdgpu_kernel",
            Self::AmdgpuGfx => "amdgpu_gfx",
            Self::SpirKernel => "spir_kernel",
            Self::SpirFunction => "spir_func",
            Self::Numbered(number) => return write!(f, "cc {number}"),
        })
    }
}
