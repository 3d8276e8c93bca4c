//! Arithmetic on integers of more than 64 bits, as it is done on paper.

use super::bits::regroup;
use super::integer::Integer;
use super::layout::{Part, limbs};
use brilgpu_ir::build::{Builder, Operand};
use brilgpu_ir::{Opcode, Type};
use brilgpu_llvm::{BinaryOp, IntPredicate};

pub(super) fn apply(b: &mut Builder, op: BinaryOp, left: &Integer, right: &Integer) -> Integer {
    let limbs = match op {
        BinaryOp::Add => carry_chain(b, Opcode::Add, &left.limbs, &right.limbs),
        BinaryOp::Sub => carry_chain(b, Opcode::Sub, &left.limbs, &right.limbs),
        BinaryOp::Mul => multiply(b, &left.limbs, &right.limbs),
        BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr => return shift(b, op, left, right.low()),
        _ => return divide(b, op, left, right),
    };
    Integer::wrapped(b, left.width, limbs)
}

/// Adds or subtracts.
fn carry_chain(b: &mut Builder, code: Opcode, left: &[Operand], right: &[Operand]) -> Vec<Operand> {
    let wrapped = if code == Opcode::Add { Opcode::Ult } else { Opcode::Ugt };
    let (mut limbs, mut carry) = (Vec::new(), b.int(Type::INT, 0));
    for (x, y) in left.iter().zip(right) {
        let partial = b.op(code, [x, y]);
        let limb = b.op(code, [&partial, &carry]);
        if limbs.len() + 1 < left.len() {
            let (first, second) = (b.op(wrapped, [&partial, x]), b.op(wrapped, [&limb, &partial]));
            let either = b.op(Opcode::Or, [&first, &second]);
            carry = b.resize(&either, Type::INT, false);
        }
        limbs.push(limb);
    }
    limbs
}

fn multiply(b: &mut Builder, left: &[Operand], right: &[Operand]) -> Vec<Operand> {
    let mut total = vec![b.int(Type::INT, 0); left.len()];
    for (row, y) in right.iter().enumerate().filter(|(_, y)| y.bits != Some(0)) {
        for (code, start) in [(Opcode::Mul, row), (Opcode::UmulHi, row + 1)] {
            let factors = &left[..left.len() - start];
            let products: Vec<Operand> = factors.iter().map(|x| b.op(code, [x, y])).collect();
            let sum = carry_chain(b, Opcode::Add, &total[start..], &products);
            total.splice(start.., sum);
        }
    }
    total
}

fn shift(b: &mut Builder, op: BinaryOp, value: &Integer, count: &Operand) -> Integer {
    if let Some(count) = count.bits {
        return shift_by(b, op, value, count.min(value.width.into()) as u32);
    }
    (0..=(value.width - 1).ilog2()).fold(value.clone(), |value, bit| {
        let chosen = b.with(Opcode::And, count, 1 << bit);
        let chosen = b.with(Opcode::Ne, &chosen, 0);
        let shifted = shift_by(b, op, &value, 1 << bit);
        Integer::select(b, &chosen, &shifted, &value)
    })
}

fn shift_by(b: &mut Builder, op: BinaryOp, value: &Integer, count: u32) -> Integer {
    let width = value.width;
    if op == BinaryOp::Shl {
        let raised = |part: Part| Part { at: part.at + u64::from(count), ..part };
        let given: Vec<Part> = limbs(width).into_iter().map(raised).collect();
        return Integer { width, limbs: regroup(b, &given, &value.limbs, &limbs(width)) };
    }
    value.resize(b, width + count, op == BinaryOp::AShr).field(b, count, width)
}

fn divide(b: &mut Builder, op: BinaryOp, left: &Integer, right: &Integer) -> Integer {
    if matches!(op, BinaryOp::UDiv | BinaryOp::URem) {
        let (quotient, remainder) = long_division(b, left, right);
        return if op == BinaryOp::UDiv { quotient } else { remainder };
    }
    let (left_sign, right_sign) = (left.is_negative(b), right.is_negative(b));
    let (left, right) = (left.negate_if(b, &left_sign), right.negate_if(b, &right_sign));
    let (quotient, remainder) = long_division(b, &left, &right);
    if op == BinaryOp::SRem {
        return remainder.negate_if(b, &left_sign);
    }
    let opposite = b.op(Opcode::Xor, [&left_sign, &right_sign]);
    quotient.negate_if(b, &opposite)
}

/// The quotient and remainder, a bit at a time. The quotient enters as the dividend leaves.
fn long_division(b: &mut Builder, dividend: &Integer, divisor: &Integer) -> (Integer, Integer) {
    let width = dividend.width;
    let assign = |b: &mut Builder, variable: &Integer, value: &Integer| {
        variable.limbs.iter().zip(&value.limbs).for_each(|(to, from)| b.assign(to, from));
    };
    let [quotient, remainder] = ["quotient", "remainder"].map(|name| Integer {
        width,
        limbs: dividend.limbs.iter().map(|_| b.variable(name, Type::INT)).collect(),
    });
    let zero = Integer::constant(b, width, 0);
    assign(b, &quotient, dividend);
    assign(b, &remainder, &zero);
    let [start, end, step] = [0, width.into(), 1].map(|bound| b.int(Type::I32, bound));
    b.count([&start, &end, &step], |b, _| {
        let next_bit = quotient.field(b, width - 1, width);
        let partial = shift_by(b, BinaryOp::Shl, &remainder, 1).apply(b, BinaryOp::Or, &next_bit);
        let fits = partial.compare(b, IntPredicate::Uge, divisor);
        let reduced = partial.apply(b, BinaryOp::Sub, divisor);
        let left_over = Integer::select(b, &fits, &reduced, &partial);
        let digit = Integer::of(fits).field(b, 0, width);
        let digits = shift_by(b, BinaryOp::Shl, &quotient, 1).apply(b, BinaryOp::Or, &digit);
        assign(b, &remainder, &left_over);
        assign(b, &quotient, &digits);
    });
    (quotient, remainder)
}
