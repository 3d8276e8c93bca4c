//! Subgroup operations. A kernel that has any runs each subgroup as a tile of one vector, and lanes
//! that reach an operation in the same iteration are there together. So a ballot only reads masks.

use super::region::TileEmitter;
use super::values::{Part, Piece, Wide};
use crate::lower::Build;
use brilgpu_llvm::{self as llvm, BinaryOp, CastOp};
use brilgpu_passes::ssa;

impl TileEmitter<'_, '_> {
    /// `subgroup.active` is a ballot with no condition.
    pub fn ballot(&mut self, value: ssa::Value) -> Wide {
        let inst = &self.function[value];
        let (active, chosen) =
            (self.tile_bits(inst.mask), self.tile_bits(inst.args.first().copied()));
        let votes = self.e.b.binary(BinaryOp::And, &active, &chosen);
        self.build(self.region.shape(value), |this, piece| {
            let Some(&members) = inst.args.get(1) else { return votes.clone() };
            let members = this.piece(members, piece);
            let b = &mut this.e.b;
            let members = b.convert(CastOp::ZExt, &members, &llvm::Type::I64);
            let votes = members.ty.lanes().map_or(votes.clone(), |lanes| b.splat(&votes, lanes));
            b.binary(BinaryOp::And, &votes, &members)
        })
    }

    pub fn shuffle(&mut self, value: ssa::Value) -> Wide {
        let inst = &self.function[value];
        let source = self.vector(inst.args[0], Part::default());
        self.build(self.region.shape(value), |this, piece| {
            let index = this.piece(inst.args[1], piece);
            let index = this.e.b.with(BinaryOp::And, &index, this.tile.lanes as i64 - 1);
            match piece {
                Piece::Scalar { .. } => this.e.b.extract_element(&source, &index),
                // Where the indices are constants, LLVM makes one shuffle of these.
                Piece::Vector(_) => this.assemble(source.ty.scalar(), |this, lane| {
                    let from = this.lane(&index, lane);
                    this.e.b.extract_element(&source, &from)
                }),
            }
        })
    }
}
