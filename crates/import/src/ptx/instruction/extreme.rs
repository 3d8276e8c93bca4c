//! `min` and `max` of floats, with two operands or three.

use super::float::{Finish, nan_if_any};
use super::form::Form;
use crate::Refusable;
use crate::ptx::operands::as_integer;
use crate::ptx::translator::Translator;
use crate::ptx::types::Ty;
use brilgpu_ir::build::{Builder, Operand};
use brilgpu_ir::{Opcode, Type};

pub fn extreme(t: &mut Translator, form: &mut Form, ty: Ty) -> Refusable<()> {
    let finish =
        Finish { flushes: Finish::flushes(t, form, ty.lane() == Type::F32), ..Finish::default() };
    let is_min = form.name == "min";
    let count = if form.args.len() == 4 { 3 } else { 2 };
    let (keeps_nan, drops_signs) = (form.has("NaN"), form.has("abs"));
    let joins_signs = drops_signs && count == 2 && form.has("xorsign");
    t.lanewise(ty, form.with_sources(count)?, |b, given| {
        let prepare = |x| {
            let x = finish.operand(b, x);
            if drops_signs { b.op(Opcode::Fabs, [&x]) } else { x }
        };
        let operands: Vec<Operand> = given.iter().map(prepare).collect();
        let mut result = operands[1..]
            .iter()
            .fold(operands[0].clone(), |x, y| ordered_extreme(b, is_min, &x, y));
        if joins_signs {
            let bits = [0, 1].map(|index| as_integer(b, &given[index]));
            let sign = b.op(Opcode::Xor, &bits);
            let sign = b.reinterpret(&sign, result.ty);
            let signed = b.op(Opcode::Copysign, [&result, &sign]);
            result = nan_if_any(b, &[result], &signed);
        }
        if keeps_nan { nan_if_any(b, &operands, &result) } else { result }
    })
}

/// PTX has -0 below +0, where Bril leaves the choice open.
fn ordered_extreme(b: &mut Builder, is_min: bool, x: &Operand, y: &Operand) -> Operand {
    let (choose, merge) =
        if is_min { (Opcode::Fmin, Opcode::Or) } else { (Opcode::Fmax, Opcode::And) };
    let chosen = b.op(choose, [x, y]);
    let is_not_zero = |x: &Operand| x.bits.is_some_and(|bits| x.ty.repr().wrap(bits << 1) != 0);
    if is_not_zero(x) || is_not_zero(y) {
        return chosen;
    }
    let (are_equal, bits) = (b.op(Opcode::Feq, [x, y]), [x, y].map(|number| as_integer(b, number)));
    let merged = b.op(merge, &bits);
    let merged = b.reinterpret(&merged, x.ty);
    b.op(Opcode::Select, [&are_equal, &merged, &chosen])
}
