//! Runs each program of `tests/foreign` on `interp` and on `cpu`. The README there says how to
//! write one.

#[path = "../common/mod.rs"]
mod common;

mod cached;
mod compiled;
mod driver;
mod ptx;
mod vendor_libraries;

use common::{Outcome, brilgpu, files_in, repository};
use std::fs;
use std::path::PathBuf;

struct Program {
    path: PathBuf,
    source: String,
}

impl Program {
    fn all() -> Vec<Self> {
        let entries = fs::read_dir(repository().join("tests/foreign")).unwrap();
        let folders = entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir());
        let read = |path| Self { source: fs::read_to_string(&path).unwrap(), path };
        folders.flat_map(|folder| files_in(&folder, &["sexp"])).map(read).collect()
    }

    fn needs_clang(&self) -> bool {
        [".cl\"", ".cu\"", ".hip\""].iter().any(|ending| self.source.contains(ending))
    }

    /// What follows `word` in each comment that starts with it.
    fn directives(&self, word: &str) -> Vec<&str> {
        let comments = self.source.lines().filter_map(|line| line.strip_prefix(";;; "));
        comments.filter_map(|comment| comment.strip_prefix(word)?.strip_prefix(": ")).collect()
    }

    /// How it ended, if that is not as it states.
    fn failure(&self, device: &str) -> Option<Outcome> {
        let (lines, errors) = (self.directives("OUT"), self.directives("ERROR"));
        assert!(lines.len() + errors.len() > 0, "{} expects nothing", self.path.display());
        let flags = self.directives("FLAGS").join(" ");
        let outcome = brilgpu("run --device").arg(device).words(&flags).arg(&self.path).run();
        let ended_right = match outcome.status.code() {
            Some(0) => errors.is_empty() && outcome.stderr.is_empty(),
            Some(1 | 2) if !errors.is_empty() => {
                errors.iter().all(|part| outcome.stderr.contains(part))
            }
            _ => false,
        };
        (!ended_right || !outcome.stdout.lines().eq(lines)).then_some(outcome)
    }
}

fn run_programs(device: &str, with_clang: bool) {
    let mut programs = Program::all();
    programs.retain(|program| program.needs_clang() == with_clang);
    programs.retain(|program| !program.directives("NOT ON").contains(&device));
    assert!(!programs.is_empty(), "there are no programs");
    let failures = programs.iter().filter_map(|program| program.failure(device));
    let report: String = failures.map(|outcome| format!("{outcome}\n")).collect();
    assert!(report.is_empty(), "{report}");
}

#[test]
fn llvm_ir() {
    run_programs("interp", false);
    run_programs("cpu", false);
}

#[test]
#[ignore = "needs clang-22"]
fn sources_on_interp() {
    run_programs("interp", true);
}

#[test]
#[ignore = "needs clang-22"]
fn sources_on_cpu() {
    run_programs("cpu", true);
}

#[test]
#[ignore = "needs clang-22, and an OpenCL runtime that takes SPIR-V"]
fn on_opencl() {
    run_programs("opencl", false);
    run_programs("opencl", true);
}
