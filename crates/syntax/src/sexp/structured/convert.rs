//! `(the TYPE VALUE)`, which states a type, and `(TYPE VALUE)`, which converts to one.

use super::value::{State, Value};
use super::{Elaborator, expect_count};
use crate::sexp::Parsed;
use crate::sexp::header::known_type;
use crate::sexp::tree::Tree;
use brilgpu_ir::ast::Literal;
use brilgpu_ir::opcode::Class;
use brilgpu_ir::{Opcode, Type};
use std::cmp::Ordering;

impl<'a> Elaborator<'a> {
    pub(super) fn stated(&mut self, at: &'a Tree<'a>) -> Parsed<Value<'a>> {
        let [ty, operand] = at.operands() else { return Err(at.malformed("(the TYPE VALUE)")) };
        let (ty, value) = (known_type(ty)?, self.value(operand)?);
        let (found, shape) = (value.ty(), value.shape());
        if found == Some(ty) {
            return Ok(value);
        }
        let mut name = self.body.pass(value, ty)?;
        if found.is_some() || ty == Type::ANY {
            name = self.body.compute(Opcode::Id, &[&name], ty, at);
        }
        Ok(Value::shaped(name, ty, shape, at))
    }

    pub(super) fn conversion(&mut self, to: Type, at: &'a Tree<'a>) -> Parsed<Value<'a>> {
        expect_count(&to.to_string(), at.operands().len(), 1, 1, at)?;
        let value = self.value(&at.operands()[0])?;
        self.convert(value, to, at)
    }

    pub(super) fn convert(
        &mut self,
        value: Value<'a>,
        to: Type,
        at: &'a Tree<'a>,
    ) -> Parsed<Value<'a>> {
        let mut from = match value.state {
            State::Typed(ref typed) if typed.ty == to => return Ok(value),
            State::Number(Literal::Int(_)) if Class::NUMBER.contains(to) => to,
            State::Number(_) if to.is_float() => to,
            _ => value.natural_type().unwrap_or(to),
        };
        let refusal = at.error(format!("there is no conversion from `{from}` to `{to}`"));
        let mut name = self.body.pass(value, from)?;
        while from != to {
            let Some((opcode, next)) = step(from, to) else { return Err(refusal) };
            name = self.body.compute(opcode, &[&name], next, at);
            from = next;
        }
        Ok(Value::typed(name, to, at))
    }
}

/// The first cast on the way from one type to another, and the type that it gives.
fn step(from: Type, to: Type) -> Option<(Opcode, Type)> {
    let order = from.bits().cmp(&to.bits());
    Some(match (from, to) {
        (Type::INT, Type::CHAR) => (Opcode::Int2char, to),
        (_, Type::CHAR) if from.is_int() => (Opcode::Zext, Type::INT),
        (Type::CHAR, _) if to.is_int() => (Opcode::Char2int, Type::INT),
        (Type::BOOL, _) if to.is_int() => (Opcode::Zext, to),
        (Type::BOOL, _) if to.is_float() => (Opcode::Zext, Type::I32),
        _ if from.is_int() && to.is_int() => {
            (if order == Ordering::Less { Opcode::Sext } else { Opcode::Trunc }, to)
        }
        _ if from.is_int() && to.is_float() => (Opcode::Sitofp, to),
        _ if from.is_float() && to.is_int() => (Opcode::Fptosi, to),
        _ if from.is_float() && to.is_float() => match order {
            Ordering::Less => (Opcode::Fpext, to),
            Ordering::Equal => (Opcode::Fpext, Type::F32),
            Ordering::Greater => (Opcode::Fptrunc, to),
        },
        _ => return None,
    })
}
