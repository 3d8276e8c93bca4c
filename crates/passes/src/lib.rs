//! SSA, analyses, optimisation, barrier splitting and vectorising.
//!
//! `pipeline.rs` gives the order of the passes, and each pass has a file of its own. This crate
//! knows nothing of LLVM or of devices. It is internal to brilgpu and has no stable API.

#![forbid(unsafe_code)]

mod accesses;
pub mod analysis;
pub mod gpu;
mod known;
mod pipeline;
pub mod portable;
mod report;
mod scalar;
mod split;
pub mod ssa;
mod stages;
pub mod vector;

pub use accesses::{Access, parameter_accesses};
pub use gpu::compile_for_gpu;
pub use known::{COUNT_LIMIT, Known, Level, SMALL_BUFFER_BYTES, WIDE_ALIGN};
pub use pipeline::compile_for_cpu;
pub use report::{Finding, findings};
pub use split::DONE;
pub use stages::{LAST_SCALAR_STAGE, VECTORISE, kernel_after, stage_names};
