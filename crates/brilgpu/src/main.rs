//! The `brilgpu` command.
//!
//! `options` declares the command line, `sources` turns files into a module, `report` shows what
//! went wrong, and each command has a file under `commands`.

#![forbid(unsafe_code)]

mod commands;
mod options;
mod output;
mod report;
mod sources;

use clap::Parser;
use options::Cli;
use report::Status;
use sources::Sources;
use std::process::ExitCode;

fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) => {
            // Nothing can be said about a stream that cannot be written.
            _ = error.print();
            return if error.use_stderr() { Status::Refused.into() } else { ExitCode::SUCCESS };
        }
    };
    let mut sources = Sources::new(cli.input, cli.message_format);
    match commands::execute(cli.command, &mut sources) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            _ = report::show(&failure, &sources, cli.message_format);
            failure.status.into()
        }
    }
}
