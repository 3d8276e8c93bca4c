//! Foreign code to a program: each format has a folder.
//!
//! This crate knows no target. It is internal to brilgpu and has no stable API.

#![forbid(unsafe_code)]

pub mod clang;
pub mod llvm;
