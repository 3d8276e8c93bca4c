//! Integer arithmetic at any width, in terms of the four widths that the language has.

use super::bits::{mask, regroup, spread_sign};
use super::layout::{Part, container, limbs};
use super::wide;
use brilgpu_ir::build::{Builder, Operand};
use brilgpu_ir::{Opcode, Type};
use brilgpu_llvm::{BinaryOp, IntPredicate};

/// An integer, held as its [`limbs`].
#[derive(Clone)]
pub(super) struct Integer {
    pub width: u32,
    pub limbs: Vec<Operand>,
}

impl Integer {
    pub fn new(width: u32, limbs: &[Operand]) -> Self {
        Self { width, limbs: limbs.to_vec() }
    }

    /// A variable, at the width of its type.
    pub fn of(value: Operand) -> Self {
        Self { width: value.ty.bits(), limbs: vec![value] }
    }

    /// A constant, extended with its sign.
    pub fn constant(b: &mut Builder, width: u32, value: i64) -> Self {
        let limb = |part: Part| {
            let bits = if part.at == 0 { value } else { value >> 63 } as u64;
            b.constant(part.ty, bits & u64::MAX >> (64 - part.width))
        };
        Self { width, limbs: limbs(width).into_iter().map(limb).collect() }
    }

    pub fn low(&self) -> &Operand {
        &self.limbs[0]
    }

    /// Whether the language has a type of this width.
    pub fn is_native(&self) -> bool {
        matches!(self.width, 8 | 16 | 32 | 64)
    }

    /// The `width` bits from bit `start` up, with zeros beyond the top.
    pub fn field(&self, b: &mut Builder, start: u32, width: u32) -> Self {
        let moved = |part: Part| Part { at: part.at + u64::from(start), ..part };
        let wanted: Vec<Part> = limbs(width).into_iter().map(moved).collect();
        Self { width, limbs: regroup(b, &limbs(self.width), &self.limbs, &wanted) }
    }

    pub fn resize(&self, b: &mut Builder, width: u32, signed: bool) -> Self {
        if !signed || width <= self.width {
            return self.field(b, 0, width);
        }
        let parts = limbs(width);
        let top = self.limbs.len() - 1;
        let spread = spread_sign(b, &self.limbs[top], self.width - 64 * top as u32);
        let spread = b.resize(&spread, container(width), true);
        let mut extended = self.limbs[..top].to_vec();
        extended.push(spread.clone());
        if extended.len() < parts.len() {
            extended.resize(parts.len(), b.with(Opcode::Ashr, &spread, 63));
        }
        Self::wrapped(b, width, extended)
    }

    /// As one variable of the given type.
    pub fn to(&self, b: &mut Builder, ty: Type, signed: bool) -> Operand {
        self.resize(b, ty.bits(), signed).low().clone()
    }

    /// From limbs that may have stray bits above `width`.
    pub fn wrapped(b: &mut Builder, width: u32, mut limbs: Vec<Operand>) -> Self {
        let top = limbs.len() - 1;
        limbs[top] = mask(b, &limbs[top], width - 64 * top as u32);
        Self { width, limbs }
    }

    pub fn select(b: &mut Builder, condition: &Operand, yes: &Self, no: &Self) -> Self {
        let pairs = yes.limbs.iter().zip(&no.limbs);
        let limbs = pairs.map(|(yes, no)| b.op(Opcode::Select, [condition, yes, no])).collect();
        Self { width: yes.width, limbs }
    }

    pub fn is_negative(&self, b: &mut Builder) -> Operand {
        self.compare_with(b, IntPredicate::Slt, 0)
    }

    /// How many bits there are up to the highest that is set, as an `i32`.
    pub fn significant_bits(&self, b: &mut Builder) -> Operand {
        let mut count = b.int(Type::INT, 0);
        for (limb, index) in self.limbs.iter().zip(1..) {
            let (limb, end) = (b.resize(limb, Type::INT, false), b.int(Type::INT, 64 * index));
            let (zeros, used) = (b.op(Opcode::Clz, [&limb]), b.with(Opcode::Ne, &limb, 0));
            let own = b.op(Opcode::Sub, [&end, &zeros]);
            count = b.op(Opcode::Select, [&used, &own, &count]);
        }
        b.resize(&count, Type::I32, false)
    }

