//! The tokens of the text form.

use logos::Logos;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\n\f]+")]
#[logos(skip(r"#[^\r\n]*", allow_greedy = true))]
#[logos(subpattern name = r"[A-Za-z_%][A-Za-z_%0-9.]*")]
pub(super) enum Token {
    #[regex("(?&name)")]
    Name,
    #[regex(r"@[ \t\r\n]*(?&name)")]
    Func,
    #[regex(r"\.[ \t\r\n]*(?&name)")]
    Label,
    #[regex(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")]
    Number,
    #[regex(r"'([^\n]|\\[0abtnvfr])'")]
    Char,
    #[regex(r#""[^"\n]*""#)]
    Path,
    #[regex("[(){}<>:;,=]", |lexer| lexer.slice().chars().next())]
    Punctuation(char),
    Invalid,
    End,
}

/// The control characters that have an escape, with the letter of each.
pub(super) const ESCAPES: [(char, char); 8] = [
    ('\0', '0'),
    ('\x07', 'a'),
    ('\x08', 'b'),
    ('\t', 't'),
    ('\n', 'n'),
    ('\x0b', 'v'),
    ('\x0c', 'f'),
    ('\r', 'r'),
];

pub(super) fn starts_name(character: char) -> bool {
    character.is_ascii_alphabetic() || matches!(character, '_' | '%')
}

pub(super) fn continues_name(character: char) -> bool {
    starts_name(character) || character.is_ascii_digit() || character == '.'
}

pub(super) fn is_name(text: &str) -> bool {
    text.starts_with(starts_name) && text.chars().all(continues_name)
}
