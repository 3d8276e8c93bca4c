//! Devices, their memory, and launches.
//!
//! A [`Device`] owns memory and loads modules; a loaded [`Program`] compiles and runs kernels.
//! [`Host`] offers the two to host code, which is interpreted or else [`Native`]. This crate knows
//! no source language. It is internal to brilgpu and has no stable API.

mod allocations;
mod brig;
mod buffer;
mod choice;
mod compared;
pub mod cpu;
mod crash;
mod device;
pub mod gpu;
mod host;
mod interp;
mod machine_code;
mod native;
mod placed;
mod reports;
mod variants;

pub use brig::assemble_hsail;
pub use brilgpu_interp::{Checks, Fault, Progress, parse_value};
pub use buffer::Buffer;
pub use choice::{DeviceName, open};
pub use compared::Compared;
pub use crash::{LastWords, explain_crashes};
pub use device::{Device, Launch, Options, Output, Program, Ready, timed};
pub use host::{Host, KernelTime};
pub use native::Native;
