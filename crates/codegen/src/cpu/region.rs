//! Writes one region for one tile: its blocks, and each instruction by its kind.

use super::abi::word;
use super::emitter::Emitter;
use super::group::Group;
use super::values::{Part, Piece, Wide};
use crate::lower::{Build, arithmetic, is_beyond_hardware, llvm_type};
use brilgpu_ir::{Op, Opcode, Target};
use brilgpu_llvm::{self as llvm, Access, BinaryOp, CastOp, Value};
use brilgpu_passes::analysis::{Lanes, Object};
use brilgpu_passes::ssa::{self, Block, Edge, Exit, Function, Kind, Slot};
use brilgpu_passes::vector::{Bundle, Region, Tile};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// Where a tile is.
pub(super) struct Place<'a> {
    pub group: &'a Group,
    /// The position of its first item in the layout.
    pub corner: [Value; 3],
    /// What the slots that do not vary held when the region began.
    pub restored: &'a FxHashMap<Slot, Value>,
}

pub(super) struct TileEmitter<'a, 'm> {
    pub e: &'a mut Emitter<'m>,
    pub region: &'a Region,
    pub function: &'a Function,
    pub tile: Tile,
    pub place: Place<'a>,
    pub values: SecondaryMap<ssa::Value, Wide>,
    pub bundles: FxHashMap<ssa::Value, Rc<Bundle>>,
    blocks: FxHashMap<Block, llvm::Block>,
    /// The stack place for how many items may be skipped.
    skipped: Option<Value>,
}

impl<'a, 'm> TileEmitter<'a, 'm> {
    pub fn new(e: &'a mut Emitter<'m>, region: &'a Region, place: Place<'a>) -> Self {
        let blocks = region
            .cfg
            .order()
            .iter()
            .map(|&block| (block, e.b.block(&block.to_string())))
            .collect();
        Self {
            e,
            region,
            function: &region.function,
            tile: region.tile,
            place,
            values: SecondaryMap::new(),
            bundles: region.bundles(),
            blocks,
            skipped: None,
        }
    }

    /// Gives how many items, from the tile's first, have nothing to do, if the region can tell.
    pub fn emit(mut self) -> Option<Value> {
        let (function, order) = (self.function, self.region.cfg.order());
        if self.region.cfg.insts(function).any(|(_, value)| function[value].kind == Kind::SkipItems)
        {
            self.skipped = Some(self.e.b.alloca(&llvm::Type::I64, 8));
            self.skip(&Value::i64(0));
        }
        self.e.b.br(self.blocks[&function.entry]);
        for &block in order {
            self.e.b.switch_to(self.blocks[&block]);
            for &param in &function[block].params {
                let scalar = llvm_type(function.ty(param));
                let held =
                    if self.is_wide_mask(function.ty(param)) { &llvm::Type::I32 } else { &scalar };
                self.values[param] =
                    self.build(self.region.shape(param), |this, piece| match piece {
                        Piece::Scalar { .. } => this.e.b.phi(&scalar),
                        Piece::Vector(_) => this.e.b.phi(&this.vector_type(held)),
                    });
            }
        }
        let done = self.e.b.block("tile done");
        for &block in order {
            self.e.b.switch_to(self.blocks[&block]);
            for &value in &function[block].insts {
                let Some((mut wide, ty)) = self.inst(value).zip(function[value].ty) else {
                    continue;
                };
                wide.vectors =
                    wide.vectors.into_iter().map(|vector| self.hold(ty, vector)).collect();
                self.values[value] = wide;
            }
            self.exit(&function[block].exit, done);
        }
        self.e.b.switch_to(done);
        self.skipped.map(|place| self.e.b.load(&llvm::Type::I64, &place, Access::aligned(8)))
    }

    fn skip(&mut self, items: &Value) -> Option<Wide> {
        self.e.b.store(items, self.skipped.as_ref()?, Access::aligned(8));
        None
    }

    fn first_lane(&mut self, value: ssa::Value, row: u64) -> Value {
        if self.region.shape(value).lanes != Lanes::Varying {
            return self.scalar(value, row);
        }
        let vector = self.vector(value, Part { row, column: 0 });
        self.lane(&vector, 0)
    }

    fn exit(&mut self, exit: &Exit, done: llvm::Block) {
        match exit {
            Exit::Return(_) => self.e.b.br(done),
            Exit::Jump(edge) => self.jump(edge),
            Exit::Branch(condition, edges) => {
                let [yes, no] = [""; 2].map(|name| self.e.b.block(name));
                self.e.b.cond_br(&self.scalar(*condition, 0), yes, no);
                if self.function[*condition].kind == Kind::EveryLane {
                    self.e.expect_true();
                }
                for (side, edge) in [yes, no].into_iter().zip(edges) {
                    self.e.b.switch_to(side);
                    self.jump(edge);
                }
            }
        }
    }

    fn jump(&mut self, edge: &Edge) {
        for (&param, &arg) in self.function[edge.to].params.iter().zip(&edge.args) {
            let passed = self.build(self.region.shape(param), |this, piece| this.held(arg, piece));
            let (phis, from) = (&self.values[param], self.e.b.current_block());
            let pairs = phis
                .scalars
                .iter()
                .zip(&passed.scalars)
                .chain(phis.vectors.iter().zip(&passed.vectors));
            pairs.for_each(|(phi, value)| self.e.b.add_incoming(phi, value, from));
        }
        self.e.b.br(self.blocks[&edge.to]);
    }

