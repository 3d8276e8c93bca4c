//! The triples that can be imported, and how each numbers its address spaces.

use super::Refusable;
use brilgpu_ir::Space;
use brilgpu_llvm::read::Module;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Target {
    /// `spir64` and `spirv64`, with the meaning of address space 0.
    Spir(Space),
    Nvptx,
    Amdgcn,
}

impl Target {
    pub fn of(module: &Module) -> Refusable<Self> {
        let triple = &module.triple;
        let target = match triple.split('-').next().unwrap_or_default() {
            "nvptx64" => Self::Nvptx,
            "amdgcn" => Self::Amdgcn,
            arch if arch.starts_with("spir64") || arch.starts_with("spirv64") => {
                // Space 0 is private, unless the front end has put variables there too.
                let mixed = module.globals.iter().any(|global| {
                    global.address_space == 0
                        && global.initial.is_some()
                        && !global.name.starts_with("llvm.")
                });
                Self::Spir(if mixed { Space::Generic } else { Space::Private })
            }
            "" => return Err("the module has no target triple".to_owned()),
            _ => return Err(format!("the target `{triple}` is not supported")),
        };
        if !module.little_endian || module.pointer_size != 8 {
            return Err(format!("the data layout is not that of `{triple}`"));
        }
        Ok(target)
    }

    pub fn space(self, number: u32) -> Refusable<Space> {
        Ok(match (self, number) {
            (Self::Spir(space), 0) => space,
            (Self::Spir(_), 4) | (Self::Nvptx | Self::Amdgcn, 0) => Space::Generic,
            // 5 and 6 are SYCL's device and host allocations.
            (_, 1) | (Self::Spir(_), 5 | 6) => Space::Global,
            (_, 3) => Space::Shared,
            (Self::Spir(_), 2) | (Self::Nvptx | Self::Amdgcn, 4) => Space::Constant,
            // 7 holds the builtin variables, which we copy.
            (Self::Spir(_), 7) | (Self::Nvptx | Self::Amdgcn, 5) => Space::Private,
            _ => return Err(super::unsupported(format!("address space {number}"))),
        })
    }
}
