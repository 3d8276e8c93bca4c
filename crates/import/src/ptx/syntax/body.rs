//! The statements of a function.

use super::parser::{Parsed, Parser};
use super::token::Token;
use super::{Arg, Instruction, Location, Statement};
use brilgpu_ir::RowCol;

impl<'a> Parser<'a> {
    /// Reads statements up to the end, or to a `}` that closes nothing among them.
    pub fn statements(&mut self, body: &mut Vec<Statement<'a>>) -> Parsed<()> {
        let depth = self.scopes.depth();
        loop {
            match (self.token, self.text) {
                (Token::End, _) => return Ok(()),
                (_, "}") if self.scopes.depth() == depth => return Ok(()),
                (_, "}") => {
                    self.advance();
                    self.surface();
                    self.close_block(body);
                }
                (_, "{") => {
                    self.deepen()?;
                    self.advance();
                    self.scopes.open();
                }
                (_, ";") => _ = self.advance(),
                (Token::Name, _) if self.lookahead() == ":" => self.label(body)?,
                (Token::Dotted, _) => self.directive_in_function()?,
                _ => {
                    let instruction = self.instruction()?;
                    if matches!(instruction.name, "bra" | "brx") {
                        self.scopes.innermost().jumps.push(body.len());
                    }
                    body.push(Statement::Instruction(instruction));
                }
            }
        }
    }

    /// Points the block's jumps at its labels, and leaves the rest to the block around it.
    pub fn close_block(&mut self, body: &mut [Statement<'a>]) {
        let scope = self.scopes.close();
        let resolve = |target: &mut Arg<'a>| {
            if let Arg::Name(name) = target
                && let Some(label) = scope.labels.get(name)
            {
                *target = label.clone();
            }
        };
        for &index in &scope.jumps {
            let Statement::Instruction(jump) = &mut body[index] else { continue };
            let Some(target) = jump.args.last_mut() else { continue };
            resolve(target);
            if let Arg::List(targets) = target {
                targets.iter_mut().for_each(resolve);
            }
        }
        if self.scopes.depth() > 0 {
            self.scopes.innermost().jumps.extend(scope.jumps);
        }
    }

    fn label(&mut self, body: &mut Vec<Statement<'a>>) -> Parsed<()> {
        let (at, name) = (self.at, self.advance());
        self.advance();
        let meaning = match self.text {
            ".callprototype" | ".calltargets" => return self.skip_past(";"),
            ".branchtargets" => {
                self.advance();
                Arg::List(self.list(";", |this| this.name().map(Arg::Name))?)
            }
            _ => {
                body.push(Statement::Label(body.len(), name));
                Arg::Label(body.len() - 1, name)
            }
        };
        match self.scopes.innermost().labels.insert(name, meaning) {
            Some(_) => Err(self.error_at(at, format!("the label `{name}` is placed twice"))),
            None => Ok(()),
        }
    }

    fn directive_in_function(&mut self) -> Parsed<()> {
        let linkage = self.linkage();
        match self.text {
            _ if self.is_at_declaration() => self.declaration(linkage),
            ".pragma" => self.skip_past(";"),
            ".file" => self.file(),
            ".loc" => self.loc(),
            _ => Err(self.expected("a declaration or an instruction")),
        }
    }

    /// Inlined code is put at its innermost place in the file of its outermost: the user's own
    /// line, rather than a header's.
    fn loc(&mut self) -> Parsed<()> {
        self.advance();
        let written = self.location()?;
        let mut shown = written;
        while self.eat(",") {
            if self.eat("inlined_at") {
                let call = self.location()?;
                let call = self.users_lines.get(&call).copied().unwrap_or(call);
                shown =
                    if call.file == written.file && written.at.row > 0 { written } else { call };
            } else {
                self.expect("function_name")?;
                self.operand()?;
            }
        }
        self.users_lines.insert(written, shown);
        if shown.at.row > 0 {
            self.source = Some(shown);
        }
        Ok(())
    }

    fn location(&mut self) -> Parsed<Location> {
        let (file, row, col) = (self.count()?, self.count()?, self.count()?);
        Ok(Location { file, at: RowCol { row: row as u32, col: (col as u32).max(1) } })
    }

    fn instruction(&mut self) -> Parsed<Instruction<'a>> {
        let guard = if self.eat("@") { Some(self.guard()?) } else { None };
        let (at, name) = (self.at, self.take(Token::Name, "an instruction")?);
        let modifiers = std::iter::from_fn(|| self.dotted()).collect();
        let args = self.list(";", |this| match (name, this.text) {
            ("call", "(") => this.enclosed(")").map(Arg::List),
            _ => this.operand(),
        })?;
        Ok(Instruction { guard, name, modifiers, args, at, source: self.source })
    }

    fn guard(&mut self) -> Parsed<Arg<'a>> {
        let (is_negated, name) = (self.eat("!"), self.name()?);
        let predicate = self.scopes.resolve(name);
        Ok(if is_negated { Arg::Not(predicate.into()) } else { predicate })
    }
}
