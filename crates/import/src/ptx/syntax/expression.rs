//! Operands, and C's constant expressions, which may stand wherever a number does.

use super::Arg;
use super::parser::{Parsed, Parser};
use super::token::Token;
use brilgpu_builtins::nvidia::warp::LANES;

/// From the loosest binding to the tightest.
const BINARY_OPERATORS: &[&[&str]] = &[
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

struct Term<'a> {
    arg: Arg<'a>,
    /// An integer that divides, shifts and compares without a sign.
    is_unsigned: bool,
}

impl<'a> From<Arg<'a>> for Term<'a> {
    fn from(arg: Arg<'a>) -> Self {
        Self { arg, is_unsigned: false }
    }
}

impl<'a> Parser<'a> {
    pub fn operand(&mut self) -> Parsed<Arg<'a>> {
        Ok(self.conditional()?.arg)
    }

    /// A literal, so that a `>` or a directive may follow it.
    pub fn count(&mut self) -> Parsed<u64> {
        let Some(Term { arg: Arg::Int(count), .. }) = number(self.text) else {
            return Err(self.expected("a whole number"));
        };
        self.advance();
        Ok(count)
    }

    pub fn constant(&mut self) -> Parsed<u64> {
        let at = self.at;
        match self.operand()? {
            Arg::Int(value) => Ok(value),
            _ => Err(self.error_at(at, "this must be a constant whole number")),
        }
    }

    fn conditional(&mut self) -> Parsed<Term<'a>> {
        let condition = self.binary(0)?;
        let (Arg::Int(truth), "?") = (&condition.arg, self.text) else { return Ok(condition) };
        self.advance();
        let yes = self.nested(Self::conditional)?;
        self.expect(":")?;
        let no = self.nested(Self::conditional)?;
        let is_unsigned = yes.is_unsigned || no.is_unsigned;
        Ok(Term { is_unsigned, ..if *truth != 0 { yes } else { no } })
    }

    fn binary(&mut self, loosest: usize) -> Parsed<Term<'a>> {
        let mut left = self.unary()?;
        while self.token == Token::Punctuation
            && let Some(level) = BINARY_OPERATORS.iter().position(|all| all.contains(&self.text))
            && level >= loosest
        {
            let (at, operator) = (self.at, self.advance());
            let right = self.nested(|this| this.binary(level + 1))?;
            left = combine(left, operator, right).ok_or_else(|| {
                self.error_at(at, format!("`{operator}` cannot be worked out for these operands"))
            })?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed<Term<'a>> {
        if self.text == "(" && matches!(self.lookahead(), ".s64" | ".u64") {
            self.advance();
            let is_unsigned = self.advance() == ".u64";
            self.expect(")")?;
            return Ok(Term { is_unsigned, ..self.nested(Self::unary)? });
        }
        if !matches!(self.text, "+" | "-" | "!" | "~") {
            return self.primary();
        }
        let operator = self.advance();
        let Term { arg, is_unsigned } = self.nested(Self::unary)?;
        let arg = match (operator, arg) {
            ("+", arg) => arg,
            ("-", Arg::Int(value)) => Arg::Int(value.wrapping_neg()),
            ("-", Arg::Double(value)) => Arg::Double(-value),
            ("-", Arg::Single(bits)) => Arg::Single(bits ^ 1 << 31),
            ("-", arg) => Arg::Negative(arg.into()),
            ("!", Arg::Int(value)) => Arg::Int((value == 0).into()),
            ("!", arg) => Arg::Not(arg.into()),
            (_, Arg::Int(value)) => Arg::Int(!value),
            _ => return Err(self.error("`~` takes a constant whole number")),
        };
        Ok(Term { arg, is_unsigned: operator == "~" || (is_unsigned && operator != "!") })
    }

    fn primary(&mut self) -> Parsed<Term<'a>> {
        let arg = match (self.token, self.text) {
            (Token::Name, "generic") if self.lookahead() == "(" => {
                // An address is the same number in every space.
                self.advance();
                return self.primary();
            }
            (Token::Name, _) => self.named()?,
            (Token::Number | Token::Dotted, text) => {
                let term = number(text).ok_or_else(|| self.expected("an operand"))?;
                self.advance();
                let (&Arg::Int(mask), "(") = (&term.arg, self.text) else { return Ok(term) };
                match self.primary()?.arg {
                    Arg::Int(whole) => Arg::Int((whole & mask) >> (mask.trailing_zeros() % 64)),
                    address => Arg::Masked(mask, address.into()),
                }
            }
            (_, "(") => {
                self.advance();
                let inner = self.nested(Self::conditional)?;
                return self.expect(")").map(|()| inner);
            }
            (_, "{") => Arg::Vector(self.enclosed("}")?),
            (_, "[") => match <[Arg; 1]>::try_from(self.enclosed("]")?) {
                Ok([address]) => Arg::Memory(address.into()),
                Err(several) => Arg::Memory(Arg::List(several).into()),
            },
            _ => return Err(self.expected("an operand")),
        };
        Ok(arg.into())
    }

    /// The operands between the next token and `close`.
    pub fn enclosed(&mut self, close: &str) -> Parsed<Vec<Arg<'a>>> {
        self.advance();
        self.nested(|this| this.list(close, Self::operand))
    }

    fn named(&mut self) -> Parsed<Arg<'a>> {
        let arg = match self.advance() {
            "_" => Arg::Sink,
            "WARP_SZ" => Arg::Int(LANES as u64),
            name => self.scopes.resolve(name),
        };
        if let Some(component) = self.dotted() {
            let index = ["xyzw", "rgba"].iter().find_map(|letters| letters.find(component));
            return Ok(match (&arg, index) {
                (Arg::Vector(parts), Some(index)) if index < parts.len() => parts[index].clone(),
                _ => Arg::Component(arg.into(), component),
            });
        }
        let (&Arg::Variable(array), "[") = (&arg, self.text) else { return Ok(arg) };
        self.advance();
        let index = self.nested(Self::constant)?;
        self.expect("]")?;
        let size = self.module.variables[array].ty.map_or(0, |ty| ty.size());
        Ok(Arg::Memory(Arg::Plus(arg.into(), index.wrapping_mul(size) as i64).into()))
    }
}

