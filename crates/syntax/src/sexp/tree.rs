//! A parsed S-expression, and ways to take one apart that say what was expected.

use super::Parsed;
use crate::source::{Source, Span, quoted};
use brilgpu_ir::ast::Literal;
use brilgpu_ir::{Diagnostic, Position};
use std::borrow::Cow;

#[derive(Clone)]
pub(super) struct Tree<'a> {
    pub kind: Kind<'a>,
    pub span: Span,
    pub source: &'a Source<'a>,
}

#[derive(Clone)]
pub(super) enum Kind<'a> {
    List(Vec<Tree<'a>>),
    Symbol(Cow<'a, str>),
    /// `@name`
    Func(Cow<'a, str>),
    /// `.name`
    Label(Cow<'a, str>),
    Text(String),
    /// Unlike in a program, a float here may be infinite or NaN.
    Literal(Literal),
    /// The rest of a definition that has only been skimmed.
    Skipped,
}

impl<'a> Tree<'a> {
    pub fn position(&self) -> Option<Position> {
        self.source.position(self.span)
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.source.error(self.span, message)
    }

    pub fn expected(&self, wanted: &str) -> Diagnostic {
        self.error(format!("expected {wanted}, found {}", quoted(self.source.slice(self.span))))
    }

    /// The error for a form that lacks the given shape.
    pub fn malformed(&self, shape: &str) -> Diagnostic {
        self.error(format!("this form is written `{shape}`"))
    }

    pub fn symbol(&self) -> Option<&str> {
        match &self.kind {
            Kind::Symbol(name) => Some(name),
            _ => None,
        }
    }

    pub fn is(&self, word: &str) -> bool {
        self.symbol() == Some(word)
    }

    pub fn name(&self) -> Parsed<&str> {
        self.symbol().ok_or_else(|| self.expected("a name"))
    }

    pub fn list(&self) -> Option<&[Tree<'a>]> {
        match &self.kind {
            Kind::List(elements) => Some(elements),
            _ => None,
        }
    }

    /// A list's first element if it is a symbol, and the others.
    pub fn form(&self) -> Option<(&str, &[Tree<'a>])> {
        let (head, operands) = self.list()?.split_first()?;
        Some((head.symbol()?, operands))
    }

    /// What follows a list's first element.
    pub fn operands(&self) -> &[Tree<'a>] {
        self.list().and_then(|elements| elements.get(1..)).unwrap_or_default()
    }
}
