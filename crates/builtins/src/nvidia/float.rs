//! Rounding, flushing and saturating floats.

use brilgpu_ir::build::{Builder, Operand};
use brilgpu_ir::opcode::Rounding;
use brilgpu_ir::{Op, Opcode, Type};

/// As PTX spells it, or as CUDA does.
pub fn rounding(word: &str) -> Option<Rounding> {
    Some(match word {
        "rn" => Rounding::NearestEven,
        "rz" => Rounding::TowardZero,
        "rp" | "ru" => Rounding::Up,
        "rm" | "rd" => Rounding::Down,
        _ => return None,
    })
}

pub fn reciprocal(b: &mut Builder, divide: impl Into<Op>, x: &Operand) -> Operand {
    let one = b.float(x.ty, 1.0);
    b.op(divide, [&one, x])
}

/// NaN gives 0.
pub fn saturate(b: &mut Builder, x: &Operand) -> Operand {
    let (zero, one) = (b.float(x.ty, 0.0), b.float(x.ty, 1.0));
    let positive = b.op(Opcode::Fgt, [x, &zero]);
    let raised = b.op(Opcode::Select, [&positive, x, &zero]);
    b.op(Opcode::Fmin, [&raised, &one])
}

/// The opcode that rounds to a whole number in this way.
pub fn whole(rounding: Rounding) -> Opcode {
    match rounding {
        Rounding::NearestEven => Opcode::Rint,
        Rounding::TowardZero => Opcode::Ftrunc,
        Rounding::Up => Opcode::Ceil,
        Rounding::Down => Opcode::Floor,
    }
}

/// PTX's `cvt` saturates. NaN gives 0, or only the top bit if either type has 64 bits.
pub fn to_integer(b: &mut Builder, x: &Operand, round: Opcode, ty: Type, signed: bool) -> Operand {
    let rounded = b.op(round, [x]);
    let code = if signed { Opcode::FptosiSat } else { Opcode::FptouiSat };
    let integer = b.op_as(code, ty, [&rounded]);
    if x.ty != Type::FLOAT && ty != Type::INT {
        return integer;
    }
    let (is_nan, top_bit) = (b.op(Opcode::Fne, [x, x]), b.constant(ty, 1 << (ty.bits() - 1)));
    b.op(Opcode::Select, [&is_nan, &top_bit, &integer])
}

/// `.ftz`: a denormal becomes a zero of its sign.
pub fn flush(b: &mut Builder, x: &Operand) -> Operand {
    let least_normal = match x.ty {
        Type::F16 => 2f64.powi(-14),
        Type::FLOAT => f64::MIN_POSITIVE,
        _ => f32::MIN_POSITIVE.into(),
    };
    let (least, zero) = (b.float(x.ty, least_normal), b.float(x.ty, 0.0));
    let magnitude = b.op(Opcode::Fabs, [x]);
    let denormal = b.op(Opcode::Flt, [&magnitude, &least]);
    let zero = b.op(Opcode::Copysign, [&zero, x]);
    b.op(Opcode::Select, [&denormal, &zero, x])
}
