//! What lives in scratch memory: arrays, and the values saved across barriers.

use super::abi::word;
use super::memory::Transfer;
use super::region::{TileEmitter, uniform};
use super::values::{Part, Piece, Wide};
use crate::lower::{Build, Memory, llvm_type, stored_type};
use brilgpu_ir::{Op, Opcode, Space};
use brilgpu_llvm::{self as llvm, BinaryOp, CastOp, IntPredicate, Value};
use brilgpu_passes::analysis::Object;
use brilgpu_passes::ssa::{self, Slot};

/// As an integer, a shared address must fit 32 bits, so it is counted from here. No other memory
/// is this low, and the alignment of what it points to still shows.
const SHARED_WINDOW: u64 = super::abi::SCRATCH_ALIGN;

impl TileEmitter<'_, '_> {
    pub fn array(&mut self, value: ssa::Value, op: Op, object: Object) -> Wide {
        let start = self.e.start_of(object);
        if op.code == Opcode::AllocShared {
            return uniform(start);
        }
        let stride = self.region.array_stride(value) as i64;
        self.build(self.region.shape(value), |this, piece| {
            let Piece::Scalar { row } = piece else { unreachable!("a private array is affine") };
            let copy = match this.e.program.regions.len() {
                1 => Value::i64(this.lanes_before(Part { row, column: 0 }) as i64),
                _ => this.first_item(row, this.e.program.layout.pitch()),
            };
            let offset = this.e.b.with(BinaryOp::Mul, &copy, stride);
            this.e.b.gep(&llvm::Type::I8, &start, [&offset])
        })
    }

    fn slot_transfer(&self, slot: Slot, mask: Option<ssa::Value>) -> Transfer {
        let ty = self.e.program.slots[slot];
        Transfer {
            ty,
            align: ty.size(),
            memory: Memory::Slot(slot),
            mask,
            rows_differ: true,
            never_changes: false,
        }
    }

    fn slot_address(&mut self, slot: Slot, part: Part) -> Value {
        let start = self.e.in_scratch(self.e.frame.slots[&slot]);
        let first = self.first_item(part.row, self.e.program.layout.pitch());
        let item = self.e.b.with(BinaryOp::Add, &first, (part.column * self.tile.lanes) as i64);
        self.e.b.gep(&stored_type(self.e.program.slots[slot]), &start, [&item])
    }

    pub fn restore(&mut self, value: ssa::Value, slot: Slot) -> Wide {
        if let Some(held) = self.place.restored.get(&slot) {
            return uniform(held.clone());
        }
        let transfer = self.slot_transfer(slot, None);
        self.build(self.region.shape(value), |this, piece| {
            let (part, ty) = match piece {
                Piece::Scalar { row } => (Part { row, column: 0 }, stored_type(transfer.ty)),
                Piece::Vector(part) => (part, this.vector_type(&stored_type(transfer.ty))),
            };
            let address = this.slot_address(slot, part);
            let stored = this.read(&ty, &address, transfer);
            this.e.b.unpack(transfer.ty, &stored)
        })
    }

    pub fn save(&mut self, value: ssa::Value, slot: Slot) -> Option<Wide> {
        let saved = self.function[value].args[0];
        let transfer = self.slot_transfer(slot, self.function[value].mask);
        if let Some(home) = self.e.uniform_slot(self.place.group, slot) {
            let rows_differ = self.region.shape(saved).rows;
            for row in self.rows(rows_differ) {
                self.store_one(home.clone(), saved, Transfer { rows_differ, ..transfer }, row);
            }
            return None;
        }
        // No mask is needed: an item that does not wait here has returned.
        for part in self.parts(true) {
            let (vector, address) = (self.vector(saved, part), self.slot_address(slot, part));
            let stored = self.e.b.pack(transfer.ty, &vector);
            self.write(&stored, &address, transfer);
        }
        None
    }

    pub fn pointer_to_int(&mut self, value: ssa::Value, pointer: &Value) -> Value {
        let address = self.e.b.address_of(pointer);
        let space = self.region.origin(self.function[value].args[0]).space;
        let number = self.through_window(&address, space, true);
        self.e.b.convert(CastOp::Trunc, &number, &llvm_type(self.function.ty(value)))
    }

    pub fn int_to_pointer(&mut self, value: ssa::Value, number: &Value) -> Value {
        let number = self.e.b.convert(CastOp::ZExt, number, &llvm::Type::I64);
        let address = self.through_window(&number, self.region.origin(value).space, false);
        self.e.b.convert(CastOp::IntToPtr, &address, &llvm::Type::PTR)
    }

    /// Scratch memory is private and then shared. Whatever else is not null is global.
    pub fn is_in_space(&mut self, pointer: &Value, space: Space) -> Value {
        let (b, shared_start) = (&mut self.e.b, self.e.frame.shared_start as i64);
        let (address, scratch) = (b.address_of(pointer), b.address_of(&self.e.scratch));
        let [scratch, last] = [scratch, self.e.words[word::SHARED_END].clone()].map(|scalar| {
            address.ty.lanes().map_or(scalar.clone(), |lanes| b.splat(&scalar, lanes))
        });
        let offset = b.binary(BinaryOp::Sub, &address, &scratch);
        let (one, other) = match space {
            Space::Private => return b.compare(IntPredicate::Ult, &offset, shared_start),
            Space::Shared => (
                b.icmp(IntPredicate::Ule, &offset, &last),
                b.compare(IntPredicate::Uge, &offset, shared_start),
            ),
            _ => (
                b.icmp(IntPredicate::Ugt, &offset, &last),
                b.compare(IntPredicate::Ne, &address, 0),
            ),
        };
        b.binary(BinaryOp::And, &one, &other)
    }

    /// Moves an address between shared memory and its window, if it lies in the one it leaves.
    fn through_window(&mut self, address: &Value, space: Space, inward: bool) -> Value {
        if !matches!(space, Space::Generic | Space::Shared) {
            return address.clone();
        }
        let offset = self.e.frame.shared_start;
        let start = self.e.in_scratch(offset);
        let b = &mut self.e.b;
        let real = b.convert(CastOp::PtrToInt, &start, &llvm::Type::I64);
        let window = Value::i64((SHARED_WINDOW + offset % SHARED_WINDOW) as i64);
        let size = b.with(BinaryOp::Sub, &self.e.words[word::SHARED_END], offset as i64);
        let [from, to, size] = if inward { [real, window, size] } else { [window, real, size] }
            .map(|scalar| {
                address.ty.lanes().map_or(scalar.clone(), |lanes| b.splat(&scalar, lanes))
            });
        let distance = b.binary(BinaryOp::Sub, address, &from);
        let moved = b.binary(BinaryOp::Add, &to, &distance);
        // A pointer known to be shared may have strayed outside, and still counts from the window.
        let belongs = match space {
            Space::Shared => b.compare(IntPredicate::Ne, address, 0),
            _ => b.icmp(IntPredicate::Ule, &distance, &size),
        };
        b.select(&belongs, &moved, address)
    }
}
