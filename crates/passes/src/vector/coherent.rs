//! Adds an unmasked path for when all lanes agree on a branch, as they nearly always do on a
//! bounds test.
//!
//! ```text
//! br c .body .done;
//! =>  all: bool = lanes.all c;  br all .copy_of_body .mixed;  .mixed: br c .body .done;
//! ```

use super::coherent_loops::Candidate;
use super::{Tile, counts};
use crate::analysis::{Cfg, Divergence, Loops, Scope};
use crate::scalar::normalise;
use crate::ssa::{Block, Copier, Cursor, Edge, Exit, Function};
use brilgpu_ir::Opcode;
use cranelift_entity::EntitySet;

/// How many nested branches and loops get a path of their own.
const MAX_NESTING: usize = 5;
const MAX_COUNTS: usize = 3;
const MAX_COPIED: usize = 1500;

pub(super) fn add_unmasked_paths(function: &mut Function, tile: Tile, scope: Scope) {
    // Copies may double a region, and add more than that to a small one.
    let mut budget = Cfg::new(function).insts(function).count().min(MAX_COPIED) + 200;
    let mut mixed_paths = EntitySet::new();
    let (mut rounds_left, mut counts_left) = (MAX_NESTING, MAX_COUNTS);
    while rounds_left > 0 {
        normalise(function);
        let cfg = Cfg::new(function);
        let divergence = Divergence::new(function, &cfg, scope);
        let budget_before = budget;
        let (loops, mut copied) = (Loops::new(&cfg), EntitySet::new());
        let size_from = |block: Block| -> usize {
            cfg.dominated_by(block).iter().map(|&block| function[block].insts.len()).sum()
        };
        let run = tile.row_length();
        let count = counts::find_counts(function, &cfg, &loops, &divergence, run).into_iter().find(
            |&(block, _)| {
                divergence.pending(block).is_empty()
                    && !mixed_paths.contains(block)
                    && size_from(block) <= MAX_COPIED
            },
        );
        if let Some((block, count)) = count.filter(|_| counts_left > 0) {
            // The loops that it counts have been unrolled, and are worth their own copies.
            (budget, counts_left) = (budget + size_from(block), counts_left - 1);
            mixed_paths.extend(counts::add_path(function, block, count));
            continue;
        }
        rounds_left -= 1;
        // Loops first: the branches that leave one are not the kind to copy what follows.
        for id in
            loops.all().filter(|&id| !mixed_paths.contains(loops[id].header)).collect::<Vec<_>>()
        {
            let blocks = &loops[id].blocks;
            let size: usize = blocks.iter().map(|&block| function[block].insts.len() + 1).sum();
            if size <= budget
                && !blocks.iter().any(|&block| copied.contains(block))
                && let Some(candidate) = Candidate::new(function, &cfg, &loops, &divergence, id)
            {
                mixed_paths.extend(candidate.add_unmasked_copy(function));
                budget -= size;
                copied.extend(blocks.iter().copied());
                mixed_paths.extend(blocks.iter().copied());
            }
        }
        if !copied.is_empty() {
            continue;
        }
        for &block in cfg.order() {
            let all_here = divergence.pending(block).is_empty();
            let leaves_loop = loops
                .innermost(block)
                .is_some_and(|id| function.successors(block).any(|to| !loops.contains(id, to)));
            if !all_here
                || leaves_loop
                || !divergence.splits(&function[block].exit)
                || mixed_paths.contains(block)
            {
                continue;
            }
            let targets = function.successors(block).enumerate();
            let sized = targets.filter_map(|(side, target)| {
                Some((size_if_worth_copying(function, &cfg, target)?, side))
            });
            if let Some((size, side)) = sized.filter(|&(size, _)| size <= budget).max() {
                budget -= size;
                mixed_paths.insert(add_path(function, &cfg, block, side));
            }
        }
        if budget == budget_before {
            break;
        }
    }
}

/// Only memory accesses cost more under a mask.
fn size_if_worth_copying(function: &Function, cfg: &Cfg, target: Block) -> Option<usize> {
    let insts = || cfg.dominated_by(target).iter().flat_map(|&block| &function[block].insts);
    let accesses =
        insts().any(|&value| function[value].is(Opcode::Load) || function[value].is(Opcode::Store));
    (cfg.predecessors(target).len() == 1 && accesses).then(|| insts().count())
}

/// Returns the block that now has the original branch.
fn add_path(function: &mut Function, cfg: &Cfg, block: Block, side: usize) -> Block {
    let exit = std::mem::take(&mut function[block].exit);
    let (condition, edge) = (exit.operand().expect("it branches"), exit.edges()[side].clone());
    let all = Cursor::new(function, block).every_lane_is(condition, side == 0);
    let copy = Copier::duplicate(function, cfg.dominated_by(edge.to)).block(edge.to);
    let mixed = function.add_block_with(exit);
    function[block].exit = Exit::Branch(all, [Edge { to: copy, ..edge }, mixed.into()]);
    mixed
}
