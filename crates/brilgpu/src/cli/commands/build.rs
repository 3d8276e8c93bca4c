//! `brilgpu build`.

use super::explain::module_after;
use super::target::{Compiled, Target, TargetOptions};
use crate::cli::output::{make_folder, write_binary, write_file, write_text};
use crate::failure::Failure;
use crate::sources::{Input, Settings, Sources};
use brilgpu_llvm::Llvm;
use brilgpu_passes::LAST_SCALAR_STAGE;
use brilgpu_passes::vector::Machine;
use brilgpu_runtime::assemble_hsail;
use brilgpu_runtime::gpu::Built;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Build {
    /// The files to link, or `-` for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// What to compile to
    #[arg(long)]
    target: Target,
    /// The file to write. For llvm, one that ends in .bc is bitcode
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
    /// Also write what a host needs to know of each kernel, as JSON
    #[arg(long, value_name = "FILE")]
    info: Option<PathBuf>,
    /// Save each stage in this folder
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    #[command(flatten)]
    options: TargetOptions,
}

/// As the command does, for a module in JSON.
pub fn build_in_memory(module: String, target: &str, options: &[&str]) -> Result<Built, Failure> {
    #[derive(clap::Parser)]
    #[command(name = "build", no_binary_name = true)]
    struct Words {
        target: Target,
        #[command(flatten)]
        options: TargetOptions,
    }
    let Words { target, options } = clap::Parser::try_parse_from([target].iter().chain(options))
        .map_err(|error| {
            let text = error.to_string();
            Failure::refusal(
                text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default(),
            )
        })?;
    let (mut sources, path) = (Sources::new(Settings::default()), PathBuf::from("<module>"));
    sources.add_in_memory(path.clone(), Input::Json, module.into());
    let mut built = options.compile(target, &[path], &mut sources)?.built;
    if target == Target::Brig {
        built.code = assemble_hsail(&built.code)?;
    }
    Ok(built)
}

impl Build {
    pub fn execute(self, sources: &mut Sources) -> Result<(), Failure> {
        self.check_destinations()?;
        sources.stages = self.keep.as_ref().map(|_| Vec::new());
        let compiled = self.options.compile(self.target, &self.files, sources);
        if let Some(folder) = &self.keep {
            self.keep_stages(
                folder,
                sources.stages.take().unwrap_or_default(),
                compiled.as_ref().ok(),
            )?;
        }
        let built = compiled?.built;
        let text = || String::from_utf8_lossy(&built.code);
        let wants_bitcode =
            self.output.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("bc"));
        match self.target {
            Target::Amdgpu | Target::Spirv => write_binary(&self.output, &built.code)?,
            Target::Brig => {
                write_binary(&self.output, &assemble_hsail(&built.code).map_err(Failure::refused)?)?
            }
            Target::Llvm if wants_bitcode => {
                let bitcode = Llvm::get().and_then(|llvm| llvm.bitcode(&text()));
                write_binary(
                    &self.output,
                    &bitcode.map_err(|error| Failure::refusal(error.to_string()))?,
                )?;
            }
            _ => write_text(&self.output, &text())?,
        }
        self.info.map_or(Ok(()), |path| {
            write_text(&path, &format!("{:#}\n", serde_json::json!(built.info)))
        })
    }

    fn check_destinations(&self) -> Result<(), Failure> {
        let (code, info) = (place(&self.output), self.info.as_deref().map(place));
        if info.as_ref() == Some(&code) {
            return Err(Failure::refusal("the code and `--info` need a file each"));
        }
        let is_replaced = |input: &&PathBuf| {
            input.is_file() && info.iter().chain([&code]).any(|output| *output == place(input))
        };
        self.files.iter().find(is_replaced).map_or(Ok(()), |input| {
            Err(Failure::refusal(format!("the output would replace the input {}", input.display())))
        })
    }

    /// The early stages are saved even if a later one failed.
    fn keep_stages(
        &self,
        folder: &Path,
        early: Vec<(String, String)>,
        compiled: Option<&Compiled>,
    ) -> Result<(), Failure> {
        let mut stages: Vec<(String, Vec<u8>)> =
            early.into_iter().map(|(name, text)| (name, text.into())).collect();
        if let Some(Compiled { module, launches, built }) = compiled {
            // Only kernels that an export leaves open have no such stage.
            let optimised = module_after(
                LAST_SCALAR_STAGE,
                module,
                launches,
                &Machine { lanes: 1, width: None },
            );
            stages.extend(optimised.ok().map(|text| ("optimised.bril".to_owned(), text.into())));
            stages
                .extend(built.llvm_ir.clone().map(|text| ("for-llvm.ll".to_owned(), text.into())));
            let ending = match self.target {
                Target::Ptx => "ptx",
                Target::Amdgpu => "hsaco",
                Target::Spirv => "spv",
                Target::Hsail | Target::Brig => "hsail",
                Target::Cpu => "s",
                Target::Llvm => "ll",
            };
            stages.push((format!("code.{ending}"), built.code.clone()));
        }
        make_folder(folder)?;
        (1..).zip(stages).try_for_each(|(number, (name, bytes))| {
            write_file(&folder.join(format!("{number}-{name}")), &bytes)
        })
    }
}

/// One name for a file that may not exist yet.
fn place(path: &Path) -> PathBuf {
    let in_its_folder = || {
        let whole = std::path::absolute(path).ok()?;
        Some(whole.parent()?.canonicalize().ok()?.join(whole.file_name()?))
    };
    path.canonicalize().ok().or_else(in_its_folder).unwrap_or_else(|| path.to_owned())
}
