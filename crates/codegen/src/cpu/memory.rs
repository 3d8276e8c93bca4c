//! Plain loads and stores, by the way their lanes reach memory.
//!
//! An idle lane must not touch its address, unless that is in scratch memory, which only this thread
//! sees and which has room around every array.

use super::frame::CACHE_LINE;
use super::region::TileEmitter;
use super::values::{Part, Piece, Wide};
use crate::lower::{Build, Memory, mark_invariant, stored_type};
use brilgpu_ir::{Space, Type};
use brilgpu_llvm::{self as llvm, BinaryOp, CastOp, IntPredicate, Value};
use brilgpu_passes::analysis::{Lanes, Object};
use brilgpu_passes::ssa;
use brilgpu_passes::vector::Access;

/// What every piece of one load or store has in common.
#[derive(Clone, Copy)]
pub(super) struct Transfer {
    pub ty: Type,
    pub align: u64,
    pub memory: Memory,
    pub mask: Option<ssa::Value>,
    pub rows_differ: bool,
    pub never_changes: bool,
}

impl TileEmitter<'_, '_> {
    pub fn transfer(&self, value: ssa::Value) -> Transfer {
        let inst = &self.function[value];
        let ty = self.function.ty(inst.args[0]).pointee().expect("an address is a pointer");
        Transfer {
            ty,
            align: inst
                .op()
                .and_then(|op| op.align)
                .map_or(ty.size(), |align| ty.size().min(align.into())),
            memory: Memory::of(self.region.origin(inst.args[0]), &self.e.program.aliases),
            // An idle lane may read spare memory instead.
            never_changes: inst.mask.is_none()
                && self.e.program.aliases.never_changes(self.region.origin(inst.args[0])),
            mask: inst.mask,
            rows_differ: inst.args.iter().any(|&arg| self.region.shape(arg).rows),
        }
    }

    pub fn load(&mut self, value: ssa::Value) -> Wide {
        let (transfer, access) = (self.transfer(value), self.region.access(value));
        let (pointer, element) = (self.function[value].args[0], stored_type(transfer.ty));
        self.build(self.region.shape(value), |this, piece| {
            let stored = match (piece, access) {
                (Piece::Scalar { row }, _) => {
                    let address = this.if_row_active(this.scalar(pointer, row), transfer, row);
                    this.read(&element, &address, transfer)
                }
                (Piece::Vector(part), Access::Contiguous { near }) => {
                    let address =
                        this.first_lane_address(pointer, near, part, transfer.ty.size() as i64);
                    this.read_contiguous(&address, transfer, part)
                }
                (Piece::Vector(part), _)
                    if let Some(bundle) = this.bundles.get(&value).cloned() =>
                {
                    this.read_member(value, &bundle, transfer, part)
                }
                (Piece::Vector(part), Access::Strided(stride)) => {
                    let first = this.first_lane_address(pointer, None, part, stride);
                    this.assemble(&element, |this, lane| {
                        let address = this.e.offset(&first, stride.wrapping_mul(lane as i64));
                        this.read(&element, &address, transfer)
                    })
                }
                (Piece::Vector(part), _) => this.gather(pointer, transfer, part),
            };
            // Spare memory may never have been written.
            let stored = if transfer.mask.is_some() { this.e.b.freeze(&stored) } else { stored };
            this.e.b.unpack(transfer.ty, &stored)
        })
    }

    pub fn store(&mut self, value: ssa::Value) -> Option<Wide> {
        let (transfer, access) = (self.transfer(value), self.region.access(value));
        let (pointer, stored) = (self.function[value].args[0], self.function[value].args[1]);
        if access == Access::Single {
            for row in self.rows(transfer.rows_differ) {
                self.store_one(self.scalar(pointer, row), stored, transfer, row);
            }
            return None;
        }
        if let Some(bundle) = self.bundles.get(&value).cloned() {
            self.write_member(value, &bundle, transfer);
            return None;
        }
        for part in self.parts(transfer.rows_differ) {
            let vector = self.vector(stored, part);
            let vector = self.e.b.pack(transfer.ty, &vector);
            match access {
                Access::Contiguous { near } => {
                    let address =
                        self.first_lane_address(pointer, near, part, transfer.ty.size() as i64);
                    self.write_contiguous(&vector, &address, transfer, part);
                }
                Access::Strided(stride) => {
                    let first = self.first_lane_address(pointer, None, part, stride);
                    for lane in 0..self.tile.lanes {
                        let address = self.e.offset(&first, stride.wrapping_mul(lane as i64));
                        let element = self.lane(&vector, lane);
                        self.write(&element, &address, transfer);
                    }
                }
                _ => self.scatter(&vector, pointer, transfer, part),
            }
        }
        None
    }

    /// Stores to one address from a row. If the lanes' values differ, only one may be active.
    pub fn store_one(&mut self, address: Value, stored: ssa::Value, transfer: Transfer, row: u64) {
        let chosen = match transfer.mask {
            _ if self.region.shape(stored).lanes == Lanes::Uniform => self.scalar(stored, row),
            None => {
                let vector = self.vector(stored, Part { row, column: 0 });
                self.lane(&vector, 0)
            }
            Some(mask) => self.in_active_lane(stored, mask, transfer, row),
        };
        let (chosen, address) =
            (self.e.b.pack(transfer.ty, &chosen), self.if_row_active(address, transfer, row));
        self.write(&chosen, &address, transfer);
    }

