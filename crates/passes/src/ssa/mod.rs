//! Our SSA form: one kernel as basic blocks with parameters, in place of phis.
//!
//! Parameters, constants and undefined values float: they belong to no block and are available
//! everywhere. Blocks that control cannot reach may hold anything, so passes walk a
//! [`Cfg`], never the tables themselves.

mod copy;
mod print;
mod substitute;
mod variables;
mod verify;

pub(crate) use copy::Copier;
pub(crate) use print::print;
pub(crate) use substitute::Substitution;
pub(crate) use variables::{demote, promote, promote_with_params_at};
pub(crate) use verify::verify;

use crate::analysis::{Cfg, Origin};
use brilgpu_ir::opcode::Effect;
use brilgpu_ir::{Op, Opcode, Position, Target, Type};
use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// An instruction, and its result if it has one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(u32);
entity_impl!(Value, "v");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Block(u32);
entity_impl!(Block, "b");

/// A mutable variable, which exists only while a pass rebuilds SSA.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Variable(u32);
entity_impl!(Variable, "var");

/// Where a value is kept while its item waits at a barrier.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot(u32);
entity_impl!(Slot, "slot");

/// Which array an `alloc.shared` or `alloc.private` means. Copies of the instruction keep it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Array(u32);
entity_impl!(Array, "array");

#[derive(Clone, Debug)]
pub struct Function {
    pub params: Vec<Value>,
    pub entry: Block,
    insts: PrimaryMap<Value, Inst>,
    blocks: PrimaryMap<Block, BlockData>,
    floating: FxHashMap<(Kind, Type), Value>,
    variables: u32,
}

#[derive(Clone, Debug)]
pub struct Inst {
    pub kind: Kind,
    pub ty: Option<Type>,
    pub args: SmallVec<[Value; 3]>,
    /// After vectorising, the lanes that take part. Without one, all do.
    pub mask: Option<Value>,
    pub position: Option<Position>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Param(usize),
    Const(u64),
    /// Any value will do. It is zero wherever one is needed.
    Undef,
    BlockParam,
    Op(Op, Target),
    Array(Op, Array),
    Read(Variable),
    Write(Variable),
    Restore(Slot, Origin),
    Save(Slot),
    /// Whether a condition holds in some lane.
    AnyLane,
    /// Whether a condition holds in every lane.
    EveryLane,
}

#[derive(Clone, Debug, Default)]
pub struct BlockData {
    pub params: Vec<Value>,
    pub insts: Vec<Value>,
    pub exit: Exit,
}

#[derive(Clone, Debug)]
pub enum Exit {
    Jump(Edge),
    /// Takes the first edge if true.
    Branch(Value, [Edge; 2]),
    /// Only a region between barriers has a result.
    Return(Option<Value>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    pub to: Block,
    pub args: Vec<Value>,
}

impl Default for Exit {
    fn default() -> Self {
        Self::Return(None)
    }
}

impl From<Block> for Edge {
    fn from(to: Block) -> Self {
        Self { to, args: Vec::new() }
    }
}

impl Exit {
    pub fn jump(to: Block) -> Self {
        Self::Jump(to.into())
    }

    pub fn branch(condition: Value, yes: Block, no: Block) -> Self {
        Self::Branch(condition, [yes.into(), no.into()])
    }

    pub fn edges(&self) -> &[Edge] {
        match self {
            Self::Jump(edge) => std::slice::from_ref(edge),
            Self::Branch(_, edges) => edges,
            Self::Return(_) => &[],
        }
    }

    pub fn edges_mut(&mut self) -> &mut [Edge] {
        self.parts_mut().1
    }

    fn parts_mut(&mut self) -> (Option<&mut Value>, &mut [Edge]) {
        match self {
            Self::Jump(edge) => (None, std::slice::from_mut(edge)),
            Self::Branch(condition, edges) => (Some(condition), edges),
            Self::Return(result) => (result.as_mut(), &mut []),
        }
    }

