//! Bril's types and arithmetic in LLVM IR. Operands may be scalars or vectors alike.
//!
//! Nothing here gives poison or traps, whatever the operands: idle lanes compute too. `f16` and
//! `bf16` are held as `i16` and computed in `f32`.

mod arithmetic;
mod atomics;
mod small_floats;
mod tags;

pub(crate) use arithmetic::{Form, Hardware, arithmetic, form, is_beyond_hardware};
pub(crate) use atomics::{ordering, ordering_on_failure, rmw_op};
pub(crate) use tags::{Memory, Tags, mark_invariant};

use brilgpu_ir::{Scalar, Type};
use brilgpu_llvm::{self as llvm, BinaryOp, CastOp, FunctionBuilder, IntPredicate, Value};

pub(crate) fn llvm_type(ty: Type) -> llvm::Type {
    match ty.repr() {
        _ if ty.is_pointer() => llvm::Type::PTR,
        Scalar::F32 => llvm::Type::F32,
        Scalar::Float => llvm::Type::F64,
        other => llvm::Type::Int(other.bits()),
    }
}

/// The type in memory, where a `bool` takes a byte.
pub(crate) fn stored_type(ty: Type) -> llvm::Type {
    llvm_type(if ty == Type::BOOL { Type::I8 } else { ty })
}

pub(crate) fn constant(ty: Type, bits: u64) -> Value {
    match llvm_type(ty) {
        any if bits == 0 => Value::zero(&any),
        float @ (llvm::Type::F32 | llvm::Type::F64) => Value::float_bits(&float, bits),
        int => Value::int(&int, ty.repr().signed(bits)),
    }
}

/// Shorthands that take the number of lanes from their operand.
pub(crate) trait Build {
    /// A binary operation whose right operand is a constant.
    fn with(&mut self, op: BinaryOp, left: &Value, right: i64) -> Value;
    fn compare(&mut self, predicate: IntPredicate, left: &Value, right: i64) -> Value;
    /// A cast to the scalar type `to`, or nothing if it has that type.
    fn convert(&mut self, op: CastOp, value: &Value, to: &llvm::Type) -> Value;
    /// An intrinsic whose operands and result have one type.
    fn apply(&mut self, intrinsic: &str, args: &[Value]) -> Value;
    /// The address in a pointer, as an `i64`.
    fn address_of(&mut self, pointer: &Value) -> Value;
    /// The same numbers, of which LLVM then knows nothing. It takes no instruction.
    fn disguise(&mut self, numbers: &Value, float: &llvm::Type) -> Value;
    fn pack(&mut self, ty: Type, value: &Value) -> Value;
    fn unpack(&mut self, ty: Type, stored: &Value) -> Value;
    /// The value's bits, zero-extended to 64.
    fn bits_of(&mut self, ty: Type, value: &Value) -> Value;
    fn value_of(&mut self, ty: Type, bits: &Value) -> Value;
}

impl Build for FunctionBuilder<'_> {
    fn with(&mut self, op: BinaryOp, left: &Value, right: i64) -> Value {
        self.binary(op, left, &Value::int(&left.ty, right))
    }

    fn compare(&mut self, predicate: IntPredicate, left: &Value, right: i64) -> Value {
        self.icmp(predicate, left, &Value::int(&left.ty, right))
    }

    fn convert(&mut self, op: CastOp, value: &Value, to: &llvm::Type) -> Value {
        if value.ty.scalar() == to {
            value.clone()
        } else {
            self.cast(op, value, &value.ty.with_scalar(to))
        }
    }

    fn apply(&mut self, intrinsic: &str, args: &[Value]) -> Value {
        self.intrinsic(intrinsic, [&args[0].ty], &args[0].ty, args)
    }

    fn address_of(&mut self, pointer: &Value) -> Value {
        let address = self.convert(CastOp::PtrToInt, pointer, &llvm::Type::I64);
        if pointer.ty.lanes().is_none() {
            return address;
        }
        // LLVM 22 writes invalid code when it simplifies a comparison of two vectors of pointers
        // with one base.
        self.disguise(&address, &llvm::Type::F64)
    }

    fn disguise(&mut self, numbers: &Value, float: &llvm::Type) -> Value {
        let floats = self.convert(CastOp::BitCast, numbers, float);
        let fenced = self.apply("llvm.arithmetic.fence", &[floats]);
        self.convert(CastOp::BitCast, &fenced, numbers.ty.scalar())
    }

    fn pack(&mut self, ty: Type, value: &Value) -> Value {
        self.convert(CastOp::ZExt, value, &stored_type(ty))
    }

    fn unpack(&mut self, ty: Type, stored: &Value) -> Value {
        if ty == Type::BOOL { self.compare(IntPredicate::Ne, stored, 0) } else { stored.clone() }
    }

    fn bits_of(&mut self, ty: Type, value: &Value) -> Value {
        let cast = if ty.is_pointer() { CastOp::PtrToInt } else { CastOp::BitCast };
        let integer = self.convert(cast, value, &llvm::Type::Int(ty.bits()));
        self.convert(CastOp::ZExt, &integer, &llvm::Type::I64)
    }

    fn value_of(&mut self, ty: Type, bits: &Value) -> Value {
        let integer = self.convert(CastOp::Trunc, bits, &llvm::Type::Int(ty.bits()));
        self.convert(
            if ty.is_pointer() { CastOp::IntToPtr } else { CastOp::BitCast },
            &integer,
            &llvm_type(ty),
        )
    }
}
