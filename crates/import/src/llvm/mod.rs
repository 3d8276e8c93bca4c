//! LLVM IR, as text or bitcode, to a program.
//!
//! Every value is split into scalar *parts* (`layout`), and every instruction is written part by
//! part. What cannot be imported becomes an `unsupported` instruction, which refuses only the
//! kernels that reach it. So the result always passes the checker.
//!
//! Start reading at `function`, `control` and `instruction`.

mod aggregate;
mod atomic;
mod bits;
mod call;
mod cast;
mod constant;
mod control;
mod data;
mod float;
mod function;
mod instruction;
mod integer;
mod intrinsic;
mod kernel;
mod layout;
mod memory;
mod symbols;
mod target;
mod wide;

use crate::{Refusable, unsupported};
use brilgpu_ir::build::ProgramBuilder;
use brilgpu_ir::{Diagnostic, Position, RowCol, ast};
use brilgpu_llvm::read::Module;
use brilgpu_llvm::{Error, Llvm};
use symbols::Symbols;
use target::Target;

pub(crate) use integer::{compare_opcode, opcode as binary_opcode};

/// An attribute that says why a kernel is refused, or a call of a declaration that is no builtin.
pub(crate) const REFUSAL: &str = "brilgpu-refusal";
/// A kernel's attribute that lists, as `PARAMETER:START:END`, the bytes of structs that hold nothing.
pub(crate) const PADDING: &str = "brilgpu-padding";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum KernelNames {
    AsInTheSource,
    AsTheirSymbols,
}

/// The module being imported, and what is known of it as a whole.
struct Source<'a> {
    module: &'a Module,
    file_name: &'a str,
    target: Target,
    symbols: Symbols,
    globals: Vec<data::Global>,
}

/// Imports one module. `file_name` is for messages that debug information cannot place.
pub fn import(bytes: &[u8], file_name: &str) -> Result<ast::Program, Vec<Diagnostic>> {
    let module = Llvm::get().and_then(|llvm| llvm.read(bytes));
    let module = module.map_err(|error| vec![describe(&error, file_name)])?;
    translate(&module, file_name, KernelNames::AsInTheSource)
}

pub(crate) fn translate(
    module: &Module,
    file_name: &str,
    naming: KernelNames,
) -> Result<ast::Program, Vec<Diagnostic>> {
    let refuse = |why| Diagnostic::new(format!("{file_name}: {why}"));
    let target = Target::of(module).map_err(|why| {
        vec![refuse(why).note("the targets are `spir64`, `spirv64`, `nvptx64` and `amdgcn`")]
    })?;
    if module.globals.iter().any(|global| global.name == "llvm.global_ctors" && global.ty.size > 0)
    {
        return Err(vec![refuse(unsupported("a global with a constructor"))]);
    }

    let mut program = ProgramBuilder::default();
    let symbols = Symbols::new(module, target, naming, &mut program.names);
    let globals = data::define(module, target, &symbols.globals, &mut program);
    let source = Source { module, file_name, target, symbols, globals };
    (0..module.functions.len()).for_each(|index| function::define(&source, index, &mut program));
    Ok(program.finish())
}

/// LLVM's complaint, at its line and column if it gives them.
fn describe(error: &Error, file_name: &str) -> Diagnostic {
    let located = |text: &str| {
        let (place, message) = text.lines().next()?.split_once(": error: ")?;
        let (row, col) = place.strip_prefix("module:")?.split_once(':')?;
        let start = RowCol { row: row.parse().ok()?, col: col.parse().ok()? };
        let position = Position { file: Some(file_name.into()), start, end: None, stated: false };
        Some(Diagnostic::at(&Some(position), message))
    };
    match error {
        Error::Parse(text) => located(text),
        _ => None,
    }
    .unwrap_or_else(|| Diagnostic::new(format!("{file_name}: {error}")))
}
