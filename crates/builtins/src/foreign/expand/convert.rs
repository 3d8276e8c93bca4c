//! Conversions between numbers, with saturation and rounding modes.

use super::each_lane;
use crate::foreign::Builtin;
use crate::foreign::callee::{Callee, Lanes, Sign, require};
use brilgpu_ir::build::{Builder, Operand};
use brilgpu_ir::opcode::Rounding;
use brilgpu_ir::{Op, Opcode, Type};
use std::cmp::Ordering;

/// A side without a sign is a float.
pub fn convert(callee: &Callee, from: Option<Sign>, to: Option<Sign>) -> Option<Builtin> {
    let (&[source], result, name) = (&callee.params[..], callee.result?, callee.name) else {
        return None;
    };
    let fits =
        |lanes: Lanes, sign: Option<Sign>| lanes.is_number() && lanes.ty.is_int() == sign.is_some();
    require(source.count == result.count && fits(source, from) && fits(result, to))?;
    require(to.is_some() || !name.saturates)?;
    require(from.or(to).is_some() || source == result || source.ty.bits() != result.ty.bits())?;
    if !callee.is_spirv() {
        require(name.target == Some((result, to)))?;
        let only_keeps_bits =
            to.is_some() && !name.saturates && result.ty.bits() <= source.ty.bits();
        match callee.sign(0) {
            None if from.is_some() && !only_keeps_bits => {
                return Some(callee.refuse_for_unknown_sign());
            }
            None => {}
            known => require(known == from)?,
        }
    }
    let saturates = name.saturates || name.stem.starts_with("SatConvert");
    let (ty, rounding) = (result.ty, name.rounding);
    Some(each_lane(result, move |b, args| match (from, to) {
        (None, None) => between_floats(b, args[0], ty, rounding),
        (None, Some(to)) => to_integer(b, args[0], (ty, to), saturates, rounding),
        (Some(from), None) => {
            let code = if from == Sign::Signed { Opcode::Sitofp } else { Opcode::Uitofp };
            b.op_as(rounded(code, rounding), ty, [args[0]])
        }
        (Some(from), Some(to)) if saturates => saturated(b, (args[0], from), (ty, to)),
        (Some(from), Some(_)) => b.resize(args[0], ty, from == Sign::Signed),
    }))
}

fn rounded(code: Opcode, rounding: Option<Rounding>) -> Op {
    Op { rounding: rounding.unwrap_or(Rounding::NearestEven), ..code.into() }
}

pub fn between_floats(
    b: &mut Builder,
    x: &Operand,
    ty: Type,
    rounding: Option<Rounding>,
) -> Operand {
    match ty.bits().cmp(&x.ty.bits()) {
        Ordering::Equal => x.clone(),
        Ordering::Greater => b.op_as(Opcode::Fpext, ty, [x]),
        Ordering::Less => b.op_as(rounded(Opcode::Fptrunc, rounding), ty, [x]),
    }
}

fn to_integer(
    b: &mut Builder,
    x: &Operand,
    (ty, sign): (Type, Sign),
    saturates: bool,
    rounding: Option<Rounding>,
) -> Operand {
    let whole = match rounding {
        None | Some(Rounding::TowardZero) => x.clone(),
        Some(Rounding::NearestEven) => b.op(Opcode::Rint, [x]),
        Some(Rounding::Up) => b.op(Opcode::Ceil, [x]),
        Some(Rounding::Down) => b.op(Opcode::Floor, [x]),
    };
    let code = match (sign, saturates) {
        (Sign::Signed, false) => Opcode::Fptosi,
        (Sign::Signed, true) => Opcode::FptosiSat,
        (Sign::Unsigned, false) => Opcode::Fptoui,
        (Sign::Unsigned, true) => Opcode::FptouiSat,
    };
    b.op_as(code, ty, [&whole])
}

fn saturated(b: &mut Builder, (x, from): (&Operand, Sign), (ty, to): (Type, Sign)) -> Operand {
    let range = |ty: Type, sign| match sign {
        Sign::Signed => (-1i128 << (ty.bits() - 1), (1i128 << (ty.bits() - 1)) - 1),
        Sign::Unsigned => (0, (1 << ty.bits()) - 1),
    };
    let ((least_given, greatest_given), (least, greatest)) = (range(x.ty, from), range(ty, to));
    let mut x = x.clone();
    if least_given < least {
        x = b.with(Opcode::Smax, &x, least as i64);
    }
    if greatest_given > greatest {
        let min = if from == Sign::Signed { Opcode::Smin } else { Opcode::Umin };
        x = b.with(min, &x, greatest as i64);
    }
    b.resize(&x, ty, from == Sign::Signed)
}
