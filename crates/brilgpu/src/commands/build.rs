//! `brilgpu build`.

use super::assumed::{Assumed, Purpose};
use crate::output::{write_binary, write_text};
use crate::report::Failure;
use crate::sources::Sources;
use brilgpu_codegen::llvm::{Export, Spelling};
use brilgpu_codegen::{Architecture, amdgpu, nvptx, processor, spirv};
use brilgpu_llvm::Llvm;
use brilgpu_runtime::{cpu, gpu};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Build {
    /// The files to link, or `-` for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// What to compile to
    #[arg(long)]
    target: Target,
    /// The GPU, such as sm_90 or gfx1100, or the processor: x86-64-v2, x86-64-v3, x86-64-v4 or
    /// aarch64 [default for ptx: sm_70, which newer cards run too; for cpu: this machine's]
    #[arg(long)]
    arch: Option<String>,
    /// For llvm, how builtins are spelled [default: canonical]. For spirv, `spirv` leaves maths to
    /// the device
    #[arg(long, value_name = "SPELLING")]
    builtins: Option<Builtins>,
    /// The file to write. For llvm, one that ends in .bc is bitcode
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
    #[command(flatten)]
    assumed: Assumed,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Target {
    /// PTX, for NVIDIA
    Ptx,
    /// A code object, for AMD
    Amdgpu,
    /// SPIR-V, for Intel and other OpenCL runtimes
    Spirv,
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

impl Build {
    pub fn execute(self, sources: &mut Sources) -> Result<(), Failure> {
        let architecture = self.architecture().map_err(Failure::refusal)?;
        if let Target::Llvm = self.target {
            return self.export(sources);
        }
        let module = sources.module(&self.files)?;
        let purpose = architecture.as_ref().map_or(Purpose::Cpu, Purpose::Gpu);
        let launches = self.assumed.launches(&module, &purpose)?;
        if launches.is_empty() {
            return Err(Failure::refusal("the module has no kernels to build"));
        }
        let Some(architecture) = architecture else {
            let assembly = self.cpu_compiler(sources)?.assembly(&module, &launches);
            return write_text(&self.output, &assembly.map_err(Failure::refused)?);
        };
        let code = gpu::build(&module, &launches, &architecture, &sources.cache);
        let code = code.map_err(Failure::refused)?;
        match self.target {
            Target::Ptx => write_text(&self.output, &String::from_utf8_lossy(&code)),
            _ => write_binary(&self.output, &code),
        }
    }

    fn export(&self, sources: &mut Sources) -> Result<(), Failure> {
        let (module, library) = sources.module_and_library(&self.files)?;
        let export = Export {
            module: &module,
            kernels: &self.assumed.launches(&module, &Purpose::Export)?,
            is_whole: self.assumed.takes_every_kernel(),
            device_library: library.as_ref(),
            spelling: match self.builtins {
                None | Some(Builtins::Canonical) => Spelling::Canonical,
                Some(Builtins::Spirv) => Spelling::Spirv,
                Some(Builtins::Opencl) => Spelling::OpenCl,
            },
        };
        let text = export.write()?.to_string();
        if self.output.extension().is_none_or(|extension| !extension.eq_ignore_ascii_case("bc")) {
            return write_text(&self.output, &text);
        }
        let bitcode = Llvm::get().and_then(|llvm| llvm.bitcode(&text));
        write_binary(&self.output, &bitcode.map_err(|error| Failure::refusal(error.to_string()))?)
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
    fn architecture(&self) -> Result<Option<Architecture>, String> {
        if !matches!(
            (self.target, self.builtins),
            (_, None) | (Target::Llvm, _) | (Target::Spirv, Some(Builtins::Spirv))
        ) {
            return Err("`--builtins` is for `--target llvm`, or is `spirv` for `--target spirv`"
                .to_owned());
        }
        Ok(Some(match (self.target, self.arch.as_deref()) {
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
            (Target::Cpu, _) | (Target::Llvm, None) => return Ok(None),
            (Target::Spirv, Some(_)) => return Err("`spirv` takes no `--arch`".to_owned()),
            (Target::Llvm, Some(_)) => return Err("`llvm` takes no `--arch`".to_owned()),
        }))
    }
}
