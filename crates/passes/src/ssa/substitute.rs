//! Replaces values throughout a function, all at once.

use super::{Block, Function, Value};
use cranelift_entity::SecondaryMap;

#[derive(Default)]
pub(crate) struct Substitution {
    replacements: SecondaryMap<Value, Option<Value>>,
}

impl Substitution {
    pub fn replace(&mut self, old: Value, new: Value) {
        self.replacements[old] = Some(self.resolve(new));
    }

    pub fn replaces(&self, value: Value) -> bool {
        self.replacements[value].is_some()
    }

    pub fn resolve(&self, mut value: Value) -> Value {
        while let Some(next) = self.replacements[value] {
            value = next;
        }
        value
    }

    pub fn update(&self, function: &mut Function, value: Value) {
        function[value].uses_mut().for_each(|used| *used = self.resolve(*used));
    }

    /// Updates every use in `blocks`, and drops what was replaced: instructions, and parameters
    /// with the arguments passed to them.
    pub fn apply(&self, function: &mut Function, blocks: &[Block]) {
        for &block in blocks {
            function.retain(block, |function, value| {
                self.update(function, value);
                !self.replaces(value)
            });
            function[block].exit.uses_mut().for_each(|used| *used = self.resolve(*used));
        }
        function.retain_params(blocks, |param| !self.replaces(param));
    }
}

impl Function {
    /// Drops the parameters of `blocks` that are not kept, and the arguments passed to them.
    pub(crate) fn retain_params(&mut self, blocks: &[Block], keep: impl Fn(Value) -> bool) {
        for &block in blocks {
            let mut exit = std::mem::take(&mut self[block].exit);
            for edge in exit.edges_mut() {
                let mut params = self[edge.to].params.iter();
                edge.args.retain(|_| params.next().is_some_and(|&param| keep(param)));
            }
            self[block].exit = exit;
        }
        blocks.iter().for_each(|&block| self[block].params.retain(|&param| keep(param)));
    }
}
