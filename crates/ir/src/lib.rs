//! The language: its types and opcodes, programs as written, and modules once checked.
//!
//! Readers produce an [`ast::Program`], [`link()`] joins several into one, and [`check()`] turns
//! that into a [`Module`], the only form that can be run or compiled. This crate knows no file
//! format and no target. It is internal to brilgpu and has no stable API.

#![forbid(unsafe_code)]

pub mod ast;
pub mod build;
mod check;
mod diagnostic;
pub mod eval;
pub mod format;
mod kernel;
mod launch;
mod link;
mod module;
pub mod opcode;
mod types;
mod unparse;

pub use check::check;
pub use diagnostic::{Details, Diagnostic, FaultKind, Position, RowCol, Site};
pub use kernel::{Aggregate, AggregateKind, Kernel, KernelParam};
pub use launch::{Geometry, Limits, Vendor};
pub use link::{Loader, link};
pub use module::{
    Data, DataId, FuncId, Function, FunctionKind, Instr, Item, Label, Module, Primitive,
    Relocation, Target, Var, Variable,
};
pub use opcode::{Op, Opcode};
pub use types::{Scalar, Space, Type};
pub use unparse::{Names, spell_constant};
