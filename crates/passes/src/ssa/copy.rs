//! Copies blocks, within a function or from one to another.

use super::{Block, BlockData, Function, Inst, Kind, Value};
use rustc_hash::FxHashMap;

/// Remembers the copy of each value and block. What has no copy stands for itself.
#[derive(Default)]
pub(crate) struct Copier {
    values: FxHashMap<Value, Value>,
    blocks: FxHashMap<Block, Block>,
}

impl Copier {
    pub fn block(&self, original: Block) -> Block {
        self.blocks.get(&original).copied().unwrap_or(original)
    }

    /// Copies `blocks`, in which every definition must come before its uses.
    pub fn duplicate(function: &mut Function, blocks: &[Block]) -> Self {
        let mut copier = Self::reserve(function, blocks);
        for &block in blocks {
            let data = function[block].clone();
            let insts = function.definitions(block).map(|value| function[value].clone()).collect();
            copier.fill(function, copier.block(block), data, insts);
        }
        copier
    }

    /// The same, from a function with the same parameters.
    pub fn import(function: &mut Function, source: &Function, blocks: &[Block]) -> Self {
        let mut copier = Self::reserve(function, blocks);
        for &block in blocks {
            for used in source.uses_in(block).filter(|&used| source[used].floats()) {
                let copy = match source[used].kind {
                    Kind::Param(index) => function.params[index],
                    kind => function.float(kind, source.ty(used)),
                };
                copier.values.insert(used, copy);
            }
            let insts = source.definitions(block).map(|value| source[value].clone()).collect();
            copier.fill(function, copier.block(block), source[block].clone(), insts);
        }
        copier
    }

    fn reserve(function: &mut Function, blocks: &[Block]) -> Self {
        let blocks = blocks.iter().map(|&block| (block, function.add_block())).collect();
        Self { blocks, ..Self::default() }
    }

    fn translate(&self, value: &mut Value) {
        *value = self.values.get(value).copied().unwrap_or(*value);
    }

    fn fill(
        &mut self,
        function: &mut Function,
        copy: Block,
        mut data: BlockData,
        insts: Vec<Inst>,
    ) {
        for (value, mut inst) in data.params.iter_mut().chain(&mut data.insts).zip(insts) {
            inst.uses_mut().for_each(|used| self.translate(used));
            let original = std::mem::replace(value, function.create(inst));
            self.values.insert(original, *value);
        }
        data.exit.uses_mut().for_each(|used| self.translate(used));
        data.exit.edges_mut().iter_mut().for_each(|edge| edge.to = self.block(edge.to));
        function[copy] = data;
    }
}
