//! Conversions between scalar types.

use super::bits::{check_pointer_width, fit};
use super::integer::Integer;
use super::layout::{Part, container};
use super::{Refusable, unsupported};
use brilgpu_ir::build::{Builder, Operand};
use brilgpu_ir::{Opcode, Type};
use brilgpu_llvm::{BinaryOp, CastOp, IntPredicate};

/// Converts one lane, which has the parts `from` and is to have the parts `to`.
pub(super) fn convert(
    b: &mut Builder,
    op: CastOp,
    value: &[Operand],
    from: &[Part],
    to: &[Part],
) -> Refusable<Vec<Operand>> {
    let width = |parts: &[Part]| parts.iter().map(|part| part.width).sum::<u32>();
    let (integer, result) = (Integer::new(width(from), value), to[0].ty);
    let signed = matches!(op, CastOp::SExt | CastOp::SiToFp | CastOp::FpToSi);
    let scalar = match op {
        CastOp::Trunc | CastOp::ZExt | CastOp::SExt => {
            return Ok(integer.resize(b, width(to), signed).limbs);
        }
        CastOp::PtrToInt | CastOp::PtrToAddr => {
            let address = b.reinterpret(&value[0], container(width(from)));
            return Ok(Integer::of(address).resize(b, width(to), false).limbs);
        }
        CastOp::FpToSi | CastOp::FpToUi if width(to) > 64 => {
            return Ok(float_to_wide(b, &value[0], width(to)).limbs);
        }
        CastOp::FpToSi | CastOp::FpToUi => {
            let code = if signed { Opcode::Fptosi } else { Opcode::Fptoui };
            let whole = b.op_as(code, container(width(to).max(8)), value);
            return Ok(Integer::of(whole).resize(b, width(to), false).limbs);
        }
        CastOp::SiToFp | CastOp::UiToFp if width(from) > 64 => {
            wide_to_float(b, &integer, signed, result)
        }
        CastOp::SiToFp | CastOp::UiToFp => {
            let whole = integer.to(b, container(width(from).max(8)), signed);
            b.op_as(if signed { Opcode::Sitofp } else { Opcode::Uitofp }, result, [&whole])
        }
        CastOp::IntToPtr => {
            let address = integer.to(b, container(width(to)), false);
            if address.bits != Some(0) {
                check_pointer_width(to[0])?;
            }
            b.reinterpret(&address, result)
        }
        CastOp::FpTrunc => b.op_as(Opcode::Fptrunc, result, value),
        CastOp::FpExt => b.op_as(Opcode::Fpext, result, value),
        CastOp::AddrSpaceCast | CastOp::BitCast => fit(b, &value[0], result)?,
    };
    Ok(vec![scalar])
}

/// `llvm.fptosi.sat` and `llvm.fptoui.sat`.
pub(super) fn saturate(
    b: &mut Builder,
    value: &Operand,
    width: u32,
    signed: bool,
) -> Refusable<Integer> {
    if width > 64 {
        return Err(unsupported(format!("a saturating conversion to `i{width}`")));
    }
    let ty = container(width.max(8));
    let mut whole =
        b.op_as(if signed { Opcode::FptosiSat } else { Opcode::FptouiSat }, ty, [value]);
    if width < ty.bits() && signed {
        whole = b.with(Opcode::Smin, &whole, (1 << (width - 1)) - 1);
        whole = b.with(Opcode::Smax, &whole, -1 << (width - 1));
    } else if width < ty.bits() {
        whole = b.with(Opcode::Umin, &whole, (u64::MAX >> (64 - width)) as i64);
    }
    Ok(Integer::of(whole).field(b, 0, width))
}

/// Converts the 64 highest bits that matter, the last of them set if any below is, and scales.
fn wide_to_float(b: &mut Builder, value: &Integer, signed: bool, ty: Type) -> Operand {
    let negative = if signed { value.is_negative(b) } else { b.constant(Type::BOOL, 0) };
    let magnitude = value.negate_if(b, &negative);
    let above = magnitude.field(b, 64, value.width - 64).significant_bits(b);
    let dropped = Integer::of(above.clone()).field(b, 0, value.width);
    let kept = magnitude.apply(b, BinaryOp::LShr, &dropped);
    let restored = kept.apply(b, BinaryOp::Shl, &dropped);
    let inexact = restored.compare(b, IntPredicate::Ne, &magnitude);
    let inexact = b.resize(&inexact, Type::INT, false);
    let kept = b.op(Opcode::Or, [kept.low(), &inexact]);
    let rounded = b.op_as(Opcode::Uitofp, ty, [&kept]);
    let scaled = b.op(Opcode::Ldexp, [&rounded, &above]);
    let negated = b.op(Opcode::Fneg, [&scaled]);
    b.op(Opcode::Select, [&negative, &negated, &scaled])
}

/// Converts the float scaled down to 63 bits, and shifts that back up.
fn float_to_wide(b: &mut Builder, value: &Operand, width: u32) -> Integer {
    let value = if value.ty == Type::FLOAT {
        value.clone()
    } else {
        b.op_as(Opcode::Fpext, Type::FLOAT, [value])
    };
    let exponent = b.op(Opcode::Ilogb, [&value]);
    let exponent = b.with(Opcode::Smax, &exponent, 62);
    let excess = b.with(Opcode::Sub, &exponent, 62);
    let down = b.with(Opcode::Mul, &excess, -1);
    let scaled = b.op(Opcode::Ldexp, [&value, &down]);
    let top = Integer::of(b.op_as(Opcode::Fptosi, Type::INT, [&scaled])).resize(b, width, true);
    let excess = Integer::of(excess).field(b, 0, width);
    top.apply(b, BinaryOp::Shl, &excess)
}
