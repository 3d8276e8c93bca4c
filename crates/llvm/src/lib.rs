//! LLVM IR as Rust values, and libLLVM loaded at run time.
//!
//! This crate is internal to brilgpu and has no stable API. It knows nothing of Bril.

mod builder;
mod ir;

pub use builder::FunctionBuilder;
pub use ir::*;
