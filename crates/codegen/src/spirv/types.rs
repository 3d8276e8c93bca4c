//! Types and constants, and the conversions between kinds of pointer.

use super::assembler::Assembler;
use brilgpu_ir::{Scalar, Space, Type};
use spirv::{Capability, Decoration, Op, StorageClass, Word};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Ty {
    pub id: Word,
    /// What it points into, if it is a pointer.
    pub storage: Option<StorageClass>,
}

/// A pointer keeps the type that it came with, and is converted only where another is needed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Value {
    pub id: Word,
    pub ty: Ty,
}

pub(super) fn storage_of(space: Space) -> StorageClass {
    match space {
        Space::Generic => StorageClass::Generic,
        Space::Global | Space::Constant => StorageClass::CrossWorkgroup,
        Space::Shared => StorageClass::Workgroup,
        Space::Private => StorageClass::Function,
    }
}

impl Assembler {
    pub fn declare(&mut self, op: Op, operands: &[Word]) -> Ty {
        Ty { id: self.intern(op, None, operands), storage: None }
    }

    pub fn int(&mut self, bits: u32) -> Ty {
        match bits {
            8 => self.require(Capability::Int8),
            16 => self.require(Capability::Int16),
            64 => self.require(Capability::Int64),
            _ => {}
        }
        self.declare(Op::TypeInt, &[bits, 0])
    }

    pub fn half_in_buffers(&mut self) -> Ty {
        self.require(Capability::Float16Buffer);
        self.declare(Op::TypeFloat, &[16])
    }

    pub fn vector(&mut self, element: Ty, count: u32) -> Ty {
        if count > 4 {
            self.require(Capability::Vector16);
        }
        self.declare(Op::TypeVector, &[element.id, count])
    }

    pub fn array(&mut self, element: Ty, count: u64) -> Ty {
        let count = self.constant(Type::INT, count);
        self.declare(Op::TypeArray, &[element.id, count.id])
    }

    /// A struct with no padding but what is among its members.
    pub fn packed(&mut self, members: &[Word]) -> Ty {
        let id = self.fresh();
        self.globals.push(Op::TypeStruct, &[&[id], members].concat());
        self.decorate(id, Decoration::CPacked, &[]);
        Ty { id, storage: None }
    }

    pub fn pointer(&mut self, storage: StorageClass, pointee: Ty) -> Ty {
        if storage == StorageClass::Generic {
            self.require(Capability::GenericPointer);
        }
        let id = self.intern(Op::TypePointer, None, &[storage as Word, pointee.id]);
        Ty { id, storage: Some(storage) }
    }

    /// A pointer to elements of the type `element`, as memory holds them.
    pub fn pointer_to(&mut self, storage: StorageClass, element: Type) -> Ty {
        let stored = self.stored(element);
        self.pointer(storage, stored)
    }

    pub fn ty(&mut self, ty: Type) -> Ty {
        if let Some((space, element)) = ty.space().zip(ty.pointee()) {
            return self.pointer_to(storage_of(space), element);
        }
        match ty.repr() {
            Scalar::Bool => self.declare(Op::TypeBool, &[]),
            Scalar::F32 => self.declare(Op::TypeFloat, &[32]),
            Scalar::Float => {
                self.require(Capability::Float64);
                self.declare(Op::TypeFloat, &[64])
            }
            other => self.int(other.bits()),
        }
    }

    /// The type in memory, where a `bool` is a byte and a pointer is its address.
    pub fn stored(&mut self, ty: Type) -> Ty {
        self.ty(if ty == Type::BOOL { Type::I8 } else { Type::of(ty.repr()) })
    }

    pub fn null(&mut self, ty: Ty) -> Value {
        Value { id: self.intern(Op::ConstantNull, Some(ty.id), &[]), ty }
    }

    /// A constant that is not a pointer.
    pub fn constant(&mut self, of: Type, bits: u64) -> Value {
        let (ty, bits) = (self.ty(of), of.repr().wrap(bits));
        let words = [bits as Word, (bits >> 32) as Word];
        let id = match of {
            Type::BOOL if bits == 0 => self.intern(Op::ConstantFalse, Some(ty.id), &[]),
            Type::BOOL => self.intern(Op::ConstantTrue, Some(ty.id), &[]),
            _ => self.intern(Op::Constant, Some(ty.id), &words[..of.size().div_ceil(4) as usize]),
        };
        Value { id, ty }
    }

    /// An operand that is a constant of 32 bits.
    pub fn word(&mut self, value: Word) -> Word {
        self.constant(Type::I32, value.into()).id
    }

    /// Applies a conversion, unless the value has that type already.
    pub fn convert(&mut self, op: Op, value: Value, to: Ty) -> Value {
        if value.ty == to { value } else { self.compute(op, to, &[value.id]) }
    }

    /// An integer with these bits for true, and zero for false.
    pub fn widen_bool(&mut self, condition: Value, to: Type, bits: u64) -> Value {
        let [yes, no] = [bits, 0].map(|bits| self.constant(to, bits));
        self.compute(Op::Select, yes.ty, &[condition.id, yes.id, no.id])
    }

    /// The same address, as a pointer to `element` in `storage`.
    pub fn repoint(&mut self, pointer: Value, storage: StorageClass, element: Type) -> Value {
        let from = pointer.ty.storage.expect("it is a pointer");
        let retyped = self.pointer_to(from, element);
        let pointer = self.convert(Op::Bitcast, pointer, retyped);
        if from == storage {
            return pointer;
        }
        let [generic, to] = [StorageClass::Generic, storage].map(|s| self.pointer_to(s, element));
        let pointer = self.convert(Op::PtrCastToGeneric, pointer, generic);
        self.convert(Op::GenericCastToPtr, pointer, to)
    }

    /// The same pointer, to `element`.
    pub fn retype(&mut self, pointer: Value, element: Type) -> Value {
        self.repoint(pointer, pointer.ty.storage.expect("it is a pointer"), element)
    }

    /// The value with exactly the type `ty`, which accepts it.
    pub fn fit(&mut self, value: Value, ty: Type) -> Value {
        match ty.space().zip(ty.pointee()) {
            Some((space, element)) => self.repoint(value, storage_of(space), element),
            None => value,
        }
    }

    /// A pointer's address in the generic space, where global memory keeps its own addresses.
    pub fn address_of(&mut self, pointer: Value) -> Value {
        let pointer = match pointer.ty.storage {
            Some(StorageClass::CrossWorkgroup | StorageClass::Generic) => pointer,
            _ => self.repoint(pointer, StorageClass::Generic, Type::I8),
        };
        let int = self.int(64);
        self.compute(Op::ConvertPtrToU, int, &[pointer.id])
    }

    pub fn pointer_at(&mut self, address: Value, ty: Type) -> Value {
        let is_global = ty.space().map(storage_of) == Some(StorageClass::CrossWorkgroup);
        let first = self.ty(if is_global { ty } else { ty.in_space(Space::Generic) });
        let pointer = self.compute(Op::ConvertUToPtr, first, &[address.id]);
        self.fit(pointer, ty)
    }
}
