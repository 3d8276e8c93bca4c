//! Copies one region out of a kernel whose values cross blocks only through variables.
//!
//! A region that starts inside loops first finishes their current iterations, and that part gets
//! copies of its own. So every loop in a region is entered at its header, as in the kernel, and
//! the items of a subgroup still meet in the same iteration.

use super::DONE;
use crate::analysis::{Loop, Loops, Origin};
use crate::ssa::{Block, Copier, Exit, Function, Inst, Kind, Slot, Variable, promote};
use brilgpu_ir::Type;
use rustc_hash::FxHashMap;

/// A value that lives across a barrier.
pub(super) struct Kept {
    pub variable: Variable,
    pub slot: Slot,
    pub ty: Type,
    pub origin: Origin,
}

pub(super) struct Extractor<'a> {
    kernel: &'a Function,
    loops: Loops,
    /// Each region's first block, and what it is handed.
    starts: &'a [(Block, Vec<Kept>)],
    region_at: FxHashMap<Block, usize>,
}

/// A block of the kernel, and how many of the loops around the region's start are still in the
/// iteration that the barrier interrupted.
type Stage = (Block, usize);

impl<'a> Extractor<'a> {
    pub fn new(kernel: &'a Function, loops: Loops, starts: &'a [(Block, Vec<Kept>)]) -> Self {
        let region_at = starts.iter().enumerate().map(|(index, start)| (start.0, index)).collect();
        Self { kernel, loops, starts, region_at }
    }

    pub fn region(&self, index: usize, max_size: usize) -> Option<Function> {
        let (start, handed) = &self.starts[index];
        let mut region = self.kernel.sibling();
        let entry = region.entry;
        for kept in handed {
            let value = region.append(
                entry,
                Inst::new(Kind::Restore(kept.slot, kept.origin), Some(kept.ty), &[]),
            );
            region.write(entry, kept.variable, value);
        }
        let mut interrupted: Vec<Loop> = self.loops.around(*start).collect();
        interrupted.reverse();
        let first = Copier::import(&mut region, self.kernel, &[*start]).block(*start);
        region[entry].exit = Exit::jump(first);
        let mut copies = FxHashMap::<Stage, Block>::default();
        let mut work = vec![((*start, interrupted.len()), first)];
        while let Some(((original, depth), copy)) = work.pop() {
            for (side, target) in self.kernel.successors(original).enumerate() {
                let next_region = self.region_at.get(&target);
                let stays_in = |&&id: &&Loop| {
                    self.loops.contains(id, target) && self.loops[id].header != target
                };
                let depth = interrupted[..depth].iter().take_while(stays_in).count();
                let stage = (target, if next_region.is_some() { 0 } else { depth });
                let to = *copies.entry(stage).or_insert_with(|| match next_region {
                    Some(&next) => self.wait(&mut region, next),
                    None => {
                        let fresh =
                            Copier::import(&mut region, self.kernel, &[target]).block(target);
                        work.push((stage, fresh));
                        fresh
                    }
                });
                region[copy].exit.edges_mut()[side].to = to;
            }
            if let Exit::Return(_) = region[copy].exit {
                region[copy].exit = Exit::Return(Some(region.constant(Type::I32, DONE)));
            }
            if region.values_made() > 4 * max_size {
                return None;
            }
        }
        promote(&mut region);
        Some(region)
    }

    /// A block that saves what region `next` is handed, and names it as the result.
    fn wait(&self, region: &mut Function, next: usize) -> Block {
        let result = region.constant(Type::I32, next as u64);
        let block = region.add_block_with(Exit::Return(Some(result)));
        for kept in &self.starts[next].1 {
            let value = region.read(block, kept.variable, kept.ty);
            region.append(block, Inst::new(Kind::Save(kept.slot), None, &[value]));
        }
        block
    }
}
