//! `brilgpu convert`. It does not check, so it works on extensions that we do not know.

use crate::cli::options::FormName;
use crate::cli::output::write_text;
use crate::failure::Failure;
use crate::sources::Sources;
use brilgpu_syntax::Positions;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Convert {
    /// The module, or `-` for standard input; several files are linked, with their imports
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The form to write
    #[arg(long, value_name = "FORM")]
    to: FormName,
    /// Write where each item starts, as `bril2json -p` does; twice, also its end and its file
    #[arg(short = 'p', long, action = clap::ArgAction::Count)]
    positions: u8,
    /// The file to write
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
}

impl Convert {
    pub fn execute(self, sources: &mut Sources) -> Result<(), Failure> {
        let program = match <[_; 1]>::try_from(sources.read_all(&self.files)?) {
            Ok([(_, only)]) => only,
            Err(several) => sources.link(several)?,
        };
        let positions = match self.positions {
            0 => Positions::Stated,
            1 => Positions::Start,
            _ => Positions::Full,
        };
        write_text(&self.output, &brilgpu_syntax::write(self.to.into(), &program, positions)?)
    }
}
