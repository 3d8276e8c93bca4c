//! Tests, and choices between lanes. In OpenCL C truth is 1 for a scalar and -1 in a vector.

use super::{each_lane, fold, is_true, lanewise};
use crate::foreign::Builtin;
use crate::foreign::callee::{Callee, Lanes, require};
use brilgpu_ir::build::{Builder, Operand};
use brilgpu_ir::{Opcode, Type};

/// Whether the result is what a test of the first parameter gives.
pub fn gives_truths(callee: &Callee) -> bool {
    let (Some(&tested), Some(result)) = (callee.params.first(), callee.result) else {
        return false;
    };
    match result.count {
        _ if callee.is_spirv() => result.ty.is_int() || result.ty == Type::BOOL,
        1 => result == Lanes::I32,
        _ => result == tested.as_integers(),
    }
}

pub fn test(
    result: Lanes,
    holds: impl Fn(&mut Builder, &[&Operand]) -> Operand + 'static,
) -> Builtin {
    each_lane(result, move |b, args| {
        let truth = holds(b, args);
        b.resize(&truth, result.ty, result.count > 1)
    })
}

/// Compares two pairs of the operands, and joins the answers.
fn two_comparisons(
    callee: &Callee,
    compare: Opcode,
    pairs: [[usize; 2]; 2],
    join: Opcode,
) -> Option<Builtin> {
    lanewise::type_for(callee, compare)?;
    Some(test(callee.result?, move |b, args| {
        let answers = pairs.map(|pair| b.op(compare, pair.map(|index| args[index])));
        b.op(join, &answers)
    }))
}

pub fn less_or_greater(callee: &Callee) -> Option<Builtin> {
    two_comparisons(callee, Opcode::Flt, [[0, 1], [1, 0]], Opcode::Or)
}

pub fn ordered(callee: &Callee) -> Option<Builtin> {
    two_comparisons(callee, Opcode::Feq, [[0, 0], [1, 1]], Opcode::And)
}

pub fn unordered(callee: &Callee) -> Option<Builtin> {
    two_comparisons(callee, Opcode::Fne, [[0, 0], [1, 1]], Opcode::Or)
}

/// `any` and `all`. OpenCL C tests each lane's top bit, and SPIR-V's lanes are truths.
pub fn across_lanes(callee: &Callee, join: Opcode) -> Option<Builtin> {
    let (&[lanes], result, is_spirv) = (&callee.params[..], callee.result?, callee.is_spirv())
    else {
        return None;
    };
    require(callee.is_truth(result) && (lanes.ty.is_int() || is_spirv && lanes.ty == Type::BOOL))?;
    Some(Builtin::new(move |b, args| {
        let holds = |lane| if is_spirv { is_true(b, lane) } else { b.with(Opcode::Lt, lane, 0) };
        let truths: Vec<_> = args[0].parts.iter().map(holds).collect();
        let joined = fold(b, join, &truths);
        Ok(vec![b.resize(&joined, result.ty, false)])
    }))
}

pub fn select(callee: &Callee) -> Option<Builtin> {
    let result = callee.result.filter(|result| result.is_number())?;
    require(callee.params == [result, result, result.as_integers()])?;
    Some(each_lane(result, move |b, args| {
        let takes_second =
            b.with(if result.count > 1 { Opcode::Lt } else { Opcode::Ne }, args[2], 0);
        b.op(Opcode::Select, [&takes_second, args[1], args[0]])
    }))
}

pub fn select_float_bits(callee: &Callee) -> Option<Builtin> {
    let result = callee.result.filter(|result| result.ty.is_float())?;
    require(callee.params == [result; 3])?;
    Some(each_lane(result, move |b, args| {
        let bits = [0, 1, 2].map(|index| b.reinterpret(args[index], result.as_integers().ty));
        let chosen = b.op(Opcode::Bitselect, &bits);
        b.reinterpret(&chosen, result.ty)
    }))
}

/// Each bit of a lane's index halves the candidates, so its higher bits are ignored.
pub fn shuffle(callee: &Callee, inputs: usize) -> Option<Builtin> {
    let (result, &source) = (callee.result?, callee.params.first()?);
    let signature = [vec![source; inputs], vec![result.as_integers()]].concat();
    require(callee.params == signature && source.is_number() && source.ty == result.ty)?;
    require([source, result].iter().all(|lanes| lanes.count > 1 && lanes.count != 3))?;
    Some(Builtin::new(move |b, args| {
        let pick = |index: &Operand| {
            let mut candidates: Vec<_> =
                args[..inputs].iter().flat_map(|arg| arg.parts.clone()).collect();
            for bit in 0..candidates.len().ilog2() {
                let bit = b.with(Opcode::And, index, 1 << bit);
                let is_odd = is_true(b, &bit);
                let choose = |pair: &[Operand]| b.op(Opcode::Select, [&is_odd, &pair[1], &pair[0]]);
                candidates = candidates.chunks(2).map(choose).collect();
            }
            candidates.remove(0)
        };
        Ok(args[inputs].parts.iter().map(pick).collect())
    }))
}
