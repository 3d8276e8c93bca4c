//! Runs the tables of PTX instructions in `tests/ptx`. The README there says how to write one.

#[path = "../common/mod.rs"]
mod common;

mod kernel;
mod refusals;
mod table;
mod value;

use common::{Folder, files_in, repository};
use kernel::{Check, Kernel, Operands};
use libtest_mimic::{Arguments, Failed, Trial};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use table::File;

fn main() -> ExitCode {
    let mut trials =
        vec![Trial::test("other_forms_are_refused", refusals::other_forms_are_refused)];
    for path in tables() {
        let family = path.file_stem().unwrap().display();
        for (form, operands, tools) in [
            ("loaded", Operands::Loaded, &["interp", "cpu", "opencl", "ptxas"][..]),
            // Every device's constants are folded by the same passes.
            ("immediate", Operands::Immediate, &["interp", "cpu", "ptxas"]),
        ] {
            for &tool in tools {
                let path = path.clone();
                let trial = Trial::test(format!("{tool}/{form}/{family}"), move || match tool {
                    "ptxas" => assemble(&path, operands),
                    device => run(&path, operands, device),
                });
                // These need an OpenCL runtime that takes SPIR-V, and CUDA_HOME.
                trials.push(trial.with_ignored_flag(["opencl", "ptxas"].contains(&tool)));
            }
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn tables() -> Vec<PathBuf> {
    let tables = files_in(&repository().join("tests/ptx"), &["txt"]);
    assert!(!tables.is_empty(), "there are no tables");
    tables
}

fn run(path: &Path, operands: Operands, device: &str) -> Result<(), Failed> {
    let file = File::read(path);
    let kernel = Kernel::new(&file, operands);
    let launch = serde_json::json!({
        "source": "cases.ptx", "kernel": "cases", "grid": [1], "block": [kernel.threads],
        "args": [{"type": "u8", "file": "buffer.npy", "out": true}],
    });
    let folder = Folder::with(&[("cases.ptx", &kernel.text), ("launch.json", &launch.to_string())]);
    npyz::to_file_1d(folder.path("buffer.npy"), kernel.buffer)?;
    let outcome = folder.brilgpu("launch launch.json --out out --device").arg(device).run();
    if !outcome.status.success() {
        return Err(outcome.into());
    }
    let buffer = npyz::NpyFile::new(&folder.read("out/buffer.npy")[..])?.into_vec::<u8>()?;
    let faults = kernel.checks.iter().filter_map(|check| fault(path, check, &buffer));
    let report: String = faults.collect();
    if report.is_empty() { Ok(()) } else { Err(report.into()) }
}

fn fault(path: &Path, check: &Check, buffer: &[u8]) -> Option<String> {
    let &Check { case, row, output, offset } = check;
    let (column, expected) = (&case.outputs[output], &row.outputs[output]);
    let bytes = &buffer[offset..][..column.ty.size()];
    let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
    (!column.ty.allows(expected, bits)).then(|| {
        let place = format!("{}:{}", path.file_name().unwrap().display(), row.line);
        let (code, inputs) = (case.code.replace('\n', " "), row.inputs.join(" "));
        format!("{place}: {code} of {inputs}: {} is {bits:#x}, not {expected}\n", column.register)
    })
}

fn assemble(path: &Path, operands: Operands) -> Result<(), Failed> {
    let file = File::read(path);
    let folder = Folder::with(&[("cases.ptx", &Kernel::new(&file, operands).text)]);
    let target = file.directives.split_whitespace().last().unwrap();
    // ptxas reads code for older targets than it can write for.
    let arch = if target.len() == "sm_75".len() { target.max("sm_75") } else { target };
    let toolkit = std::env::var("CUDA_HOME").map_err(|_| "set CUDA_HOME to NVIDIA's toolkit")?;
    let output = Command::new(Path::new(&toolkit).join("bin/ptxas"))
        .args(["-O0", "-arch", arch, "-o"])
        .args([folder.path("cases.cubin"), folder.path("cases.ptx")])
        .output()?;
    if output.status.success() { Ok(()) } else { Err(String::from_utf8(output.stderr)?.into()) }
}
