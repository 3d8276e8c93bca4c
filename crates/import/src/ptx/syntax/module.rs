//! A whole file: its directives and its functions. Or the text of one `asm` statement.

use super::parser::{Parsed, Parser};
use super::scope::RegisterType;
use super::token::Token;
use super::{Arg, Function, Linkage, Module, Reg, StateSpace, Statement, Variable};
use crate::ptx::types::Ty;
use std::sync::Arc;

pub fn parse(text: &str, file_name: Arc<str>) -> Parsed<Module<'_>> {
    let mut parser = Parser::new(text.trim_start_matches('\u{feff}'), file_name);
    // Any version is tried.
    parser.expect(".version")?;
    parser.take(Token::Number, "a version")?;
    while parser.token != Token::End {
        parser.directive()?;
    }
    Ok(parser.module)
}

/// Statements that see `registers`, which are numbered in that order. They become the module's one
/// function. Also gives the registers that are still in scope after them, for a block may be opened
/// by one `asm` statement and closed by another.
pub fn parse_fragment<'a>(
    text: &'a str,
    registers: impl Iterator<Item = (&'a str, Ty)>,
) -> Parsed<(Module<'a>, Vec<Reg>)> {
    let (mut parser, mut body, mut in_scope) =
        (Parser::new(text, "".into()), Vec::new(), Vec::new());
    let function = parser.start_function("", Linkage::Unstated, false);
    for (name, part) in registers {
        parser.scopes.declare_register(name, RegisterType { part, parts: 1 });
    }
    parser.scopes.open();
    while parser.token != Token::End {
        parser.statements(&mut body)?;
        parser.eat("}");
    }
    while parser.scopes.depth() > 1 {
        for name in parser.scopes.innermost().names.values() {
            in_scope.extend(if let &Arg::Register(register) = name {
                Some(register)
            } else {
                None
            });
        }
        parser.close_block(&mut body);
    }
    parser.finish_function(function, Some(body))?;
    Ok((parser.module, in_scope))
}

impl<'a> Parser<'a> {
    fn directive(&mut self) -> Parsed<()> {
        let linkage = self.linkage();
        match self.text {
            _ if self.is_at_declaration() => self.declaration(linkage),
            ".entry" | ".func" => self.function(linkage),
            ".target" => self.target(),
            ".address_size" => {
                self.advance();
                self.count().map(|bits| self.module.has_wide_addresses = bits == 64)
            }
            ".file" => self.file(),
            ".alias" => self.alias(),
            ".section" => self.skip_past("}"),
            ".pragma" | ";" => self.skip_past(";"),
            _ => Err(self.expected("a function, a variable or a directive")),
        }
    }

    fn target(&mut self) -> Parsed<()> {
        self.advance();
        loop {
            let word = self.name()?;
            if let Some(number) = word.strip_prefix("sm_").or(word.strip_prefix("compute_")) {
                self.module.architecture =
                    number.trim_end_matches(char::is_alphabetic).parse().ok();
            }
            self.module.maps_f64_to_f32 |= word == "map_f64_to_f32";
            if word == "debug" {
                self.reserve_shared_memory();
            }
            if !self.eat(",") {
                return Ok(());
            }
        }
    }

    /// Cooperative groups keep tiles wider than a warp in step here, by waiting in a loop, which we
    /// cannot run. So optimised code that reads the register is refused, but unoptimised code reads
    /// it for every block, and must be given memory.
    fn reserve_shared_memory(&mut self) {
        let name = "%reserved_smem_offset_1";
        let id = self.module.variables.push(Variable {
            name,
            space: StateSpace::Shared,
            linkage: Linkage::Weak,
            is_in_function: false,
            ty: Ok(Ty::untyped(64)),
            elements: Some(36),
            align: 16,
            is_pointer: false,
            initial: Vec::new(),
        });
        self.scopes.innermost().names.insert(name, Arg::Variable(id));
    }

    pub fn file(&mut self) -> Parsed<()> {
        self.advance();
        let number = self.count()?;
        let mut path = std::path::PathBuf::new();
        // Clang may give the folder apart.
        while self.token == Token::Text {
            let quoted = self.advance();
            path.push(unescape(&quoted[1..quoted.len() - 1]));
        }
        self.module.files.insert(number, path.to_string_lossy().into());
        // A time and a size.
        while self.eat(",") {
            self.count()?;
        }
        Ok(())
    }

