//! A source text, the rows and columns of its byte offsets, and the errors found in it.

use brilgpu_ir::{Diagnostic, Position, RowCol};
use std::sync::Arc;

const LONGEST_MESSAGE: usize = 400;

/// A range of bytes in a source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }
}

impl From<std::ops::Range<usize>> for Span {
    fn from(range: std::ops::Range<usize>) -> Self {
        Self { start: range.start, end: range.end }
    }
}

pub(crate) struct Source<'a> {
    pub text: &'a str,
    file: Option<Arc<str>>,
    line_starts: Vec<usize>,
    /// The bytes that start no character, so that finding a column never scans a long line.
    continuations: Vec<usize>,
}

impl<'a> Source<'a> {
    pub fn new(text: &'a str, file: Option<Arc<str>>) -> Self {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let breaks = text.match_indices(['\n', '\r']).map(|(offset, _)| offset);
        let after_newlines = breaks.filter(|&at| !text[at..].starts_with("\r\n")).map(|at| at + 1);
        let line_starts = std::iter::once(0).chain(after_newlines).collect();
        let searched = if text.is_ascii() { 0 } else { text.len() };
        let continuations = (0..searched).filter(|&at| !text.is_char_boundary(at)).collect();
        Self { text, file, line_starts, continuations }
    }

    pub fn slice(&self, span: Span) -> &'a str {
        &self.text[span.start..span.end]
    }

    pub fn position(&self, span: Span) -> Option<Position> {
        let (start, end) = (self.row_col(span.start), Some(self.row_col(span.end)));
        Some(Position { file: self.file.clone(), start, end, stated: false })
    }

    /// A name in a message may be of any length, so the message is cut short if need be.
    pub fn error(&self, span: Span, message: impl Into<String>) -> Diagnostic {
        let mut message = message.into();
        if message.len() > LONGEST_MESSAGE {
            message.replace_range(message.floor_char_boundary(LONGEST_MESSAGE).., "...");
        }
        Diagnostic::at(&self.position(span), message)
    }

    fn row_col(&self, offset: usize) -> RowCol {
        let characters_before = |end| end - self.continuations.partition_point(|&at| at < end);
        let row = self.line_starts.partition_point(|&start| start <= offset);
        let col = characters_before(offset) - characters_before(self.line_starts[row - 1]) + 1;
        let narrow = |number| u32::try_from(number).unwrap_or(u32::MAX);
        RowCol { row: narrow(row), col: narrow(col) }
    }
}

/// The errors of one run, each once, up to a limit.
#[derive(Default)]
pub(crate) struct Errors {
    distinct: Vec<Diagnostic>,
    reported: usize,
}

impl Errors {
    const LIMIT: usize = 100;

    pub fn report(&mut self, error: Diagnostic) {
        self.reported += 1;
        if !self.is_full() && !self.distinct.contains(&error) {
            self.distinct.push(error);
        }
    }

    /// The value, or nothing once its error has been reported.
    pub fn keep<T>(&mut self, outcome: Result<T, Diagnostic>) -> Option<T> {
        outcome.map_err(|error| self.report(error)).ok()
    }

    /// How many there have been, counting repeats.
    pub fn reported(&self) -> usize {
        self.reported
    }

    pub fn is_full(&self) -> bool {
        self.distinct.len() >= Self::LIMIT
    }

    pub fn finish<T>(mut self, value: T) -> Result<T, Vec<Diagnostic>> {
        self.distinct
            .sort_by_key(|error| error.position.as_ref().map(|at| (at.file.clone(), at.start)));
        if self.is_full() {
            self.distinct.push(Diagnostic::new(format!("stopped after {} errors", Self::LIMIT)));
        }
        if self.distinct.is_empty() { Ok(value) } else { Err(self.distinct) }
    }
}

/// Source text for a message: in backquotes, and cut short if it is long.
pub(crate) fn quoted(text: &str) -> String {
    let shown: String = text.chars().take_while(|&c| c != '\n' && c != '\r').take(40).collect();
    let more = if shown.len() < text.len() { "..." } else { "" };
    format!("`{}{more}`", shown.replace(char::is_control, "\u{fffd}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters_after_the_byte_order_mark() {
        let source = Source::new("\u{feff}é\r\n😀é x", None);
        assert_eq!(source.row_col(2), RowCol { row: 1, col: 2 });
        assert_eq!(source.row_col(source.text.find('x').unwrap()), RowCol { row: 2, col: 4 });
    }
}