    pub fn negate_if(&self, b: &mut Builder, condition: &Operand) -> Self {
        let negated = Self::constant(b, self.width, 0).apply(b, BinaryOp::Sub, self);
        Self::select(b, condition, &negated, self)
    }

    pub fn with(&self, b: &mut Builder, op: BinaryOp, right: i64) -> Self {
        let right = Self::constant(b, self.width, right);
        self.apply(b, op, &right)
    }

    pub fn apply(&self, b: &mut Builder, op: BinaryOp, right: &Self) -> Self {
        let code = opcode(op);
        if matches!(op, BinaryOp::And | BinaryOp::Or | BinaryOp::Xor) {
            let pairs = self.limbs.iter().zip(&right.limbs);
            return Self { limbs: pairs.map(|(x, y)| b.op(code, [x, y])).collect(), ..*self };
        }
        if self.width > 64 {
            return wide::apply(b, op, self, right);
        }
        let signed = matches!(op, BinaryOp::SDiv | BinaryOp::SRem | BinaryOp::AShr);
        let ty = container(self.width.max(8));
        let (x, y) = (self.to(b, ty, signed), right.to(b, ty, signed && op != BinaryOp::AShr));
        Self::of(b.op(code, [&x, &y])).field(b, 0, self.width)
    }

    pub fn compare_with(&self, b: &mut Builder, predicate: IntPredicate, right: i64) -> Operand {
        let right = Self::constant(b, self.width, right);
        self.compare(b, predicate, &right)
    }

    pub fn compare(&self, b: &mut Builder, predicate: IntPredicate, right: &Self) -> Operand {
        let code = compare_opcode(predicate);
        let unsigned_code = match code {
            Opcode::Gt => Opcode::Ugt,
            Opcode::Ge => Opcode::Uge,
            Opcode::Lt => Opcode::Ult,
            Opcode::Le => Opcode::Ule,
            unsigned => unsigned,
        };
        let full = container(self.width.max(8)).bits() * self.limbs.len() as u32;
        let [left, right] = [self, right].map(|side| side.resize(b, full, code != unsigned_code));
        // The highest limbs that differ decide, and only the top ones have a sign.
        let top = left.limbs.len() - 1;
        let code_at = |index| if index == top { code } else { unsigned_code };
        let mut verdict = b.op(code_at(0), [left.low(), right.low()]);
        for index in 1..=top {
            let pair = [&left.limbs[index], &right.limbs[index]];
            let (tied, own) = (b.op(Opcode::Eq, pair), b.op(code_at(index), pair));
            verdict = b.op(Opcode::Select, [&tied, &verdict, &own]);
        }
        verdict
    }
}

pub(crate) fn opcode(op: BinaryOp) -> Opcode {
    match op {
        BinaryOp::Add => Opcode::Add,
        BinaryOp::Sub => Opcode::Sub,
        BinaryOp::Mul => Opcode::Mul,
        BinaryOp::UDiv => Opcode::Udiv,
        BinaryOp::SDiv => Opcode::Div,
        BinaryOp::URem => Opcode::Urem,
        BinaryOp::SRem => Opcode::Rem,
        BinaryOp::Shl => Opcode::Shl,
        BinaryOp::LShr => Opcode::Lshr,
        BinaryOp::AShr => Opcode::Ashr,
        BinaryOp::And => Opcode::And,
        BinaryOp::Or => Opcode::Or,
        BinaryOp::Xor => Opcode::Xor,
        BinaryOp::FAdd => Opcode::Fadd,
        BinaryOp::FSub => Opcode::Fsub,
        BinaryOp::FMul => Opcode::Fmul,
        BinaryOp::FDiv => Opcode::Fdiv,
        BinaryOp::FRem => Opcode::Fmod,
    }
}

pub(crate) fn compare_opcode(predicate: IntPredicate) -> Opcode {
    use IntPredicate::*;
    match predicate {
        Eq => Opcode::Eq,
        Ne => Opcode::Ne,
        Ugt => Opcode::Ugt,
        Uge => Opcode::Uge,
        Ult => Opcode::Ult,
        Ule => Opcode::Ule,
        Sgt => Opcode::Gt,
        Sge => Opcode::Ge,
        Slt => Opcode::Lt,
        Sle => Opcode::Le,
    }
}
