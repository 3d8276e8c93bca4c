//! From kernels to PTX, a code object, SPIR-V or HSAIL.

use crate::Fault;
use crate::machine_code::{cached, load_llvm};
use brilgpu_cache::Cache;
use brilgpu_codegen::info::Info;
use brilgpu_codegen::{Architecture, Code};
use brilgpu_ir::{Diagnostic, FuncId, Limits, Module};
use brilgpu_llvm::{OptLevel, Target, link_shared};
use brilgpu_passes::gpu::{ItemProgram, Launcher};
use brilgpu_passes::{Known, Level, compile_for_gpu};

pub(super) struct Compiler<'a> {
    pub architecture: &'a Architecture,
    pub limits: Limits,
    pub max_params_bytes: u64,
    pub launcher: Launcher,
    pub cache: &'a Cache,
}

/// Code for a user's own host program.
pub struct Built {
    pub code: Vec<u8>,
    pub info: Info,
    /// What LLVM was given, if it was used.
    pub llvm_ir: Option<String>,
}

pub fn build(
    module: &Module,
    kernels: &[(FuncId, Known)],
    architecture: &Architecture,
    cache: &Cache,
) -> Result<Built, Fault> {
    let module = brilgpu_builtins::emulate(module, |primitive| architecture.lacks(primitive));
    let (limits, max_params_bytes) = (architecture.limits(), Architecture::MAX_PARAMS_BYTES);
    let compiler =
        Compiler { architecture, limits, max_params_bytes, launcher: Launcher::User, cache };
    let lowered = kernels.iter().map(|(kernel, known)| compiler.lower(&module, *kernel, known));
    let programs = lowered.collect::<Result<Vec<_>, _>>()?;
    let (code, llvm_ir) = match architecture.write(&module, &programs)? {
        Code::Hsail(text, info) => return Ok(Built { code: text.into(), info, llvm_ir: None }),
        Code::Llvm { text, target } => {
            (compiler.through_llvm(&text, &target, programs[0].known.level)?, Some(text))
        }
        Code::Ready(words) => (words, None),
    };
    Ok(Built { code, info: Info::built(&module, &programs), llvm_ir })
}

impl Compiler<'_> {
    /// Also refuses what is past a limit, which a vendor's compiler may not survive.
    pub fn lower(
        &self,
        module: &Module,
        kernel: FuncId,
        known: &Known,
    ) -> Result<ItemProgram, Diagnostic> {
        let refuse = |why: String| {
            let message = format!("cannot compile `@{}`: {why}", module[kernel].name);
            Diagnostic::at(&module[kernel].position, message)
        };
        let subgroup_size = known.subgroup_size.expect("the subgroup size is known");
        let gpu = self.architecture.gpu(subgroup_size, self.launcher).map_err(refuse)?;
        let program = compile_for_gpu(module, kernel, known, &gpu)?;
        self.limits.admit_shared(program.shared_bytes).map_err(refuse)?;
        self.limits.admit_private(program.private_bytes).map_err(refuse)?;
        let (bytes, most) = (program.signature.params_size, self.max_params_bytes);
        if bytes > most {
            return Err(refuse(format!(
                "its parameters take {bytes} bytes, and the limit is {most}"
            )));
        }
        Ok(program)
    }

    pub fn write(&self, module: &Module, kernel: &ItemProgram) -> Result<Vec<u8>, Fault> {
        match self.architecture.write(module, std::slice::from_ref(kernel))? {
            Code::Ready(words) => Ok(words),
            Code::Hsail(text, _) => Ok(text.into()),
            Code::Llvm { text, target } => self.through_llvm(&text, &target, kernel.known.level),
        }
    }

    fn through_llvm(&self, text: &str, target: &Target, level: Level) -> Result<Vec<u8>, Fault> {
        let (llvm, options) = (load_llvm()?, brilgpu_codegen::gpu::options(level));
        let effort = match level {
            Level::O0 | Level::O1 => OptLevel::Less,
            Level::O2 => OptLevel::Default,
            Level::O3 => OptLevel::Aggressive,
        };
        cached(self.cache, text, target, &options, || {
            let machine = llvm.target_machine(target, effort)?;
            match self.architecture {
                Architecture::Amd(_) => link_shared(&machine.object(text, &options)?),
                _ => machine.assembly(text, &options).map(String::into_bytes),
            }
        })
    }
}
