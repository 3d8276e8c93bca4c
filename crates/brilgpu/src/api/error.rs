//! Errors, as data.

use crate::failure::{Failure, as_json};
use std::fmt;

/// Why something was refused, or what went wrong in a launch.
#[derive(Clone, Debug)]
pub struct Error(Vec<Diagnostic>);

/// One problem, with its place in the source if it has one.
#[derive(Clone, Debug)]
pub struct Diagnostic(brilgpu_ir::Diagnostic);

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self::of(Failure::refusal(message))
    }

    pub(crate) fn of(failure: impl Into<Failure>) -> Self {
        let mut all = failure.into().diagnostics;
        all.extend(all.is_empty().then(|| brilgpu_ir::Diagnostic::new("the output is closed")));
        Self(all.into_iter().map(Diagnostic).collect())
    }

    /// There is at least one.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0
    }
}

impl Diagnostic {
    /// What is wrong, for a person. The words may change between releases.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The kind of a kernel's fault, such as `race` or `out-of-bounds`.
    pub fn kind(&self) -> Option<&str> {
        self.0.details.as_ref().map(|details| details.kind.name())
    }

    /// The source file that it is in.
    pub fn file(&self) -> Option<&str> {
        self.0.position.as_ref()?.file.as_deref()
    }

    /// Its line and column, from 1.
    pub fn position(&self) -> Option<(u32, u32)> {
        self.0.position.as_ref().map(|at| (at.start.row, at.start.col))
    }

    /// All of it, as `--message-format json` writes it.
    pub fn to_json(&self) -> serde_json::Value {
        as_json("error", &self.0)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for Error {}
