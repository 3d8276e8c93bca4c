#![doc = include_str!("../README.md")]
#![deny(missing_docs)]

mod api;
mod cli;
mod failure;
mod sources;
mod symbols;

pub use api::{
    Arg, Buffer, Built, Device, Diagnostic, Element, ElementType, Error, Format, Grid, Kernel,
    Limits, Module, Program, Source,
};
/// Modules in memory, and run-time information, are its values.
pub use serde_json;

/// For brilgpu's own packages and tests. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::cli::{StandIn, command_line, parse_launch_file};
}
