//! Foreign code to a program: each format has a folder.
//!
//! This crate knows no target. It is internal to brilgpu and has no stable API.

#![forbid(unsafe_code)]

pub mod clang;
pub mod llvm;
pub mod ptx;
pub mod source_types;
pub mod spirv;
mod storage;
mod symbols;

pub use symbols::plain_name;

/// A result, or the reason that something cannot be imported.
type Refusable<T> = Result<T, String>;

fn unsupported(what: impl std::fmt::Display) -> String {
    format!("{what} is not supported")
}
