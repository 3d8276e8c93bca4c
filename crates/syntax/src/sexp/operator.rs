//! The operators: which opcode each means at each type, and its value on literals.

use brilgpu_ir::ast::Literal;
use brilgpu_ir::{Opcode, Type};

#[derive(Clone, Copy)]
pub(super) struct Operator {
    pub symbol: &'static str,
    pub int: Opcode,
    pub float: Option<Opcode>,
    /// Only comparisons have one.
    char: Option<Opcode>,
}

impl Operator {
    pub fn named(symbol: &str) -> Option<Self> {
        use Opcode::*;
        let row = |symbol, int, float, char| Self { symbol, int, float, char };
        let table = [
            row("+", Add, Some(Fadd), None),
            row("-", Sub, Some(Fsub), None),
            row("*", Mul, Some(Fmul), None),
            row("/", Div, Some(Fdiv), None),
            row("%", Rem, Some(Fmod), None),
            row("<<", Shl, None, None),
            row(">>", Ashr, None, None),
            row("<", Lt, Some(Flt), Some(Clt)),
            row("<=", Le, Some(Fle), Some(Cle)),
            row(">", Gt, Some(Fgt), Some(Cgt)),
            row(">=", Ge, Some(Fge), Some(Cge)),
            row("=", Eq, Some(Feq), Some(Ceq)),
            // No opcode says that characters differ, so that result is inverted.
            row("!=", Ne, Some(Fne), Some(Ceq)),
        ];
        table.into_iter().find(|operator| operator.symbol == symbol)
    }

    pub fn compares(self) -> bool {
        self.char.is_some()
    }

    pub fn opcode(self, ty: Type) -> Option<Opcode> {
        match ty {
            Type::CHAR => self.char,
            _ if ty.is_float() => self.float,
            _ => self.int.info().signature.t.contains(ty).then_some(self.int),
        }
    }

    /// Says what is wrong with that many operands, if anything.
    pub fn admit(self, operands: usize) -> Result<(), String> {
        let wanted = match (self.symbol, operands) {
            (_, 2) | ("-", 1) | ("+" | "-" | "*" | "/", 3..) => return Ok(()),
            ("-", _) => "at least 1 operand",
            ("+" | "*" | "/", _) => "at least 2 operands",
            _ => "2 operands",
        };
        Err(format!("`{}` takes {wanted}, not {operands}", self.symbol))
    }

    /// Arithmetic on literals: exact on integers, and in `float` once either is a float.
    pub fn fold(self, left: Literal, right: Literal) -> Result<Literal, String> {
        let folded = match (left, right) {
            (Literal::Int(_), Literal::Int(0)) if matches!(self.int, Opcode::Div | Opcode::Rem) => {
                return Err("division by zero".to_owned());
            }
            (Literal::Int(a), Literal::Int(b)) => self.fold_integers(a, b).map(Literal::Int),
            _ => as_float(left).zip(as_float(right)).and_then(|(a, b)| self.fold_floats(a, b)),
        };
        folded.ok_or_else(|| format!("this `{}` of constants has no value", self.symbol))
    }

    fn fold_integers(self, a: i128, b: i128) -> Option<i128> {
        match self.int {
            Opcode::Add => a.checked_add(b),
            Opcode::Sub => a.checked_sub(b),
            Opcode::Mul => a.checked_mul(b),
            Opcode::Div => a.checked_div(b),
            Opcode::Rem => a.checked_rem(b),
            Opcode::Shl => a.checked_mul(2i128.checked_pow(b.try_into().ok()?)?),
            Opcode::Ashr => a.checked_shr(b.try_into().ok()?),
            _ => None,
        }
    }

    fn fold_floats(self, a: f64, b: f64) -> Option<Literal> {
        Some(Literal::Float(match self.int {
            Opcode::Add => a + b,
            Opcode::Sub => a - b,
            Opcode::Mul => a * b,
            Opcode::Div => a / b,
            Opcode::Rem => a % b,
            _ => return None,
        }))
    }
}

pub(super) fn as_float(literal: Literal) -> Option<f64> {
    match literal {
        Literal::Int(integer) => Some(integer as f64),
        Literal::Float(float) => Some(float),
        Literal::Bool(_) | Literal::Char(_) => None,
    }
}

pub(super) fn negated(literal: Literal) -> Result<Literal, String> {
    let negated = match literal {
        Literal::Int(integer) => integer.checked_neg().map(Literal::Int),
        _ => as_float(literal).map(|float| Literal::Float(-float)),
    };
    negated.ok_or_else(|| "this `-` of a constant has no value".to_owned())
}
