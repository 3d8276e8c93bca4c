//! The reachable blocks, their predecessors, and dominance by Cooper, Harvey and Kennedy's method.

use crate::ssa::{Block, Function, Value};
use cranelift_entity::{EntitySet, SecondaryMap};
use std::ops::Range;

pub struct Cfg {
    order: Vec<Block>,
    dominator_order: Vec<Block>,
    nodes: SecondaryMap<Block, Node>,
}

#[derive(Clone, Default)]
struct Node {
    /// Its place in `order`.
    rank: usize,
    predecessors: Vec<Block>,
    dominator: Option<Block>,
    /// The part of `dominator_order` that it dominates.
    subtree: Range<usize>,
}

impl Cfg {
    pub fn new(function: &Function) -> Self {
        let order = reverse_postorder(function);
        let mut nodes = SecondaryMap::<Block, Node>::new();
        for (rank, &block) in order.iter().enumerate() {
            nodes[block].rank = rank;
            function.successors(block).for_each(|next| nodes[next].predecessors.push(block));
        }
        let mut cfg = Self { dominator_order: order.clone(), order, nodes };
        cfg.find_dominators();
        cfg.number_dominator_tree();
        cfg
    }

    /// Reverse postorder: a block comes before its successors, except around a cycle.
    pub fn order(&self) -> &[Block] {
        &self.order
    }

    /// As [`order`](Self::order), but with all of a loop before what follows it.
    pub fn order_by_loops(&self) -> Vec<Block> {
        let mut order = self.order.clone();
        if self.is_reducible() {
            let loops = super::Loops::new(self);
            order.sort_by_cached_key(|&block| {
                let mut ranks = vec![self.rank(block)];
                ranks.extend(loops.around(block).map(|id| self.rank(loops[id].header)));
                ranks.reverse();
                ranks
            });
        }
        order
    }

    /// A preorder of the dominator tree.
    pub fn dominator_order(&self) -> &[Block] {
        &self.dominator_order
    }

    pub fn rank(&self, block: Block) -> usize {
        self.nodes[block].rank
    }

    /// One entry for each edge, in `order`.
    pub fn predecessors(&self, block: Block) -> &[Block] {
        &self.nodes[block].predecessors
    }

    pub fn dominator(&self, block: Block) -> Option<Block> {
        self.nodes[block].dominator
    }

    pub fn dominates(&self, above: Block, below: Block) -> bool {
        self.nodes[above].subtree.contains(&self.nodes[below].subtree.start)
    }

    pub fn strictly_dominates(&self, above: Block, below: Block) -> bool {
        above != below && self.dominates(above, below)
    }

    /// Whether every cycle has one entry.
    pub fn is_reducible(&self) -> bool {
        self.order.iter().all(|&block| {
            let is_natural =
                |&from: &Block| self.rank(from) < self.rank(block) || self.dominates(block, from);
            self.predecessors(block).iter().all(is_natural)
        })
    }

    /// `block` and all that it dominates.
    pub fn dominated_by(&self, block: Block) -> &[Block] {
        &self.dominator_order[self.nodes[block].subtree.clone()]
    }

    /// Every instruction with its block, in `order`.
    pub fn insts(&self, function: &Function) -> impl Iterator<Item = (Block, Value)> {
        let of_block =
            |&block: &Block| function[block].insts.iter().map(move |&value| (block, value));
        self.order.iter().flat_map(of_block)
    }

    /// The block that defines each value. Floating values have none.
    pub fn homes(&self, function: &Function) -> SecondaryMap<Value, Option<Block>> {
        let mut homes = SecondaryMap::new();
        for &block in &self.order {
            function.definitions(block).for_each(|value| homes[value] = Some(block));
        }
        homes
    }

    /// What each edge into `block` passes to its parameter `index`, and from where.
    pub fn incoming(
        &self,
        function: &Function,
        block: Block,
        index: usize,
    ) -> impl Iterator<Item = (Block, Value)> {
        self.predecessors(block).chunk_by(Block::eq).flat_map(move |same| {
            let edges = function[same[0]].exit.edges().iter().filter(move |edge| edge.to == block);
            edges.map(move |edge| (same[0], edge.args[index]))
        })
    }

    /// These values and all that they come from, by way of block parameters and of `operands`.
    pub(crate) fn sources_of<Operands: IntoIterator<Item = Value>>(
        &self,
        function: &Function,
        mut values: Vec<Value>,
        operands: impl Fn(Value) -> Operands,
    ) -> EntitySet<Value> {
        let mut passed = SecondaryMap::<Value, Vec<Value>>::new();
        for edge in self.order().iter().flat_map(|&block| function[block].exit.edges()) {
            let params = function[edge.to].params.iter();
            params.zip(&edge.args).for_each(|(&param, &arg)| passed[param].push(arg));
        }
        let mut found = EntitySet::new();
        while let Some(value) = values.pop() {
            if found.insert(value) {
                values.extend(operands(value).into_iter().chain(passed[value].iter().copied()));
            }
        }
        found
    }

    pub fn dominance_frontiers(&self) -> SecondaryMap<Block, Vec<Block>> {
        let mut frontiers = SecondaryMap::<Block, Vec<Block>>::new();
        for &join in &self.order {
            for &predecessor in self.predecessors(join) {
                let mut runner = Some(predecessor);
                while let Some(block) = runner.filter(|_| runner != self.dominator(join)) {
                    if frontiers[block].last() == Some(&join) {
                        break;
                    }
                    frontiers[block].push(join);
                    runner = self.dominator(block);
                }
            }
        }
        frontiers
    }

    fn find_dominators(&mut self) {
        let entry = self.order[0];
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in &self.order[1..] {
                let placed = |&&from: &&Block| from == entry || self.dominator(from).is_some();
                // Latest first, so that a chain of early exits is walked once, not once each.
                let sources = self.predecessors(block).iter().rev().filter(placed).copied();
                let dominator = sources.reduce(|a, b| self.common_dominator(a, b));
                changed |=
                    std::mem::replace(&mut self.nodes[block].dominator, dominator) != dominator;
            }
        }
    }

    fn common_dominator(&self, mut a: Block, mut b: Block) -> Block {
        while a != b {
            let later = if self.rank(a) > self.rank(b) { &mut a } else { &mut b };
            *later = self.dominator(*later).expect("only the entry has no dominator");
        }
        a
    }

    fn number_dominator_tree(&mut self) {
        let mut sizes = SecondaryMap::<Block, usize>::with_default(1);
        for &block in self.order.iter().rev() {
            if let Some(parent) = self.dominator(block) {
                sizes[parent] += sizes[block];
            }
        }
        let mut next_free = SecondaryMap::<Block, usize>::new();
        for &block in &self.order {
            let start = self.dominator(block).map_or(0, |parent| {
                next_free[parent] += sizes[block];
                next_free[parent] - sizes[block]
            });
            next_free[block] = start + 1;
            self.nodes[block].subtree = start..start + sizes[block];
            self.dominator_order[start] = block;
        }
    }
}

fn reverse_postorder(function: &Function) -> Vec<Block> {
    let (mut seen, mut order) = (EntitySet::new(), Vec::new());
    seen.insert(function.entry);
    let mut path = vec![(function.entry, function.successors(function.entry))];
    while let Some((block, rest)) = path.last_mut() {
        // From the back, so that the true side of a branch ends up first.
        match rest.rfind(|&next| seen.insert(next)) {
            Some(next) => path.push((next, function.successors(next))),
            None => {
                order.push(*block);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}
