//! Reads enough of an Itanium C++ symbol to give a function's name and the numbers that it takes.
//! LLVM's types have no signs and its pointers no elements, so only the symbol has those.

use super::callee::{Lanes, Sign};
use brilgpu_ir::Type;

const MAX_NESTING: usize = 64;
const ATOMIC: &str = "U7_Atomic";

pub struct Symbol<'a> {
    /// The name, unless it is inside a namespace or class.
    pub name: Option<&'a str>,
    pub is_template: bool,
    /// Nothing if they use a part of the grammar that no builtin needs.
    pub params: Option<Vec<Param<'a>>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Param<'a> {
    pub is_pointer: bool,
    /// The type itself or what it points to, without qualifiers.
    pub base: Base<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base<'a> {
    Void,
    Number(Lanes, Option<Sign>),
    /// A class or enum, by the last part of its name.
    Named(&'a str),
    Other,
}

impl<'a> From<Base<'a>> for Param<'a> {
    fn from(base: Base<'a>) -> Self {
        Self { is_pointer: false, base }
    }
}

pub fn demangle(symbol: &str) -> Option<Symbol<'_>> {
    let rest = symbol.strip_prefix("_Z")?;
    let standard = read(Reader { rest, ..Reader::default() })?;
    match standard.params {
        Some(_) => Some(standard),
        None => read(Reader { rest, counts_unwritten_space: true, ..Reader::default() }),
    }
}

fn read(mut reader: Reader<'_>) -> Option<Symbol<'_>> {
    let (name, template_args) = if reader.take("N") {
        let template_args = reader.nested_name()?.1;
        // A function, unlike a type, cannot be referred to later.
        reader.substitutions.pop();
        (None, template_args)
    } else {
        let name = reader.identifier()?;
        if reader.rest.starts_with('I') {
            reader.substitutions.push(Base::Other.into());
        }
        match reader.template_args() {
            Some(template_args) => (Some(name), template_args),
            None => return Some(Symbol { name: Some(name), is_template: true, params: None }),
        }
    };
    let is_template = !template_args.is_empty();
    reader.template_args = template_args;
    Some(Symbol { name, is_template, params: reader.params(is_template) })
}

#[derive(Default)]
struct Reader<'a> {
    rest: &'a str,
    /// What `S_`, `S0_` and so on stand for.
    substitutions: Vec<Param<'a>>,
    /// What `T_`, `T0_` and so on stand for.
    template_args: Vec<Param<'a>>,
    nesting: usize,
    /// For OpenCL C, Clang does not write the default address space, yet numbers it as a type.
    counts_unwritten_space: bool,
}

