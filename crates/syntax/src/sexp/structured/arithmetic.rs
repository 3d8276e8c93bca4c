//! Operators, and `and` and `or`, whose opcodes depend on their operands' type.

use super::body::instr;
use super::value::{State, Untyped, Value, default_type};
use super::{Elaborator, expect_count};
use crate::sexp::Parsed;
use crate::sexp::operator::{Operator, negated};
use crate::sexp::tree::Tree;
use brilgpu_ir::ast::Literal;
use brilgpu_ir::opcode::Class;
use brilgpu_ir::{Opcode, Type};

impl<'a> Elaborator<'a> {
    pub(super) fn operator(&mut self, operator: Operator, at: &'a Tree<'a>) -> Parsed<Value<'a>> {
        let operands = at.operands();
        operator.admit(operands.len()).map_err(|message| at.error(message))?;
        let mut left = self.value(&operands[0]);
        if operands.len() == 1 {
            return self.negate(operator, left?, at);
        }
        for operand in &operands[1..] {
            let right = self.value(operand);
            left = left.and_then(|left| self.binary(operator, left, right?, at));
        }
        left
    }

    fn negate(&mut self, minus: Operator, value: Value<'a>, at: &'a Tree<'a>) -> Parsed<Value<'a>> {
        let number = |integer| Value::number(Literal::Int(integer), at);
        match &value.state {
            State::Number(literal) => {
                Ok(Value::number(negated(*literal).map_err(|message| at.error(message))?, at))
            }
            State::Typed(typed) if typed.ty.is_float() => {
                self.apply_for_value(Opcode::Fneg, vec![value], at)
            }
            State::Typed(_) => self.binary(minus, number(0), value, at),
            // Right for either kind of number, where subtracting from zero would lose -0.0.
            State::Untyped(..) => self.binary(
                Operator::named("*").expect("it is in the table"),
                value,
                number(-1),
                at,
            ),
        }
    }

    pub(super) fn binary(
        &mut self,
        operator: Operator,
        left: Value<'a>,
        right: Value<'a>,
        at: &'a Tree<'a>,
    ) -> Parsed<Value<'a>> {
        if let (State::Number(a), State::Number(b), false) =
            (&left.state, &right.state, operator.compares())
        {
            let folded = operator.fold(*a, *b).map_err(|message| at.error(message))?;
            return Ok(Value::number(folded, at));
        }
        let Some(ty) = left.ty().or(right.ty()) else {
            return self.untyped_binary(operator, [left, right], at);
        };
        let refusal = || at.error(format!("`{}` cannot take type `{ty}`", operator.symbol));
        let opcode = operator.opcode(ty).ok_or_else(refusal)?;
        let result = self.apply_for_value(opcode, vec![left, right], at)?;
        if ty == Type::CHAR && operator.int == Opcode::Ne {
            return self.apply_for_value(Opcode::Not, vec![result], at);
        }
        Ok(result)
    }

    fn untyped_binary(
        &mut self,
        operator: Operator,
        operands: [Value<'a>; 2],
        at: &'a Tree<'a>,
    ) -> Parsed<Value<'a>> {
        let mut waiting = Vec::new();
        let args = operands.map(|operand| self.body.take(operand, &mut waiting));
        if operator.compares() {
            let ty = default_type(&waiting)?;
            self.body.settle(&waiting, ty)?;
            let [left, right] = args.map(|name| Value::typed(name, ty, at));
            return self.binary(operator, left, right, at);
        }
        let (name, spot) = self.body.define(instr(operator.int, args.into(), at), None);
        let class = if operator.float.is_some() { Class::NUMBER } else { Class::INT };
        waiting.push(Untyped { float_opcode: operator.float, ..Untyped::new(spot, class, at) });
        Ok(Value::untyped(name, waiting, at))
    }

    /// `and` and `or`: bitwise on integers, and on `bool` stopping at the operand that decides.
    pub(super) fn logical(&mut self, at: &'a Tree<'a>) -> Parsed<Value<'a>> {
        let (head, operands) = at.form().expect("the head chose this function");
        expect_count(head, operands.len(), 2, usize::MAX, at)?;
        let opcode = if head == "and" { Opcode::And } else { Opcode::Or };
        let first = self.value(&operands[0])?;
        if !matches!(first.ty(), Some(Type::BOOL | Type::ANY)) {
            return operands[1..].iter().try_fold(first, |left, operand| {
                let right = self.value(operand)?;
                self.apply_for_value(opcode, vec![left, right], at)
            });
        }
        let (result, end) = (self.body.temporary(), self.body.new_label(&format!("{head}.end")));
        let mut latest = self.body.pass(first, Type::BOOL)?;
        for operand in &operands[1..] {
            let next = self.body.new_label(head);
            self.body.copy(&result, Some(Type::BOOL), latest, at);
            let labels = if opcode == Opcode::And { [&next, &end] } else { [&end, &next] };
            self.body.branch(result.clone(), labels.map(String::as_str), at);
            self.body.label(&next, operand);
            latest = self.condition(operand)?;
        }
        self.body.copy(&result, Some(Type::BOOL), latest, at);
        self.body.label(&end, at);
        Ok(Value::typed(result, Type::BOOL, at))
    }
}
