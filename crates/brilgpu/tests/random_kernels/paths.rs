//! The ways to run a kernel.

use crate::agent::Agent;
use crate::statements::Case;
use brilgpu_cache::Cache;
use brilgpu_codegen::llvm::{Export, Spelling};
use brilgpu_codegen::{Architecture, nvptx, spirv};
use brilgpu_import::spirv::SpecConstants;
use brilgpu_ir::{Diagnostic, Geometry, Module, Vendor, ast};
use brilgpu_passes::Known;
use brilgpu_runtime::{Buffer, Device, DeviceName, Launch, Options, gpu};
use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Path {
    /// `cpu`, at a width that the seed picks
    Cpu,
    /// `cpu`, at every width
    Widths,
    /// Without subgroup operations, with which Intel's CPU runtime miscompiles a few kernels
    Opencl,
    OpenclSubgroups,
    /// Compiled by GCC
    Hsail,
    /// Built, imported again and interpreted, as are the next two
    Ptx,
    Spirv,
    Llvm,
}

impl Path {
    pub fn widest_subgroup(self) -> Option<u64> {
        match self {
            Self::Opencl => None,
            Self::Hsail => Some(1),
            Self::Cpu | Self::Widths => Some(64),
            _ => Some(32),
        }
    }
}

/// No width is the compiler's own choice.
const WIDTHS: [Option<u64>; 11] =
    [None, Some(1), Some(2), None, Some(4), Some(8), None, Some(16), Some(32), None, Some(64)];

pub enum Verdict {
    Agrees,
    /// The device has refused it, as it may.
    Declined,
    Fails(String),
    Invalid(String),
}

#[derive(Default)]
pub struct Runner {
    devices: HashMap<(&'static str, Option<u64>), Arc<dyn Device>>,
    /// What the interpreter gave last.
    pub expected: Vec<u64>,
}

fn checked(program: Result<ast::Program, Vec<Diagnostic>>) -> Result<Arc<Module>, String> {
    let module = program
        .and_then(|program| brilgpu_ir::check(&program))
        .map_err(|errors| errors[0].to_string())?;
    Ok(Arc::new(brilgpu_builtins::link(module)))
}

fn text(error: impl ToString) -> String {
    error.to_string()
}

impl Runner {
    pub fn judge(&mut self, path: Path, case: &Case, source: &str) -> Verdict {
        let module = checked(brilgpu_syntax::read(brilgpu_syntax::Form::Sexp, source, None));
        let module = match module
            .and_then(|module| self.run("interp", None, &module, case).map(|out| (module, out)))
        {
            Ok((module, out)) => {
                self.expected = out;
                module
            }
            Err(why) => return Verdict::Invalid(why),
        };
        match catch_unwind(AssertUnwindSafe(|| self.follow(path, &module, case))) {
            Ok(Ok(())) => Verdict::Agrees,
            Ok(Err(why)) if why.contains("the runtime could not vectorise it") => Verdict::Declined,
            Ok(Err(why)) => Verdict::Fails(why),
            Err(_) => Verdict::Fails("a panic".to_owned()),
        }
    }

    fn follow(&mut self, path: Path, module: &Arc<Module>, case: &Case) -> Result<(), String> {
        let mut compare = |device, width, module: &Arc<Module>| {
            let found = self.run(device, width, module, case)?;
            let Some(index) =
                found.iter().zip(&self.expected).position(|(found, expected)| found != expected)
            else {
                return Ok(());
            };
            Err(format!(
                "at width {width:?}, word {index} is {:#x}, not {:#x}",
                found[index], self.expected[index]
            ))
        };
        match path {
            Path::Cpu => compare("cpu", WIDTHS[case.seed as usize % WIDTHS.len()], module),
            Path::Widths => WIDTHS
                .into_iter()
                .flatten()
                .map(Some)
                .chain([None])
                .try_for_each(|width| compare("cpu", width, module)),
            Path::Opencl | Path::OpenclSubgroups => compare("opencl", None, module),
            Path::Hsail => compare("hsail", None, module),
            _ => compare("interp", None, &round_trip(path, module, case.seed)?),
        }
    }

    fn run(
        &mut self,
        name: &'static str,
        width: Option<u64>,
        module: &Arc<Module>,
        case: &Case,
    ) -> Result<Vec<u64>, String> {
        let device = self.devices.entry((name, width)).or_insert_with(|| {
            let options = Options {
                width,
                cache: Cache::off(),
                threads: 1.try_into().ok(),
                ..Options::default()
            };
            if name == "hsail" {
                Agent::open(&options)
            } else {
                name.parse::<DeviceName>().unwrap().open(&options).unwrap()
            }
        });
        let (kernel, ..) = module.kernels().next().ok_or("there is no kernel")?;
        let mut out = vec![0; 8 * case.output_words() as usize];
        let input: Vec<u8> = case.input().flat_map(u64::to_le_bytes).collect();
        let buffers = [&input, &out].map(|bytes| Buffer::with_contents(device, bytes).unwrap());
        let args = [buffers[0].address(), buffers[1].address(), case.n];
        let launch = Launch {
            kernel,
            geometry: Geometry::new([case.groups, 1, 1], [case.items[0], case.items[1], 1]),
            args: &args,
            borrowed: &[],
        };
        let program = device.clone().load(module.clone()).map_err(text)?;
        program.prepare(&launch).and_then(|ready| ready(&mut std::io::sink())).map_err(text)?;
        if device.read(args[1], &mut out).map_err(text)?.is_some() {
            return Err("an unspecified value is stored".to_owned());
        }
        Ok(out.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)).collect())
    }
}

fn round_trip(path: Path, module: &Module, seed: u64) -> Result<Arc<Module>, String> {
    let (id, _, kernel) = module.kernels().next().unwrap();
    let known = |vendor, usual| {
        [(
            id,
            Known {
                subgroup_size: kernel.subgroup_size.or(usual),
                zero_offset: true,
                ..Known::only(vendor)
            },
        )]
    };
    let built = |target: Architecture| {
        gpu::build(module, &known(target.vendor(), Some(32)), &target, &Cache::off())
            .map(|built| built.code)
            .map_err(text)
    };
    checked(match path {
        Path::Ptx => {
            let arch = nvptx::Arch::parse(["sm_70", "sm_90"][seed as usize % 2])?;
            brilgpu_import::ptx::import(
                &String::from_utf8_lossy(&built(Architecture::Nvidia(arch))?),
                "built",
            )
        }
        Path::Spirv => brilgpu_import::spirv::import(
            &built(Architecture::Spirv(spirv::Features::intel()))?,
            "built",
            &mut SpecConstants::new(Vec::new()),
        ),
        _ => {
            let spelling =
                [Spelling::Canonical, Spelling::Spirv, Spelling::OpenCl][seed as usize % 3];
            let export = Export {
                module,
                kernels: &known(Vendor::Intel, None),
                is_whole: false,
                device_library: None,
                spelling,
            };
            brilgpu_import::llvm::import(
                export.write().map_err(text)?.0.to_string().as_bytes(),
                "built",
            )
        }
    })
}
