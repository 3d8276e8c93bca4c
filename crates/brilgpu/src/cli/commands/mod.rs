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
use crate::cli::report::Failure;
use crate::sources::Sources;
use brilgpu_ir::{FuncId, Module};
use clap::{CommandFactory, Subcommand};
use std::collections::HashSet;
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

/// Loading has done most of the checking, but it lets through a module of which some kernels can run.
pub fn unsupported_in(module: &Module) -> Result<(), Failure> {
    let roots = module.kernels().map(|(id, ..)| id).chain(module.find("main"));
    let mut seen = HashSet::new();
    let refusals = roots.flat_map(|root| module.unsupported_from(root));
    let refusals: Vec<_> = refusals.filter(|refusal| seen.insert(refusal.to_string())).collect();
    if refusals.is_empty() { Ok(()) } else { Err(refusals.into()) }
}

pub fn find_kernel(module: &Module, name: &str) -> Result<FuncId, Failure> {
    let name = name.strip_prefix('@').filter(|_| module.find(name).is_none()).unwrap_or(name);
    let by_plain_name = || module.find(&brilgpu_import::plain_name(name)?);
    let unspaced = |name: &str| name.replace(' ', "");
    let however_spaced = || {
        let plain = |own: &str| brilgpu_import::plain_name(own).unwrap_or_else(|| own.to_owned());
        let mut alike =
            module.kernels().filter(|(_, f, _)| unspaced(&plain(&f.name)) == unspaced(name));
        alike.next().filter(|_| alike.next().is_none()).map(|(id, ..)| id)
    };
    module
        .find(name)
        .or_else(by_plain_name)
        .or_else(however_spaced)
        .filter(|&id| module[id].kernel().is_some())
        .ok_or_else(|| {
            let names: Vec<String> =
                module.kernels().map(|(_, function, _)| format!("`@{}`", function.name)).collect();
            let others = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
            Failure::refusal(format!("there is no kernel `@{name}`; the module has {others}"))
        })
}

fn milliseconds(duration: std::time::Duration) -> f64 {
    duration.as_nanos() as f64 / 1e6
}
