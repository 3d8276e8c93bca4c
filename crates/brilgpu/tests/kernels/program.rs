//! One program, on `interp`, on `cpu` at every width, with native host code, as it is after each
//! pass, and on `opencl`.

use crate::common::{Outcome, brilgpu};
use brilgpu_passes::{VECTORISE, stage_names};
use libtest_mimic::Failed;
use std::path::Path;

const WIDTHS: [u32; 7] = [1, 2, 4, 8, 16, 32, 64];

struct Expected {
    output: String,
    fault: Option<String>,
}

impl Expected {
    fn is_met_by(&self, outcome: &Outcome) -> bool {
        let ended_right = match &self.fault {
            Some(part) => outcome.status.code() == Some(2) && outcome.stderr.contains(part),
            None => outcome.status.success() && outcome.stderr.is_empty(),
        };
        ended_right && outcome.stdout == self.output
    }
}

/// What follows `word` in each comment line that starts with it.
pub fn directives<'a>(source: &'a str, word: &str) -> Vec<&'a str> {
    let comments = source.lines().filter(|line| line.starts_with([';', '#']));
    let rests =
        comments.filter_map(|line| line.trim_start_matches([';', '#', ' ']).strip_prefix(word));
    rests.map(|rest| rest.strip_prefix(' ').unwrap_or(rest)).collect()
}

/// The ways to run a program, given its source. Each outcome comes with the stage that it is of.
pub type Runs = fn(&Path, &str) -> Vec<(String, Outcome)>;

pub fn on_the_host(file: &Path, source: &str) -> Vec<(String, Outcome)> {
    let mut devices = vec!["interp".to_owned(), "cpu".to_owned()];
    devices.extend(WIDTHS.map(|width| format!("cpu --width {width}")));
    devices.push("interp --host native".to_owned());
    for flags in ["ALSO:", "ALSO-CPU:"].into_iter().flat_map(|word| directives(source, word)) {
        devices.extend(["interp", "cpu"].map(|device| format!("{device} {flags}")));
    }
    devices.iter().map(|device| run_on(device, file)).chain(run_stages(file)).collect()
}

pub fn on_opencl(file: &Path, source: &str) -> Vec<(String, Outcome)> {
    let flags = [""].into_iter().chain(directives(source, "ALSO:"));
    flags.map(|flags| run_on(&format!("opencl {flags}"), file)).collect()
}

fn run_on(device: &str, file: &Path) -> (String, Outcome) {
    (String::new(), brilgpu("run --device").words(device).arg(file).run())
}

/// A program that does not state its output is held to the interpreter's.
pub fn test(file: &Path, states_output: bool, runs: Runs) -> Result<(), Failed> {
    let source = std::fs::read_to_string(file)?;
    let output = if states_output {
        directives(&source, "OUT:").iter().map(|line| format!("{line}\n")).collect()
    } else {
        brilgpu("run --device interp").arg(file).succeeds()
    };
    let fault = directives(&source, "FAULT:").first().map(|&part| part.to_owned());
    let expected = Expected { output, fault };
    if expected.output.is_empty() && expected.fault.is_none() {
        return Err("the program expects neither output nor a fault".into());
    }

    let outcomes = runs(file, &source);
    let failures = outcomes.iter().filter(|(_, outcome)| !expected.is_met_by(outcome));
    let report: String = failures.map(|(stage, outcome)| format!("{stage}{outcome}\n")).collect();
    if report.is_empty() {
        return Ok(());
    }
    let fault = expected.fault.map_or(String::new(), |part| format!("and the fault {part:?}\n"));
    Err(format!("expected\n{}{fault}\n{report}", expected.output).into())
}

/// Interprets the module as each pass leaves it, unless the pass changed nothing.
fn run_stages(file: &Path) -> Vec<(String, Outcome)> {
    let (mut outcomes, mut previous) = (Vec::new(), String::new());
    for stage in stage_names().into_iter().filter(|&stage| stage != VECTORISE) {
        let printed = brilgpu("explain --after").arg(stage).arg(file).run();
        let context = format!("after `{stage}`, ");
        if !printed.status.success() {
            outcomes.push((context, printed));
        } else if printed.stdout != previous {
            previous = printed.stdout;
            let run = brilgpu("run - --from text --device interp").input(&previous);
            outcomes.push((context, run.run()));
        }
    }
    outcomes
}