    fn in_active_lane(
        &mut self,
        value: ssa::Value,
        mask: ssa::Value,
        transfer: Transfer,
        row: u64,
    ) -> Value {
        let mut chosen: Option<Value> = None;
        for part in (0..self.tile.columns).map(|column| Part { row, column }) {
            let (vector, active) =
                (self.vector(value, part), self.mask_for(mask, part, transfer.rows_differ));
            let bits = self.as_bits(&active);
            let b = &mut self.e.b;
            let first = b.apply("llvm.cttz", &[bits.clone(), Value::bool(false)]);
            let first = b.with(BinaryOp::And, &first, self.tile.lanes as i64 - 1);
            let (candidate, any) =
                (b.extract_element(&vector, &first), b.compare(IntPredicate::Ne, &bits, 0));
            chosen = Some(
                chosen.map_or(candidate.clone(), |earlier| b.select(&any, &candidate, &earlier)),
            );
        }
        chosen.expect("a tile has a column")
    }

    pub fn read(&mut self, ty: &llvm::Type, address: &Value, transfer: Transfer) -> Value {
        let value = self.e.b.load(ty, address, llvm::Access::aligned(transfer.align));
        self.e.tag(transfer.memory);
        if transfer.never_changes {
            mark_invariant(&mut self.e.b);
        }
        value
    }

    pub fn write(&mut self, value: &Value, address: &Value, transfer: Transfer) {
        self.e.b.store(value, address, llvm::Access::aligned(transfer.align));
        self.e.tag(transfer.memory);
    }

    fn if_row_active(&mut self, address: Value, transfer: Transfer, row: u64) -> Value {
        let Some(mask) = transfer.mask else { return address };
        let (active, spare) =
            (self.any_lane(mask, transfer.rows_differ.then_some(row)), self.e.spare(0));
        self.e.b.select(&active, &address, &spare)
    }

    /// Where a whole vector can be touched, if the access is to scratch memory.
    fn whole_vector(
        &mut self,
        address: &Value,
        transfer: Transfer,
        active: &Value,
    ) -> Option<Value> {
        let (Memory::Space(space) | Memory::Object(space, _)) = transfer.memory else {
            return None;
        };
        let fits = self.tile.lanes * transfer.ty.size() <= CACHE_LINE;
        (fits && matches!(space, Space::Shared | Space::Private)).then(|| {
            let bits = self.as_bits(active);
            let some = self.e.b.compare(IntPredicate::Ne, &bits, 0);
            self.e.b.select(&some, address, &self.e.scratch)
        })
    }

    pub fn first_lane_address(
        &mut self,
        pointer: ssa::Value,
        near: Option<Object>,
        part: Part,
        stride: i64,
    ) -> Value {
        let mut address = self.scalar(pointer, part.row);
        // Only a region that can never run has a pointer into what no region makes.
        if let Some(object) = near.filter(|&object| self.e.frame.has(object)) {
            let start = self.e.start_of(object);
            let b = &mut self.e.b;
            let [ours, its] =
                [&address, &start].map(|p| b.convert(CastOp::PtrToInt, p, &llvm::Type::I32));
            let distance = b.binary(BinaryOp::Sub, &ours, &its);
            address = b.gep(&llvm::Type::I8, &start, [&distance]);
        }
        self.e.offset(&address, stride.wrapping_mul((part.column * self.tile.lanes) as i64))
    }

    fn is_full(&mut self, mask: &Value) -> Value {
        let bits = self.as_bits(mask);
        self.e.b.compare(IntPredicate::Eq, &bits, -1)
    }

    pub fn read_contiguous(&mut self, address: &Value, transfer: Transfer, part: Part) -> Value {
        let ty = self.vector_type(&stored_type(transfer.ty));
        let Some(mask) = transfer.mask else { return self.read(&ty, address, transfer) };
        let active = self.mask_for(mask, part, transfer.rows_differ);
        if let Some(whole) = self.whole_vector(address, transfer, &active) {
            return self.read(&ty, &whole, transfer);
        }
        let masked_is_cheap = self.e.features.masked_loads && transfer.ty.size() >= 4;
        let full = if masked_is_cheap { Value::bool(false) } else { self.is_full(&active) };
        let loaded = self.e.either(&full, |e, full| {
            let value = match full {
                true => e.b.load(&ty, address, llvm::Access::aligned(transfer.align)),
                false => e.b.masked_load(address, transfer.align, &active, &Value::zero(&ty)),
            };
            e.tag(transfer.memory);
            Some(value)
        });
        loaded.expect("both sides load")
    }

    fn write_contiguous(
        &mut self,
        vector: &Value,
        address: &Value,
        transfer: Transfer,
        part: Part,
    ) {
        let Some(mask) = transfer.mask else { return self.write(vector, address, transfer) };
        let active = self.mask_for(mask, part, transfer.rows_differ);
        if let Some(whole) = self.whole_vector(address, transfer, &active) {
            let old = self.read(&vector.ty, &whole, transfer);
            // LLVM would see a masked store in this.
            let old = match old.ty.scalar() {
                llvm::Type::Int(..32) | llvm::Type::Pointer(_) => old,
                _ if transfer.ty.size() == 4 => self.e.b.disguise(&old, &llvm::Type::F32),
                _ => self.e.b.disguise(&old, &llvm::Type::F64),
            };
            let blended = self.e.b.select(&active, vector, &old);
            return self.write(&blended, &whole, transfer);
        }
        self.write_if(vector, address, transfer, [&active, &active]);
    }

    /// Masked stores are slow enough, on most processors, to be worth a test for all `lanes`.
    pub fn write_if(
        &mut self,
        vector: &Value,
        address: &Value,
        transfer: Transfer,
        [lanes, elements]: [&Value; 2],
    ) {
        let full = self.is_full(lanes);
        self.e.either(&full, |e, full| {
            match full {
                true => e.b.store(vector, address, llvm::Access::aligned(transfer.align)),
                false => e.b.masked_store(vector, address, transfer.align, elements),
            }
            e.tag(transfer.memory);
            None
        });
    }
}
