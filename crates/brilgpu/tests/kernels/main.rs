//! Runs each program of `tests/kernels` and `examples` in every way that there is to run it, and
//! the generated tests of arithmetic. `tests/kernels/README.md` says how to write a program.

#[path = "../common/mod.rs"]
mod common;

mod arithmetic;
mod hsail;
mod program;
mod round_trip;
mod simulated;

use libtest_mimic::{Arguments, Trial};
use std::process::ExitCode;

fn main() -> ExitCode {
    let mut trials = arithmetic::trials();
    for folder in ["examples", "tests/kernels"] {
        let files = common::files_in(&common::repository().join(folder), &["bril", "sexp"]);
        assert!(!files.is_empty(), "{folder} has no programs");
        for file in files {
            let name = format!("{folder}/{}", file.file_name().unwrap().display());
            let states_output = folder != "examples";
            let trial = |name: &str, runs: program::Runs| {
                let file = file.clone();
                Trial::test(name, move || program::test(&file, states_output, runs))
            };
            trials.push(trial(&name, program::on_the_host));
            let ignored = |way, runs| trial(&format!("{way}/{name}"), runs).with_ignored_flag(true);
            // It needs an OpenCL runtime that takes SPIR-V.
            trials.push(ignored("opencl", program::on_opencl));
            // It needs Linux, and runs Cargo.
            trials.push(ignored("cuda", simulated::on_cuda));
            // It needs HSAILasm and gccbrig-11, and runs Cargo.
            trials.push(ignored("hsail", hsail::run));
            let ways = round_trip::ways_for(&file);
            trials.extend(ways.map(|(way, runs)| trial(&format!("built-{way}/{name}"), runs)));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
