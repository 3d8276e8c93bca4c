//! The parser's state, and its steps over single tokens.

use super::scope::Scopes;
use super::token::Token;
use super::{Location, Module};
use brilgpu_ir::{Diagnostic, Position, RowCol};
use logos::{Lexer, Logos};
use rustc_hash::FxHashMap;
use std::fmt::Display;
use std::sync::Arc;

/// Of blocks, expressions and initialisers together.
const MAX_NESTING: usize = 128;

pub type Parsed<T> = Result<T, Diagnostic>;

pub struct Parser<'a> {
    pub module: Module<'a>,
    pub scopes: Scopes<'a>,
    /// The next token, with its text and where it starts.
    pub token: Token,
    pub text: &'a str,
    pub at: RowCol,
    /// From the latest `.loc`.
    pub source: Option<Location>,
    /// For each place in inlined code, the user's own line that it was last reached from.
    pub users_lines: FxHashMap<Location, Location>,
    lexer: Lexer<'a, Token>,
    file_name: Arc<str>,
    nesting: usize,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, file_name: Arc<str>) -> Self {
        let (module, scopes, source, users_lines) = Default::default();
        let (lexer, at) = (Token::lexer(text), RowCol { row: 1, col: 1 });
        let (token, text, nesting) = (Token::End, "", 0);
        let mut parser = Self {
            module,
            scopes,
            token,
            text,
            at,
            source,
            users_lines,
            lexer,
            file_name,
            nesting,
        };
        parser.advance();
        parser
    }

    /// Moves on, and gives the text of the token passed.
    pub fn advance(&mut self) -> &'a str {
        let start = self.lexer.span().start;
        self.token = self.lexer.next().map_or(Token::End, |token| token.unwrap_or(Token::Invalid));
        for character in self.lexer.source()[start..self.lexer.span().start].chars() {
            self.at = match character {
                '\n' => RowCol { row: self.at.row + 1, col: 1 },
                _ => RowCol { col: self.at.col + 1, ..self.at },
            };
        }
        std::mem::replace(&mut self.text, self.lexer.slice())
    }

    /// The text of the token after the next.
    pub fn lookahead(&self) -> &'a str {
        let mut lexer = self.lexer.clone();
        lexer.next();
        lexer.slice()
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let is_next = self.text == text;
        is_next.then(|| self.advance());
        is_next
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(format!("`{text}`"))) }
    }

    /// The word of a directive or a modifier, without its dot.
    pub fn dotted(&mut self) -> Option<&'a str> {
        (self.token == Token::Dotted).then(|| &self.advance()[1..])
    }

    pub fn take(&mut self, token: Token, what: &str) -> Parsed<&'a str> {
        if self.token == token { Ok(self.advance()) } else { Err(self.expected(what)) }
    }

    pub fn name(&mut self) -> Parsed<&'a str> {
        self.take(Token::Name, "a name")
    }

    /// Items with commas between them, and then `close`.
    pub fn list<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(",") {
                return Err(self.expected(format!("`,` or `{close}`")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Passes all that comes before `end`, and that too.
    pub fn skip_past(&mut self, end: &str) -> Parsed<()> {
        while self.token != Token::End && self.text != end {
            self.advance();
        }
        self.expect(end)
    }

    pub fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.deepen()?;
        let parsed = inner(self);
        self.surface();
        parsed
    }

    pub fn deepen(&mut self) -> Parsed<()> {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            return Err(self.error(format!("this is nested more than {MAX_NESTING} deep")));
        }
        Ok(())
    }

    pub fn surface(&mut self) {
        self.nesting -= 1;
    }

    pub fn expected(&self, what: impl Display) -> Diagnostic {
        let found = match self.token {
            Token::End => "the end".to_owned(),
            Token::Invalid if self.text == "/*" => "a comment that never ends".to_owned(),
            Token::Invalid if self.text.starts_with('#') => {
                "`#`; put the file through a C preprocessor first".to_owned()
            }
            _ => format!("`{}`", self.text.chars().take(40).collect::<String>().escape_debug()),
        };
        self.error(format!("expected {what}, and found {found}"))
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.error_at(self.at, message)
    }

    pub fn error_at(&self, start: RowCol, message: impl Into<String>) -> Diagnostic {
        let file = Some(self.file_name.clone());
        Diagnostic::at(&Some(Position { file, start, end: None, stated: false }), message)
    }
}
