//! Runs random kernels on the interpreter and along other paths, and shrinks any that disagrees.
//!
//! `cargo run --release --example random_kernels -- --help`

#[path = "../hsail_launcher/agent/mod.rs"]
mod agent;
mod expressions;
mod paths;
mod shrink;
mod statements;

use brilgpu_ir::Diagnostic;
use brilgpu_runtime::{LastWords, explain_crashes};
use clap::Parser;
use paths::{Path, Runner, Verdict};
use statements::Case;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(Parser)]
struct Options {
    /// What to compare with the interpreter
    #[arg(required = true)]
    paths: Vec<Path>,
    /// The first kernel's seed. The others follow it
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[arg(long, default_value_t = 100)]
    count: u64,
    /// The most statements at a kernel's top level
    #[arg(long, default_value_t = 6, value_parser = clap::value_parser!(u32).range(2..))]
    statements: u32,
    /// How long to spend shrinking each failure
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    shrink: u64,
    /// Where to write each failure, as a kernel test
    #[arg(long, default_value = "target/random-kernels")]
    failures: PathBuf,
    /// Print the programs, and run nothing
    #[arg(long)]
    print: bool,
}

fn main() -> ExitCode {
    let options = Options::parse();
    explain_crashes(|words| format!("{words}\n"));
    let (mut runner, mut failed, mut declined) = (Runner::default(), 0, 0);
    for seed in options.seed..options.seed + options.count {
        for &path in &options.paths {
            let case = Case::new(seed, options.statements, path.widest_subgroup());
            if options.print {
                println!("{}", case.as_test(&case.source, &[]));
                continue;
            }
            let words =
                LastWords::new(1, || Diagnostic::new(format!("seed {seed} crashed on {path:?}")));
            let verdict = LastWords::cover(&words, || runner.judge(path, &case, &case.source));
            failed += u64::from(!matches!(verdict, Verdict::Agrees | Verdict::Declined));
            match verdict {
                Verdict::Agrees => {}
                Verdict::Declined => declined += 1,
                Verdict::Invalid(why) => println!("seed {seed} is not a valid kernel: {why}"),
                Verdict::Fails(why) => {
                    println!("seed {seed} fails on {path:?}: {why}");
                    let file =
                        options.failures.join(format!("{path:?}-{seed}.sexp").to_lowercase());
                    LastWords::cover(&words, || {
                        save_shrunk(&mut runner, path, &case, &file, options.shrink)
                    });
                }
            }
        }
    }
    eprintln!(
        "random kernels on {:?}: {} from seed {}, {failed} failed, {declined} declined",
        options.paths, options.count, options.seed
    );
    ExitCode::from(u8::from(failed > 0))
}

fn save_shrunk(runner: &mut Runner, path: Path, case: &Case, file: &std::path::Path, seconds: u64) {
    let started = std::time::Instant::now();
    std::fs::create_dir_all(file.parent().unwrap()).unwrap();
    // Each step is saved, in case a later one crashes.
    let mut save_if_it_fails = |source: &str| {
        let fails = matches!(runner.judge(path, case, source), Verdict::Fails(_));
        if fails {
            std::fs::write(file, case.as_test(source, &runner.expected)).unwrap();
        }
        fails
    };
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| {}));
    save_if_it_fails(&case.source);
    shrink::shrink(&case.source, |source| {
        (started.elapsed().as_secs() < seconds).then(|| save_if_it_fails(source))
    });
    std::panic::set_hook(usual);
    println!("  shrunk to {}", file.display());
}