    fn alias(&mut self) -> Parsed<()> {
        self.advance();
        let (alias, (), at, original) = (self.name()?, self.expect(",")?, self.at, self.name()?);
        let Some(&index) = self.module.function_names.get(original) else {
            return Err(self.error_at(at, format!("`{original}` is not a function")));
        };
        self.module.function_names.insert(alias, index);
        self.expect(";")
    }

    fn function(&mut self, linkage: Linkage) -> Parsed<()> {
        let is_kernel = self.advance() == ".entry";
        let mut function = self.start_function("", linkage, is_kernel);
        if self.eat(".attribute") {
            self.attribute()?;
        }
        function.results = self.parameters()?;
        (function.at, function.name) = (self.at, self.name()?);
        function.params = self.parameters()?;
        while !self.is_at_module_directive()
            && let Some(word) = self.dotted()
        {
            if word == "pragma" {
                self.skip_past(";")?;
                continue;
            }
            let mut numbers = Vec::new();
            while self.token == Token::Number {
                numbers.push(self.count()?);
                self.eat(",");
            }
            function.directives.push((word, numbers));
        }
        if !self.eat("{") {
            // A semicolon is optional here.
            return self.finish_function(function, None);
        }
        // Before PTX 1.4, a kernel declared its parameters in its body.
        while is_kernel && self.text == ".param" && self.module.architecture < Some(20) {
            function.params.push(self.parameter()?);
            self.expect(";")?;
        }
        let mut body = Vec::new();
        self.statements(&mut body)?;
        self.expect("}")?;
        self.finish_function(function, Some(body))
    }

    /// Old compilers ended a function's declaration with nothing.
    fn is_at_module_directive(&self) -> bool {
        self.is_at_declaration()
            || matches!(self.text, ".entry" | ".func" | ".file" | ".visible" | ".extern" | ".weak")
    }

    fn parameters(&mut self) -> Parsed<Vec<Arg<'a>>> {
        if self.eat("(") { self.list(")", Self::parameter) } else { Ok(Vec::new()) }
    }

    fn start_function(&mut self, name: &'a str, linkage: Linkage, is_kernel: bool) -> Function<'a> {
        self.scopes.open();
        self.source = None;
        let ((results, params, directives, registers, body), at) = (Default::default(), self.at);
        Function { name, at, linkage, is_kernel, results, params, directives, registers, body }
    }

    /// A definition takes the place of an earlier declaration.
    fn finish_function(
        &mut self,
        function: Function<'a>,
        mut body: Option<Vec<Statement<'a>>>,
    ) -> Parsed<()> {
        self.close_block(body.as_deref_mut().unwrap_or_default());
        let registers = std::mem::take(&mut self.scopes.registers);
        let function = Function { registers, body, ..function };
        let next = self.module.functions.len();
        let index = *self.module.function_names.entry(function.name).or_insert(next);
        match self.module.functions.get_mut(index) {
            None => self.module.functions.push(function),
            Some(earlier) if earlier.body.is_none() => *earlier = function,
            Some(_) if function.body.is_none() => {}
            Some(_) => {
                return Err(
                    self.error_at(function.at, format!("`{}` is defined twice", function.name))
                );
            }
        }
        Ok(())
    }
}

/// Compilers write a path's bytes outside ASCII in octal.
fn unescape(text: &str) -> String {
    let (mut bytes, mut rest) = (Vec::new(), text.as_bytes());
    loop {
        let (byte, after) = match rest {
            [b'\\', high @ b'0'..=b'3', middle @ b'0'..=b'7', low @ b'0'..=b'7', after @ ..] => {
                ((high & 7) << 6 | (middle & 7) << 3 | low & 7, after)
            }
            [b'\\', byte @ (b'\\' | b'"'), after @ ..] | [byte, after @ ..] => (*byte, after),
            [] => return String::from_utf8_lossy(&bytes).into_owned(),
        };
        bytes.push(byte);
        rest = after;
    }
}
