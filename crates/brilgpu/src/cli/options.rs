//! The command line, and the options that several commands share.

use crate::cli::StandIn;
use crate::cli::commands::Command;
use crate::cli::output::progress_line;
use crate::cli::report;
use crate::sources::{Input, Settings, spec_constant};
use brilgpu_cache::Cache;
use brilgpu_ir::Limits;
use brilgpu_passes::vector::MAX_WIDTH;
use brilgpu_runtime::{Checks, Compared, Device, DeviceName, Fault, Options};
use brilgpu_syntax::Form;
use clap::{Args, Parser, ValueEnum};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

const EXAMPLES: &str = "\
Examples:
  brilgpu run program.sexp                          on the first GPU, else on every core
  brilgpu run program.sexp --device interp          with races and bad accesses reported
  brilgpu launch saxpy.json --out results           one kernel, on .npy files
  brilgpu build kernel.cu --target spirv -o k.spv   from CUDA to Intel's GPUs
  brilgpu explain kernel.cl                         what the compiler made of each line";

/// Bril for GPUs: runs a module of host code and kernels, compiled at launch.
#[derive(Parser)]
#[command(name = "brilgpu", version, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub input: InputOptions,
    /// How errors are written to standard error
    #[arg(long, global = true, value_name = "FORMAT", default_value = "human")]
    pub message_format: MessageFormat,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum MessageFormat {
    /// With the source line
    Human,
    /// One object on each line
    Json,
}

#[derive(Args)]
pub struct InputOptions {
    /// The form of the input, where its extension does not tell
    #[arg(long, global = true, value_name = "FORM")]
    pub from: Option<Input>,
    /// A folder to search for imported files, after that of the importing file
    #[arg(long, global = true, value_name = "DIR")]
    pub libs: Vec<PathBuf>,
    /// A file whose functions replace the builtins that they are named for
    #[arg(long, global = true, value_name = "FILE")]
    pub device_lib: Vec<PathBuf>,
    /// Define a macro, for OpenCL C, CUDA and HIP
    #[arg(short = 'D', global = true, value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// A folder to search for headers
    #[arg(short = 'I', global = true, value_name = "DIR")]
    includes: Vec<String>,
    /// Let OpenCL C, CUDA and HIP use approximate maths
    #[arg(long, global = true)]
    fast_math: bool,
    /// Another option for Clang, such as -cl-std=CL2.0
    #[arg(long, global = true, value_name = "WORD", allow_hyphen_values = true)]
    clang_option: Vec<String>,
    /// Set a specialisation constant of SPIR-V
    #[arg(long, global = true, value_name = "ID=VALUE", value_parser = spec_constant)]
    pub spec_const: Vec<(u32, String)>,
}

impl InputOptions {
    pub fn settings(self, format: MessageFormat) -> Settings {
        let clang_options = self.clang_options();
        let Self { from, libs, device_lib, spec_const, .. } = self;
        Settings {
            from,
            libs,
            device_lib,
            clang_options,
            spec_const,
            warn: Some(report::warning(format)),
        }
    }

    fn clang_options(&self) -> Vec<String> {
        let flagged = [("-D", &self.defines), ("-I", &self.includes)];
        let pairs = flagged
            .into_iter()
            .flat_map(|(flag, values)| values.iter().flat_map(move |value| [flag, value]));
        let others = self
            .clang_option
            .iter()
            .map(String::as_str)
            .chain(self.fast_math.then_some("--fast-math"));
        pairs.chain(others).map(str::to_owned).collect()
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum FormName {
    #[value(alias = "bril")]
    Text,
    Json,
    Sexp,
}

impl From<FormName> for Form {
    fn from(name: FormName) -> Self {
        match name {
            FormName::Text => Self::Text,
            FormName::Json => Self::Json,
            FormName::Sexp => Self::Sexp,
        }
    }
}

#[derive(Args, Clone, Copy)]
pub struct LaneOptions {
    /// Lanes in a subgroup, for kernels that require no size [default: the device's own; 32 on `cpu`]
    #[arg(long, value_name = "N", value_parser = power_of_two::<{ Limits::MAX_SUBGROUP_SIZE }>)]
    pub subgroup_size: Option<u64>,
    /// On `cpu`, run at most this many items at once, instead of choosing; 1 is scalar code
    #[arg(long, value_name = "N", value_parser = power_of_two::<MAX_WIDTH>)]
    pub width: Option<u64>,
}

impl LaneOptions {
    pub fn options(self, cache: &Cache) -> Options {
        let Self { subgroup_size, width } = self;
        Options { subgroup_size, width, cache: cache.clone(), ..Options::default() }
    }
}

#[derive(Args)]
pub struct DeviceOptions {
    /// Where kernels run: cpu, interp, cuda, hip or opencl, or one of several, as in cuda:1
    /// [default: the first GPU, else cpu]
    #[arg(long, env = "BRILGPU_DEVICE", default_value = "", hide_default_value = true, value_parser = device_name)]
    device: ChosenDevice,
    /// On `cpu`, how many threads run groups [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Also interpret each launch, and show the first element that differs. Floats may differ by
    /// this fraction [default: 0]
    #[arg(long, value_name = "TOLERANCE", num_args = 0..=1, require_equals = true, default_missing_value = "0")]
    compare: Option<f64>,
    /// On `interp`, do not look for races
    #[arg(long)]
    ignore_races: bool,
    #[command(flatten)]
    lanes: LaneOptions,
}

type ChosenDevice = Option<DeviceName>;

/// An empty `BRILGPU_DEVICE` is as if it were not set.
fn device_name(word: &str) -> Result<ChosenDevice, String> {
    (!word.is_empty()).then(|| word.parse()).transpose()
}

impl DeviceOptions {
    pub fn opener(
        &self,
        cache: &Cache,
        stand_in: Option<StandIn>,
    ) -> impl Fn() -> Result<Arc<dyn Device>, Fault> + Send + use<> {
        let threads = self.threads.and_then(|threads| NonZeroUsize::new(threads.into()));
        let checks = Checks { ignores_races: self.ignore_races, progress: progress_line() };
        let (name, tolerance) = (self.device.clone(), self.compare);
        let options = Options { threads, checks, ..self.lanes.options(cache) };
        move || {
            let device = stand_in.map_or_else(
                || brilgpu_runtime::open(name.as_ref(), &options),
                |make| Ok(make(&options)),
            )?;
            Ok(match tolerance {
                Some(tolerance) => Arc::new(Compared::new(device, &options, tolerance)),
                None => device,
            })
        }
    }
}

fn power_of_two<const MOST: u64>(word: &str) -> Result<u64, String> {
    let number =
        word.parse().ok().filter(|&number: &u64| number.is_power_of_two() && number <= MOST);
    number.ok_or_else(|| format!("it must be a power of two up to {MOST}"))
}
