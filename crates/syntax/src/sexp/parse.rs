//! Splits a source into atoms and matches its parentheses.

use super::tree::{Kind, Tree};
use super::{MAX_NESTING, atom};
use crate::source::{Errors, Source, Span};
use brilgpu_ir::Diagnostic;

pub(super) fn parse<'a>(source: &'a Source<'a>) -> Result<Vec<Tree<'a>>, Vec<Diagnostic>> {
    let mut errors = Errors::default();
    let mut trees = Vec::new();
    // For each open list, its parenthesis and where its elements start in `trees`.
    let mut open: Vec<(Span, usize)> = Vec::new();
    let mut rest = source.text.trim_ascii_start();
    while !rest.is_empty() && !errors.is_full() {
        let start = source.text.len() - rest.len();
        let (token, after) = rest.split_at(token_length(rest));
        let span = Span { start, end: start + token.len() };
        rest = after.trim_ascii_start();
        match token.as_bytes()[0] {
            b';' => {}
            b'(' if open.len() == MAX_NESTING => {
                errors.report(source.error(span, too_deep()));
                return errors.finish(Vec::new());
            }
            b'(' => open.push((span, trees.len())),
            b')' => match open.pop() {
                Some((opening, first)) => {
                    let kind = Kind::List(trees.drain(first..).collect());
                    trees.push(Tree { kind, span: opening.to(span), source });
                }
                None => errors.report(source.error(span, "this `)` closes nothing")),
            },
            _ => match atom::read(token) {
                Ok(kind) => trees.push(Tree { kind, span, source }),
                Err(message) => errors.report(source.error(span, message)),
            },
        }
    }
    if let Some(&(opening, _)) = open.first() {
        errors.report(source.error(opening, "this `(` is never closed"));
    }
    errors.finish(trees)
}

pub(super) fn too_deep() -> String {
    format!("lists may nest at most {MAX_NESTING} deep")
}

fn token_length(text: &str) -> usize {
    match text.as_bytes() {
        [b'(' | b')', ..] => 1,
        [b';', ..] => text.find('\n').unwrap_or(text.len()),
        [b'"' | b'\'' | b'|', ..] => quoted_length(text.as_bytes()),
        [b'@' | b'.', b'|', ..] => 1 + quoted_length(&text.as_bytes()[1..]),
        bytes => bytes.iter().position(|&byte| atom::ends_word(byte)).unwrap_or(bytes.len()),
    }
}

/// Up to the closing quote, or to the end of the line if there is none.
fn quoted_length(bytes: &[u8]) -> usize {
    let mut escaped = false;
    for (index, &byte) in bytes.iter().enumerate().skip(1) {
        match byte {
            b'\n' | b'\r' => return index,
            _ if byte == bytes[0] && !escaped => return index + 1,
            _ => escaped = byte == b'\\' && !escaped,
        }
    }
    bytes.len()
}
