//! `barrier.joint`, at which a group may wait in several places at once.
//!
//! Nearly always it does not, and each is then a plain `barrier`. Otherwise the CPU needs the
//! kernel as a loop around one barrier, which [`rejoin`](super::rejoin()) makes.

use crate::analysis::{Cfg, Divergence, Scope};
use crate::scalar::normalise;
use crate::ssa::{Block, Function, Inst, Kind, Value};
use brilgpu_ir::{Opcode, Target};
use cranelift_entity::EntitySet;

/// Says whether there were any. A GPU's barrier takes items from anywhere, or is made to.
pub(crate) fn make_barriers_plain(function: &mut Function) -> bool {
    let all = Cfg::new(function).insts(function).map(|(_, value)| value).collect::<Vec<_>>();
    let joint: Vec<Value> =
        all.into_iter().filter(|&value| function[value].is(Opcode::JointBarrier)).collect();
    for &value in &joint {
        let Inst { kind, args, .. } = &mut function[value];
        *kind = Kind::Op(Opcode::Barrier.into(), Target::None);
        args.clear();
    }
    !joint.is_empty()
}

/// Whether some items may be at one barrier while the next that others come to is another.
pub(crate) fn may_wait_apart(function: &Function) -> bool {
    let mut function = function.clone();
    normalise(&mut function);
    let (cfg, no_slots) = (Cfg::new(&function), EntitySet::new());
    let divergence = Divergence::new(&function, &cfg, Scope::group(&function, &no_slots));
    let waits = |block: Block| {
        function[block].insts.iter().any(|&value| function[value].is(Opcode::Barrier))
    };
    // Items that stay behind fall out of step, so any barrier ahead of them counts.
    let mut leads_to_barrier = EntitySet::new();
    let mut pending: Vec<Block> =
        cfg.order().iter().copied().filter(|&block| waits(block)).collect();
    while let Some(block) = pending.pop() {
        if leads_to_barrier.insert(block) {
            pending.extend_from_slice(cfg.predecessors(block));
        }
    }
    let mut elsewhere = cfg
        .order()
        .iter()
        .filter(|&&block| waits(block))
        .flat_map(|&block| divergence.pending(block));
    elsewhere.any(|&place| leads_to_barrier.contains(divergence.order[place]))
}
