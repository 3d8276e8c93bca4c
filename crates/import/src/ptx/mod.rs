//! PTX to a program.
//!
//! `syntax` reads the text, `params` turns parameters into registers, and `pointers` finds which
//! registers hold addresses. Then each register is a variable, and `instruction` writes each
//! instruction in turn. A function with anything that cannot be imported becomes one `unsupported`
//! instruction, which refuses only the kernels that reach it.

mod address;
mod data;
mod function;
mod inline;
mod instruction;
mod kernel;
mod operands;
mod params;
mod pointers;
mod symbols;
mod syntax;
mod text;
mod translator;
mod types;
mod uses;

pub(crate) use inline::{Assembly, InlinePtx};
pub use instruction::mnemonics;

use brilgpu_ir::build::ProgramBuilder;
use brilgpu_ir::{Diagnostic, Position, RowCol, ast};
use rustc_hash::FxHashMap;
use std::sync::Arc;
use symbols::Symbols;
use syntax::{Location, Module, Var};

/// The module being imported, and what is known of it as a whole.
#[derive(Default)]
struct Source<'a> {
    module: Module<'a>,
    /// Nothing for inline PTX, which is at the position of its `asm`.
    file_name: Option<Arc<str>>,
    symbols: Symbols,
    globals: FxHashMap<Var, data::Global>,
    kernel_params: FxHashMap<Var, params::Split>,
}

pub fn import(text: &str, file_name: &str) -> Result<ast::Program, Vec<Diagnostic>> {
    let mut module = syntax::parse(text, file_name.into()).map_err(|error| vec![error])?;
    let mut program = ProgramBuilder::default();
    let kernel_params = params::to_registers(&mut module);
    let symbols = Symbols::new(&module, &mut program.names);
    let globals = data::define(&module, &symbols, &mut program);
    let source =
        Source { module, file_name: Some(file_name.into()), symbols, globals, kernel_params };
    for index in 0..source.module.functions.len() {
        function::define(&source, index, &mut program);
    }
    Ok(program.finish())
}

impl Source<'_> {
    fn in_ptx(&self, start: RowCol) -> Position {
        Position { file: self.file_name.clone(), start, end: None, stated: false }
    }

    fn in_original(&self, location: Location) -> Option<Position> {
        let file = self.module.files.get(&location.file)?.clone();
        Some(Position { file: Some(file), start: location.at, end: None, stated: true })
    }
}
