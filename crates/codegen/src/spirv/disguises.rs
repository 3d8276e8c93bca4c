//! Hides things from a driver's optimiser where it is known to go wrong, mostly behind a zero that
//! it cannot see through. Intel's CPU runtime vectorises only our kernels that use subgroups.

use super::kernel::KernelWriter;
use super::types::Value;
use brilgpu_ir::opcode::Variant;
use brilgpu_ir::{Opcode, Space, Type};
use brilgpu_passes::ssa::{self, Kind};
use spirv::{Op, OpenclStd100Op};

impl KernelWriter<'_, '_> {
    fn opaque_zero(&mut self, ty: Type) -> Value {
        let along_z = |code| brilgpu_ir::Op::new(code, Variant::Axis(2));
        let [group, groups] = [Opcode::GroupId, Opcode::NumGroups]
            .map(|code| self.position(along_z(code), Type::I32));
        let excess = self.asm.call(OpenclStd100Op::u_sub_sat, group.ty, &[group.id, groups.id]);
        let ty = self.asm.ty(ty);
        self.asm.convert(Op::UConvert, excess, ty)
    }

    /// `bits` is the integer type as wide as the value.
    fn disguise(&mut self, value: Value, bits: Type) -> Value {
        let zero = self.opaque_zero(bits);
        let bits = self.asm.convert(Op::Bitcast, value, zero.ty);
        let same = self.asm.compute(Op::BitwiseXor, zero.ty, &[bits.id, zero.id]);
        self.asm.convert(Op::Bitcast, same, value.ty)
    }

    /// Intel's CPU runtime loses the result of a negation across a barrier. So it is shown none, and
    /// no negative constant that it could make one of.
    pub fn without_negation(
        &mut self,
        code: Opcode,
        inst: &ssa::Inst,
        args: &mut [Value],
    ) -> Option<Value> {
        let ty =
            inst.ty.filter(|ty| self.features.is_cpu && [Type::F32, Type::FLOAT].contains(ty))?;
        let (bits, sign) =
            (if ty == Type::F32 { Type::I32 } else { Type::INT }, 1 << (ty.bits() - 1));
        for (arg, &source) in args.iter_mut().zip(&inst.args) {
            if self.function.ty(source) == ty
                && self.function.bits(source).is_some_and(|it| it & sign != 0)
            {
                *arg = self.disguise(*arg, bits);
            }
        }
        (code == Opcode::Fneg).then(|| {
            let (sign, zero) = (self.asm.constant(bits, sign), self.opaque_zero(bits));
            let sign = self.asm.compute(Op::ShiftRightLogical, sign.ty, &[sign.id, zero.id]);
            let own = self.asm.convert(Op::Bitcast, args[0], sign.ty);
            let flipped = self.asm.compute(Op::BitwiseXor, sign.ty, &[own.id, sign.id]);
            self.asm.convert(Op::Bitcast, flipped, args[0].ty)
        })
    }

    /// LLVM works out a `float` quotient or root in `f32` if it is then narrowed. That is not the
    /// same where `f32` division is approximate.
    pub fn before_narrowing(&mut self, wide: ssa::Value) -> Value {
        let is_quotient = matches!(self.function[wide].opcode(), Some(Opcode::Fdiv | Opcode::Sqrt));
        let value = self.value(wide);
        if is_quotient && !self.features.exact_division {
            return self.disguise(value, Type::INT);
        }
        value
    }

    /// Intel's CPU runtime takes it that an `i32` which is extended has not wrapped between one lane
    /// and the next. An index from the start of a small object, given as `base`, cannot have.
    pub fn before_extending(&mut self, narrow: ssa::Value, base: Option<ssa::Value>) -> Value {
        let value = self.value(narrow);
        let may_wrap = self.function.ty(narrow) == Type::I32
            && !self.never_wraps(narrow)
            && !base.is_some_and(|base| self.starts_small_object(base));
        if may_wrap && self.features.is_cpu && self.wave().is_some() {
            self.disguise(value, Type::I32)
        } else {
            value
        }
    }

    /// Whether it is a position, or no arithmetic leads to it.
    fn never_wraps(&self, value: ssa::Value) -> bool {
        use Opcode::*;
        let inst = &self.function[value];
        match inst.opcode() {
            Some(Trunc | Zext) => self.never_wraps(inst.args[0]),
            Some(LocalId | GroupId | LocalSize | NumGroups | Load) => true,
            _ => inst.floats(),
        }
    }

    fn starts_small_object(&self, mut pointer: ssa::Value) -> bool {
        while self.function[pointer].is(Opcode::Ptrcast) {
            pointer = self.function[pointer].args[0];
        }
        let inst = &self.function[pointer];
        let is_small = self.program.known.small_buffers
            || matches!(self.function.ty(pointer).space(), Some(Space::Shared | Space::Private));
        is_small
            && (matches!(inst.kind, Kind::Param(_) | Kind::Array(..)) || inst.is(Opcode::Address))
    }

    /// Intel's CPU runtime does not vectorise a kernel that stores straight to a variable, and then
    /// its subgroups do not work.
    pub fn variable_address(&mut self, variable: Value) -> Value {
        if self.wave().is_none() {
            return variable;
        }
        let (bytes, zero) = (self.asm.retype(variable, Type::I8), self.opaque_zero(Type::INT));
        self.asm.compute(Op::PtrAccessChain, bytes.ty, &[bytes.id, zero.id])
    }

    /// Intel's CPU runtime interleaves the lanes' private arrays, wrongly if a pointer may be to
    /// either of two. It leaves a struct alone.
    pub fn private_arrays_mix(&self) -> bool {
        let (function, program) = (self.function, self.program);
        let values = program.cfg.order().iter().flat_map(|&block| function.definitions(block));
        let mut pointers = values.filter(|&value| function[value].ty.is_some_and(Type::is_pointer));
        pointers.any(|pointer| {
            let origin = program.origins.of(function, pointer);
            origin.space == Space::Private && origin.object.is_none()
        })
    }
}
