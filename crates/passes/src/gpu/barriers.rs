//! Barriers that only some items come to, or not all together.
//!
//! Where lanes run in step, a barrier in one arm of a branch does not wait for the other arm, and
//! OpenCL leaves it undefined. So such a kernel becomes a loop around a single barrier, in which
//! items that have returned go on waiting until all have.
//!
//! ```text
//! br c .done .on;  .on: barrier;  store p x;  .done: ret;
//! =>  .round: if alive { flag = round };  barrier;  if flag != round { ret };  …
//! ```

use crate::analysis::{Cfg, Divergence, Scope};
use crate::scalar::normalise;
use crate::split::{Regions, rejoin_into};
use crate::ssa::{Array, Cursor, Function, Inst, Kind, Value};
use brilgpu_ir::{Op, Opcode, Space, Type, opcode};
use cranelift_entity::{EntityRef, EntitySet};

/// Those of the chosen instructions that only some items may come to, or not together.
pub(crate) fn reached_apart(
    function: &Function,
    is_chosen: impl Fn(Opcode) -> bool,
) -> EntitySet<Value> {
    let chosen = |function: &Function, cfg: &Cfg| -> Vec<_> {
        cfg.insts(function)
            .filter(|&(_, value)| function[value].opcode().is_some_and(&is_chosen))
            .collect()
    };
    if chosen(function, &Cfg::new(function)).is_empty() {
        return EntitySet::new();
    }
    // Instructions keep their numbers in the copy.
    let mut normal = function.clone();
    normalise(&mut normal);
    let (cfg, no_slots) = (Cfg::new(&normal), EntitySet::new());
    let divergence = Divergence::new(&normal, &cfg, Scope::group(&normal, &no_slots));
    let found = chosen(&normal, &cfg).into_iter();
    let mut divergent = EntitySet::new();
    divergent.extend(
        found.filter(|&(block, _)| !divergence.pending(block).is_empty()).map(|(_, value)| value),
    );
    divergent
}

pub(crate) fn converge_barriers(regions: &Regions) -> Function {
    let in_group = |code: Opcode| Op { scope: opcode::Scope::Group, ..code.into() };
    let mut kernel = regions.functions[0].sibling();
    let entry = kernel.entry;
    let mut cursor = Cursor::new(&mut kernel, entry);
    // Rounds use two flags in turn, so none is written before all have read it.
    let array = Kind::Array(Opcode::AllocShared.into(), Array::new(i32::MAX as usize));
    let [zero, one, two] = [0, 1, 2].map(|number| cursor.constant(Type::I32, number));
    let flags = cursor.add(Inst::new(array, Some(Type::I32.pointer(Space::Shared)), &[two]));
    for index in [zero, one] {
        let flag = cursor.binary(Opcode::Ptradd, flags, index);
        cursor.effect(in_group(Opcode::AtomicStore), &[flag, zero]);
    }
    cursor.effect(Opcode::Barrier, &[]);
    let rounds = cursor.variable(zero);
    rejoin_into(kernel, regions, |cursor, is_alive| {
        let previous = cursor.get(rounds, Type::I32);
        let round = cursor.with(Opcode::Add, previous, 1);
        cursor.set(rounds, round);
        let turn = cursor.with(Opcode::And, round, 1);
        let flag = cursor.binary(Opcode::Ptradd, flags, turn);
        cursor
            .when(is_alive, |cursor| cursor.effect(in_group(Opcode::AtomicStore), &[flag, round]));
        cursor.effect(Opcode::Barrier, &[]);
        let latest = cursor.compute(Opcode::Load, Type::I32, &[flag]);
        cursor.compute(Opcode::Eq, Type::BOOL, &[latest, round])
    })
}