    /// The condition of a branch, or the result of a return.
    pub fn operand(&self) -> Option<Value> {
        match *self {
            Self::Jump(_) => None,
            Self::Branch(condition, _) => Some(condition),
            Self::Return(result) => result,
        }
    }

    pub fn result(&self) -> Option<Value> {
        self.operand().filter(|_| matches!(self, Self::Return(_)))
    }

    pub fn uses(&self) -> impl Iterator<Item = Value> {
        self.operand().into_iter().chain(self.edges().iter().flat_map(|edge| edge.args.clone()))
    }

    pub fn uses_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let (operand, edges) = self.parts_mut();
        operand.into_iter().chain(edges.iter_mut().flat_map(|edge| &mut edge.args))
    }
}

impl Inst {
    pub fn new(kind: Kind, ty: Option<Type>, args: &[Value]) -> Self {
        Self { kind, ty, args: args.into(), mask: None, position: None }
    }

    pub fn compute(op: impl Into<Op>, ty: Type, args: &[Value]) -> Self {
        Self::new(Kind::Op(op.into(), Target::None), Some(ty), args)
    }

    pub fn effect(op: impl Into<Op>, args: &[Value]) -> Self {
        Self::new(Kind::Op(op.into(), Target::None), None, args)
    }

    #[must_use]
    pub fn at(self, position: &Option<Position>) -> Self {
        Self { position: position.clone(), ..self }
    }

    pub fn op(&self) -> Option<Op> {
        match self.kind {
            Kind::Op(op, _) | Kind::Array(op, _) => Some(op),
            _ => None,
        }
    }

    pub fn opcode(&self) -> Option<Opcode> {
        self.op().map(|op| op.code)
    }

    pub fn is(&self, code: Opcode) -> bool {
        self.opcode() == Some(code)
    }

    pub fn floats(&self) -> bool {
        matches!(self.kind, Kind::Param(_) | Kind::Const(_) | Kind::Undef)
    }

    pub fn effect_kind(&self) -> Effect {
        match self.kind {
            Kind::Op(op, _) if op.volatile => Effect::Observable,
            Kind::Op(op, _) | Kind::Array(op, _) => op.info().effect,
            Kind::Read(_) | Kind::Restore(..) => Effect::Reads,
            Kind::Write(_) | Kind::Save(_) => Effect::Writes,
            _ => Effect::Pure,
        }
    }

    /// Whether equal operands give an equal result, and nothing else happens.
    pub fn is_arithmetic(&self) -> bool {
        matches!(self.effect_kind(), Effect::Pure | Effect::Partial)
    }

    pub fn uses(&self) -> impl Iterator<Item = Value> {
        self.args.iter().copied().chain(self.mask)
    }

    pub fn uses_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.args.iter_mut().chain(&mut self.mask)
    }
}

impl Function {
    pub fn new(params: impl IntoIterator<Item = Type>) -> Self {
        let (mut insts, mut blocks) = (PrimaryMap::new(), PrimaryMap::new());
        let param = |(index, ty)| insts.push(Inst::new(Kind::Param(index), Some(ty), &[]));
        let params = params.into_iter().enumerate().map(param).collect();
        let entry = blocks.push(BlockData::default());
        Self { params, entry, insts, blocks, floating: FxHashMap::default(), variables: 0 }
    }

    /// An empty function with the same parameters.
    pub(crate) fn sibling(&self) -> Self {
        let types = self.params.iter().map(|&param| self.ty(param));
        Self { variables: self.variables, ..Self::new(types) }
    }

    pub fn ty(&self, value: Value) -> Type {
        self[value].ty.expect("the instruction has a result")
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

    fn float(&mut self, kind: Kind, ty: Type) -> Value {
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
    pub(crate) fn uses_in(&self, block: Block) -> impl Iterator<Item = Value> {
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
