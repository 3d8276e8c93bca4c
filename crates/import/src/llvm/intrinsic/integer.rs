//! Intrinsics on integers of any width.

use crate::llvm::Refusable;
use crate::llvm::function::Translator;
use crate::llvm::integer::Integer;
use crate::llvm::layout::{container, lane_width};
use brilgpu_ir::build::{Builder, Operand};
use brilgpu_ir::{Opcode, Type};
use brilgpu_llvm::BinaryOp::{self, AShr, Add, LShr, Mul, Or, Shl, Sub, URem, Xor};
use brilgpu_llvm::IntPredicate::{self, Eq, Ne, Sgt, Slt, Ugt, Ult};
use brilgpu_llvm::read::Instruction;

type Write = fn(&mut Builder, &[Integer], bool) -> Integer;

impl Translator<'_> {
    pub(super) fn integer_intrinsic(
        &mut self,
        name: &str,
        call: &Instruction,
    ) -> Refusable<Option<Vec<Operand>>> {
        let (operands, signed) = (&call.operands, name.starts_with('s'));
        let op = match name.get(1..) {
            Some("add.with.overflow") => Some(Add),
            Some("sub.with.overflow") => Some(Sub),
            Some("mul.with.overflow") => Some(Mul),
            _ => None,
        };
        if let Some(op) = op {
            let mut flags = Vec::new();
            let values = self.each_integer(operands, |b, x| {
                let (value, overflowed) = checked(b, op, &x[0], &x[1], signed);
                flags.push(overflowed);
                Ok(value.limbs)
            })?;
            return Ok(Some([values, flags].concat()));
        }
        if let "scmp" | "ucmp" = name {
            let width = lane_width(call.ty.lane()) as u32;
            return self
                .each_integer(operands, |b, x| Ok(three_way(b, x, signed, width).limbs))
                .map(Some);
        }
        if function(name).is_none() {
            return Ok(None);
        }
        self.each_integer(operands, |b, x| Ok(apply(b, name, x).limbs)).map(Some)
    }
}

/// Applies one of the intrinsics that [`function`] knows.
pub(super) fn apply(b: &mut Builder, name: &str, args: &[Integer]) -> Integer {
    match function(name).expect("the caller has looked the name up") {
        (Some(code), _) if args[0].is_native() => {
            let arity = code.info().signature.operands.len();
            Integer::of(b.op(code, args[..arity].iter().map(Integer::low)))
        }
        (_, write) => write(b, args, name.starts_with('s')),
    }
}

/// The opcode for the widths that the language has, and what to write for the others.
fn function(name: &str) -> Option<(Option<Opcode>, Write)> {
    let (code, write): (Opcode, Write) = match name {
        "smin" => (Opcode::Smin, |b, x, _| pick(b, Slt, x)),
        "smax" => (Opcode::Smax, |b, x, _| pick(b, Sgt, x)),
        "umin" => (Opcode::Umin, |b, x, _| pick(b, Ult, x)),
        "umax" => (Opcode::Umax, |b, x, _| pick(b, Ugt, x)),
        "abs" => (Opcode::Abs, |b, x, _| {
            let negative = x[0].is_negative(b);
            x[0].negate_if(b, &negative)
        }),
        "ctpop" => (Opcode::Popcount, |b, x, _| population(b, &x[0])),
        "ctlz" => (Opcode::Clz, |b, x, _| {
            let used = Integer::of(x[0].significant_bits(b)).field(b, 0, x[0].width);
            Integer::constant(b, x[0].width, x[0].width.into()).apply(b, Sub, &used)
        }),
        "cttz" => (Opcode::Ctz, |b, x, _| {
            let (below, clear) = (x[0].with(b, Sub, 1), x[0].with(b, Xor, -1));
            let trailing = below.apply(b, BinaryOp::And, &clear);
            population(b, &trailing)
        }),
        "bswap" => (Opcode::Bswap, |b, x, _| reverse(b, Opcode::Bswap, &x[0])),
        "bitreverse" => (Opcode::Bitreverse, |b, x, _| reverse(b, Opcode::Bitreverse, &x[0])),
        "sadd.sat" => (Opcode::SaddSat, |b, x, signed| saturating(b, Add, x, signed)),
        "uadd.sat" => (Opcode::UaddSat, |b, x, signed| saturating(b, Add, x, signed)),
        "ssub.sat" => (Opcode::SsubSat, |b, x, signed| saturating(b, Sub, x, signed)),
        "usub.sat" => (Opcode::UsubSat, |b, x, signed| saturating(b, Sub, x, signed)),
        "sshl.sat" | "ushl.sat" => {
            return Some((None, |b, x, signed| saturating(b, Shl, x, signed)));
        }
        "fshl" => return Some((None, |b, x, _| funnel(b, Shl, x))),
        "fshr" => return Some((None, |b, x, _| funnel(b, LShr, x))),
        _ => return None,
    };
    Some((Some(code), write))
}

