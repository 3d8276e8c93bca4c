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
}

impl Diagnostic {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), position: None, notes: Vec::new() }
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
