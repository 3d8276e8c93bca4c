//! The commands, one to a file.

mod assumed;
mod build;
mod cache;
mod convert;
mod devices;
mod explain;
mod info;
mod launch;
mod ops;
mod run;
mod schema;
mod target;

pub use build::build_in_memory;
pub use launch::parse_launch_file;

use crate::cli::StandIn;
use crate::cli::options::Cli;
use crate::cli::output::print;
use crate::failure::Failure;
use crate::sources::Sources;
use crate::symbols::unsupported_in;
use clap::{CommandFactory, Subcommand};
use std::path::PathBuf;

#[derive(Subcommand)]
pub enum Command {
    /// Runs a module's `@main`
    #[command(after_help = "Example:\n  brilgpu run program.sexp 100 --device cpu --time")]
    Run(run::Run),
    /// Runs one kernel on .npy data, as a launch file describes
    #[command(after_help = "Example:\n  brilgpu launch saxpy.json --repeat 10 --out results")]
    Launch(launch::Launch),
    /// Compiles a module's kernels to a file
    #[command(
        after_help = "Example:\n  brilgpu build kernel.cl --target ptx --arch sm_90 -o k.ptx --info k.json"
    )]
    Build(build::Build),
    /// Writes a module as text, JSON or S-expressions
    #[command(after_help = "Example:\n  brilgpu convert kernel.cu --to text")]
    Convert(convert::Convert),
    /// Reports every error in a module
    Check {
        /// The files to link, or `-` for standard input
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    /// Lists each kernel's parameters and needs
    #[command(after_help = "Example:\n  brilgpu info kernel.cl --json")]
    Info(info::Info),
    /// Shows what the compiler finds on each source line, or the code after a pass
    #[command(after_help = "Example:\n  brilgpu explain kernel.cl --block 16,16")]
    Explain(explain::Explain),
    /// Lists the devices
    Devices,
    /// Lists the opcodes, with their types and effects
    Ops(ops::Ops),
    /// Shows or clears the cache of compiled code
    Cache(cache::ShowOrClear),
    /// Prints a JSON Schema
    Schema { of: schema::Subject },
    /// Prints completions for a shell
    #[command(after_help = "Example:\n  source <(brilgpu completions bash)")]
    Completions { shell: clap_complete::Shell },
}

pub fn execute(
    command: Command,
    sources: &mut Sources,
    stand_in: Option<StandIn>,
) -> Result<(), Failure> {
    match command {
        Command::Run(run) => run.execute(sources, stand_in),
        Command::Launch(launch) => launch.execute(sources, stand_in),
        Command::Build(build) => build.execute(sources),
        Command::Convert(convert) => convert.execute(sources),
        Command::Check { files } => unsupported_in(&sources.module(&files)?),
        Command::Info(info) => info.execute(sources),
        Command::Explain(explain) => explain.execute(sources),
        Command::Devices => devices::execute(),
        Command::Ops(ops) => ops.execute(),
        Command::Cache(command) => command.execute(&sources.cache),
        Command::Schema { of } => schema::execute(of),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "brilgpu", &mut script);
            print(&String::from_utf8_lossy(&script))
        }
    }
}

fn milliseconds(duration: std::time::Duration) -> f64 {
    duration.as_nanos() as f64 / 1e6
}
