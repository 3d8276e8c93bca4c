//! The questions about a launch that a GPU has no register for.

use super::{Family, Gpu, Hidden, Interface, Launcher};
use crate::ssa::{Cursor, Function, Rewrite, Value, expand};
use brilgpu_ir::{Op, Opcode, Type};

pub(crate) fn lower_positions(function: &mut Function, interface: &mut Interface, gpu: &Gpu) {
    let (is_ours, is_opencl) = (gpu.launcher == Launcher::Runtime, gpu.family == Family::OpenCl);
    // An OpenCL subgroup may end with its row, so all the items go in one.
    let is_in_one_row = is_ours && is_opencl && interface.signature.subgroup_size.is_some();
    let rows = interface.signature.group_size.filter(|_| is_in_one_row);
    expand(function, |cursor, op, value| {
        let mut hidden = |wanted| interface.hidden(cursor.function, wanted);
        let answer = match (op.code, rows) {
            (Opcode::GlobalOffset, _) if is_ours || !is_opencl => hidden(Hidden::Offset(op.axis())),
            (Opcode::SharedDynamicBytes, _) if is_ours || gpu.passes_shared() => {
                hidden(Hidden::DynamicSharedBytes)
            }
            (Opcode::NumAxes, _) if !is_opencl && gpu.family != Family::Hsa => axes_needed(cursor),
            // `build` was given no value, so it stays a parameter.
            (Opcode::Specialize, _) => return Rewrite::With(cursor.function[value].args[0]),
            (Opcode::LocalId, Some(sizes)) => from_one_row(cursor, op, sizes),
            _ => return Rewrite::Keep,
        };
        Rewrite::With(cursor.resize(Opcode::Zext, answer, cursor.ty(value)))
    });
    if let Some(sizes) = rows {
        interface.signature.group_size = Some([sizes.iter().product(), 1, 1]);
    }
}

/// A CUDA or HIP launch always has three axes, so those of size 1 at the end are not counted.
fn axes_needed(cursor: &mut Cursor) -> Value {
    let one = cursor.constant(Type::I32, 1);
    (1..3).fold(one, |fewer, axis| {
        let [groups, items] =
            [Opcode::NumGroups, Opcode::LocalSize].map(|code| cursor.position(code, axis));
        let either = cursor.binary(Opcode::Or, groups, items);
        let (is_used, count) =
            (cursor.test(Opcode::Ne, either, 1), cursor.constant(Type::I32, axis as u64 + 1));
        cursor.compute(Opcode::Select, Type::I32, &[is_used, count, fewer])
    })
}

fn from_one_row(cursor: &mut Cursor, op: Op, sizes: [u64; 3]) -> Value {
    let item = cursor.position(Opcode::LocalId, 0);
    let rest = cursor.with(Opcode::Udiv, item, sizes[..op.axis()].iter().product());
    match sizes[op.axis() + 1..].iter().product() {
        1u64 => rest,
        _ => cursor.with(Opcode::Urem, rest, sizes[op.axis()]),
    }
}

impl Cursor<'_> {
    pub(super) fn local_size(&mut self, sizes: Option<[u64; 3]>, axis: usize) -> Value {
        match sizes {
            Some(sizes) => self.constant(Type::I32, sizes[axis]),
            None => self.position(Opcode::LocalSize, axis),
        }
    }

    /// The item's number in its group, in x-then-y-then-z order.
    pub(super) fn item(&mut self, sizes: Option<[u64; 3]>) -> Value {
        let zero = self.constant(Type::I32, 0);
        let axes = (0..3).rev().filter(|&axis| sizes.is_none_or(|sizes| sizes[axis] > 1));
        axes.fold(zero, |outer, axis| {
            let (size, id) = (self.local_size(sizes, axis), self.position(Opcode::LocalId, axis));
            let before = self.binary(Opcode::Mul, outer, size);
            self.binary(Opcode::Add, id, before)
        })
    }
}
