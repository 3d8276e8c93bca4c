//! S-expressions: a [`flat`] layer that mirrors Bril, and a [`structured`] one that people write.
//!
//! A source is parsed into trees, its definitions are gathered with each [`each`] unrolled, and
//! then every definition becomes plain Bril on its own. `docs/s-expressions.md` is the reference.

mod atom;
mod constant;
mod definitions;
mod each;
mod flat;
mod header;
mod operator;
mod parse;
mod structured;
mod tree;

pub(crate) use flat::write;

use crate::source::{Errors, Source};
use brilgpu_ir::ast::{Function, Program};
use brilgpu_ir::{Diagnostic, Names};
use definitions::{Definition, Definitions, Keyword};
use rustc_hash::FxHashSet;

/// How deep lists may nest. Everything that walks a tree recurses, and relies on this.
const MAX_NESTING: usize = 128;

type Parsed<T> = Result<T, Diagnostic>;

/// What the definitions read so far have become.
#[derive(Default)]
struct Output {
    program: Program,
    errors: Errors,
    /// The names given to the data that strings become.
    text_names: Names,
}

pub(crate) fn read(source: &Source) -> Result<Program, Vec<Diagnostic>> {
    let trees = parse::parse(source)?;
    let mut output = Output::default();
    let definitions = Definitions::gather(&trees, &mut output.errors);
    // Further copies of a faulty definition would mostly repeat its errors.
    let mut faulty = FxHashSet::default();
    for definition in definitions.all() {
        let (errors_before, span) = (output.errors.reported(), definition.written.span);
        if !faulty.contains(&span.start) && !output.errors.is_full() {
            output.add(definition, &definitions);
        }
        if output.errors.reported() > errors_before {
            faulty.insert(span.start);
        }
    }
    output.errors.finish(output.program)
}

pub(crate) fn read_needed(
    sources: &[Source],
    mut wanted: Vec<String>,
    implied: &dyn Fn(&Function) -> Vec<String>,
) -> Result<Program, Vec<Diagnostic>> {
    let mut trees = Vec::new();
    for source in sources {
        trees.extend(parse::skim(source)?);
    }
    let mut output = Output::default();
    let definitions = Definitions::gather(&trees, &mut output.errors);
    let mut seen = FxHashSet::default();
    while let Some(name) = wanted.pop() {
        let Some(definition) = definitions.named(&name).filter(|_| seen.insert(name)) else {
            continue;
        };
        let first_new = output.program.functions.len();
        output.add(definition, &definitions);
        for function in &output.program.functions[first_new..] {
            wanted.extend(function.instrs().flat_map(|instr| &instr.funcs).cloned());
            wanted.extend(implied(function));
        }
    }
    output.errors.finish(output.program)
}

impl Output {
    fn add(&mut self, definition: &Definition, definitions: &Definitions) {
        let added = definitions.expand(definition).and_then(|tree| {
            match definition.keyword {
                Keyword::Import => self.program.imports.push(flat::import(&tree)?),
                Keyword::Struct => self.program.structs.push(flat::structure(&tree)?),
                Keyword::Flat => {
                    self.program.functions.push(flat::function(&tree, &mut self.errors)?);
                }
                keyword => structured::define(keyword, &tree, definitions, self)?,
            }
            Ok(())
        });
        self.errors.keep(added);
    }
}
