//! Which values and branches differ among items, and where items wait for each other.
//!
//! Items that run together visit blocks in one fixed order. When a branch splits them, some go on
//! and the rest wait at a later block: it is *pending*. Control always moves to the earliest block
//! that is pending or just reached. This is the deferral relation of Moll and Hack's partial
//! linearisation (PLDI 2018), here extended around loops. It also says which block parameters
//! differ among items: those of a block that can be reached while it is already pending.
//!
//! The function must be in [`normal form`](crate::scalar::normalise).

use super::{Cfg, Loops, Scope, Shape};
use crate::ssa::{Block, Exit, Function, Kind, Value};
use cranelift_entity::{EntitySet, SecondaryMap};
use std::collections::BTreeSet;

/// Blocks, by their place in the order.
pub(crate) type Pending = BTreeSet<usize>;

pub(crate) struct Divergence {
    pub order: Vec<Block>,
    places: SecondaryMap<Block, usize>,
    shapes: SecondaryMap<Value, Option<Shape>>,
    /// The blocks at which other items may be waiting while this one runs.
    pending: SecondaryMap<Block, Pending>,
    /// Blocks that items reach by different edges, or at different times.
    joins: EntitySet<Block>,
    changed: bool,
}

impl Divergence {
    pub fn new(function: &Function, cfg: &Cfg, scope: Scope) -> Self {
        let order = compact_order(function, cfg);
        let mut places = SecondaryMap::new();
        order.iter().enumerate().for_each(|(place, &block)| places[block] = place);
        let (shapes, pending, joins) = Default::default();
        let mut analysis =
            Self { order: order.clone(), places, shapes, pending, joins, changed: true };
        while std::mem::take(&mut analysis.changed) {
            for &block in &order {
                analysis.update_shapes(function, cfg, scope, block);
                analysis.update_pending(function, block);
            }
        }
        analysis
    }

    pub fn shape(&self, value: Value) -> Shape {
        self.shapes[value].unwrap_or(Shape::UNIFORM)
    }

    pub fn pending(&self, block: Block) -> &Pending {
        &self.pending[block]
    }

    pub fn is_pending_during(&self, waiting: Block, running: Block) -> bool {
        self.pending[running].contains(&self.places[waiting])
    }

    pub fn splits(&self, exit: &Exit) -> bool {
        matches!(*exit, Exit::Branch(condition, _) if !self.shape(condition).is_uniform())
    }

    /// Where control goes once the items of `block` have moved to `targets`, and what is then
    /// pending. With no targets, the block had no items.
    pub fn next(
        &self,
        block: Block,
        targets: impl IntoIterator<Item = Block>,
    ) -> Option<(Block, Pending)> {
        let mut pending = self.pending[block].clone();
        pending.extend(targets.into_iter().map(|target| self.places[target]));
        pending.pop_first().map(|first| (self.order[first], pending))
    }

    fn update_shapes(&mut self, function: &Function, cfg: &Cfg, scope: Scope, block: Block) {
        for (index, value) in function.definitions(block).enumerate() {
            let shape = match function[value].kind {
                _ if function[value].ty.is_none() => continue,
                Kind::BlockParam if self.joins.contains(block) => scope.varying(),
                Kind::BlockParam => {
                    // What comes around a loop for the first time has no shape yet.
                    let shapes = cfg.incoming(function, block, index).filter_map(|(_, arg)| {
                        let constant = function[arg].floats() && !function.is_undef(arg);
                        self.shapes[arg].or(constant.then_some(Shape::UNIFORM))
                    });
                    shapes.reduce(Shape::join).unwrap_or(Shape::UNIFORM)
                }
                _ => scope.transfer(function, value, |arg| self.shape(arg)),
            };
            let joined = Some(self.shapes[value].map_or(shape, |old| old.join(shape)));
            self.changed |= std::mem::replace(&mut self.shapes[value], joined) != joined;
        }
    }

    fn update_pending(&mut self, function: &Function, block: Block) {
        let targets: Vec<Block> = function.successors(block).collect();
        let splits = self.splits(&function[block].exit);
        for &target in &targets {
            if self.is_pending_during(target, block) || (splits && targets[0] == targets[1]) {
                self.changed |= self.joins.insert(target);
            }
        }
        let ways = targets.chunks(if splits { 2 } else { 1 }).chain([&[][..]]);
        for way in ways {
            let Some((next, pending)) = self.next(block, way.iter().copied()) else { continue };
            let before = self.pending[next].len();
            self.pending[next].extend(pending);
            self.changed |= self.pending[next].len() != before;
        }
    }
}

/// An order in which each loop is contiguous, as is whatever a block dominates within its loop,
/// and the return is last. So control leaves a loop only when every item has, and skipping a block
/// skips all that depends on its values.
fn compact_order(function: &Function, cfg: &Cfg) -> Vec<Block> {
    let loops = Loops::new(cfg);
    let mut children = SecondaryMap::<Block, Vec<Block>>::new();
    for &block in cfg.order() {
        let Some(dominator) = cfg.dominator(block) else { continue };
        let left = loops.around(dominator).take_while(|&id| !loops.contains(id, block)).last();
        children[left.map_or(dominator, |id| loops[id].header)].push(block);
    }
    let (mut order, mut stack) = (Vec::new(), vec![function.entry]);
    while let Some(block) = stack.pop() {
        order.push(block);
        let follows_loop =
            |&child: &Block| loops.innermost(block).is_some_and(|id| !loops.contains(id, child));
        children[block].sort_by_key(follows_loop);
        stack.extend(children[block].iter().rev());
    }
    order.sort_by_key(|&block| matches!(function[block].exit, Exit::Return(_)));
    order
}
