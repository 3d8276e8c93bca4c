//! The text parser. After an error it picks up again at the next instruction or function.

use super::token::{ESCAPES, Token};
use crate::MAX_TYPE_NESTING;
use crate::number::read_decimal;
use crate::source::{Errors, Source, Span, quoted};
use Token::Punctuation;
use brilgpu_ir::Diagnostic;
use brilgpu_ir::ast::{
    Function, Import, ImportedFunction, Instr, Item, Literal, Param, Program, Struct, TypeName,
};
use logos::Logos;

type Parsed<T> = Result<T, Diagnostic>;

pub(crate) fn read(source: &Source) -> Result<Program, Vec<Diagnostic>> {
    let lexed = Token::lexer(source.text).spanned();
    let mut tokens: Vec<(Token, Span)> =
        lexed.map(|(token, range)| (token.unwrap_or(Token::Invalid), range.into())).collect();
    let end = tokens.last().map_or(0, |(_, span)| span.end);
    tokens.push((Token::End, (end..end).into()));
    let mut parser = Parser { source, tokens, next: 0, errors: Errors::default() };
    let mut program = Program::default();
    while parser.peek(0) != Token::End && !parser.errors.is_full() {
        if let Err(error) = parser.definition(&mut program) {
            parser.errors.report(error);
            parser.skip_definition();
        }
    }
    parser.errors.finish(program)
}

struct Parser<'a> {
    source: &'a Source<'a>,
    /// Ends with `Token::End`, which is never passed.
    tokens: Vec<(Token, Span)>,
    next: usize,
    errors: Errors,
}

impl<'a> Parser<'a> {
    fn peek(&self, ahead: usize) -> Token {
        self.tokens.get(self.next + ahead).map_or(Token::End, |&(token, _)| token)
    }

    fn span(&self) -> Span {
        self.tokens[self.next].1
    }

