//! The tokens of PTX.

use logos::{FilterResult, Lexer, Logos};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\n\f\v\u{feff}\x00]+")]
// Comments, the line markers that a preprocessor leaves, and old debugging information.
#[logos(skip(r"(//|#[ \t]*(line|[0-9])|@@DWARF)[^\r\n]*", allow_greedy = true))]
pub enum Token {
    #[regex(r"[A-Za-z_$][A-Za-z0-9_$]*|%[A-Za-z0-9_$]+")]
    Name,
    /// A directive, a modifier or a component.
    #[regex(r"\.[A-Za-z0-9_]+(::[A-Za-z0-9_]+)*")]
    Dotted,
    #[regex(r"[0-9][A-Za-z0-9]*")]
    #[regex(r"[0-9]+(\.[0-9]*([eE][+-]?[0-9]+)?|[eE][+-][0-9]+)")]
    Number,
    #[regex(r#""([^"\\\n]|\\[^\n])*""#)]
    Text,
    #[regex(r"[-(){}\[\]<>:;,=@!~+*/%&|^?]|<<|>>|<=|>=|==|!=|&&|\|\|")]
    Punctuation,
    #[token("/*", block_comment)]
    Invalid,
    End,
}

fn block_comment(lexer: &mut Lexer<Token>) -> FilterResult<(), ()> {
    let Some(length) = lexer.remainder().find("*/") else { return FilterResult::Emit(()) };
    lexer.bump(length + "*/".len());
    FilterResult::Skip
}
