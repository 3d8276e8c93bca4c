//! Floating-point opcodes. Every format fits exactly in an `f64`, so operands are widened to
//! that; a result is then rounded once, by the hardware where it can and otherwise by [`exact`].

use super::NoValue;
use super::exact::{self, Exact, Format};
use crate::opcode::Rounding;
use crate::{Op, Opcode, Scalar};

/// The value of a float of the given type.
#[inline]
pub fn to_f64(ty: Scalar, bits: u64) -> f64 {
    match ty {
        Scalar::F32 => f32::from_bits(bits as u32).into(),
        Scalar::Bf16 => f32::from_bits((bits as u32) << 16).into(),
        Scalar::F16 => half::f16::from_bits(bits as u16).to_f64(),
        _ => f64::from_bits(bits),
    }
}

/// The nearest float of the given type.
#[inline]
pub fn from_f64(ty: Scalar, value: f64) -> u64 {
    match ty {
        Scalar::Float => value.to_bits(),
        Scalar::F32 => (value as f32).to_bits().into(),
        _ => Format::of(ty).round_f64(value, Rounding::NearestEven),
    }
}

#[inline]
pub(super) fn eval(op: Op, ty: Scalar, result: Scalar, args: [u64; 3]) -> Result<u64, NoValue> {
    use Opcode::*;
    let [a, b, _] = args;
    let [x, y, z] = args.map(|bits| to_f64(ty, bits));
    let sign = 1 << (ty.bits() - 1);
    let by_hardware = op.rounding == Rounding::NearestEven;
    Ok(match op.code {
        Fadd | Fsub | Fmul | Fdiv | Sqrt | Fma | Mad => match ty {
            Scalar::Float if by_hardware => nearest(op.code, x, y, z).to_bits(),
            Scalar::F32 if by_hardware && matches!(op.code, Fma | Mad) => {
                (x as f32).mul_add(y as f32, z as f32).to_bits().into()
            }
            // With over twice the digits in an `f64`, rounding these twice changes nothing.
            Scalar::F32 if by_hardware => from_f64(ty, nearest(op.code, x, y, z)),
            _ => rounded(op, ty, x, y, z),
        },
        Feq => (x == y).into(),
        Fne => (x != y).into(),
        Flt => (x < y).into(),
        Fle => (x <= y).into(),
        Fgt => (x > y).into(),
        Fge => (x >= y).into(),
        Fneg => a ^ sign,
        Fabs => a & !sign,
        Copysign => a & !sign | b & sign,
        Fmin if y < x || x.is_nan() => b,
        Fmax if y > x || x.is_nan() => b,
        Fmin | Fmax => a,
        Floor => from_f64(ty, x.floor()),
        Ceil => from_f64(ty, x.ceil()),
        Ftrunc => from_f64(ty, x.trunc()),
        Rint => from_f64(ty, x.round_ties_even()),
        Finf => Format::of(result).infinity(),
        Fnan => Format::of(result).nan(),
        Fpext | Fptrunc if by_hardware => from_f64(result, x),
        Fptrunc => Format::of(result).round_f64(x, op.rounding),
        Sitofp => Format::of(result).round(Exact::from_int(ty.signed(a).into()), op.rounding),
        Uitofp => Format::of(result).round(Exact::from_int(a.into()), op.rounding),
        Fptosi | Fptoui | FptosiSat | FptouiSat => return to_integer(op.code, x, result),
        _ => return Err(NoValue::NotArithmetic),
    })
}

#[inline]
fn nearest(code: Opcode, x: f64, y: f64, z: f64) -> f64 {
    match code {
        Opcode::Fadd => x + y,
        Opcode::Fsub => x - y,
        Opcode::Fmul => x * y,
        Opcode::Fdiv => x / y,
        Opcode::Sqrt => x.sqrt(),
        _ => x.mul_add(y, z),
    }
}

fn rounded(op: Op, ty: Scalar, x: f64, y: f64, z: f64) -> u64 {
    let exact = match op.code {
        Opcode::Fadd => exact::fma(x, 1.0, y, op.rounding),
        Opcode::Fsub => exact::fma(x, 1.0, -y, op.rounding),
        Opcode::Fmul => exact::product(x, y),
        Opcode::Fdiv => exact::quotient(x, y),
        Opcode::Sqrt => exact::root(x),
        _ => exact::fma(x, y, z, op.rounding),
    };
    match exact {
        Some(exact) => Format::of(ty).round(exact, op.rounding),
        // What remains is a zero, an infinity or a NaN, which no rounding affects.
        None => from_f64(ty, nearest(op.code, x, y, z)),
    }
}

fn to_integer(code: Opcode, x: f64, ty: Scalar) -> Result<u64, NoValue> {
    let span = 1i128 << ty.bits();
    let least = if matches!(code, Opcode::Fptosi | Opcode::FptosiSat) { -span / 2 } else { 0 };
    let whole = x as i128;
    let clamped = whole.clamp(least, least + span - 1);
    if matches!(code, Opcode::Fptosi | Opcode::Fptoui) && (x.is_nan() || clamped != whole) {
        return Err(NoValue::Unspecified);
    }
    Ok(ty.wrap(clamped as u64))
}
