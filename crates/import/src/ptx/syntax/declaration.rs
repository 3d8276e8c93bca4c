//! Declarations of registers, variables and parameters.

use super::parser::{Parsed, Parser};
use super::scope::RegisterType;
use super::token::Token;
use super::{Arg, Linkage, StateSpace, Variable};
use crate::ptx::types::Ty;

/// What comes before the names.
#[derive(Clone, Copy)]
struct Head<'a> {
    linkage: Linkage,
    /// Nothing for registers.
    space: Option<StateSpace>,
    ty: Result<Ty, &'a str>,
    /// The lanes of a vector, or the halves of a `.b128`.
    parts: u64,
    align: u64,
    is_pointer: bool,
}

impl<'a> Parser<'a> {
    pub fn is_at_declaration(&self) -> bool {
        let word = self.text.strip_prefix('.').unwrap_or_default();
        matches!(word, "reg" | "tex") || StateSpace::named(word).is_some()
    }

    pub fn linkage(&mut self) -> Linkage {
        let linkage = match self.text {
            ".visible" | ".common" => Linkage::Visible,
            ".weak" => Linkage::Weak,
            ".extern" => Linkage::Extern,
            _ => return Linkage::Unstated,
        };
        self.advance();
        linkage
    }

    /// Up to and including its semicolon.
    pub fn declaration(&mut self, linkage: Linkage) -> Parsed<()> {
        let head = self.head(linkage)?;
        self.list(";", |this| this.declarator(head)).map(drop)
    }

