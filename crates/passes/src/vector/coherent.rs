//! Adds an unmasked path for when all lanes agree on a branch, as they nearly always do on a
//! bounds test.
//!
//! ```text
//! br c .body .done;
//! =>  all: bool = lanes.all c;  br all .copy_of_body .mixed;  .mixed: br c .body .done;
//! ```

use crate::analysis::{Cfg, Divergence, Scope};
use crate::scalar::normalise;
use crate::ssa::{Block, Copier, Edge, Exit, Function, Inst, Kind};
use brilgpu_ir::{Opcode, Type};
use cranelift_entity::EntitySet;

/// How many nested branches get a path of their own.
const MAX_NESTING: usize = 3;

pub(super) fn add_unmasked_paths(function: &mut Function, scope: Scope) {
    // Copies may double a region, and add more than that to a small one.
    let mut budget = Cfg::new(function).insts(function).count() + 200;
    let mut mixed_paths = EntitySet::new();
    for _ in 0..MAX_NESTING {
        normalise(function);
        let cfg = Cfg::new(function);
        let divergence = Divergence::new(function, &cfg, scope);
        let budget_before = budget;
        for &block in cfg.order() {
            let all_here = divergence.pending(block).is_empty();
            if !all_here || !divergence.splits(&function[block].exit) || mixed_paths.contains(block)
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
    let (mut taken, edge) = (exit.operand().expect("it branches"), exit.edges()[side].clone());
    if side == 1 {
        taken = function.compute(block, Opcode::Not, Type::BOOL, &[taken]);
    }
    let all = function.append(block, Inst::new(Kind::EveryLane, Some(Type::BOOL), &[taken]));
    let copy = Copier::duplicate(function, cfg.dominated_by(edge.to)).block(edge.to);
    let mixed = function.add_block_with(exit);
    function[block].exit = Exit::Branch(all, [Edge { to: copy, ..edge }, mixed.into()]);
    mixed
}
