//! LLVM IR as plain data, whose `Display` is LLVM 22 assembly.
//!
//! Every operand carries its type, so each piece prints by itself, in one pass and with no
//! look-ups. Nothing here checks LLVM's rules: its parser and verifier do.

mod attribute;
mod call;
mod convention;
mod debug;
mod flags;
mod function;
mod global;
mod instruction;
mod memory;
mod metadata;
mod module;
mod opcode;
mod print_instruction;
mod text;
mod types;
mod value;

pub use attribute::{Attribute, Capture, FloatClass, MemoryEffects, ModRef, SimpleAttribute};
pub use call::{Argument, Call, Callee, InlineAsm, OperandBundle, TailKind};
pub use convention::CallingConvention;
pub use debug::{DebugInfo, Place};
pub use flags::{Flag, Flags};
pub use function::{BasicBlock, Block, Function, Parameter};
pub use global::{
    Alias, AliasKind, Comdat, ComdatSelection, Global, Linkage, Symbol, ThreadLocal, UnnamedAddr,
    Visibility,
};
pub use instruction::{Clause, Instruction, Operation};
pub use memory::{Access, Atomic, Ordering, RmwOp, SyncScope};
pub use metadata::{Attachment, Metadata, MetadataKind, Node, NodeId};
pub use module::Module;
pub use opcode::{BinaryOp, CastOp, FloatPredicate, IntPredicate};
pub use text::Name;
pub use types::{FloatType, FunctionType, StructType, TargetType, Type, VectorType};
pub use value::{ConstantExpr, Local, Value, ValueKind};
