//! Source positions, and the messages that point at them.

use std::fmt;
use std::sync::Arc;

/// A line and a column, both from 1. A column counts code points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RowCol {
    pub row: u32,
    pub col: u32,
}

/// Where a function, label or instruction came from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    pub file: Option<Arc<str>>,
    pub start: RowCol,
    /// Just past the last character.
    pub end: Option<RowCol>,
    /// The input stated this position, as JSON's `pos` does, so writers must keep it.
    /// Otherwise it is where the reader found the item.
    pub stated: bool,
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(f, "{file}:")?;
        }
        write!(f, "{}:{}", self.start.row, self.start.col)
    }
}

/// One error: what is wrong, where, and what might help.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub message: String,
    pub position: Option<Position>,
    pub notes: Vec<String>,
    /// Only a fault has them.
    pub details: Option<Box<Details>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FaultKind {
    Race,
    DivergentBarrier,
    DivergentSubgroup,
    OutOfBounds,
    BadAddress,
    Misaligned,
    UseAfterFree,
    Unwritten,
    WrongSide,
    EndlessWait,
    DivisionByZero,
    Assertion,
    Difference,
    #[default]
    Other,
}

impl FaultKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Race => "race",
            Self::DivergentBarrier => "divergent-barrier",
            Self::DivergentSubgroup => "divergent-subgroup",
            Self::OutOfBounds => "out-of-bounds",
            Self::BadAddress => "bad-address",
            Self::Misaligned => "misaligned",
            Self::UseAfterFree => "use-after-free",
            Self::Unwritten => "unwritten",
            Self::WrongSide => "wrong-side",
            Self::EndlessWait => "endless-wait",
            Self::DivisionByZero => "division-by-zero",
            Self::Assertion => "assertion",
            Self::Difference => "difference",
            Self::Other => "other",
        }
    }
}

/// A fault as data.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Details {
    pub kind: FaultKind,
    pub kernel: Option<String>,
    /// The interpreter's number for the array, until it is named as `buffer`.
    pub array: Option<usize>,
    pub buffer: Option<String>,
    pub index: Option<i64>,
    /// The item that met the fault, and then any other that has a part in it.
    pub sites: Vec<Site>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Site {
    pub action: Option<&'static str>,
    pub group: [u64; 3],
    pub item: [u64; 3],
    pub position: Option<Position>,
}

impl Diagnostic {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), position: None, notes: Vec::new(), details: None }
    }

    #[must_use]
    pub fn of_kind(mut self, kind: FaultKind) -> Self {
        self.details.get_or_insert_default().kind = kind;
        self
    }

    pub fn at(position: &Option<Position>, message: impl Into<String>) -> Self {
        Self { position: position.clone(), ..Self::new(message) }
    }

    #[must_use]
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(position) = &self.position {
            write!(f, "{position}: ")?;
        }
        f.write_str(&self.message)?;
        self.notes.iter().try_for_each(|note| write!(f, "\n  note: {note}"))
    }
}

impl std::error::Error for Diagnostic {}
