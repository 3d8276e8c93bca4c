//! The `brilgpu` command.
//!
//! `options` declares the command line, `report` shows what went wrong, and each command has a file
//! under `commands`.

#![forbid(unsafe_code)]

mod commands;
mod options;
mod output;
mod report;

pub(crate) use commands::build_in_memory;
pub use commands::parse_launch_file;

use crate::failure::Status;
use crate::sources::Sources;
use brilgpu_runtime::{Device, Options};
use clap::Parser;
use options::Cli;
use std::ffi::OsString;
use std::sync::Arc;

/// Makes a device to use in place of the one that is named.
pub type StandIn = fn(&Options) -> Arc<dyn Device>;

/// Gives the exit status.
pub fn command_line(words: impl IntoIterator<Item = OsString>, stand_in: Option<StandIn>) -> u8 {
    let cli = match Cli::try_parse_from(words) {
        Ok(cli) => cli,
        Err(error) => {
            // Nothing can be said about a stream that cannot be written.
            _ = error.print();
            return if error.use_stderr() { Status::Refused as u8 } else { 0 };
        }
    };
    brilgpu_runtime::explain_crashes(report::last_words(cli.message_format));
    let mut sources = Sources::new(cli.input.settings(cli.message_format));
    match commands::execute(cli.command, &mut sources, stand_in) {
        Ok(()) => 0,
        Err(failure) => {
            _ = report::show(&failure, &sources, cli.message_format);
            failure.status as u8
        }
    }
}
