//! What each builtin becomes. A function here checks a signature, giving nothing if it is not the
//! builtin's, and returns the code that writes a call.

pub mod atomic;
pub mod ballot;
pub mod collective;
mod convert;
pub mod geometric;
mod integer_dot;
pub mod lanewise;
pub mod memory;
pub mod ordering;
pub mod position;
mod printf;
pub mod relational;
pub mod subgroup;

use super::Builtin;
use super::callee::{Callee, Lanes, Sign, require};
use brilgpu_ir::build::{Builder, Operand};
use brilgpu_ir::opcode::{Combine, Order};
use brilgpu_ir::{Opcode, Type};

#[derive(Clone, Copy)]
pub enum Meaning {
    /// The opcode, in each lane.
    Is(Opcode),
    /// The same, but the opcode promises more, so the builtin cannot stand in for it.
    ServedBy(Opcode),
    ByteDot([Sign; 2]),
    PerAxis(Opcode),
    Position(Opcode),
    /// A number that is computed from positions, in the given type.
    Derived(fn(&mut Builder, Type) -> Operand),
    /// The lanes whose numbers compare in this way with the caller's.
    LaneMask(Opcode),
    LegacyFence(Order),
    /// From and to an integer with that sign, or else a float.
    Convert(Option<Sign>, Option<Sign>),
    VectorLoad(memory::Layout),
    VectorStore(memory::Layout),
    /// Relaxed, with no operands for an order or a scope.
    LegacyAtomic(atomic::Action),
    OrderedAtomic(atomic::Action),
    Reduce(Combine),
    ReduceTruths(Combine),
    /// Reads the lane that the opcode makes of the caller's and the operand; `id` is the operand.
    Shuffle(Opcode),
    Formatted,
    Other(fn(&Callee) -> Option<Builtin>),
    /// Part of this feature, which we lack.
    Refused(&'static str),
    /// The same if it takes an image, an event or the like. Otherwise it is the user's.
    RefusedForHandles(&'static str),
}

impl Meaning {
    pub fn bind(self, callee: &Callee) -> Option<Builtin> {
        require(self.uses_all_of(callee))?;
        match self {
            Self::Is(code) | Self::ServedBy(code) => lanewise::opcode(callee, code),
            Self::ByteDot(signs) => integer_dot::dot(callee, signs),
            Self::PerAxis(code) => position::per_axis(callee, code),
            Self::Position(code) => position::number(callee, move |b, ty| b.op_as(code, ty, [])),
            Self::Derived(derive) => position::number(callee, derive),
            Self::LaneMask(comparison) => ballot::lane_mask(callee, comparison),
            Self::LegacyFence(order) => ordering::legacy_fence(callee, order),
            Self::Convert(from, to) => convert::convert(callee, from, to),
            Self::VectorLoad(layout) => memory::load(callee, layout),
            Self::VectorStore(layout) => memory::store(callee, layout),
            Self::LegacyAtomic(action) => atomic::atomic(callee, action, Order::Relaxed),
            Self::OrderedAtomic(action) => atomic::atomic(callee, action, Order::SeqCst),
            Self::Reduce(combine) => collective::reduce(callee, combine),
            Self::ReduceTruths(combine) => collective::reduce_truths(callee, combine),
            Self::Shuffle(code) => subgroup::shuffle(callee, code),
            Self::Formatted => printf::printf(callee),
            Self::Other(bind) => bind(callee),
            Self::Refused(_) | Self::RefusedForHandles(_) => None,
        }
    }

    /// No suffix may be silently ignored.
    fn uses_all_of(self, callee: &Callee) -> bool {
        let name = callee.name;
        (!name.saturates || matches!(self, Self::Convert(..)))
            && (name.rounding.is_none() || matches!(self, Self::Convert(..) | Self::VectorStore(_)))
            && (name.axis.is_none() || matches!(self, Self::PerAxis(_)))
            && (!name.explicit || matches!(self, Self::OrderedAtomic(_)))
            && (!callee.variadic || matches!(self, Self::Formatted))
    }
}

/// A builtin that does the same in each lane of its result. A scalar argument serves every lane.
fn each_lane(
    result: Lanes,
    write: impl Fn(&mut Builder, &[&Operand]) -> Operand + 'static,
) -> Builtin {
    Builtin::new(move |b, args| {
        let lane = |lane: usize| {
            let parts: Vec<_> = args.iter().map(|arg| &arg.parts[lane % arg.parts.len()]).collect();
            write(b, &parts)
        };
        Ok((0..result.count).map(lane).collect())
    })
}

fn is_true(b: &mut Builder, value: &Operand) -> Operand {
    if value.ty == Type::BOOL { value.clone() } else { b.with(Opcode::Ne, value, 0) }
}

/// Combines values from the left. There is at least one.
fn fold(b: &mut Builder, code: Opcode, values: &[Operand]) -> Operand {
    values[1..].iter().fold(values[0].clone(), |total, value| b.op(code, [&total, value]))
}

/// A mask of the lowest `count` bits, where `count` may be anything from 0 to the width.
fn low_bits(b: &mut Builder, count: &Operand) -> Operand {
    let ones = b.int(count.ty, -1);
    let high = b.op(Opcode::Shl, [&ones, count]);
    let low = b.op(Opcode::Not, [&high]);
    let is_partial = b.with(Opcode::Ult, count, count.ty.bits().into());
    b.op(Opcode::Select, [&is_partial, &low, &ones])
}