    fn text(&self) -> &'a str {
        self.source.slice(self.span())
    }

    /// From `start` to the last token taken.
    fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.next - 1].1)
    }

    fn eat(&mut self, token: Token) -> bool {
        let found = self.peek(0) == token;
        self.next += usize::from(found);
        found
    }

    fn eat_word(&mut self, word: &str) -> bool {
        self.text() == word && self.eat(Token::Name)
    }

    fn unexpected(&self, wanted: &str) -> Diagnostic {
        let found = match self.peek(0) {
            Token::End => "the end of the file".to_owned(),
            _ => quoted(self.text()),
        };
        self.source.error(self.span(), format!("expected {wanted}, found {found}"))
    }

    fn expect(&mut self, mark: char) -> Parsed<()> {
        if self.eat(Punctuation(mark)) {
            Ok(())
        } else {
            Err(self.unexpected(&format!("`{mark}`")))
        }
    }

    /// Takes a name of the given kind, and gives it without its sigil.
    fn name(&mut self, kind: Token, wanted: &str) -> Parsed<String> {
        let text = self.text();
        if !self.eat(kind) {
            return Err(self.unexpected(wanted));
        }
        Ok(text.trim_start_matches(['@', '.']).trim_start().to_owned())
    }

    fn definition(&mut self, program: &mut Program) -> Parsed<()> {
        let start = self.span();
        if self.eat_word("struct") {
            program.structs.push(self.structure()?);
        } else if self.eat_word("from") {
            program.imports.push(self.import(start)?);
        } else {
            program.functions.push(self.function()?);
        }
        Ok(())
    }

    fn skip_definition(&mut self) {
        while self.peek(0) != Token::End && !self.at_function_header() {
            self.next += 1;
        }
    }

    /// Inside a body, `@name` is only ever followed by another operand or by `;`.
    fn at_function_header(&self) -> bool {
        self.peek(0) == Token::Func && matches!(self.peek(1), Punctuation('(' | ':' | '{'))
    }

    fn structure(&mut self) -> Parsed<Struct> {
        let name = self.name(Token::Name, "the struct's name")?;
        self.expect('=')?;
        self.expect('{')?;
        let mut members = Vec::new();
        while !self.eat(Punctuation('}')) {
            members.push(self.param("a member or `}`")?);
            self.expect(';')?;
        }
        Ok(Struct { name, members })
    }

    fn import(&mut self, start: Span) -> Parsed<Import> {
        let path = self.name(Token::Path, "a path in double quotes")?.replace('"', "");
        if !self.eat_word("import") {
            return Err(self.unexpected("`import`"));
        }
        let functions = self.comma_list(';', |parser| {
            let name = parser.name(Token::Func, "a function, such as `@f`")?;
            let alias = parser.eat_word("as").then(|| parser.name(Token::Func, "an `@` name"));
            Ok(ImportedFunction { name, alias: alias.transpose()?, stated_params: Vec::new() })
        })?;
        Ok(Import { path, functions, position: self.source.position(self.since(start)) })
    }

    fn comma_list<T>(
        &mut self,
        close: char,
        element: fn(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut elements = Vec::new();
        while !self.eat(Punctuation(close)) {
            elements.push(element(self)?);
            if !self.eat(Punctuation(',')) && self.peek(0) != Punctuation(close) {
                return Err(self.unexpected(&format!("`,` or `{close}`")));
            }
        }
        Ok(elements)
    }

    fn function(&mut self) -> Parsed<Function> {
        let start = self.span();
        let name = self.name(Token::Func, "a function, such as `@main {`")?;
        let mut params = Vec::new();
        if self.eat(Punctuation('(')) {
            params = self.comma_list(')', |parser| parser.param("a parameter"))?;
        }
        let result = self.annotation()?;
        let position = self.source.position(self.since(start));
        self.expect('{')?;
        let mut body = Vec::new();
        while !self.eat(Punctuation('}')) && !self.errors.is_full() {
            if self.peek(0) == Token::End || self.at_function_header() {
                return Err(self.unexpected(&format!("`}}` to end `@{name}`")));
            }
            match self.item() {
                Ok(item) => body.push(item),
                Err(error) => {
                    self.errors.report(error);
                    self.skip_item();
                }
            }
        }
        Ok(Function { name, params, result, body, position })
    }

    fn param(&mut self, wanted: &str) -> Parsed<Param> {
        let name = self.name(Token::Name, wanted)?;
        self.expect(':')?;
        Ok(Param { name, ty: self.type_name(0)? })
    }

    fn annotation(&mut self) -> Parsed<Option<TypeName>> {
        self.eat(Punctuation(':')).then(|| self.type_name(0)).transpose()
    }

    fn type_name(&mut self, depth: usize) -> Parsed<TypeName> {
        if depth > MAX_TYPE_NESTING {
            let message = format!("types may nest at most {MAX_TYPE_NESTING} deep");
            return Err(self.source.error(self.span(), message));
        }
        let name = self.name(Token::Name, "a type")?;
        if !self.eat(Punctuation('<')) {
            return Ok(TypeName::plain(name));
        }
        let inner = self.type_name(depth + 1)?;
        self.expect('>')?;
        Ok(TypeName::wrapping(name, inner))
    }

    fn item(&mut self) -> Parsed<Item> {
        let start = self.span();
        if self.peek(0) == Token::Label {
            let name = self.name(Token::Label, "a label")?;
            self.expect(':')?;
            return Ok(Item::Label { name, position: self.source.position(self.since(start)) });
        }
        let mut instr = Instr::default();
        if self.at_destination() {
            instr.dest = Some(self.name(Token::Name, "a variable")?);
            instr.ty = self.annotation()?;
            self.expect('=')?;
        }
        instr.op = self.name(Token::Name, "an operation")?;
        if instr.op == "const" && instr.dest.is_some() {
            instr.value = self.literal()?;
        }
        if instr.value.is_none() {
            self.operands(&mut instr)?;
        }
        if !self.eat(Punctuation(';')) {
            return Err(self.unfinished(&instr, start));
        }
        instr.position = self.source.position(self.since(start));
        Ok(Item::Instr(instr))
    }

    fn at_destination(&self) -> bool {
        matches!(self.peek(1), Punctuation(':' | '='))
    }

    fn operands(&mut self, instr: &mut Instr) -> Parsed<()> {
        while !self.at_destination() {
            let kind = self.peek(0);
            let list = match kind {
                Token::Name => &mut instr.args,
                Token::Func => &mut instr.funcs,
                Token::Label => &mut instr.labels,
                _ => break,
            };
            list.push(self.name(kind, "an operand")?);
        }
        Ok(())
    }

    /// Says why an instruction does not end here.
    fn unfinished(&self, instr: &Instr, start: Span) -> Diagnostic {
        match self.peek(0) {
            Token::Number | Token::Char if instr.value.is_none() => self
                .unexpected("an operand or `;`")
                .note("operands are variables: give the value a name with `const` first"),
            _ if self.at_destination() || self.peek(0) == Punctuation('}') => {
                self.source.error(self.since(start), "this instruction needs a `;` at its end")
            }
            _ => self.unexpected("`;`"),
        }
    }

    fn literal(&mut self) -> Parsed<Option<Literal>> {
        let literal = match (self.peek(0), self.text()) {
            (Token::Number, text) => {
                read_decimal(text).map_err(|message| self.source.error(self.span(), message))?
            }
            (Token::Char, text) => Literal::Char(character(&text[1..text.len() - 1])),
            (Token::Name, word @ ("true" | "false")) => Literal::Bool(word == "true"),
            (Token::Name, "nullptr") => Literal::Int(0),
            (Token::Invalid, _) => return Err(self.unexpected("a literal")),
            _ => return Ok(None),
        };
        self.next += 1;
        Ok(Some(literal))
    }

    fn skip_item(&mut self) {
        loop {
            let starts_item = matches!(self.peek(0), Token::Name | Token::Label)
                && self.at_destination()
                && self.starts_line();
            let ends_body = matches!(self.peek(0), Token::End | Punctuation('}'));
            if starts_item || ends_body || self.at_function_header() || self.eat(Punctuation(';')) {
                return;
            }
            self.next += 1;
        }
    }

    fn starts_line(&self) -> bool {
        self.source.text[self.tokens[self.next - 1].1.end..self.span().start].contains('\n')
    }
}

/// What stands between the quotes of a `Token::Char`.
fn character(written: &str) -> char {
    let last = written.chars().next_back().expect("the token holds a character");
    let escape = ESCAPES.iter().find(|&&(_, letter)| letter == last && written.starts_with('\\'));
    escape.map_or(last, |&(control, _)| control)
}