    pub fn parameter(&mut self) -> Parsed<Arg<'a>> {
        if !matches!(self.text, ".param" | ".reg") {
            return Err(self.expected("`.param` or `.reg`"));
        }
        let head = self.head(Linkage::Unstated)?;
        self.declarator(head)
    }

    fn head(&mut self, linkage: Linkage) -> Parsed<Head<'a>> {
        let (space, mut ty) = match self.dotted().unwrap_or_default() {
            "tex" => (Some(StateSpace::Global), Some(Err("tex"))),
            word => (StateSpace::named(word), None),
        };
        // Constant memory once had numbered banks.
        if space == Some(StateSpace::Const) && self.eat("[") {
            self.skip_past("]")?;
        }
        let (mut parts, mut align, mut is_pointer) = (1, 1, false);
        while let Some(word) = self.dotted() {
            match word {
                "ptr" => is_pointer = true,
                // These describe what the pointer points at.
                "align" if is_pointer => _ = self.count()?,
                _ if is_pointer && StateSpace::named(word).is_some() => {}
                "align" => align = self.alignment()?,
                "attribute" => self.attribute()?,
                "v2" => parts = 2,
                "v4" => parts = 4,
                "v8" => parts = 8,
                "b128" if ty.is_none() => (ty, parts) = (Some(Ok(Ty::untyped(64))), parts * 2),
                _ => _ = ty.get_or_insert(Ty::named(word).ok_or(word)),
            }
        }
        let ty = ty.ok_or_else(|| self.expected("a type"))?;
        if align == 1 {
            align = ty.map_or(1, Ty::size) * parts;
        }
        Ok(Head { linkage, space, ty, parts, align, is_pointer })
    }

    fn alignment(&mut self) -> Parsed<u64> {
        let (at, bytes) = (self.at, self.count()?);
        let bytes = Some(bytes).filter(|bytes| bytes.is_power_of_two());
        bytes.ok_or_else(|| self.error_at(at, "an alignment is a power of two"))
    }

    /// `.managed` and `.unified(…)` say how the host reaches a symbol, and mean nothing here.
    pub fn attribute(&mut self) -> Parsed<()> {
        self.expect("(")?;
        let one = |this: &mut Self| {
            this.take(Token::Dotted, "an attribute")?;
            if this.eat("(") { this.skip_past(")") } else { Ok(()) }
        };
        self.list(")", one).map(drop)
    }

    fn declarator(&mut self, head: Head<'a>) -> Parsed<Arg<'a>> {
        let (at, name) = (self.at, self.name()?);
        if let Some(space) = head.space {
            return self.variable(name, space, head);
        }
        if self.scopes.depth() == 0 {
            return Err(self.error_at(at, "registers outside a function are not supported"));
        }
        let family = if self.eat("<") { Some((self.count()?, self.expect(">")?).0) } else { None };
        // With a type that we lack it stays undeclared, and refuses the function that uses it.
        let Ok(part) = head.ty else { return Ok(Arg::Name(name)) };
        let ty = RegisterType { part, parts: head.parts };
        let Some(count) = family else { return Ok(self.scopes.declare_register(name, ty)) };
        self.scopes.declare_family(name, count, ty);
        Ok(Arg::Name(name))
    }

    fn variable(&mut self, name: &'a str, space: StateSpace, head: Head<'a>) -> Parsed<Arg<'a>> {
        let (at, mut sizes) = (self.at, Vec::new());
        while self.eat("[") {
            sizes.push(if self.text == "]" { 0 } else { self.constant()? });
            self.expect("]")?;
        }
        sizes.extend(Some(head.parts).filter(|&parts| parts > 1));
        let Head { linkage, ty, align, is_pointer, .. } = head;
        let (is_in_function, initial) = (self.scopes.depth() > 0, Vec::new());
        let elements = (!sizes.is_empty()).then(|| product(&sizes));
        let variable = Variable {
            name,
            space,
            linkage,
            is_in_function,
            ty,
            elements,
            align,
            is_pointer,
            initial,
        };
        let id = match self.scopes.innermost().names.get(name) {
            Some(&Arg::Variable(earlier)) if linkage == Linkage::Extern => earlier,
            Some(&Arg::Variable(earlier))
                if self.module.variables[earlier].linkage == Linkage::Extern =>
            {
                self.module.variables[earlier] = variable;
                earlier
            }
            Some(_) => return Err(self.error_at(at, format!("`{name}` is declared twice"))),
            None => self.module.variables.push(variable),
        };
        self.scopes.innermost().names.insert(name, Arg::Variable(id));
        match (self.eat("="), ty) {
            (false, _) => {}
            // A sampler's settings.
            (true, Err(_)) => self.skip_past("}")?,
            (true, Ok(_)) => {
                let mut initial = Vec::new();
                let rows = self.initialiser(&sizes, 0, &mut initial)?;
                let variable = &mut self.module.variables[id];
                if let [0, inner @ ..] = &sizes[..] {
                    variable.elements = Some(rows.saturating_mul(product(inner)));
                }
                if initial.last().is_some_and(|&(last, _)| last >= variable.elements.unwrap_or(1)) {
                    return Err(self.error_at(at, format!("`{name}` is given too many values")));
                }
                variable.initial = initial;
            }
        }
        Ok(Arg::Variable(id))
    }

    /// Reads the values of the array that starts at element `first`, and gives how many rows they
    /// fill. Braces may be left out for the inner dimensions, as in C.
    fn initialiser(
        &mut self,
        sizes: &[u64],
        first: u64,
        values: &mut Vec<(u64, Arg<'a>)>,
    ) -> Parsed<u64> {
        if !self.eat("{") {
            values.push((first, self.operand()?));
            return Ok(1);
        }
        let inner = sizes.get(1..).unwrap_or_default();
        let (row, mut filled) = (product(inner).max(1), 0u64);
        let item = |this: &mut Self| {
            let length = if this.text == "{" { row } else { 1 };
            let (start, at, before) = (first.saturating_add(filled), this.at, values.len());
            filled = filled.saturating_add(length);
            this.initialiser(inner, start, values)?;
            match values[before..].last() {
                Some(&(last, _)) if last - start >= length => {
                    Err(this.error_at(at, "this row is given too many values"))
                }
                _ => Ok(()),
            }
        };
        self.nested(|this| this.list("}", item))?;
        Ok(filled.div_ceil(row))
    }
}

fn product(sizes: &[u64]) -> u64 {
    sizes.iter().fold(1, |product, &size| product.saturating_mul(size))
}
