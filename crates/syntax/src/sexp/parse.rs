//! Splits a source into atoms and matches its parentheses.

use super::tree::{Kind, Tree};
use super::{MAX_NESTING, Parsed, atom};
use crate::source::{Errors, Source, Span};
use brilgpu_ir::Diagnostic;

type Trees<'a> = Result<Vec<Tree<'a>>, Vec<Diagnostic>>;

pub(super) fn parse<'a>(source: &'a Source<'a>) -> Trees<'a> {
    parse_span(source, (0..source.text.len()).into(), false)
}

/// Like [`parse`], but leaves what follows the name of a function or of data as
/// [`Kind::Skipped`]. Most of a library is never needed, and skipping is far faster.
pub(super) fn skim<'a>(source: &'a Source<'a>) -> Trees<'a> {
    parse_span(source, (0..source.text.len()).into(), true)
}

/// The whole of a definition, if it was only skimmed.
pub(super) fn complete<'a>(definition: &Tree<'a>) -> Parsed<Option<Tree<'a>>> {
    if !matches!(definition.operands(), [_, Tree { kind: Kind::Skipped, .. }]) {
        return Ok(None);
    }
    let trees = parse_span(definition.source, definition.span, false);
    trees.map(|mut trees| trees.pop()).map_err(|mut errors| errors.swap_remove(0))
}

fn parse_span<'a>(source: &'a Source<'a>, within: Span, skims: bool) -> Trees<'a> {
    let mut errors = Errors::default();
    let mut trees = Vec::new();
    // For each open list, its parenthesis and where its elements start in `trees`.
    let mut open: Vec<(Span, usize)> = Vec::new();
    let mut rest = source.slice(within).trim_ascii_start();
    while !rest.is_empty() && !errors.is_full() {
        let start = within.end - rest.len();
        if skims && follows_defined_name(&trees, &open) {
            let end = start + length_to_close(rest);
            trees.push(Tree { kind: Kind::Skipped, span: Span { start, end }, source });
            rest = &source.text[end..within.end];
            continue;
        }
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

/// Whether the innermost open list is a function or data, read as far as its name.
fn follows_defined_name(trees: &[Tree], open: &[(Span, usize)]) -> bool {
    let [outer @ .., (_, first)] = open else { return false };
    let is_each = |&(_, start): &(Span, usize)| start + 3 <= *first && trees[start].is("each");
    matches!(&trees[*first..], [head, _] if head.is("function") || head.is("data"))
        && outer.last().is_none_or(is_each)
}

pub(super) fn too_deep() -> String {
    format!("lists may nest at most {MAX_NESTING} deep")
}

fn token_length(text: &str) -> usize {
    match text.as_bytes() {
        [b'(' | b')', ..] => 1,
        [b';', ..] => text.find(['\n', '\r']).unwrap_or(text.len()),
        [b'"' | b'\'' | b'|', ..] => quoted_length(text.as_bytes()),
        [b'@' | b'.', b'|', ..] => 1 + quoted_length(&text.as_bytes()[1..]),
        bytes => bytes.iter().position(|&byte| atom::ends_word(byte)).unwrap_or(bytes.len()),
    }
}

/// Up to the parenthesis that closes the list in which the text starts.
fn length_to_close(text: &str) -> usize {
    let (mut length, mut depth) = (0, 0);
    while let Some(&byte) = text.as_bytes().get(length) {
        if byte == b')' && depth == 0 {
            break;
        }
        depth += isize::from(byte == b'(') - isize::from(byte == b')');
        let hides_parentheses = matches!(byte, b';' | b'"' | b'\'' | b'|');
        length += if hides_parentheses { token_length(&text[length..]) } else { 1 };
    }
    length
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
