//! Bounds on floats that have been clamped, which settle some tests. Chiefly, a product that is
//! known to be small lets a sum in a directed rounding drop its slow path.

use crate::ssa::{Function, Value};
use brilgpu_ir::eval::to_f64;
use brilgpu_ir::{Opcode, Type};

const MAX_DEPTH: u32 = 6;

/// Whether `left` is certainly less than `right`, and so neither is a NaN.
pub(super) fn is_always_less(function: &Function, left: Value, right: Value) -> bool {
    let bounds = || Some((range(function, right, 0)?, range(function, left, MAX_DEPTH)?));
    bounds().is_some_and(|([least, _], [_, most])| most < least)
}

/// The least and the greatest that an `f32` can be, if it cannot be a NaN.
fn range(function: &Function, value: Value, depth: u32) -> Option<[f32; 2]> {
    use Opcode::*;
    let inst = Some(&function[value]).filter(|inst| inst.ty == Some(Type::F32))?;
    if let Some(bits) = function.bits(value) {
        return Some([to_f64(Type::F32.repr(), bits) as f32; 2]).filter(|[x, _]| !x.is_nan());
    }
    let (op, depth) = (inst.op()?, depth.checked_sub(1)?);
    let of = |index: usize| range(function, inst.args[index], depth);
    match op.code {
        Select => {
            let test = &function[inst.args[0]];
            let takes_greater = test.is(Fgt) && test.args[..] == inst.args[1..];
            takes_greater.then_some([of(2)?[0], f32::INFINITY])
        }
        Fmin => of(0).zip(of(1)).map(|(x, y)| [x[0].min(y[0]), x[1].min(y[1])]),
        Fneg => of(0).map(|[least, most]| [-most, -least]),
        Fabs => of(0).map(|[least, most]| [0.0, most.max(-least)]),
        // Rounding to nearest keeps the order of products.
        Fmul if op == Fmul.into() => {
            let (x, y) = (of(0)?, of(1)?);
            let ends = [x[0] * y[0], x[0] * y[1], x[1] * y[0], x[1] * y[1]];
            let [least, most] =
                [f32::min, f32::max].map(|pick| ends.into_iter().fold(ends[0], pick));
            ends.iter().all(|end| end.is_finite()).then_some([least, most])
        }
        _ => None,
    }
}
