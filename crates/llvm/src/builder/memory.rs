//! Addresses and accesses: plain, atomic and masked.

use super::{FunctionBuilder, Part};
use crate::ir::{
    Access, Atomic, Attribute, Block, Call, Operation, Ordering, RmwOp, SyncScope, Type, Value,
};

impl FunctionBuilder<'_> {
    /// A stack slot. It goes in the entry block, where it is made once and LLVM can promote it.
    pub fn alloca(&mut self, ty: &Type, align: u64) -> Value {
        self.alloca_in(ty, align, 0)
    }

    /// [`alloca`](Self::alloca) for a target whose stack has an address space of its own.
    pub fn alloca_in(&mut self, ty: &Type, align: u64, address_space: u32) -> Value {
        let alloca = Operation::Alloca {
            ty: ty.clone(),
            count: None,
            align,
            address_space,
            in_alloca: false,
            swift_error: false,
        };
        self.place(Block::ENTRY, Part::Head, alloca)
    }

    /// The result is a vector of addresses if `base` or any index is a vector.
    pub fn gep<'v>(
        &mut self,
        element: &Type,
        base: &Value,
        indices: impl IntoIterator<Item = &'v Value>,
    ) -> Value {
        let indices = indices.into_iter().cloned().collect();
        self.emit(Operation::Gep { element: element.clone(), base: base.clone(), indices })
    }

    pub fn load(&mut self, ty: &Type, address: &Value, access: Access) -> Value {
        self.emit(Operation::Load { ty: ty.clone(), address: address.clone(), access })
    }

    pub fn store(&mut self, value: &Value, address: &Value, access: Access) {
        self.emit(Operation::Store { value: value.clone(), address: address.clone(), access });
    }

    /// Returns the old value. `access` must be atomic.
    pub fn atomic_rmw(
        &mut self,
        op: RmwOp,
        address: &Value,
        value: &Value,
        access: Access,
    ) -> Value {
        self.emit(Operation::AtomicRmw {
            op,
            address: address.clone(),
            value: value.clone(),
            access,
        })
    }

    /// A strong exchange, giving `{ old value, whether it was replaced }`. `access` must be atomic.
    pub fn cmpxchg(
        &mut self,
        address: &Value,
        expected: &Value,
        new: &Value,
        access: Access,
        on_failure: Ordering,
    ) -> Value {
        self.emit(Operation::CmpXchg {
            address: address.clone(),
            expected: expected.clone(),
            new: new.clone(),
            access,
            on_failure,
            weak: false,
        })
    }

    pub fn fence(&mut self, ordering: Ordering, scope: SyncScope) {
        self.emit(Operation::Fence(Atomic { ordering, scope }));
    }

    /// Loads the lanes that `mask` enables and takes the others from `otherwise`. One address
    /// loads consecutive elements; a vector of addresses gathers.
    pub fn masked_load(
        &mut self,
        address: &Value,
        align: u64,
        mask: &Value,
        otherwise: &Value,
    ) -> Value {
        let name =
            if address.ty.lanes().is_some() { "llvm.masked.gather" } else { "llvm.masked.load" };
        let ty = &otherwise.ty;
        let call = self.intrinsic_call(name, [ty, &address.ty], ty, [address, mask, otherwise]);
        self.call_with(with_alignment(call, 0, align))
    }

    /// Stores the lanes that `mask` enables. One address stores consecutive elements; a vector of
    /// addresses scatters, lowest lane first.
    pub fn masked_store(&mut self, value: &Value, address: &Value, align: u64, mask: &Value) {
        let name =
            if address.ty.lanes().is_some() { "llvm.masked.scatter" } else { "llvm.masked.store" };
        let overloads = [&value.ty, &address.ty];
        let call = self.intrinsic_call(name, overloads, &Type::Void, [value, address, mask]);
        self.call_with(with_alignment(call, 1, align));
    }
}

fn with_alignment(mut call: Call, argument: usize, align: u64) -> Call {
    call.arguments[argument].attributes.push(Attribute::Align(align));
    call
}
