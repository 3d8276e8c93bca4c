//! `brilgpu launch`.

mod arguments;
mod array;
mod file;
mod layout;

use super::milliseconds;
use crate::cli::StandIn;
use crate::cli::options::DeviceOptions;
use crate::cli::output::{make_folder, print, print_json, program_output, write_file};
use crate::failure::Failure;
use crate::sources::Sources;
use crate::symbols::find_kernel;
use arguments::Argument;
use array::Array;
use brilgpu_ir::{Module, Space};
use brilgpu_runtime::{Buffer, Device, Fault, Program, timed};
use file::LaunchFile;
use serde_json::json;
use std::collections::HashSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

#[derive(clap::Args)]
pub struct Launch {
    /// The launch file
    #[arg(value_name = "LAUNCH.json")]
    file: PathBuf,
    /// Write each `out` buffer to this folder, under its input's file name
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Time this many launches after a warm-up, each from the same inputs
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    repeat: Option<u32>,
    /// Write the times as a JSON object; what the kernel prints goes to standard error
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    device: DeviceOptions,
}

/// An array, and where it is on the device.
struct Placed {
    array: Array,
    buffer: Buffer,
}

pub fn launch_file_schema() -> serde_json::Value {
    schemars::schema_for!(LaunchFile).into()
}

/// For the fuzzer.
pub fn parse_launch_file(text: &str) {
    _ = LaunchFile::parse(text, String::new(), Path::new("")).map(|file| file.geometry());
}

impl Launch {
    pub fn execute(self, sources: &mut Sources, stand_in: Option<StandIn>) -> Result<(), Failure> {
        let file = LaunchFile::read(&self.file, sources)?;
        let device = self.device.opener(&sources.cache, stand_in)().map_err(Failure::refused)?;
        let reading = Instant::now();
        let module = Arc::new(sources.module(std::slice::from_ref(&file.source))?);
        let (kernel, program) =
            (find_kernel(&module, &file.kernel)?, device.clone().load(module.clone())?);
        let read_time = reading.elapsed();
        // Before the arguments, since no launch file can describe an image.
        module.require_supported(kernel)?;

        let (arguments, layout) = arguments::bind(&file, &module[kernel])?;
        let (given, mut placed) = place(arguments, &device)?;
        let args = layout.parameters(&given);
        self.prepare_destinations(&placed)?;
        let launch = brilgpu_runtime::Launch {
            kernel,
            geometry: file.geometry(),
            args: &args,
            borrowed: &[],
        };
        let compiling = Instant::now();
        let ready = program.prepare(&launch).map_err(Failure::refused)?;
        let compile_time = read_time + compiling.elapsed();

        let data = writable_data(&module, &*program, &*device)?;
        let mut out: Box<dyn Write + Send> =
            if self.json { Box::new(io::stderr()) } else { program_output() };
        let first = timed(ready, &*device, &mut out);
        out.flush()?;
        let mut times = vec![first?];
        if let Some(repeats) = self.repeat {
            let inputs = placed.iter().map(|one| (one.buffer.address(), one.array.elements()));
            let inputs: Vec<_> =
                inputs.chain(data.iter().map(|(address, bytes)| (*address, &bytes[..]))).collect();
            let again = |_| {
                inputs
                    .iter()
                    .try_for_each(|(address, bytes)| device.write(*address, bytes, None))?;
                timed(program.prepare(&launch)?, &*device, &mut io::sink())
            };
            times = (0..repeats).map(again).collect::<Result<_, _>>()?;
        }
        self.save(&mut placed, &*device)?;
        self.show_times(&file.kernel, &device.name().to_string(), compile_time, times)
    }

    fn destination(&self, array: &Array) -> Option<PathBuf> {
        Some(self.out.as_ref().filter(|_| array.is_output)?.join(array.path.file_name()?))
    }

    fn prepare_destinations(&self, placed: &[Placed]) -> Result<(), Failure> {
        // Where a path such as `new/..` leads is known only once its folders exist.
        self.out.as_deref().map(make_folder).transpose()?;
        let real = |path: &Path| path.canonicalize().ok();
        let inputs: HashSet<PathBuf> =
            placed.iter().filter_map(|one| real(&one.array.path)).collect();
        let mut taken = HashSet::new();
        for path in placed.iter().filter_map(|one| self.destination(&one.array)) {
            if real(&path).is_some_and(|real| inputs.contains(&real)) {
                return Err(Failure::refusal(format!(
                    "`--out` would replace the input {}",
                    path.display()
                )));
            }
            if let Some(twice) = taken.replace(path) {
                return Err(Failure::refusal(format!(
                    "two buffers would be written to {}",
                    twice.display()
                )));
            }
        }
        Ok(())
    }

    fn save(&self, placed: &mut [Placed], device: &dyn Device) -> Result<(), Failure> {
        for Placed { array, buffer } in placed {
            if let Some(path) = self.destination(array) {
                device.read(buffer.address(), array.elements_mut())?;
                write_file(&path, &array.file)?;
            }
        }
        Ok(())
    }

    fn show_times(
        &self,
        kernel: &str,
        device: &str,
        compile_time: Duration,
        mut times: Vec<Duration>,
    ) -> Result<(), Failure> {
        times.sort();
        let middle = (times[(times.len() - 1) / 2] + times[times.len() / 2]) / 2;
        let [compile, least, median] = [compile_time, times[0], middle].map(milliseconds);
        match self.repeat {
            _ if self.json => print_json(&json!({
                "device": device, "kernel": kernel, "compile_ms": compile, "min_ms": least, "median_ms": median,
            })),
            Some(repeats) => print(&format!(
                "{kernel} on {device}: compiled in {compile:.1} ms; of {repeats} launches, \
                 the fastest took {least:.3} ms and the median {median:.3} ms\n"
            )),
            None => Ok(writeln!(
                io::stderr(),
                "{kernel} on {device}: compiled in {compile:.1} ms, ran in {least:.3} ms"
            )?),
        }
    }
}

/// Copies the arrays to the device, and returns the bits of every argument.
fn place(
    arguments: Vec<Argument>,
    device: &Arc<dyn Device>,
) -> Result<(Vec<u64>, Vec<Placed>), Fault> {
    let (mut args, mut placed) = (Vec::new(), Vec::new());
    for argument in arguments {
        match argument {
            Argument::Bits(bits) => args.push(bits),
            Argument::Array(array) => {
                let buffer = Buffer::with_contents(device, array.elements())?;
                args.push(buffer.address());
                placed.push(Placed { array, buffer });
            }
        }
    }
    Ok((args, placed))
}

/// The module's own variables, which are inputs too.
fn writable_data(
    module: &Module,
    program: &dyn Program,
    device: &dyn Device,
) -> Result<Vec<(u64, Vec<u8>)>, Fault> {
    let writable = module.data().iter().filter(|(_, data)| data.ty.space() == Some(Space::Global));
    let snapshot = |(id, data): (_, &brilgpu_ir::Data)| {
        let (address, mut bytes) = (program.data_address(id)?, vec![0; data.size as usize]);
        device.read(address, &mut bytes).map(|_| (address, bytes))
    };
    writable.map(snapshot).collect()
}
