//! Bril for GPUs.

mod cli;
mod sources;

/// For brilgpu's own packages and tests. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::cli::{StandIn, command_line, parse_launch_file};
}
