//! The bits that a literal stands for at a declared type.

use crate::ast::Literal;
use crate::eval::{eval, from_f64, to_f64};
use crate::{Opcode, Scalar, Type};

/// The constant's own type, which an `any` takes from the literal, and its bits.
pub(super) fn value_of(literal: Literal, declared: Type) -> Result<(Type, u64), String> {
    let ty = match (declared, literal) {
        (Type::ANY, Literal::Int(_)) => Type::INT,
        (Type::ANY, Literal::Float(_)) => Type::FLOAT,
        (Type::ANY, Literal::Bool(_)) => Type::BOOL,
        (Type::ANY, Literal::Char(_)) => Type::CHAR,
        _ => declared,
    };
    let bits = match literal {
        _ if ty.is_pointer() => {
            return Err(format!("a `const` cannot have type `{ty}`; `inttoptr` of 0 is null"));
        }
        Literal::Bool(value) if ty == Type::BOOL => value.into(),
        Literal::Char(value) if ty == Type::CHAR => value.into(),
        Literal::Int(value) if ty.is_int() => integer(value, ty)?,
        Literal::Float(value) if ty.is_int() && value.fract() == 0.0 => integer(value as i128, ty)?,
        Literal::Int(value) if ty.is_float() => finite(whole_float(value, ty.repr()), ty)?,
        Literal::Float(value) if ty.is_float() => finite(from_f64(ty.repr(), value), ty)?,
        Literal::Int(value) => return Err(format!("{value} is not a value of type `{ty}`")),
        Literal::Float(value) => return Err(format!("{value:?} is not a value of type `{ty}`")),
        Literal::Bool(value) => return Err(format!("`{value}` is not a value of type `{ty}`")),
        Literal::Char(value) => return Err(format!("{value:?} is not a value of type `{ty}`")),
    };
    Ok((ty, bits))
}

/// Integers have no sign of their own, so either reading of the bits may be written.
fn integer(value: i128, ty: Type) -> Result<u64, String> {
    let span = 1i128 << ty.bits();
    if !(-span / 2..span).contains(&value) {
        return Err(format!("{value} does not fit in `{ty}`"));
    }
    Ok(ty.repr().wrap(value as u64))
}

fn whole_float(value: i128, ty: Scalar) -> u64 {
    let convert =
        |value: i64| eval(Opcode::Sitofp.into(), Scalar::Int, ty, [value as u64, 0, 0]).ok();
    i64::try_from(value).ok().and_then(convert).unwrap_or_else(|| from_f64(ty, value as f64))
}

fn finite(bits: u64, ty: Type) -> Result<u64, String> {
    if !to_f64(ty.repr(), bits).is_finite() {
        return Err(format!("the constant is too large for `{ty}`; `finf` gives infinity"));
    }
    Ok(bits)
}