    fn inst(&mut self, value: ssa::Value) -> Option<Wide> {
        use Opcode::*;
        let inst = &self.function[value];
        let (op, target) = match inst.kind {
            Kind::Op(op, target) => (op, target),
            Kind::Array(op, array) => return Some(self.array(value, op, Object::Array(array))),
            Kind::Restore(slot, _) => return Some(self.restore(value, slot)),
            Kind::Save(slot) => return self.save(value, slot),
            Kind::AnyLane => return Some(uniform(self.any_lane(inst.args[0], None))),
            Kind::EveryLane => return Some(uniform(self.every_lane(inst.args[0]))),
            Kind::SkipItems => return self.skip(&self.scalar(inst.args[0], 0)),
            Kind::FirstLane => {
                let rows = self.rows(self.region.shape(value).rows);
                let scalars = rows.map(|row| self.first_lane(inst.args[0], row)).collect();
                return Some(Wide { scalars, vectors: Vec::new() });
            }
            other => unreachable!("{other:?} is not an instruction of a vectorised region"),
        };
        match (op.code, target) {
            (Address, Target::Data(id)) => Some(uniform(self.e.start_of(Object::Data(id)))),
            (SharedDynamic, _) => Some(uniform(self.e.start_of(Object::DynamicShared))),
            (Load, _) if !op.volatile => Some(self.load(value)),
            (Store, _) if !op.volatile => self.store(value),
            (
                Load | Store | Atomic | AtomicCas | AtomicLoad | AtomicStore | MemCopy | MemFill,
                _,
            ) => self.access_lane_by_lane(value, op),
            (Fence, _) => self.fence(op),
            (Print | Printf | Assert | Trap, _) => self.report(value, op),
            // The lanes of a subgroup are one vector, so they are always in step.
            (SubgroupBarrier, _) => None,
            (SubgroupActive | SubgroupBallot, _) => Some(self.ballot(value)),
            (SubgroupShuffle, _) => Some(self.shuffle(value)),
            _ => Some(
                self.build(self.region.shape(value), |this, piece| this.compute(value, op, piece)),
            ),
        }
    }

    fn compute(&mut self, value: ssa::Value, op: Op, piece: Piece) -> Value {
        let (inst, result) = (&self.function[value], self.function.ty(value));
        let Some(operand) = inst.args.first().map(|&arg| self.function.ty(arg)) else {
            let Piece::Scalar { row } = piece else { unreachable!("a position is affine") };
            let position = self.position(op, row);
            return self.e.b.convert(CastOp::Trunc, &position, &llvm_type(result));
        };
        // Logic works on masks as they are held.
        let is_logic = matches!(op.code, Opcode::And | Opcode::Or | Opcode::Xor | Opcode::Not);
        let fetch = if is_logic { Self::held } else { Self::piece };
        let args: Vec<Value> = inst.args.iter().map(|&arg| fetch(self, arg, piece)).collect();
        match op.code {
            Opcode::Specialize => args[0].clone(),
            Opcode::Ptrtoint => self.pointer_to_int(value, &args[0]),
            Opcode::InSpace => self.is_in_space(&args[0], op.space()),
            Opcode::Inttoptr => self.int_to_pointer(value, &args[0]),
            _ if is_beyond_hardware(op, operand, result) => unreachable!("`{op}` is emulated"),
            code => {
                arithmetic(&mut self.e.b, self.e.features.hardware, code, operand, result, &args)
            }
        }
    }

    fn position(&mut self, op: Op, row: u64) -> Value {
        let axis = op.axis();
        match op.code {
            Opcode::LocalId if axis == 1 => {
                self.e.b.with(BinaryOp::Add, &self.place.corner[1], row as i64)
            }
            Opcode::LocalId => self.place.corner[axis].clone(),
            Opcode::GroupId => self.place.group.id[axis].clone(),
            Opcode::NumGroups => self.e.words[word::GROUPS + axis].clone(),
            Opcode::GlobalOffset => self.e.words[word::OFFSET + axis].clone(),
            Opcode::SharedDynamicBytes => self.e.words[word::DYNAMIC_SHARED_BYTES].clone(),
            Opcode::NumAxes => self.e.words[word::AXES].clone(),
            Opcode::SubgroupLane => Value::i64(0),
            Opcode::SubgroupId => {
                let item = self.first_item(0, self.e.program.layout.extent[0]);
                self.e.b.with(BinaryOp::UDiv, &item, self.tile.lanes as i64)
            }
            _ => unreachable!("`{op}` is folded before code is written"),
        }
    }

    /// The number of a row's first item, if the group's rows are `pitch` apart.
    pub fn first_item(&mut self, row: u64, pitch: u64) -> Value {
        let ([x, y, z], b) = (&self.place.corner, &mut self.e.b);
        let planes = b.with(BinaryOp::Mul, z, self.e.program.layout.extent[1] as i64);
        let rows = b.binary(BinaryOp::Add, &planes, y);
        let rows = b.with(BinaryOp::Add, &rows, row as i64);
        let start = b.with(BinaryOp::Mul, &rows, pitch as i64);
        b.binary(BinaryOp::Add, &start, x)
    }
}

pub(super) fn uniform(scalar: Value) -> Wide {
    Wide { scalars: vec![scalar], vectors: Vec::new() }
}
