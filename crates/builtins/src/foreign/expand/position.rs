//! Where a work-item is in its launch.

use crate::foreign::Builtin;
use crate::foreign::callee::{Callee, Lanes, require};
use brilgpu_ir::build::{Builder, Operand};
use brilgpu_ir::opcode::Variant;
use brilgpu_ir::{Op, Opcode, Type};

pub fn along(b: &mut Builder, code: Opcode, axis: u8, ty: Type) -> Operand {
    b.op_as(Op::new(code, Variant::Axis(axis)), ty, [])
}

/// The axis is an argument or a suffix of the name, or else the result has all three.
pub fn per_axis(callee: &Callee, code: Opcode) -> Option<Builtin> {
    let Lanes { ty, count } = callee.result.filter(|result| Lanes::one(result.ty).is_size())?;
    Some(match (&callee.params[..], callee.name.axis, count) {
        ([Lanes::I32], None, 1) => {
            Builtin::new(move |b, args| Ok(vec![along_given(b, code, &args[0].parts[0], ty)]))
        }
        ([], Some(axis), 1) => Builtin::new(move |b, _| Ok(vec![along(b, code, axis, ty)])),
        ([], None, 3) if callee.is_spirv() => {
            Builtin::new(move |b, _| Ok((0..3).map(|axis| along(b, code, axis, ty)).collect()))
        }
        _ => return None,
    })
}

/// Past the third axis, a size is 1 and a place is 0.
pub fn along_given(b: &mut Builder, code: Opcode, given: &Operand, ty: Type) -> Operand {
    if let Some(axis @ 0..3) = given.bits {
        return along(b, code, axis as u8, ty);
    }
    let is_size = matches!(code, Opcode::GlobalSize | Opcode::LocalSize | Opcode::NumGroups);
    let beyond = b.int(ty, is_size.into());
    (0..3).fold(beyond, |otherwise, axis| {
        let (is_this, value) = (b.with(Opcode::Eq, given, axis.into()), along(b, code, axis, ty));
        b.op(Opcode::Select, [&is_this, &value, &otherwise])
    })
}

pub fn number(
    callee: &Callee,
    write: impl Fn(&mut Builder, Type) -> Operand + 'static,
) -> Option<Builtin> {
    let result = callee.result.filter(|result| result.is_size())?;
    require(callee.params.is_empty())?;
    Some(Builtin::new(move |b, _| Ok(vec![write(b, result.ty)])))
}

/// Counts places in x-then-y-then-z order, in a box with the sizes that `size` gives.
pub fn flatten(b: &mut Builder, places: &[Operand], size: Opcode) -> Operand {
    let last = places.len() - 1;
    (0..last).rev().fold(places[last].clone(), |outer, axis| {
        let size = along(b, size, axis as u8, outer.ty);
        let before = b.op(Opcode::Mul, [&outer, &size]);
        b.op(Opcode::Add, [&before, &places[axis]])
    })
}

pub fn local_index(b: &mut Builder, ty: Type) -> Operand {
    let places = [0, 1, 2].map(|axis| along(b, Opcode::LocalId, axis, ty));
    flatten(b, &places, Opcode::LocalSize)
}

pub fn global_index(b: &mut Builder, ty: Type) -> Operand {
    let places = [0, 1, 2].map(|axis| {
        let terms = [Opcode::GlobalId, Opcode::GlobalOffset].map(|code| along(b, code, axis, ty));
        b.op(Opcode::Sub, &terms)
    });
    flatten(b, &places, Opcode::GlobalSize)
}

pub fn group_items(b: &mut Builder, ty: Type) -> Operand {
    let sizes = [0, 1, 2].map(|axis| along(b, Opcode::LocalSize, axis, ty));
    super::fold(b, Opcode::Mul, &sizes)
}

/// The last subgroup of a group may be short.
pub fn subgroup_members(b: &mut Builder, ty: Type) -> Operand {
    let [id, full] = [Opcode::SubgroupId, Opcode::SubgroupSize].map(|code| b.op_as(code, ty, []));
    let (items, earlier) = (group_items(b, ty), b.op(Opcode::Mul, [&id, &full]));
    let left = b.op(Opcode::Sub, [&items, &earlier]);
    b.op(Opcode::Umin, [&full, &left])
}
