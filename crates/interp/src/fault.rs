//! Why a run stopped early.

use brilgpu_ir::{Details, Diagnostic, FaultKind, Function, Position, Type};
use std::{fmt, io};

#[derive(Debug)]
pub enum Fault {
    /// The program broke a rule, or asked for what it cannot have.
    Program(Box<Diagnostic>),
    /// One launch had all these.
    Several(Vec<Diagnostic>),
    /// What it printed could not be written, as when a pipe is closed.
    Output(io::Error),
}

impl Fault {
    /// A fault without a position. The interpreter gives it that of the current instruction.
    pub fn new(message: impl Into<String>) -> Self {
        Diagnostic::new(message).into()
    }

    pub(crate) fn several(mut all: Vec<Diagnostic>) -> Self {
        if all.len() == 1 { all.remove(0).into() } else { Self::Several(all) }
    }

    pub fn diagnostics_mut(&mut self) -> &mut [Diagnostic] {
        match self {
            Self::Program(diagnostic) => std::slice::from_mut(diagnostic),
            Self::Several(all) => all,
            Self::Output(_) => &mut [],
        }
    }

    #[must_use]
    pub fn note(mut self, note: impl Into<String>) -> Self {
        let note = note.into();
        self.diagnostics_mut()
            .iter_mut()
            .for_each(|diagnostic| diagnostic.notes.push(note.clone()));
        self
    }

    #[must_use]
    pub fn of_kind(self, kind: FaultKind) -> Self {
        self.with_details(|details| details.kind = kind)
    }

    pub(crate) fn with_details(mut self, change: impl FnOnce(&mut Details)) -> Self {
        if let Self::Program(diagnostic) = &mut self {
            change(diagnostic.details.get_or_insert_default());
        }
        self
    }

    pub(crate) fn kind(&self) -> Option<FaultKind> {
        let Self::Program(diagnostic) = self else { return None };
        Some(diagnostic.details.as_ref()?.kind)
    }
}

/// The faults that compiled host code has too.
impl Fault {
    pub fn division_by_zero() -> Self {
        Self::new("division by zero").of_kind(FaultKind::DivisionByZero)
    }

    pub fn not_a_character(bits: u64) -> Self {
        Self::new(format!("{} is not the code point of a character", bits as i64))
    }

    pub fn undefined(callee: &Function) -> Self {
        Self::new(format!("`@{}` is declared, but not defined", callee.name))
    }

    pub fn no_result(function: &Function, result: Type) -> Self {
        Self::new(format!("`@{}` ended without returning its `{result}`", function.name))
    }

    /// Blames one of the arrays that are still `live` at the end.
    pub fn leak(made_at: &Option<Position>, kind: &str, live: usize) -> Self {
        let fault = Self::from(Diagnostic::at(made_at, format!("this {kind} is never freed")));
        match live {
            1 => fault,
            _ => fault.note(format!("`@main` ended with {live} arrays still live")),
        }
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
            Self::Several(all) => {
                f.write_str(&all.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"))
            }
            Self::Output(error) => write!(f, "cannot write the program's output: {error}"),
        }
    }
}

impl std::error::Error for Fault {}
