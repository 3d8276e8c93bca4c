//! The reference interpreter, which is the definition of the language. It runs a checked module
//! as written, and stops at the first rule that the program breaks, or reports a launch's `races`
//! at its end.
//!
//! One `engine` runs all code, over the checked arrays of `memory`. What only one side can do is
//! in `host`, which asks a [`Device`] for it, and in `kernel`, which schedules work-items.
//! [`ReferenceDevice`] is the device whose kernels are interpreted too.
//!
//! This crate is internal to brilgpu and has no stable API.

#![forbid(unsafe_code)]

mod compare;
mod device;
mod engine;
mod fault;
mod host;
mod kernel;
pub mod limits;
mod memory;
mod operands;
mod races;
mod reference;
mod value;

pub use compare::{Comparison, Region};
pub use device::Device;
pub use engine::same_size;
pub use fault::Fault;
pub use host::{find_main, parse_arguments, parse_value, run_main};
pub use kernel::{Checks, Progress};
pub use operands::Operands;
pub use reference::{DeviceMemory, LoadedModule, ReferenceDevice};
