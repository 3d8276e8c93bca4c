//! Adds barriers where many regions would otherwise each get a copy of the rest of the kernel,
//! as after a long run of barriers that may be skipped. Without them, size is quadratic.
//!
//! An extra barrier is harmless where every item that is left passes in step.

use crate::analysis::{Cfg, Divergence, Loops};
use crate::ssa::{Block, Function, Inst};
use brilgpu_ir::Opcode;
use cranelift_entity::SecondaryMap;
use std::collections::BTreeSet;

const MAX_COPIES: usize = 4;

pub(super) fn add_barriers(function: &mut Function, divergence: &Divergence) {
    let waits = |function: &Function, block: Block| {
        function[block].insts.iter().any(|&value| function[value].is(Opcode::Barrier))
    };
    // Past a barrier that only some reach, items are no longer in step anywhere.
    let in_step = |function: &Function, block| divergence.is_reached_by_all_left(function, block);
    if !divergence.order.iter().all(|&block| !waits(function, block) || in_step(function, block)) {
        return;
    }
    let cfg = Cfg::new(function);
    let loops = Loops::new(&cfg);
    // The regions that leave each block, each named by the block it starts in.
    let mut leaving = SecondaryMap::<Block, BTreeSet<Block>>::new();
    for &block in &divergence.order {
        let mut regions: BTreeSet<Block> =
            cfg.predecessors(block).iter().flat_map(|&from| &leaving[from]).copied().collect();
        if let Some(id) = loops.innermost(block).filter(|_| loops.is_header(block)) {
            regions.extend(loops[id].blocks.iter().rfind(|&&inside| waits(function, inside)));
        }
        let is_last = function.successors(block).next().is_none();
        if regions.len() > MAX_COPIES
            && in_step(function, block)
            && !loops.is_header(block)
            && !is_last
        {
            let barrier = function.create(Inst::effect(Opcode::Barrier, &[]));
            function[block].insts.insert(0, barrier);
        }
        let starts_here = waits(function, block) || block == function.entry;
        leaving[block] = if starts_here {
            [block].into()
        } else {
            regions.into_iter().take(MAX_COPIES + 1).collect()
        };
    }
}
