//! Atomics, in three arrangements of operands:
//!
//! - OpenCL 1: `pointer values…`
//! - C11: `pointer values… [orders… [scope]]`
//! - SPIR-V: `pointer scope orders… values…`

use super::is_true;
use super::ordering::Numbering;
use crate::foreign::callee::{Callee, Lanes, require};
use crate::foreign::{Argument, Builtin};
use brilgpu_ir::build::{Builder, Operand};
use brilgpu_ir::opcode::{Class, Combine, Order, Scope, Variant};
use brilgpu_ir::{Op, Opcode, Type};
use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Update(Combine),
    /// An update whose value is 1.
    ByOne(Combine),
    SubtractFloat,
    /// Gives what memory held.
    CompareAndSwap,
    /// Takes the expected value by pointer, and gives whether it was there.
    CompareAndReport,
    Read,
    Write,
    SetFlag,
    ClearFlag,
}

/// Where a call has each kind of operand.
struct Arrangement {
    values: Range<usize>,
    orders: Range<usize>,
    scope: Option<usize>,
}

impl Arrangement {
    fn of(callee: &Callee, action: Action) -> Option<Self> {
        let (values, orders) = match action {
            Action::CompareAndSwap | Action::CompareAndReport => (2, 2),
            Action::Update(_) | Action::SubtractFloat | Action::Write => (1, 1),
            Action::ByOne(_) | Action::Read | Action::SetFlag | Action::ClearFlag => (0, 1),
        };
        let count = callee.params.len();
        let arrangement = if callee.is_spirv() {
            require(count == 2 + orders + values)?;
            Self { scope: Some(1), orders: 2..2 + orders, values: 2 + orders..count }
        } else {
            let end = 1 + values + if callee.name.explicit { orders } else { 0 };
            let scope = (callee.name.explicit && count > end).then_some(end);
            require(count == end + scope.iter().len())?;
            Self { values: 1..1 + values, orders: 1 + values..end, scope }
        };
        let mut words = arrangement.orders.clone().chain(arrangement.scope);
        words.all(|index| callee.params[index] == Lanes::I32).then_some(arrangement)
    }

    fn ordering(&self, args: &[Argument], numbering: Numbering, usual: Order) -> (Order, Scope) {
        let orders = args[self.orders.clone()].iter().map(|arg| numbering.order(&arg.parts[0]));
        // A compare-and-swap has one order here, which must cover success and failure.
        let covering = orders.reduce(|one, other| match (one.min(other), one.max(other)) {
            (Order::Acquire, Order::Release) => Order::AcqRel,
            (_, stronger) => stronger,
        });
        let scope = self.scope.map(|index| numbering.scope(&args[index].parts[0]));
        (covering.unwrap_or(usual), scope.unwrap_or(Scope::Device))
    }
}

/// The type in memory, if the values and the result are those of this action.
fn element(callee: &Callee, action: Action, values: &[Lanes]) -> Option<Lanes> {
    let element = match action {
        Action::SetFlag | Action::ClearFlag => Lanes::I32,
        _ => values.last().copied().or(callee.result)?,
    };
    let (class, result) = match action {
        Action::Update(combine) | Action::ByOne(combine) => (combine.class(), Some(element)),
        Action::SubtractFloat => (Class::FLOAT, Some(element)),
        Action::CompareAndSwap | Action::Read => (Class::ATOM, Some(element)),
        Action::CompareAndReport | Action::SetFlag => (Class::ATOM, Some(Lanes::one(Type::BOOL))),
        Action::Write | Action::ClearFlag => (Class::ATOM, None),
    };
    require(element.count == 1 && class.contains(element.ty) && callee.result == result)?;
    require(
        callee.points_to(0, element) && (action == Action::Read || callee.params[0].is_writable()),
    )?;
    require(match action {
        Action::CompareAndReport => values[0].is_writable() && callee.points_to(1, element),
        _ => values.iter().all(|&value| value == element),
    })?;
    Some(element)
}

/// `usual` is the order of a call that gives none.
pub fn atomic(callee: &Callee, action: Action, usual: Order) -> Option<Builtin> {
    let (arrangement, numbering) = (Arrangement::of(callee, action)?, Numbering::of(callee));
    let ty = element(callee, action, &callee.params[arrangement.values.clone()])?.ty;
    Some(Builtin::new(move |b, args| {
        let (order, scope) = arrangement.ordering(args, numbering, usual);
        let place = Place { pointer: b.point_to(&args[0].parts[0], ty), ty, order, scope };
        let values = args[arrangement.values.clone()].iter();
        let mut values: Vec<_> = values.map(|arg| arg.parts[0].clone()).collect();
        // SPIR-V puts the new value before the expected one.
        if matches!(numbering, Numbering::Spirv) {
            values.reverse();
        }
        Ok(place.perform(b, action, &values).into_iter().collect())
    }))
}

struct Place {
    pointer: Operand,
    ty: Type,
    order: Order,
    scope: Scope,
}

impl Place {
    fn perform(&self, b: &mut Builder, action: Action, values: &[Operand]) -> Option<Operand> {
        Some(match action {
            Action::Update(combine) => self.update(b, combine, &values[0]),
            Action::ByOne(combine) => {
                let one = b.int(self.ty, 1);
                self.update(b, combine, &one)
            }
            Action::SubtractFloat => {
                let negated = b.op(Opcode::Fneg, values);
                self.update(b, Combine::Fadd, &negated)
            }
            Action::CompareAndSwap => self.swap(b, &values[0], &values[1]),
            Action::CompareAndReport => self.swap_and_report(b, &values[0], &values[1]),
            Action::Read => b.op_as(self.op(Opcode::AtomicLoad.into()), self.ty, [&self.pointer]),
            Action::SetFlag => {
                let one = b.int(self.ty, 1);
                let old = self.update(b, Combine::Exchange, &one);
                is_true(b, &old)
            }
            Action::Write | Action::ClearFlag => {
                let value = values.first().cloned().unwrap_or_else(|| b.int(self.ty, 0));
                b.effect(self.op(Opcode::AtomicStore.into()), [&self.pointer, &value]);
                return None;
            }
        })
    }

    fn op(&self, op: Op) -> Op {
        // A load has nothing to release, and a store nothing to acquire.
        let order = match (op.code, self.order) {
            (Opcode::AtomicLoad, Order::Release | Order::AcqRel) => Order::Acquire,
            (Opcode::AtomicStore, Order::Acquire | Order::AcqRel) => Order::Release,
            (_, order) => order,
        };
        Op { order, scope: self.scope, ..op }
    }

    fn update(&self, b: &mut Builder, combine: Combine, value: &Operand) -> Operand {
        let op = self.op(Op::new(Opcode::Atomic, Variant::Combine(combine)));
        b.op_as(op, self.ty, [&self.pointer, value])
    }

    fn swap(&self, b: &mut Builder, expected: &Operand, new: &Operand) -> Operand {
        b.op_as(self.op(Opcode::AtomicCas.into()), self.ty, [&self.pointer, expected, new])
    }

    fn swap_and_report(&self, b: &mut Builder, expected_at: &Operand, new: &Operand) -> Operand {
        let expected_at = b.point_to(expected_at, self.ty);
        let expected = b.op(Opcode::Load, [&expected_at]);
        let old = self.swap(b, &expected, new);
        let bits =
            [&old, &expected].map(|x| b.reinterpret(x, Lanes::one(self.ty).as_integers().ty));
        let failed = b.op(Opcode::Ne, &bits);
        b.when(&failed, |b| b.effect(Opcode::Store, [&expected_at, &old]));
        b.op(Opcode::Not, [&failed])
    }
}
