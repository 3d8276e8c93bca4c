//! A function's tables, and the edits that passes share.

use super::{Array, Block, BlockData, Edge, Exit, Inst, Kind, Value, Variable};
use crate::analysis::Cfg;
use crate::vector::Interleaving;
use brilgpu_ir::opcode::Effect;
use brilgpu_ir::{Op, Opcode, Type};
use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

#[derive(Clone, Debug)]
pub struct Function {
    pub params: Vec<Value>,
    pub entry: Block,
    /// Otherwise its callers may pass pointers into any memory.
    pub(crate) is_kernel: bool,
    pub(crate) interleaved: FxHashMap<Array, Interleaving>,
    insts: PrimaryMap<Value, Inst>,
    blocks: PrimaryMap<Block, BlockData>,
    floating: FxHashMap<(Kind, Type), Value>,
    variables: u32,
}

impl Function {
    pub fn new(params: impl IntoIterator<Item = Type>) -> Self {
        let (mut insts, mut blocks) = (PrimaryMap::new(), PrimaryMap::new());
        let param = |(index, ty)| insts.push(Inst::new(Kind::Param(index), Some(ty), &[]));
        let params = params.into_iter().enumerate().map(param).collect();
        let entry = blocks.push(BlockData::default());
        let (interleaved, floating) = Default::default();
        Self { params, entry, is_kernel: true, interleaved, insts, blocks, floating, variables: 0 }
    }

    pub(crate) fn add_kernel_param(&mut self, ty: Type) -> Value {
        let param = self.create(Inst::new(Kind::Param(self.params.len()), Some(ty), &[]));
        self.params.push(param);
        param
    }

    /// Puts a new parameter in the place of one, whose uses the caller must replace.
    pub(crate) fn retype_param(&mut self, index: usize, ty: Type) -> Value {
        self.params[index] = self.create(Inst::new(Kind::Param(index), Some(ty), &[]));
        self.params[index]
    }

    /// An empty function with the same parameters.
    pub(crate) fn sibling(&self) -> Self {
        let types = self.params.iter().map(|&param| self.ty(param));
        Self { variables: self.variables, ..Self::new(types) }
    }

    pub fn ty(&self, value: Value) -> Type {
        self[value].ty.expect("the instruction has a result")
    }

    /// The type that a load, a store or an atomic reads or writes.
    pub fn accessed(&self, inst: &Inst) -> Type {
        let given = inst.args.get(1).map(|&value| self.ty(value));
        given.or(inst.ty).or(self.ty(inst.args[0]).pointee()).expect("it has a pointer")
    }

    /// A constant's bits.
    pub fn bits(&self, value: Value) -> Option<u64> {
        match self[value].kind {
            Kind::Const(bits) => Some(bits),
            _ => None,
        }
    }

    /// An integer constant, read as signed.
    pub fn signed(&self, value: Value) -> Option<i64> {
        self.bits(value).map(|bits| self.ty(value).repr().signed(bits))
    }

    pub fn is_undef(&self, value: Value) -> bool {
        self[value].kind == Kind::Undef
    }

    /// Whether the instruction may run where the program would not have run it.
    pub(crate) fn can_speculate(&self, value: Value) -> bool {
        let inst = &self[value];
        let has_safe_divisor =
            || inst.args.get(1).and_then(|&d| self.bits(d)).is_some_and(|d| d != 0);
        match inst.effect_kind() {
            // The interpreter checks that a pointer is in the space that a cast names.
            Effect::Pure if inst.is(Opcode::Ptrcast) || inst.is(Opcode::Inttoptr) => {
                let (from, to) = (self.ty(inst.args[0]).space(), self.ty(value).space());
                to == from || to == Some(brilgpu_ir::Space::Generic)
            }
            Effect::Pure => true,
            Effect::Partial => has_safe_divisor(),
            _ => false,
        }
    }

    pub(crate) fn uses_subgroups(&self) -> bool {
        let is_subgroup =
            |code: Opcode| code == Opcode::SubgroupBarrier || code.info().family.name == "subgroup";
        Cfg::new(self).insts(self).filter_map(|(_, value)| self[value].opcode()).any(is_subgroup)
    }

    pub fn has(&self, code: Opcode) -> bool {
        Cfg::new(self).insts(self).any(|(_, value)| self[value].is(code))
    }

    pub fn makes_pointers_of_integers(&self) -> bool {
        self.has(Opcode::Inttoptr)
    }

    pub(super) fn float(&mut self, kind: Kind, ty: Type) -> Value {
        let make = || self.insts.push(Inst::new(kind, Some(ty), &[]));
        *self.floating.entry((kind, ty)).or_insert_with(make)
    }

