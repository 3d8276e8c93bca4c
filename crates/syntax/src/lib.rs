//! Bril as text, JSON and S-expressions, in and out.
//!
//! Readers turn a source into an [`ast::Program`] with positions, and know nothing of files or
//! targets. This crate is internal to brilgpu and has no stable API.

#![forbid(unsafe_code)]

mod json;
mod number;
mod sexp;
mod source;
mod text;

use brilgpu_ir::{Diagnostic, Position, ast};
use source::Source;
use std::sync::Arc;

/// How deep a written type may nest.
const MAX_TYPE_NESTING: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Text,
    Json,
    Sexp,
}

/// Which source positions a writer puts in its output. Text has no way to hold any.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Positions {
    /// Those that the input stated, whole.
    Stated,
    /// Those, and where each other item starts, as `bril2json -p` writes.
    Start,
    /// Every position, whole.
    Full,
}

impl Positions {
    /// The part of a position that is to be written.
    fn select(self, position: &Option<Position>) -> Option<Position> {
        let position = position.as_ref()?;
        match self {
            _ if position.stated => Some(position.clone()),
            Self::Stated => None,
            Self::Start => Some(Position { file: None, end: None, ..*position }),
            Self::Full => Some(position.clone()),
        }
    }
}

/// Reads a program, or reports as many of its errors as can be told apart.
pub fn read(
    form: Form,
    source: &str,
    file: Option<Arc<str>>,
) -> Result<ast::Program, Vec<Diagnostic>> {
    let source = Source::new(source, file);
    match form {
        Form::Text => text::read(&source),
        Form::Json => json::read(&source),
        Form::Sexp => sexp::read(&source),
    }
}

/// Reads part of a library: S-expression files, each a name and a text, that share one namespace.
///
/// The result has the `wanted` definitions that exist, and all that they need in turn: what they
/// name, and whatever `implied` says of each function. The others are only skimmed.
pub fn read_needed(
    files: &[(&str, &str)],
    wanted: Vec<String>,
    implied: impl Fn(&ast::Function) -> Vec<String>,
) -> Result<ast::Program, Vec<Diagnostic>> {
    let source = |&(name, text): &(&str, _)| Source::new(text, Some(name.into()));
    sexp::read_needed(&files.iter().map(source).collect::<Vec<_>>(), wanted, &implied)
}

/// Writes a program. Only text can fail, since its grammar cannot spell everything.
pub fn write(
    form: Form,
    program: &ast::Program,
    positions: Positions,
) -> Result<String, Diagnostic> {
    match form {
        Form::Text => text::write(program),
        Form::Json => Ok(json::write(program, positions)),
        Form::Sexp => Ok(sexp::write(program, positions)),
    }
}
