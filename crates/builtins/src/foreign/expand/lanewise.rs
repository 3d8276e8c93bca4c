//! Arithmetic that treats each lane alike. Most of it is one opcode, whose row gives the signature.

use super::{each_lane, relational};
use crate::foreign::Builtin;
use crate::foreign::callee::{Callee, Lanes, integer_of, require};
use brilgpu_ir::build::Operand;
use brilgpu_ir::opcode::{Class, Output, Slot};
use brilgpu_ir::{Opcode, Type};

/// The operands that OpenCL C lets be scalars, all together, when the others are vectors.
fn broadcast_operands(code: Opcode) -> &'static [usize] {
    use Opcode::*;
    match code {
        Fmin | Fmax | Smin | Smax | Umin | Umax | Ldexp => &[1],
        Clamp | Sclamp | Uclamp => &[1, 2],
        Mix => &[2],
        Step => &[0],
        Smoothstep => &[0, 1],
        _ => &[],
    }
}

/// The opcode's `T`, if the signature is that of the opcode in each lane.
pub fn type_for(callee: &Callee, code: Opcode) -> Option<Type> {
    let (signature, result, t) = (code.info().signature, callee.result?, callee.params.first()?.ty);
    require(signature.operands.len() == callee.params.len())?;
    require(signature.t == Class::NONE || signature.t.contains(t))?;
    let scalars = broadcast_operands(code);
    let broadcasts = scalars.iter().all(|&index| callee.params[index].count == 1);
    for (index, (&slot, &param)) in signature.operands.iter().zip(&callee.params).enumerate() {
        let count = if broadcasts && scalars.contains(&index) { 1 } else { result.count };
        let points_to = |ty| param.is_writable() && callee.points_to(index, result.with(ty));
        require(match slot {
            Slot::T => param == Lanes { ty: t, count },
            Slot::Is(ty) => param == Lanes { ty, count },
            Slot::Place => points_to(t),
            Slot::I32Place => points_to(Type::I32),
            _ => false,
        })?;
    }
    // CUDA has `max(int, unsigned)`, which is not OpenCL C's `max` of either sign.
    let one_sign = (1..callee.params.len()).all(|index| callee.sign(index) == callee.sign(0));
    require(one_sign || !t.is_int() || code == Opcode::Upsample || callee.is_spirv())?;
    require(match signature.output {
        Output::Is(Type::BOOL) => relational::gives_truths(callee),
        Output::Is(ty) => result.ty == ty,
        Output::U => Some(result.ty) == integer_of(2 * t.bits()),
        _ => result.ty == t,
    })?;
    Some(t)
}

pub fn opcode(callee: &Callee, code: Opcode) -> Option<Builtin> {
    let (t, result, signature) = (type_for(callee, code)?, callee.result?, code.info().signature);
    if signature.output == Output::Is(Type::BOOL) {
        return Some(relational::test(result, move |b, args| b.op(code, args.iter().copied())));
    }
    Some(Builtin::new(move |b, args| {
        let lane = |lane: usize| {
            let mut operands: Vec<Operand> = Vec::new();
            for (arg, slot) in args.iter().zip(signature.operands) {
                let part = &arg.parts[lane % arg.parts.len()];
                operands.push(if part.ty.is_pointer() {
                    let index = b.int(Type::INT, lane as i64);
                    b.element(part, if *slot == Slot::Place { t } else { Type::I32 }, &index)
                } else {
                    part.clone()
                });
            }
            b.op_as(code, result.ty, &operands)
        };
        Ok((0..result.count).map(lane).collect())
    }))
}

pub fn unsigned_abs(callee: &Callee) -> Option<Builtin> {
    type_for(callee, Opcode::Abs)?;
    Some(each_lane(callee.result?, |_, args| args[0].clone()))
}

pub fn reciprocal(callee: &Callee) -> Option<Builtin> {
    let t = type_for(callee, Opcode::FastRecip)?;
    Some(each_lane(callee.result?, move |b, args| {
        let one = b.float(t, 1.0);
        b.op(Opcode::Fdiv, [&one, args[0]])
    }))
}

/// It gives the least integer for NaN, where OpenCL C's gives the greatest.
pub fn libdevice_ilogb(callee: &Callee) -> Option<Builtin> {
    type_for(callee, Opcode::Ilogb)?;
    Some(each_lane(callee.result?, |b, args| {
        let [is_nan, exponent] = [Opcode::Isnan, Opcode::Ilogb].map(|code| b.op(code, [args[0]]));
        let least = b.int(Type::I32, i32::MIN.into());
        b.op(Opcode::Select, [&is_nan, &least, &exponent])
    }))
}

/// OpenCL C does not require that the code be put in the significand.
pub fn nan(callee: &Callee) -> Option<Builtin> {
    let result = callee.result.filter(|result| result.ty.is_float())?;
    require(callee.params == [result.as_integers()])?;
    Some(each_lane(result, move |b, _| b.op_as(Opcode::Fnan, result.ty, [])))
}

/// The result, if the parameters are that many of the same and then an offset and a count.
fn field_signature(callee: &Callee, values: usize) -> Option<Lanes> {
    let result = callee.result.filter(|result| result.ty.is_int())?;
    let (values, [offset, count]) = callee.params.split_at_checked(values)? else { return None };
    require(offset.is_integer() && count.is_integer())?;
    values.iter().all(|&value| value == result).then_some(result)
}

pub fn insert_field(callee: &Callee) -> Option<Builtin> {
    let result = field_signature(callee, 2)?;
    Some(each_lane(result, move |b, args| {
        let [offset, count] = [args[2], args[3]].map(|n| b.resize(n, result.ty, false));
        let mask = super::low_bits(b, &count);
        let [mask, field] = [&mask, args[1]].map(|value| b.op(Opcode::Shl, [value, &offset]));
        b.op(Opcode::Bitselect, [args[0], &field, &mask])
    }))
}

/// Moves the field to the top, and brings it down with `shift`.
pub fn extract_field(callee: &Callee, shift: Opcode) -> Option<Builtin> {
    let result = field_signature(callee, 1)?;
    Some(each_lane(result, move |b, args| {
        let [offset, count] = [args[1], args[2]].map(|n| b.resize(n, result.ty, false));
        let (zero, width) = (b.int(result.ty, 0), b.int(result.ty, result.ty.bits().into()));
        let others = b.op(Opcode::Sub, [&width, &count]);
        let above = b.op(Opcode::Sub, [&others, &offset]);
        let top = b.op(Opcode::Shl, [args[0], &above]);
        let field = b.op(shift, [&top, &others]);
        let is_empty = b.op(Opcode::Eq, [&count, &zero]);
        b.op(Opcode::Select, [&is_empty, &zero, &field])
    }))
}
