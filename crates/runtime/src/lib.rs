//! Devices, their memory, and launches.
//!
//! A [`Device`] owns memory and loads modules; a loaded [`Program`] compiles and runs kernels.
//! [`Host`] offers the two to interpreted host code. This crate knows no source language. It is
//! internal to brilgpu and has no stable API.

mod buffer;
pub mod cpu;
mod device;
mod host;
mod interp;

pub use brilgpu_interp::{Fault, parse_value};
pub use buffer::Buffer;
pub use device::{DEVICE_NAMES, Device, Launch, Options, Output, Program, open};
pub use host::{Host, KernelTime};