fn number<'a>(text: &str) -> Option<Term<'a>> {
    let digits = text.strip_suffix(['U', 'u']).unwrap_or(text);
    let (digits, radix) = match digits.split_at_checked(2) {
        Some(("0f" | "0F", bits)) if bits.len() == 8 => {
            return Some(Arg::Single(u32::from_str_radix(bits, 16).ok()?).into());
        }
        Some(("0d" | "0D", bits)) if bits.len() == 16 => {
            return Some(Arg::Double(f64::from_bits(u64::from_str_radix(bits, 16).ok()?)).into());
        }
        Some(("0x" | "0X", digits)) => (digits, 16),
        Some(("0b" | "0B", digits)) => (digits, 2),
        _ if text.contains(['.', 'e', 'E']) => return Some(Arg::Double(text.parse().ok()?).into()),
        _ => (digits, if text.starts_with('0') { 8 } else { 10 }),
    };
    let value = u64::from_str_radix(digits, radix).ok()?;
    Some(Term { arg: Arg::Int(value), is_unsigned: text.ends_with(['U', 'u']) || value >> 63 == 1 })
}

fn combine<'a>(left: Term<'a>, operator: &str, right: Term<'a>) -> Option<Term<'a>> {
    let plus = |base: Arg<'a>, more: u64| match base {
        Arg::Plus(base, offset) => Arg::Plus(base, offset.wrapping_add(more as i64)),
        base => Arg::Plus(base.into(), more as i64),
    };
    let is_unsigned = left.is_unsigned || (right.is_unsigned && !matches!(operator, "<<" | ">>"));
    let arg = match (left.arg, operator, right.arg) {
        (Arg::Int(x), _, Arg::Int(y)) => return integers(x, operator, y, is_unsigned),
        (Arg::Double(x), "+", Arg::Double(y)) => Arg::Double(x + y),
        (Arg::Double(x), "-", Arg::Double(y)) => Arg::Double(x - y),
        (Arg::Double(x), "*", Arg::Double(y)) => Arg::Double(x * y),
        (Arg::Double(x), "/", Arg::Double(y)) => Arg::Double(x / y),
        (Arg::Double(x), _, Arg::Double(y)) => return compare(x, operator, y),
        (base, "+", Arg::Int(offset)) | (Arg::Int(offset), "+", base) => plus(base, offset),
        (base, "-", Arg::Int(offset)) => plus(base, offset.wrapping_neg()),
        (first @ (Arg::Register(_) | Arg::Sink | Arg::Name(_) | Arg::Vector(_)), "|", second) => {
            Arg::Pair([first, second].into())
        }
        _ => return None,
    };
    Some(arg.into())
}

fn integers<'a>(x: u64, operator: &str, y: u64, is_unsigned: bool) -> Option<Term<'a>> {
    let widen = |bits: u64| if is_unsigned { i128::from(bits) } else { i128::from(bits as i64) };
    let value = match operator {
        "+" => x.wrapping_add(y),
        "-" => x.wrapping_sub(y),
        "*" => x.wrapping_mul(y),
        "/" => widen(x).checked_div(widen(y))? as u64,
        "%" => return Some(Arg::Int(x.checked_rem(y)?).into()),
        "<<" => (widen(x) << y.min(64)) as u64,
        ">>" => (widen(x) >> y.min(64)) as u64,
        "&" => x & y,
        "|" => x | y,
        "^" => x ^ y,
        "&&" => return Some(Arg::Int((x != 0 && y != 0).into()).into()),
        "||" => return Some(Arg::Int((x != 0 || y != 0).into()).into()),
        _ => return compare(widen(x), operator, widen(y)),
    };
    Some(Term { arg: Arg::Int(value), is_unsigned })
}

fn compare<'a, T: PartialOrd>(x: T, operator: &str, y: T) -> Option<Term<'a>> {
    let truth = match operator {
        "==" => x == y,
        "!=" => x != y,
        "<" => x < y,
        ">" => x > y,
        "<=" => x <= y,
        ">=" => x >= y,
        _ => return None,
    };
    Some(Arg::Int(truth.into()).into())
}
