//! A launch's shared and private arrays: each has one size for all items, and together they fit
//! the device. A group's shared array is made when an item first asks for it.

use crate::Fault;
use crate::engine::{Thread, same_size};
use crate::memory::{Kind, Memory};
use crate::value::Value;
use brilgpu_ir::{DataId, Limits};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum SharedArray {
    Dynamic,
    Parameter(usize),
    Data(DataId),
    /// The `alloc.shared` at this step.
    Instruction(usize),
}

pub struct Arrays {
    limits: Limits,
    shared_sizes: FxHashMap<SharedArray, u64>,
    shared_bytes: u64,
    /// The running group's shared arrays, each with its size.
    placed: FxHashMap<SharedArray, (Value, u64)>,
    /// By call chain, since each call of a function may give it another constant.
    private_sizes: FxHashMap<Vec<usize>, u64>,
    /// Room to build a key of `private_sizes`.
    chain: Vec<usize>,
}

fn too_large(why: String) -> Fault {
    Fault::new(format!("the kernel is too large: {why}"))
}

impl Arrays {
    pub fn new(limits: Limits) -> Self {
        let (shared_sizes, placed, private_sizes, chain) = Default::default();
        Self { limits, shared_sizes, shared_bytes: 0, placed, private_sizes, chain }
    }

    /// Counts a shared array against the limit, unless it has been. Gives the size it first had.
    pub fn declare(&mut self, array: SharedArray, size: u64) -> Result<u64, String> {
        let first_size = *self.shared_sizes.entry(array).or_insert_with(|| {
            self.shared_bytes = self.shared_bytes.saturating_add(size);
            size
        });
        self.limits.admit_shared(self.shared_bytes).map(|()| first_size)
    }

    pub fn shared(
        &mut self,
        memory: &mut Memory,
        array: SharedArray,
        size: u64,
    ) -> Result<Value, Fault> {
        if let Some(&(pointer, first_size)) = self.placed.get(&array) {
            return same_size(first_size, size).map(|()| pointer);
        }
        same_size(self.declare(array, size).map_err(too_large)?, size)?;
        let pointer = memory.allocate(Kind::Shared, size, 0)?;
        self.placed.insert(array, (pointer, size));
        Ok(pointer)
    }

    pub fn find(&self, is_it: impl Fn(Value) -> bool) -> Option<SharedArray> {
        self.placed.iter().find(|(_, (pointer, _))| is_it(*pointer)).map(|(&array, _)| array)
    }

    pub fn end_group(&mut self, memory: &mut Memory) {
        self.placed.clear();
        memory.end_group();
    }

    pub fn admit_private(&mut self, thread: &Thread, size: u64, total: u64) -> Result<(), Fault> {
        self.chain.clear();
        self.chain.extend(thread.call_chain());
        match self.private_sizes.get(&self.chain) {
            Some(&first_size) => same_size(first_size, size)?,
            None => _ = self.private_sizes.insert(self.chain.clone(), size),
        }
        self.limits.admit_private(total).map_err(too_large)
    }
}
