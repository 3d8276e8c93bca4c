//! Why a run stopped early.

use brilgpu_ir::Diagnostic;
use std::{fmt, io};

#[derive(Debug)]
pub enum Fault {
    /// The program broke a rule, or asked for what it cannot have.
    Program(Box<Diagnostic>),
    /// What it printed could not be written, as when a pipe is closed.
    Output(io::Error),
}

impl Fault {
    /// A fault without a position. The interpreter gives it that of the current instruction.
    pub fn new(message: impl Into<String>) -> Self {
        Diagnostic::new(message).into()
    }

    #[must_use]
    pub fn note(mut self, note: impl Into<String>) -> Self {
        if let Self::Program(diagnostic) = &mut self {
            diagnostic.notes.push(note.into());
        }
        self
    }
}

impl From<Diagnostic> for Fault {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Program(Box::new(diagnostic))
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Program(diagnostic) => diagnostic.fmt(f),
            Self::Output(error) => write!(f, "cannot write the program's output: {error}"),
        }
    }
}

impl std::error::Error for Fault {}

/// "1 byte", "2 bytes".
pub(crate) fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
