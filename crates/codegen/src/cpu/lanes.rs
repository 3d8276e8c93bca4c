//! Masks, and work that is done for one active lane at a time.

use super::region::TileEmitter;
use super::values::{Part, Piece, Wide};
use crate::lower::{Build, stored_type};
use brilgpu_ir::Type;
use brilgpu_llvm::{self as llvm, Access, BinaryOp, CastOp, IntPredicate, Value};
use brilgpu_passes::analysis::Lanes;
use brilgpu_passes::ssa;

impl TileEmitter<'_, '_> {
    /// A vector of `bool` as the bits of an integer.
    pub fn as_bits(&mut self, mask: &Value) -> Value {
        self.e.b.cast(CastOp::BitCast, mask, &llvm::Type::Int(mask.ty.lanes().unwrap_or(1)))
    }

    /// Combines a mask over one row, or over them all, into one vector or scalar.
    fn combine(&mut self, op: BinaryOp, mask: ssa::Value, only_row: Option<u64>) -> Value {
        let shape = self.region.shape(mask);
        let wide = self.build(shape, |this, piece| this.held(mask, piece));
        let pieces = if shape.lanes == Lanes::Uniform { wide.scalars } else { wide.vectors };
        let per_row = pieces.len() / self.rows(shape.rows).count();
        let pieces = match only_row.filter(|_| shape.rows) {
            Some(row) => &pieces[row as usize * per_row..][..per_row],
            None => &pieces,
        };
        let combined =
            pieces[1..].iter().fold(pieces[0].clone(), |all, next| self.e.b.binary(op, &all, next));
        if combined.ty.lanes().is_none() {
            return combined;
        }
        let signs = self.e.b.compare(IntPredicate::Slt, &combined, 0);
        self.as_bits(&signs)
    }

    pub fn any_lane(&mut self, mask: ssa::Value, only_row: Option<u64>) -> Value {
        let bits = self.combine(BinaryOp::Or, mask, only_row);
        self.e.b.compare(IntPredicate::Ne, &bits, 0)
    }

    pub fn every_lane(&mut self, mask: ssa::Value) -> Value {
        let bits = self.combine(BinaryOp::And, mask, None);
        self.e.b.compare(IntPredicate::Eq, &bits, -1)
    }

    /// The lanes that need an access. One that is the same in every row is made once, for the
    /// lanes that are active in any.
    pub fn mask_for(&mut self, mask: ssa::Value, part: Part, rows_differ: bool) -> Value {
        let own = self.vector(mask, part);
        self.rows(self.region.shape(mask).rows && !rows_differ).skip(1).fold(own, |merged, row| {
            let next = self.vector(mask, Part { row, ..part });
            self.e.b.binary(BinaryOp::Or, &merged, &next)
        })
    }

    /// A bit for each item of the tile where `condition` holds, or for all if there is none.
    pub fn tile_bits(&mut self, condition: Option<ssa::Value>) -> Value {
        let Some(condition) = condition else {
            return Value::i64((u64::MAX >> (64 - self.tile.width())) as i64);
        };
        self.parts(true).fold(Value::i64(0), |all, part| {
            let vector = self.vector(condition, part);
            let bits = self.as_bits(&vector);
            let bits = self.e.b.convert(CastOp::ZExt, &bits, &llvm::Type::I64);
            let placed = self.e.b.with(BinaryOp::Shl, &bits, self.lanes_before(part) as i64);
            self.e.b.binary(BinaryOp::Or, &all, &placed)
        })
    }

    /// Runs `body` for each lane in `active`, in order, with the lane's number and its operands.
    /// What it gives is the instruction's result in that lane.
    pub fn for_each_lane(
        &mut self,
        value: ssa::Value,
        active: &Value,
        body: impl FnOnce(&mut Self, &Value, &[Value]) -> Option<Value>,
    ) -> Option<Wide> {
        let inst = &self.function[value];
        for (index, &arg) in inst.args.iter().enumerate() {
            self.spill(arg, index + 1);
        }
        let (before, top, after) =
            (self.e.b.current_block(), self.e.b.block("lane"), self.e.b.block(""));
        let any = self.e.b.compare(IntPredicate::Ne, active, 0);
        self.e.b.cond_br(&any, top, after);
        self.e.b.switch_to(top);
        let left = self.e.b.phi(&llvm::Type::I64);
        self.e.b.add_incoming(&left, active, before);
        let lane = self.e.b.apply("llvm.cttz", &[left.clone(), Value::bool(true)]);
        let operand =
            |(index, &arg): (usize, &ssa::Value)| match self.region.shape(arg).is_uniform() {
                true => self.scalar(arg, 0),
                false => self.reload(self.function.ty(arg), index + 1, &lane, false),
            };
        let operands: Vec<Value> = inst.args.iter().enumerate().map(operand).collect();
        if let Some((result, ty)) = body(self, &lane, &operands).zip(inst.ty) {
            self.keep(ty, &result, 0, &lane);
        }
        let lower = self.e.b.with(BinaryOp::Sub, &left, 1);
        let rest = self.e.b.binary(BinaryOp::And, &left, &lower);
        self.e.b.add_incoming(&left, &rest, self.e.b.current_block());
        let more = self.e.b.compare(IntPredicate::Ne, &rest, 0);
        self.e.repeat_if(&more, top);
        self.e.b.br(after);
        self.e.b.switch_to(after);
        let ty = inst.ty?;
        Some(self.build(self.region.shape(value), |this, piece| {
            let (first, as_vector) = match piece {
                Piece::Scalar { row } => (row, false),
                Piece::Vector(part) => (this.lanes_before(part), true),
            };
            // Idle lanes were never written.
            let result = this.reload(ty, 0, &Value::i64(first as i64), as_vector);
            this.e.b.freeze(&result)
        }))
    }

    fn spill(&mut self, value: ssa::Value, spare: usize) {
        if self.region.shape(value).is_uniform() {
            return;
        }
        for part in self.parts(true) {
            let vector = self.vector(value, part);
            self.keep(
                self.function.ty(value),
                &vector,
                spare,
                &Value::i64(self.lanes_before(part) as i64),
            );
        }
    }

    fn spare_lane(&mut self, ty: Type, spare: usize, lane: &Value) -> Value {
        let memory = self.e.spare(spare);
        self.e.b.gep(&stored_type(ty), &memory, [lane])
    }

    fn keep(&mut self, ty: Type, value: &Value, spare: usize, lane: &Value) {
        let (stored, address) = (self.e.b.pack(ty, value), self.spare_lane(ty, spare, lane));
        self.e.b.store(&stored, &address, Access::aligned(ty.size()));
    }

    fn reload(&mut self, ty: Type, spare: usize, lane: &Value, as_vector: bool) -> Value {
        let (address, scalar) = (self.spare_lane(ty, spare, lane), stored_type(ty));
        let loaded = if as_vector { self.vector_type(&scalar) } else { scalar };
        let stored = self.e.b.load(&loaded, &address, Access::aligned(ty.size()));
        self.e.b.unpack(ty, &stored)
    }
}
