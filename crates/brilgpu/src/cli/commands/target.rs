//! What `build` compiles for, and the compiling.

use super::assumed::{Assumed, Purpose};
use crate::failure::Failure;
use crate::sources::Sources;
use brilgpu_codegen::llvm::{Export, Spelling};
use brilgpu_codegen::{Architecture, amdgpu, hsail, nvptx, processor, spirv};
use brilgpu_ir::{FuncId, Module};
use brilgpu_passes::Known;
use brilgpu_runtime::gpu::Built;
use brilgpu_runtime::{cpu, gpu};
use std::path::PathBuf;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Target {
    /// PTX, for NVIDIA
    Ptx,
    /// A code object, for AMD
    Amdgpu,
    /// SPIR-V, for Intel and other OpenCL runtimes
    Spirv,
    /// HSAIL text, for an HSA finalizer
    Hsail,
    /// HSAIL as HSAILasm assembles it
    Brig,
    /// Assembly for a processor
    Cpu,
    /// LLVM IR for SPIR, with its builtins left as calls
    Llvm,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Builtins {
    /// __spirv.ocl_cos.f32, and LLVM's own forms where they mean the same
    Canonical,
    /// _Z15__spirv_ocl_cosf, as llvm-spirv takes them
    Spirv,
    /// _Z3cosf, as Clang writes OpenCL C's
    Opencl,
}

#[derive(clap::Args)]
pub struct TargetOptions {
    /// The GPU, such as sm_90 or gfx1100; the processor: x86-64-v2, x86-64-v3, x86-64-v4 or aarch64;
    /// or HSAIL's wavefront: wave1 to wave64 [default for ptx: sm_70, which newer cards run too; for
    /// cpu: this machine's; for hsail: wave64]
    #[arg(long)]
    arch: Option<String>,
    /// For llvm, how builtins are spelled [default: canonical]. For spirv, `spirv` leaves maths to
    /// the device
    #[arg(long, value_name = "SPELLING")]
    builtins: Option<Builtins>,
    #[command(flatten)]
    assumed: Assumed,
}

/// The code is text for `brig` and `llvm` too.
pub struct Compiled {
    pub module: Module,
    pub launches: Vec<(FuncId, Known)>,
    pub built: Built,
}

impl TargetOptions {
    pub fn compile(
        &self,
        target: Target,
        files: &[PathBuf],
        sources: &mut Sources,
    ) -> Result<Compiled, Failure> {
        let architecture = self.architecture(target).map_err(Failure::refusal)?;
        if target == Target::Llvm {
            return self.export(files, sources);
        }
        let module = sources.module(files)?;
        let launches = self
            .assumed
            .launches(&module, &architecture.as_ref().map_or(Purpose::Cpu, Purpose::Gpu))?;
        if launches.is_empty() {
            return Err(Failure::refusal("the module has no kernels to build"));
        }
        let built = match architecture {
            Some(architecture) => gpu::build(&module, &launches, &architecture, &sources.cache),
            None => self.cpu_compiler(sources)?.assembly(&module, &launches),
        };
        Ok(Compiled { built: built.map_err(Failure::refused)?, module, launches })
    }

    fn export(&self, files: &[PathBuf], sources: &mut Sources) -> Result<Compiled, Failure> {
        let (module, library) = sources.module_and_library(files)?;
        let launches = self.assumed.launches(&module, &Purpose::Export)?;
        let export = Export {
            module: &module,
            kernels: &launches,
            is_whole: self.assumed.takes_every_kernel(),
            device_library: library.as_ref(),
            spelling: match self.builtins {
                None | Some(Builtins::Canonical) => Spelling::Canonical,
                Some(Builtins::Spirv) => Spelling::Spirv,
                Some(Builtins::Opencl) => Spelling::OpenCl,
            },
        };
        let (output, info) = export.write()?;
        Ok(Compiled {
            built: Built { code: output.to_string().into(), info, llvm_ir: None },
            module,
            launches,
        })
    }

    fn cpu_compiler(&self, sources: &Sources) -> Result<cpu::Compiler, Failure> {
        let named = self.arch.as_deref().map(processor).transpose().map_err(Failure::refusal)?;
        let own = cpu::Compiler::new(&self.assumed.lanes.options(&sources.cache));
        match named {
            Some(processor) => own.and_then(|own| own.for_processor(&processor)),
            None => own,
        }
        .map_err(Failure::refused)
    }

    /// Nothing unless it is a GPU.
    fn architecture(&self, target: Target) -> Result<Option<Architecture>, String> {
        if !matches!(
            (target, self.builtins),
            (_, None) | (Target::Llvm, _) | (Target::Spirv, Some(Builtins::Spirv))
        ) {
            return Err("`--builtins` is for `--target llvm`, or is `spirv` for `--target spirv`"
                .to_owned());
        }
        Ok(Some(match (target, self.arch.as_deref()) {
            (Target::Ptx, None) => Architecture::Nvidia(nvptx::Arch::OLDEST),
            (Target::Ptx, Some(name)) => Architecture::Nvidia(nvptx::Arch::parse(name)?),
            (Target::Amdgpu, Some(name)) => Architecture::Amd(amdgpu::Arch::parse(name)?),
            (Target::Amdgpu, None) => {
                return Err(
                    "a code object is for one GPU: name it, as in `--arch gfx1100`".to_owned()
                );
            }
            (Target::Spirv, None) => Architecture::Spirv(spirv::Features {
                keeps_builtins: self.builtins.is_some(),
                ..spirv::Features::intel()
            }),
            (Target::Hsail | Target::Brig, name) => {
                Architecture::Hsa(name.map_or(Ok(hsail::Arch::USUAL), hsail::Arch::parse)?)
            }
            (Target::Cpu, _) | (Target::Llvm, None) => return Ok(None),
            (Target::Spirv, Some(_)) => return Err("`spirv` takes no `--arch`".to_owned()),
            (Target::Llvm, Some(_)) => return Err("`llvm` takes no `--arch`".to_owned()),
        }))
    }
}
