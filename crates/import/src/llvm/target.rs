//! The triples that can be imported, and how each numbers its address spaces.

use super::Refusable;
use brilgpu_ir::Space;
use brilgpu_llvm::read::{Function, Module};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Target {
    /// `spir64` and `spirv64`, with the meaning of address space 0.
    Spir(Space),
    Nvptx,
    /// With the lanes in a wave, which the code may rely on, if the module says.
    Amdgcn(Option<u64>),
}

impl Target {
    pub fn of(module: &Module) -> Refusable<Self> {
        let triple = &module.triple;
        let target = match triple.split('-').next().unwrap_or_default() {
            "nvptx64" => Self::Nvptx,
            "amdgcn" => Self::Amdgcn(module.functions.iter().find_map(wave_size)),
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
            (Self::Spir(_), 4) | (Self::Nvptx | Self::Amdgcn(_), 0) => Space::Generic,
            // 5 and 6 are SYCL's device and host allocations.
            (_, 1) | (Self::Spir(_), 5 | 6) => Space::Global,
            (_, 3) => Space::Shared,
            (Self::Spir(_), 2) | (Self::Nvptx | Self::Amdgcn(_), 4) => Space::Constant,
            // 7 holds the builtin variables, which we copy.
            (Self::Spir(_), 7) | (Self::Nvptx | Self::Amdgcn(_), 5) => Space::Private,
            _ => return Err(super::unsupported(format!("address space {number}"))),
        })
    }

    /// The subgroup size that a call of this builtin was compiled for, if it depends on one.
    pub fn subgroup_size_for(self, builtin: &str) -> Option<u64> {
        const ACROSS_LANES: [&str; 13] = [
            "activelane",
            "ballot",
            "ds.bpermute",
            "ds.permute",
            "ds.swizzle",
            "fcmp",
            "icmp",
            "lane",
            "mbcnt",
            "readfirstlane",
            "readlane",
            "wave",
            "wf",
        ];
        let Self::Amdgcn(size) = self else { return None };
        let name = builtin.strip_prefix("llvm.amdgcn.").or(builtin.strip_prefix("__ockl_"))?;
        size.filter(|_| ACROSS_LANES.iter().any(|start| name.starts_with(start)))
    }
}

fn wave_size(function: &Function) -> Option<u64> {
    let features = function.annotation("target-features").iter();
    let stated = features.filter_map(|feature| feature.strip_prefix("+wavefrontsize")).next_back();
    match stated {
        Some("32") => Some(32),
        Some("64") => Some(64),
        // Waves have had 32 lanes by default since gfx10.
        _ => function
            .annotation("target-cpu")
            .first()
            .map(|cpu| if cpu.starts_with("gfx1") { 32 } else { 64 }),
    }
}
