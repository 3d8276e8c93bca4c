//! LLVM IR as Rust values, and libLLVM loaded at run time.
//!
//! This crate is internal to brilgpu and has no stable API. It knows nothing of Bril.
//!
//! A [`FunctionBuilder`] fills a [`Module`], which prints as assembly; none of that needs libLLVM.
//! A [`TargetMachine`] compiles the text, and [`Llvm::load_object`] makes the result callable.
//! [`Llvm::read`] goes the other way, from the IR of other compilers.
//!
//! ```
//! use brilgpu_llvm::*;
//!
//! let mut module = Module::new();
//! let mut b = FunctionBuilder::new(&mut module, Function::new("square", Type::I32, [Type::I32]));
//! let x = b.parameter(0);
//! let product = b.binary(BinaryOp::Mul, &x, &x);
//! b.ret(&product);
//! b.finish();
//!
//! let llvm = Llvm::get()?;
//! let machine = llvm.target_machine(&llvm.host(), OptLevel::Default)?;
//! let object = machine.object(&module.to_string(), &CompileOptions::default())?;
//! let code = llvm.load_object(&object)?;
//! // SAFETY: `square` has this signature, and `code` outlives the call.
//! let square: extern "C" fn(i32) -> i32 = unsafe { std::mem::transmute(code.symbol("square")?) };
//! assert_eq!(square(12), 144);
//! # Ok::<(), Error>(())
//! ```

mod builder;
mod compile;
mod error;
mod ir;
mod jit;
mod library;
mod link;
mod parsed;
pub mod read;
mod target;

pub use builder::FunctionBuilder;
pub use compile::{CompileOptions, Vectorizers};
pub use error::Error;
pub use ir::*;
pub use jit::LoadedObject;
pub use library::{Llvm, Version};
pub use link::link_shared;
pub use target::{OptLevel, Target, TargetMachine};
