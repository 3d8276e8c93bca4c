//! Runs a loop without masks for as long as no lane wants to leave it.
//!
//! A copy of the loop goes first. When some lane would leave the copy, all start that iteration
//! again in the loop itself, so the iteration must have done nothing yet. At the end of an
//! iteration there is no need: those that stay go on to the next one there.
//!
//! ```text
//! .top: c: bool = lt i n;  br c .body .done;
//! =>  .copy: c: bool = lt i n;  all: bool = lanes.all c;  br all .copy_of_body .top;
//! ```

use crate::analysis::{Cfg, Divergence, Loop, Loops};
use crate::ssa::{Block, Copier, Cursor, Edge, Exit, Function, Value};
use brilgpu_ir::opcode::Effect;

/// A loop that all lanes enter together.
pub(super) struct Candidate {
    preheader: Block,
    latch: Block,
    blocks: Vec<Block>,
    /// Where lanes may part, and the side of that branch that stays in the loop.
    partings: Vec<(Block, usize)>,
}

impl Candidate {
    /// The function must be in normal form.
    pub fn new(
        function: &Function,
        cfg: &Cfg,
        loops: &Loops,
        divergence: &Divergence,
        id: Loop,
    ) -> Option<Self> {
        let (header, blocks) = (loops[id].header, &loops[id].blocks);
        let &[preheader, latch] = cfg.predecessors(header) else { return None };
        let (mut partings, mut has_acted) = (Vec::new(), false);
        for &block in blocks {
            let acts = |&value: &Value| {
                !function[value].is_arithmetic() && function[value].effect_kind() != Effect::Reads
            };
            has_acted |= function[block].insts.iter().any(acts);
            let is_in_step = cfg.dominates(block, latch) && loops.innermost(block) == Some(id);
            match function.successors(block).position(|to| !loops.contains(id, to)) {
                None => {}
                Some(_) if !is_in_step => return None,
                Some(_) if !divergence.splits(&function[block].exit) => {}
                Some(_) if has_acted && !ends_iteration(function, block, latch) => return None,
                Some(leaves) => partings.push((block, 1 - leaves)),
            }
        }
        (!partings.is_empty() && divergence.pending(preheader).is_empty()).then(|| Self {
            preheader,
            latch,
            blocks: blocks.clone(),
            partings,
        })
    }

    /// Returns the new blocks at which lanes are known to part.
    pub fn add_unmasked_copy(&self, function: &mut Function) -> Vec<Block> {
        let mut parting = Vec::new();
        let (header, copy) = (self.blocks[0], Copier::duplicate(function, &self.blocks));
        function.redirect(self.preheader, header, copy.block(header));
        let again = Edge { to: header, args: function[copy.block(header)].params.clone() };
        for (block, side) in self.partings.iter().map(|&(block, side)| (copy.block(block), side)) {
            let exit = function[block].exit.clone();
            let condition = exit.operand().expect("it branches");
            let all = Cursor::new(function, block).every_lane_is(condition, side == 0);
            let (stay, latch) = (exit.edges()[side].clone(), copy.block(self.latch));
            let mixed = if ends_iteration(function, block, latch) {
                let (mixed, onward) =
                    (function.add_block_with(exit), Copier::duplicate(function, &[latch]));
                function.redirect(mixed, latch, onward.block(latch));
                function.redirect(onward.block(latch), copy.block(header), header);
                parting.push(mixed);
                mixed.into()
            } else {
                again.clone()
            };
            function[block].exit = Exit::Branch(all, [stay, mixed]);
        }
        parting
    }
}

fn ends_iteration(function: &Function, block: Block, latch: Block) -> bool {
    function[latch].insts.is_empty() && function.successors(block).any(|to| to == latch)
}
