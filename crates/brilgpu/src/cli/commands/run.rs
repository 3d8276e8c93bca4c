//! `brilgpu run`.

use super::milliseconds;
use crate::cli::StandIn;
use crate::cli::options::DeviceOptions;
use crate::cli::output::{program_output, table};
use crate::failure::{Failure, Status};
use crate::sources::Sources;
use brilgpu_ir::Module;
use brilgpu_runtime::{Fault, Host, Native};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

#[derive(clap::Args)]
pub struct Run {
    /// The module, or `-` for standard input
    file: PathBuf,
    /// The arguments of `@main`
    #[arg(value_name = "ARG", allow_negative_numbers = true)]
    args: Vec<String>,
    /// Another file to link with it
    #[arg(long, value_name = "FILE")]
    link: Vec<PathBuf>,
    /// How to run host code
    #[arg(long, default_value = "interp")]
    host: HostMode,
    /// Count the host's instructions, as `brili -p` does
    #[arg(short = 'p', long, overrides_with = "profile")]
    profile: bool,
    /// List each kernel's time
    #[arg(long)]
    time: bool,
    #[command(flatten)]
    device: DeviceOptions,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum HostMode {
    /// Interpreted, with every check
    Interp,
    /// Compiled, with no checks of memory
    Native,
}

impl Run {
    pub fn execute(self, sources: &mut Sources, stand_in: Option<StandIn>) -> Result<(), Failure> {
        if self.profile && self.host == HostMode::Native {
            return Err(Failure::refusal("`-p` cannot count instructions with `--host native`"));
        }
        let programs = sources.read_all(&[vec![self.file], self.link].concat())?;
        // As for `brilirs`, an ill-formed program is a fault.
        let module = sources
            .finish(programs)
            .map_err(|errors| Failure::from(errors).with_status(Status::Faulted))?;
        let module = Arc::new(module);
        let mut host = Host::opening(module.clone(), self.device.opener(&sources.cache, stand_in));
        if self.time {
            host.time_launches();
        }
        let mut out = program_output();
        let outcome = match self.host {
            HostMode::Interp => host.run_main(&self.args, &mut out).map(Some),
            HostMode::Native => {
                Native::require_support(&module)?;
                let native = Native::new(&module, &sources.cache)?;
                native.run_main(&self.args, &mut host, &mut out).map(|()| None)
            }
        };
        let flushed = out.flush().map_err(Fault::Output);
        let count = outcome?;
        flushed?;
        if let Some(count) = count.filter(|_| self.profile) {
            writeln!(io::stderr(), "total_dyn_inst: {count}")?;
        }
        if self.time {
            write!(io::stderr(), "{}", times(&module, &host))?;
        }
        Ok(())
    }
}

fn times(module: &Module, host: &Host) -> String {
    let mut rows = vec![["kernel", "launches", "compile ms", "run ms"].map(str::to_owned)];
    rows.extend(host.times().map(|(&kernel, time)| {
        let [compiling, running] =
            [time.compiling, time.running].map(|spent| format!("{:.3}", milliseconds(spent)));
        [module[kernel].name.clone(), time.launches.to_string(), compiling, running]
    }));
    table("", &rows)
}