    pub(crate) fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.float(Kind::Const(ty.repr().wrap(bits)), ty)
    }

    pub(crate) fn boolean(&mut self, value: bool) -> Value {
        self.constant(Type::BOOL, value.into())
    }

    pub(crate) fn undef(&mut self, ty: Type) -> Value {
        self.float(Kind::Undef, ty)
    }

    pub(crate) fn add_block(&mut self) -> Block {
        self.blocks.push(BlockData::default())
    }

    /// A new block that only leaves.
    pub(crate) fn add_block_with(&mut self, exit: Exit) -> Block {
        self.blocks.push(BlockData { exit, ..BlockData::default() })
    }

    pub(crate) fn add_param(&mut self, block: Block, ty: Type) -> Value {
        let param = self.create(Inst::new(Kind::BlockParam, Some(ty), &[]));
        self[block].params.push(param);
        param
    }

    /// A new block that takes the same parameters as `to`, and passes them on.
    pub(crate) fn add_forwarder(&mut self, to: Block) -> Block {
        let block = self.add_block();
        let args = self[to].params.clone().into_iter().map(|p| self.add_param(block, self.ty(p)));
        self[block].exit = Exit::Jump(Edge { to, args: args.collect() });
        block
    }

    /// Makes an instruction that is in no block yet.
    pub(crate) fn create(&mut self, inst: Inst) -> Value {
        self.insts.push(inst)
    }

    pub(crate) fn append(&mut self, block: Block, inst: Inst) -> Value {
        let value = self.create(inst);
        self[block].insts.push(value);
        value
    }

    pub(crate) fn compute(
        &mut self,
        block: Block,
        op: impl Into<Op>,
        ty: Type,
        args: &[Value],
    ) -> Value {
        self.append(block, Inst::compute(op, ty, args))
    }

    pub(crate) fn add_variable(&mut self) -> Variable {
        self.variables += 1;
        Variable(self.variables - 1)
    }

    pub(crate) fn read(&mut self, block: Block, variable: Variable, ty: Type) -> Value {
        self.append(block, Inst::new(Kind::Read(variable), Some(ty), &[]))
    }

    pub(crate) fn write(&mut self, block: Block, variable: Variable, value: Value) {
        self.append(block, Inst::new(Kind::Write(variable), None, &[value]));
    }

    /// Sends every edge from `block` to `old` to `new` instead.
    pub(crate) fn redirect(&mut self, block: Block, old: Block, new: Block) {
        let edges = self[block].exit.edges_mut().iter_mut();
        edges.filter(|edge| edge.to == old).for_each(|edge| edge.to = new);
    }

    pub fn successors(&self, block: Block) -> impl DoubleEndedIterator<Item = Block> {
        self[block].exit.edges().iter().map(|edge| edge.to)
    }

    /// The parameters and instructions of a block.
    pub fn definitions(&self, block: Block) -> impl Iterator<Item = Value> {
        self[block].params.iter().chain(&self[block].insts).copied()
    }

    /// Every value that a block's instructions and exit use.
    pub fn uses_in(&self, block: Block) -> impl Iterator<Item = Value> {
        let by_insts = self[block].insts.iter().flat_map(|&value| self[value].uses());
        by_insts.chain(self[block].exit.uses())
    }

    /// Rebuilds a block front to back. `rewrite` sees each use, and may first append what it
    /// needs to the block.
    pub(crate) fn rewrite_uses(
        &mut self,
        block: Block,
        mut rewrite: impl FnMut(&mut Self, Value) -> Value,
    ) {
        for value in std::mem::take(&mut self[block].insts) {
            let mut inst = self[value].clone();
            inst.uses_mut().for_each(|used| *used = rewrite(self, *used));
            self[value] = inst;
            self[block].insts.push(value);
        }
        let mut exit = std::mem::take(&mut self[block].exit);
        exit.uses_mut().for_each(|used| *used = rewrite(self, *used));
        self[block].exit = exit;
    }

    /// Drops instructions from a block unless `keep` says so.
    pub(crate) fn retain(&mut self, block: Block, mut keep: impl FnMut(&mut Self, Value) -> bool) {
        for value in std::mem::take(&mut self[block].insts) {
            if keep(self, value) {
                self[block].insts.push(value);
            }
        }
    }
}

macro_rules! index_by {
    ($key:ty, $table:ident, $entry:ty) => {
        impl std::ops::Index<$key> for Function {
            type Output = $entry;

            fn index(&self, key: $key) -> &$entry {
                &self.$table[key]
            }
        }

        impl std::ops::IndexMut<$key> for Function {
            fn index_mut(&mut self, key: $key) -> &mut $entry {
                &mut self.$table[key]
            }
        }
    };
}

index_by!(Value, insts, Inst);
index_by!(Block, blocks, BlockData);