fn pick(b: &mut Builder, predicate: IntPredicate, x: &[Integer]) -> Integer {
    let first = x[0].compare(b, predicate, &x[1]);
    Integer::select(b, &first, &x[0], &x[1])
}

fn three_way(b: &mut Builder, x: &[Integer], signed: bool, width: u32) -> Integer {
    let [above, below] = if signed { [Sgt, Slt] } else { [Ugt, Ult] }
        .map(|predicate| Integer::of(x[0].compare(b, predicate, &x[1])).field(b, 0, width));
    above.apply(b, Sub, &below)
}

/// The wrapped result, and whether it is not the true one.
fn checked(
    b: &mut Builder,
    op: BinaryOp,
    x: &Integer,
    y: &Integer,
    signed: bool,
) -> (Integer, Operand) {
    let result = x.apply(b, op, y);
    let overflowed = match (op, signed) {
        (Add, false) => result.compare(b, Ult, x),
        (Sub, false) => x.compare(b, Ult, y),
        (Add | Sub, true) => {
            let fell = result.compare(b, if op == Add { Slt } else { Sgt }, x);
            let should_fall = y.is_negative(b);
            b.op(Opcode::Xor, [&fell, &should_fall])
        }
        (Shl, _) => result.apply(b, if signed { AShr } else { LShr }, y).compare(b, Ne, x),
        _ if x.is_native() => {
            let high =
                b.op(if signed { Opcode::SmulHi } else { Opcode::UmulHi }, [x.low(), y.low()]);
            let expected = match signed {
                true => result.with(b, AShr, i64::from(x.width) - 1),
                false => Integer::constant(b, x.width, 0),
            };
            b.op(Opcode::Ne, [&high, expected.low()])
        }
        _ => {
            let [x, y, kept] = [x, y, &result].map(|side| side.resize(b, 2 * side.width, signed));
            x.apply(b, Mul, &y).compare(b, Ne, &kept)
        }
    };
    (result, overflowed)
}

fn saturating(b: &mut Builder, op: BinaryOp, x: &[Integer], signed: bool) -> Integer {
    let (result, overflowed) = checked(b, op, &x[0], &x[1], signed);
    let mut limit = Integer::constant(b, result.width, if op == Sub && !signed { 0 } else { -1 });
    if signed {
        // An overflow is on the side of the first operand's sign.
        let sign = x[0].with(b, AShr, i64::from(result.width) - 1);
        limit = limit.with(b, LShr, 1).apply(b, Xor, &sign);
    }
    Integer::select(b, &overflowed, &limit, &result)
}

/// Shifts a high and a low half as one, and keeps the half that the bits move into.
fn funnel(b: &mut Builder, direction: BinaryOp, x: &[Integer]) -> Integer {
    let width = x[0].width;
    if x[0].is_native() && x[0].limbs == x[1].limbs {
        let zero = b.int(x[2].low().ty, 0);
        let up = if direction == Shl {
            x[2].low().clone()
        } else {
            b.op(Opcode::Sub, [&zero, x[2].low()])
        };
        return Integer::of(b.op(Opcode::Rotate, [x[0].low(), &up]));
    }
    let count = match width.is_power_of_two() {
        true => x[2].with(b, BinaryOp::And, i64::from(width) - 1),
        false => x[2].with(b, URem, width.into()),
    };
    let rest = Integer::constant(b, width, width.into()).apply(b, Sub, &count);
    let (up, down, unmoved) =
        if direction == Shl { (&count, &rest, &x[0]) } else { (&rest, &count, &x[1]) };
    let (high, low) = (x[0].apply(b, Shl, up), x[1].apply(b, LShr, down));
    let (joined, is_zero) = (high.apply(b, Or, &low), count.compare_with(b, Eq, 0));
    Integer::select(b, &is_zero, unmoved, &joined)
}

fn population(b: &mut Builder, value: &Integer) -> Integer {
    let mut total = b.int(Type::INT, 0);
    for limb in &value.limbs {
        let limb = b.resize(limb, Type::INT, false);
        let count = b.op(Opcode::Popcount, [&limb]);
        total = b.op(Opcode::Add, [&total, &count]);
    }
    Integer::of(total).field(b, 0, value.width)
}

/// Reverses whole limbs, which leaves the value at their top.
fn reverse(b: &mut Builder, code: Opcode, value: &Integer) -> Integer {
    let full = container(value.width.max(8)).bits() * value.limbs.len() as u32;
    let widened = value.field(b, 0, full);
    let limbs = widened.limbs.iter().rev().map(|limb| b.op(code, [limb])).collect();
    Integer { width: full, limbs }.field(b, full - value.width, value.width)
}
