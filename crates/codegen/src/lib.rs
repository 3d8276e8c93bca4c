//! Code for kernels: `lower` turns Bril's arithmetic into LLVM's for any target, and each target
//! has a folder of its own. So has `host`, which compiles host code.
//!
//! This crate knows no source language and no driver. It is internal to brilgpu and has no
//! stable API.

#![forbid(unsafe_code)]

pub mod amdgpu;
mod architecture;
pub mod cpu;
pub mod gpu;
pub mod host;
pub mod hsail;
pub mod info;
pub mod llvm;
mod lower;
pub mod nvptx;
mod processor;
pub mod spirv;
mod symbols;

pub use architecture::{Architecture, Code};
pub use processor::processor;
pub use symbols::Symbols;
