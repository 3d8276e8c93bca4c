//! Accesses to memory: plain, atomic, and whole blocks.

use super::body::Emitter;
use super::space;
use crate::lower::{Build, Memory, llvm_type, mark_invariant, ordering};
use brilgpu_ir::{Op, Opcode, Space, Type};
use brilgpu_llvm::{self as llvm, Access, BinaryOp, CastOp, FunctionBuilder, Value};
use brilgpu_passes::analysis::Origin;
use brilgpu_passes::ssa;

/// An `atomic.OP` or an `atomic.cas`. The operands of the second are integers.
pub(crate) struct Atomic<'a> {
    pub op: Op,
    pub ty: Type,
    /// In its own address space, if that is known.
    pub address: Value,
    pub operands: &'a [Value],
}

impl Emitter<'_> {
    /// The operand as a pointer of the space that it is known to be in.
    fn located(&mut self, value: ssa::Value, operand: usize, args: &[Value]) -> (Value, Origin) {
        let function = &self.program.function;
        let origin = self.program.origins.of(function, function[value].args[operand]);
        let space = match origin.space {
            Space::Generic => 0,
            Space::Global | Space::Constant => space::GLOBAL,
            Space::Shared => space::SHARED,
            Space::Private => self.isa.stack_space(),
        };
        (self.b.convert(CastOp::AddrSpaceCast, &args[operand], &llvm::Type::Pointer(space)), origin)
    }

    fn element(&self, value: ssa::Value) -> Type {
        let function = &self.program.function;
        function.ty(function[value].args[0]).pointee().expect("an address is a pointer")
    }

    pub fn access(&mut self, value: ssa::Value, op: Op, args: &[Value]) -> Option<Value> {
        let ((address, origin), ty) = (self.located(value, 0, args), self.element(value));
        let (is_plain, b) = (matches!(op.code, Opcode::Load | Opcode::Store), &mut self.b);
        let access = match is_plain {
            true => Access::aligned(op.align.map_or(ty.size(), u64::from)).volatile(op.volatile),
            false => {
                Access::aligned(ty.size()).atomic(ordering(op.order), self.isa.scope(op.scope))
            }
        };
        let result = match op.code {
            Opcode::Load | Opcode::AtomicLoad => Some(b.load(&llvm_type(ty), &address, access)),
            Opcode::Store | Opcode::AtomicStore => {
                b.store(&args[1], &address, access);
                None
            }
            Opcode::Atomic => {
                Some(self.isa.atomic(b, &Atomic { op, ty, address, operands: &args[1..] }))
            }
            _ => {
                let bits = llvm::Type::Int(ty.bits());
                let operands = [1, 2].map(|index| b.convert(CastOp::BitCast, &args[index], &bits));
                let found = self.isa.atomic(b, &Atomic { op, ty, address, operands: &operands });
                Some(b.convert(CastOp::BitCast, &found, &llvm_type(ty)))
            }
        };
        if is_plain && !op.volatile {
            self.tags.attach(&mut self.b, Memory::of(origin, &self.program.aliases));
            if op.code == Opcode::Load && self.program.aliases.never_changes(origin) {
                mark_invariant(&mut self.b);
            }
        }
        result
    }

    /// `mem.copy`, or a `mem.fill` of bytes.
    pub fn whole_block(&mut self, value: ssa::Value, op: Op, args: &[Value]) {
        let (ty, (to, _)) = (self.element(value), self.located(value, 0, args));
        let source = match op.code {
            Opcode::MemCopy => self.located(value, 1, args).0,
            _ => args[1].clone(),
        };
        let bytes = byte_count(&mut self.b, &args[2], ty);
        self.b.move_or_set([&to, &source, &bytes], op.align.map_or(ty.size(), u64::from));
    }
}

fn byte_count(b: &mut FunctionBuilder, count: &Value, element: Type) -> Value {
    let count = b.convert(CastOp::SExt, count, &llvm::Type::I64);
    let count = b.apply("llvm.smax", &[count, Value::i64(0)]);
    b.with(BinaryOp::Mul, &count, element.size() as i64)
}