impl<'a> Reader<'a> {
    fn take(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).inspect(|rest| self.rest = rest).is_some()
    }

    fn take_through(&mut self, end: char) -> Option<&'a str> {
        let (taken, rest) = self.rest.split_once(end)?;
        self.rest = rest;
        Some(taken)
    }

    fn identifier(&mut self) -> Option<&'a str> {
        let (length, rest) = self.rest.split_at(self.rest.find(|c: char| !c.is_ascii_digit())?);
        let (identifier, rest) = rest.split_at_checked(length.parse().ok()?)?;
        self.rest = rest;
        Some(identifier)
    }

    /// The place that `_`, `0_`, `1_` and so on name.
    fn position(&mut self, radix: u32) -> Option<usize> {
        match self.take_through('_')? {
            "" => Some(0),
            digits => usize::from_str_radix(digits, radix).ok()?.checked_add(1),
        }
    }

    fn params(&mut self, is_template: bool) -> Option<Vec<Param<'a>>> {
        if is_template {
            let _result = self.ty()?;
        }
        let mut params = Vec::new();
        while !matches!(self.rest, "" | "v" | "z") {
            params.push(self.ty()?);
        }
        Some(params)
    }

    /// Reads `I…E` if it is there.
    fn template_args(&mut self) -> Option<Vec<Param<'a>>> {
        let mut args = Vec::new();
        if self.take("I") {
            while !self.take("E") {
                let is_literal = self.take("L");
                args.push(self.ty()?);
                if is_literal {
                    self.take_through('E')?;
                }
            }
        }
        Some(args)
    }

    /// Reads what follows `N`, and gives its last part with that part's template arguments.
    fn nested_name(&mut self) -> Option<(Param<'a>, Vec<Param<'a>>)> {
        let (mut last, mut template_args) = (Param::from(Base::Other), Vec::new());
        while !self.take("E") {
            if self.take("St") {
                continue;
            } else if self.take("S") {
                self.position(36)?;
                continue;
            } else if self.rest.starts_with('I') {
                template_args = self.template_args()?;
            } else {
                (last, template_args) = (Base::Named(self.identifier()?).into(), Vec::new());
            }
            self.substitutions.push(last);
        }
        Some((last, template_args))
    }

    fn ty(&mut self) -> Option<Param<'a>> {
        self.nesting += 1;
        let ty = if self.nesting > MAX_NESTING { None } else { self.ty_within_limit() };
        self.nesting -= 1;
        ty
    }

    fn ty_within_limit(&mut self) -> Option<Param<'a>> {
        if let Some(base) = self.primitive() {
            return Some(base.into());
        }
        if self.take("N") {
            return Some(self.nested_name()?.0);
        }
        let ty = if self.take("S") {
            let position = self.position(36)?;
            *self.substitutions.get(position)?
        } else {
            let ty = self.compound()?;
            self.substitutions.push(ty);
            ty
        };
        if !self.template_args()?.is_empty() {
            self.substitutions.push(ty);
        }
        Some(ty)
    }

    fn primitive(&mut self) -> Option<Base<'a>> {
        use Sign::{Signed, Unsigned};
        const NUMBERS: &[(&[&str], Type, Option<Sign>)] = &[
            (&["b"], Type::BOOL, None),
            (&["c", "a"], Type::I8, Some(Signed)),
            (&["h"], Type::I8, Some(Unsigned)),
            (&["s"], Type::I16, Some(Signed)),
            (&["t"], Type::I16, Some(Unsigned)),
            (&["i"], Type::I32, Some(Signed)),
            (&["j"], Type::I32, Some(Unsigned)),
            (&["l", "x"], Type::INT, Some(Signed)),
            (&["m", "y"], Type::INT, Some(Unsigned)),
            (&["Dh", "DF16_"], Type::F16, None),
            (&["DF16b"], Type::BF16, None),
            (&["f"], Type::F32, None),
            (&["d"], Type::FLOAT, None),
        ];
        if self.take("v") {
            return Some(Base::Void);
        }
        let &(_, ty, sign) = NUMBERS.iter().find(|row| row.0.iter().any(|code| self.take(code)))?;
        Some(Base::Number(Lanes::one(ty), sign))
    }

    /// A type that later ones may refer to.
    fn compound(&mut self) -> Option<Param<'a>> {
        if self.take("P") {
            let is_bare =
                !self.rest.starts_with(['U', 'r', 'V', 'K']) || self.rest.starts_with(ATOMIC);
            let pointee = self.ty()?;
            if is_bare && self.counts_unwritten_space {
                self.substitutions.push(pointee);
            }
            let base = if pointee.is_pointer { Base::Other } else { pointee.base };
            Some(Param { is_pointer: true, base })
        } else if self.take("R") || self.take("O") {
            self.ty().map(|_| Base::Other.into())
        } else if self.take("Dv") {
            let count = self.take_through('_')?.parse().ok()?;
            let Base::Number(lane, sign) = self.ty()?.base else { return None };
            Some(Base::Number(Lanes { count, ..lane }, sign).into())
        } else if self.take("T") {
            let position = self.position(10)?;
            self.template_args.get(position).copied()
        } else if self.take(ATOMIC) || self.qualifiers()? {
            self.ty()
        } else {
            Some(Base::Named(self.identifier()?).into())
        }
    }

    /// Passes an address space, `restrict`, `volatile` and `const`, which together make one type.
    fn qualifiers(&mut self) -> Option<bool> {
        let before = self.rest.len();
        if self.take("U") {
            self.identifier()?;
        }
        self.rest = self.rest.trim_start_matches(['r', 'V', 'K']);
        Some(self.rest.len() < before)
    }
}
