//! Arrays, loads and stores.

use super::assembler::Assembler;
use super::kernel::KernelWriter;
use super::types::{Ty, Value, storage_of};
use brilgpu_ir::{Opcode, Space, Type};
use brilgpu_passes::gpu::padded;
use brilgpu_passes::ssa::Inst;
use spirv::{Decoration, MemoryAccess, Op, StorageClass, Word};

impl Assembler {
    /// The operands that declare a variable, and a pointer to it.
    pub fn variable(&mut self, storage: StorageClass, of: Ty, align: u64) -> (Vec<Word>, Value) {
        let (ty, id) = (self.pointer(storage, of), self.fresh());
        self.decorate(id, Decoration::Alignment, &[align as Word]);
        (vec![ty.id, id, storage as Word], Value { id, ty })
    }

    /// The first address at or after the pointer that is a multiple of `align`.
    pub fn round_up(&mut self, pointer: Value, align: u64) -> Value {
        let (bytes, address) = (self.retype(pointer, Type::I8), self.address_of(pointer));
        let negated = self.compute(Op::SNegate, address.ty, &[address.id]);
        let mask = self.constant(Type::INT, align - 1);
        let gap = self.compute(Op::BitwiseAnd, address.ty, &[negated.id, mask.id]);
        self.compute(Op::PtrAccessChain, bytes.ty, &[bytes.id, gap.id])
    }

    /// A pointer to a part of an array or a struct.
    pub fn member(&mut self, whole: Value, index: usize, ty: Ty) -> Value {
        let ty = self.pointer(whole.ty.storage.expect("it is a pointer"), ty);
        let index = self.word(index as Word);
        self.compute(Op::InBoundsAccessChain, ty, &[whole.id, index])
    }
}

impl KernelWriter<'_, '_> {
    /// A new shared or private array, given its pointer's type, its bytes and its alignment.
    pub fn array(&mut self, ty: Type, layout: (u64, u64)) -> Value {
        let (space, element) = ty.space().zip(ty.pointee()).expect("an array is a pointer");
        let (bytes, align) = padded(layout);
        let (given, stored) = (align.min(self.features.given_align()), self.asm.stored(element));
        let count = bytes.max(1).saturating_add(align - given).div_ceil(element.size());
        let mut array = self.asm.array(stored, count);
        if space == Space::Private && self.wave().is_some() && self.private_arrays_mix() {
            array = self.asm.packed(&[array.id]);
        }
        let (declaration, whole) = self.asm.variable(storage_of(space), array, given);
        let first = if space == Space::Private {
            self.variables.push(Op::Variable, &declaration);
            self.asm.retype(whole, element)
        } else {
            self.asm.globals.push(Op::Variable, &declaration);
            self.variable_address(whole)
        };
        if align > given { self.asm.round_up(first, align) } else { first }
    }

    pub fn access(&mut self, op: brilgpu_ir::Op, inst: &Inst, args: &[Value]) -> Option<Value> {
        let ty = self.function.accessed(inst);
        let pointer = self.asm.retype(args[0], ty).id;
        let mut flags = MemoryAccess::ALIGNED;
        flags.set(MemoryAccess::VOLATILE, op.volatile);
        let align = op.align.map_or(ty.size() as Word, Word::from);
        if op.code == Opcode::Store {
            self.asm.code.push(Op::Store, &[pointer, args[1].id, flags.bits(), align]);
            return None;
        }
        let ty = self.asm.ty(ty);
        Some(self.asm.compute(Op::Load, ty, &[pointer, flags.bits(), align]))
    }
}
