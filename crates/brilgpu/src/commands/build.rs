//! `brilgpu build`.

use super::assumed::Assumed;
use crate::output::write_text;
use crate::report::Failure;
use crate::sources::Sources;
use brilgpu_runtime::cpu::Compiler;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Build {
    /// The files to link, or `-` for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// What to compile to
    #[arg(long)]
    target: Target,
    /// The file to write
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
    #[command(flatten)]
    assumed: Assumed,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Target {
    /// Assembly for this machine's processor
    Cpu,
}

impl Build {
    pub fn execute(self, sources: &mut Sources) -> Result<(), Failure> {
        let module = sources.module(&self.files)?;
        let launches = self.assumed.launches(&module, true)?;
        if launches.is_empty() {
            return Err(Failure::refusal("the module has no kernels to build"));
        }
        let code = match self.target {
            Target::Cpu => Compiler::new(self.assumed.lanes.width)
                .and_then(|cpu| cpu.assembly(&module, &launches)),
        };
        write_text(&self.output, &code.map_err(Failure::refused)?)
    }
}
