//! Float comparisons and functions that take more than one opcode.

use super::layout::container;
use brilgpu_ir::build::{Builder, Operand};
use brilgpu_ir::{Opcode, Type};
use brilgpu_llvm::FloatPredicate;

pub(super) fn compare(
    b: &mut Builder,
    predicate: FloatPredicate,
    x: &Operand,
    y: &Operand,
) -> Operand {
    use FloatPredicate::*;
    let mut either = |first, second| {
        let (first, second) = (b.op(first, [x, y]), b.op(second, [x, y]));
        b.op(Opcode::Or, [&first, &second])
    };
    let opposite = match predicate {
        False | True => return b.constant(Type::BOOL, (predicate == True).into()),
        One => return either(Opcode::Flt, Opcode::Fgt),
        Ord => return either(Opcode::Flt, Opcode::Fge),
        Oeq => return b.op(Opcode::Feq, [x, y]),
        Ogt => return b.op(Opcode::Fgt, [x, y]),
        Oge => return b.op(Opcode::Fge, [x, y]),
        Olt => return b.op(Opcode::Flt, [x, y]),
        Ole => return b.op(Opcode::Fle, [x, y]),
        Une => return b.op(Opcode::Fne, [x, y]),
        Ueq => One,
        Ugt => Ole,
        Uge => Olt,
        Ult => Oge,
        Ule => Ogt,
        Uno => Ord,
    };
    let opposite = compare(b, opposite, x, y);
    b.op(Opcode::Not, [&opposite])
}

/// The opcode for a function that may be approximated. Only `f32` has cheaper forms.
pub(super) fn approximation(code: Opcode, ty: Type) -> Opcode {
    match code {
        _ if ty != Type::F32 => code,
        Opcode::Fdiv => Opcode::FastDivide,
        Opcode::Sqrt => Opcode::FastSqrt,
        Opcode::Rsqrt => Opcode::FastRsqrt,
        Opcode::Powr => Opcode::FastPowr,
        Opcode::Exp => Opcode::FastExp,
        Opcode::Exp2 => Opcode::FastExp2,
        Opcode::Exp10 => Opcode::FastExp10,
        Opcode::Log => Opcode::FastLog,
        Opcode::Log2 => Opcode::FastLog2,
        Opcode::Log10 => Opcode::FastLog10,
        Opcode::Sin => Opcode::FastSin,
        Opcode::Cos => Opcode::FastCos,
        Opcode::Tan => Opcode::FastTan,
        _ => code,
    }
}

/// [`approximation`] within a builtin, which may exist to divide or take a root exactly.
pub(super) fn builtin_approximation(code: Opcode, ty: Type) -> Opcode {
    if matches!(code, Opcode::Fdiv | Opcode::Sqrt) { code } else { approximation(code, ty) }
}

/// `math.fmin` or `math.fmax`, for which -0 is below +0.
pub(super) fn extreme_number(b: &mut Builder, code: Opcode, x: &Operand, y: &Operand) -> Operand {
    let [x_bits, y_bits] = [x, y].map(|side| b.reinterpret(side, container(x.ty.bits())));
    let join = if code == Opcode::Fmin { Opcode::Or } else { Opcode::And };
    let joined = b.op(join, [&x_bits, &y_bits]);
    let joined = b.reinterpret(&joined, x.ty);
    let (equal, extreme) = (b.op(Opcode::Feq, [x, y]), b.op(code, [x, y]));
    b.op(Opcode::Select, [&equal, &joined, &extreme])
}

/// [`extreme_number`], but NaN if either is.
pub(super) fn extreme_or_nan(b: &mut Builder, code: Opcode, x: &Operand, y: &Operand) -> Operand {
    let (ordered, nan) = (compare(b, FloatPredicate::Ord, x, y), b.float(x.ty, f64::NAN));
    let extreme = extreme_number(b, code, x, y);
    b.op(Opcode::Select, [&ordered, &extreme, &nan])
}

/// `llvm.is.fpclass`. Each class is a range of the value's bits.
pub(super) fn is_class(b: &mut Builder, value: &Operand, classes: u64) -> Operand {
    let named = [
        (0x3, Opcode::Isnan),
        (0x204, Opcode::Isinf),
        (0x1f8, Opcode::Isfinite),
        (0x108, Opcode::Isnormal),
    ];
    if let Some(&(_, code)) = named.iter().find(|&&(own, _)| own == classes) {
        return b.op(code, [value]);
    }
    let fraction_bits = match value.ty {
        Type::F16 => 10,
        Type::BF16 => 7,
        Type::F32 => 23,
        _ => 52,
    };
    let sign = 1u64 << (value.ty.bits() - 1);
    let normal = 1 << fraction_bits;
    let (infinity, quiet) = (sign - normal, sign - normal / 2);
    let positive = [(0, 1), (1, normal), (normal, infinity), (infinity, infinity + 1)];
    let negative = positive.map(|(start, end)| (sign + start, sign + end));
    let nans = [(infinity + 1, quiet), (quiet, sign)];
    let ranges = nans.into_iter().chain(negative.into_iter().rev()).chain(positive);

    let bits = b.reinterpret(value, container(value.ty.bits()));
    let magnitude = b.with(Opcode::And, &bits, (sign - 1) as i64);
    let mut found = b.constant(Type::BOOL, 0);
    for (class, (start, end)) in ranges.enumerate().filter(|(class, _)| classes >> class & 1 == 1) {
        let tested = if class < nans.len() { &magnitude } else { &bits };
        let distance = b.with(Opcode::Sub, tested, start as i64);
        let within = b.with(Opcode::Ult, &distance, (end - start) as i64);
        found = b.op(Opcode::Or, [&found, &within]);
    }
    found
}
