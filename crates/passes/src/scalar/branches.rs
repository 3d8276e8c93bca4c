//! Joins a block to its only predecessor, and steps over blocks that only jump.
//!
//! A block with several predecessors always stays. It may be a loop's header, and dropping it
//! could merge two loops, which changes what "the same iteration" means to a subgroup operation.

use crate::analysis::Cfg;
use crate::ssa::{Block, Exit, Function};
use cranelift_entity::EntitySet;

/// Returns whether anything changed.
pub(super) fn merge_blocks(function: &mut Function) -> bool {
    let cfg = Cfg::new(function);
    // Folding removes the parameters of a block with one predecessor.
    let is_plain = |function: &Function, block: Block| {
        cfg.predecessors(block).len() == 1 && function[block].params.is_empty()
    };
    let mut gone = EntitySet::new();
    for &block in cfg.order() {
        if gone.contains(block) {
            continue;
        }
        while let Exit::Jump(edge) = &function[block].exit
            && is_plain(function, edge.to)
        {
            let next = edge.to;
            let absorbed = std::mem::take(&mut function[next]);
            function[block].insts.extend(absorbed.insts);
            function[block].exit = absorbed.exit;
            gone.insert(next);
        }
        for index in 0..function[block].exit.edges().len() {
            let next = function[block].exit.edges()[index].to;
            if let Exit::Jump(onward) = function[next].exit.clone()
                && is_plain(function, next)
                && function[next].insts.is_empty()
            {
                function[block].exit.edges_mut()[index] = onward;
                gone.insert(next);
            }
        }
    }
    !gone.is_empty()
}
