//! Conversions of `f16` and `bf16`. Every device converts `f16` exactly, but only in memory.

use super::kernel::KernelWriter;
use super::types::Value;
use brilgpu_ir::Type;
use spirv::{FPRoundingMode, Op, OpenclStd100Op as Std, StorageClass, Word};

pub(super) fn is_small_float(ty: Type) -> bool {
    ty.is_float() && ty.bits() == 16
}

impl KernelWriter<'_, '_> {
    pub fn widen(&mut self, small: Value, from: Type, to: Type) -> Value {
        let [word, single, to] = [Type::I32, Type::F32, to].map(|ty| self.asm.ty(ty));
        let wide = if from == Type::F16 {
            let (bits, half, first) = self.half_in_memory();
            self.asm.code.push(Op::Store, &[bits, small.id]);
            self.asm.call(Std::vload_half, single, &[first, half])
        } else {
            let (low, count) = (self.asm.convert(Op::UConvert, small, word), self.asm.word(16));
            let high = self.asm.compute(Op::ShiftLeftLogical, word, &[low.id, count]);
            self.asm.convert(Op::Bitcast, high, single)
        };
        self.asm.convert(Op::FConvert, wide, to)
    }

    /// Rounds an `f32` to the nearest `f16`.
    pub fn narrow(&mut self, single: Value) -> Value {
        let (bits, half, first) = self.half_in_memory();
        let (void, short) = (self.asm.declare(Op::TypeVoid, &[]), self.asm.int(16));
        let operands = [single.id, first, half, FPRoundingMode::RTE as Word];
        self.asm.call(Std::vstore_half_r, void, &operands);
        self.asm.compute(Op::Load, short, &[bits])
    }

    /// A new private variable as an `i16` and as an `f16`, and the index of its one element.
    fn half_in_memory(&mut self) -> (Word, Word, Word) {
        let (short, half) = (self.asm.int(16), self.asm.half_in_buffers());
        let (declaration, bits) = self.asm.variable(StorageClass::Function, short, 2);
        self.variables.push(Op::Variable, &declaration);
        let pointer = self.asm.pointer(StorageClass::Function, half);
        let half = self.asm.convert(Op::Bitcast, bits, pointer);
        (bits.id, half.id, self.asm.constant(Type::INT, 0).id)
    }
}
