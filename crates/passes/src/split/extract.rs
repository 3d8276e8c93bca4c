//! Copies one region out of a kernel whose values cross blocks only through variables.
//!
//! A region that starts inside loops first finishes their current iterations, and that part gets
//! copies of its own. So every loop in a region is entered at its header, as in the kernel, and
//! the items of a subgroup still meet in the same iteration.

use super::DONE;
use crate::analysis::{Loop, Loops, Origin};
use crate::scalar::make_reducible;
use crate::ssa::{Block, Copier, Exit, Function, Inst, Kind, Slot, Variable, promote};
use brilgpu_ir::{Opcode, Type};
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

    pub fn region(&self, index: usize) -> Function {
        let mut region = self.kernel.sibling();
        let entry = region.entry;
        let mut interrupted: Vec<Loop> = self.loops.around(self.starts[index].0).collect();
        interrupted.reverse();
        self.copy(&mut region, &[(index, entry)], &interrupted, None);
        region
    }

    /// All the regions as one, which holds a single copy of the kernel and resumes wherever the
    /// slot `place` says. It follows a first region that only sets that slot. Its loops may be
    /// entered midway, so it has no iterations for subgroups to meet in.
    pub fn all_in_one(&self, place: Slot) -> [Function; 2] {
        let (mut first, mut region) = (self.kernel.sibling(), self.kernel.sibling());
        first.entry = self.wait(&mut first, 0, Some(place));
        let mut test = region.entry;
        let wanted = region
            .append(test, Inst::new(Kind::Restore(place, Origin::UNKNOWN), Some(Type::I32), &[]));
        let mut arms = Vec::new();
        for index in 1..self.starts.len() {
            let (number, arm, otherwise) =
                (region.constant(Type::I32, index as u64), region.add_block(), region.add_block());
            let is_wanted = region.compute(test, Opcode::Eq, Type::BOOL, &[wanted, number]);
            region[test].exit = Exit::branch(is_wanted, arm, otherwise);
            arms.push((index, arm));
            test = otherwise;
        }
        arms.push((0, test));
        self.copy(&mut region, &arms, &[], Some(place));
        make_reducible(&mut region);
        [first, region]
    }

    /// Has each arm restore what its region is handed, and go on into a copy of all that follows.
    fn copy(
        &self,
        region: &mut Function,
        arms: &[(usize, Block)],
        interrupted: &[Loop],
        place: Option<Slot>,
    ) {
        let mut work = Vec::new();
        for &(index, arm) in arms {
            let (start, handed) = &self.starts[index];
            for kept in handed {
                let value = region.append(
                    arm,
                    Inst::new(Kind::Restore(kept.slot, kept.origin), Some(kept.ty), &[]),
                );
                region.write(arm, kept.variable, value);
            }
            let first = Copier::import(region, self.kernel, &[*start]).block(*start);
            region[arm].exit = Exit::jump(first);
            work.push(((*start, interrupted.len()), first));
        }
        let mut copies = FxHashMap::<Stage, Block>::default();
        while let Some(((original, depth), copy)) = work.pop() {
            for (side, target) in self.kernel.successors(original).enumerate() {
                let next_region = self.region_at.get(&target);
                let stays_in = |&&id: &&Loop| {
                    self.loops.contains(id, target) && self.loops[id].header != target
                };
                let depth = interrupted[..depth].iter().take_while(stays_in).count();
                let stage = (target, if next_region.is_some() { 0 } else { depth });
                let to = *copies.entry(stage).or_insert_with(|| match next_region {
                    Some(&next) => self.wait(region, next, place),
                    None => {
                        let fresh = Copier::import(region, self.kernel, &[target]).block(target);
                        work.push((stage, fresh));
                        fresh
                    }
                });
                region[copy].exit.edges_mut()[side].to = to;
            }
            if let Exit::Return(_) = region[copy].exit {
                region[copy].exit = Exit::Return(Some(region.constant(Type::I32, DONE)));
            }
        }
        promote(region);
    }

    /// A block that saves what region `next` is handed, and names it: as the result, or in `place`.
    fn wait(&self, region: &mut Function, next: usize, place: Option<Slot>) -> Block {
        let (block, mut result) = (region.add_block(), region.constant(Type::I32, next as u64));
        for kept in &self.starts[next].1 {
            let value = region.read(block, kept.variable, kept.ty);
            region.append(block, Inst::new(Kind::Save(kept.slot), None, &[value]));
        }
        if let Some(place) = place {
            region.append(block, Inst::new(Kind::Save(place), None, &[result]));
            result = region.constant(Type::I32, 1);
        }
        region[block].exit = Exit::Return(Some(result));
        block
    }
}
