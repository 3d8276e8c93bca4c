//! Puts regions back together as an ordinary kernel, so that the interpreter can run the result of
//! splitting: a loop that runs one region, then waits at the only barrier.

use super::{DONE, Regions};
use crate::analysis::Cfg;
use crate::ssa::{Array, Copier, Edge, Exit, Function, Inst, Kind, Slot, Value};
use brilgpu_ir::{Opcode, Space, Type};
use cranelift_entity::{EntityRef, PrimaryMap};

/// The result may hold several copies of an array's instruction, as after inlining.
pub(crate) fn rejoin(regions: &Regions) -> Function {
    let mut kernel = regions.functions[0].sibling();
    let entry = kernel.entry;
    let one = kernel.constant(Type::INT, 1);
    let mut homes = PrimaryMap::<Slot, Value>::new();
    for (slot, ty) in &regions.slots {
        // Numbered from the top, clear of the kernel's own arrays.
        let array =
            Kind::Array(Opcode::AllocPrivate.into(), Array::new(i32::MAX as usize - slot.index()));
        homes
            .push(kernel.append(entry, Inst::new(array, Some(ty.pointer(Space::Private)), &[one])));
    }
    let [dispatch, after, wait, finish] = [(); 4].map(|()| kernel.add_block());
    let (current, next) =
        (kernel.add_param(dispatch, Type::I32), kernel.add_param(after, Type::I32));
    let (first, done) = (kernel.constant(Type::I32, 0), kernel.constant(Type::I32, DONE));
    kernel[entry].exit = Exit::Jump(Edge { to: dispatch, args: vec![first] });
    let has_returned = kernel.compute(after, Opcode::Eq, Type::BOOL, &[next, done]);
    kernel[after].exit = Exit::branch(has_returned, finish, wait);
    kernel.append(wait, Inst::effect(Opcode::Barrier, &[]));
    kernel[wait].exit = Exit::Jump(Edge { to: dispatch, args: vec![next] });
    let mut test = dispatch;
    for (number, region) in regions.functions.iter().enumerate() {
        let cfg = Cfg::new(region);
        let copier = Copier::import(&mut kernel, region, cfg.order());
        for block in cfg.order().iter().map(|&block| copier.block(block)) {
            for value in kernel[block].insts.clone() {
                kernel[value] = match kernel[value].kind {
                    Kind::Restore(slot, _) => {
                        Inst::compute(Opcode::Load, regions.slots[slot], &[homes[slot]])
                    }
                    Kind::Save(slot) => {
                        Inst::effect(Opcode::Store, &[homes[slot], kernel[value].args[0]])
                    }
                    _ => continue,
                };
            }
            if let Some(result) = kernel[block].exit.result() {
                kernel[block].exit = Exit::Jump(Edge { to: after, args: vec![result] });
            }
        }
        let (number, otherwise) = (kernel.constant(Type::I32, number as u64), kernel.add_block());
        let is_current = kernel.compute(test, Opcode::Eq, Type::BOOL, &[current, number]);
        kernel[test].exit = Exit::branch(is_current, copier.block(region.entry), otherwise);
        test = otherwise;
    }
    kernel
}
