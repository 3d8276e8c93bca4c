//! Accesses that not every GPU can make.

use super::Storage;
use crate::analysis::{Cfg, Origins};
use crate::ssa::{Cursor, Function, Inst, Kind, Rewrite, Value, as_wide_as, expand, promote};
use brilgpu_ir::opcode::Combine;
use brilgpu_ir::{Op, Opcode, Space, Target, Type};

/// Leaves only integers and floats in memory, and no atomics on private memory.
pub(crate) fn simplify_accesses(function: &mut Function, storage: &Storage) {
    use Opcode::*;
    let origins = Origins::new(function, &Cfg::new(function));
    let accesses =
        |op: Op| matches!(op.code, Load | Store | Atomic | AtomicCas | AtomicLoad | AtomicStore);
    expand(function, |cursor, op, value| {
        if !accesses(op) {
            return Rewrite::Keep;
        }
        let Inst { mut args, ty: result, .. } = cursor.function[value].clone();
        let element = cursor.ty(args[0]).pointee().expect("an address is a pointer");
        let stored =
            if element.is_int() || element.is_float() { element } else { as_wide_as(element) };
        let space = origins.of(cursor.function, args[0]).space;
        let space =
            cursor.ty(args[0]).space().filter(|&own| own != Space::Generic).unwrap_or(space);
        if stored != element {
            args[0] = cursor.pointing_at(args[0], stored);
            args[1..].iter_mut().for_each(|arg| *arg = cursor.bits_of(*arg, stored));
        }
        let as_written = |cursor: &mut Cursor| {
            cursor.add(Inst::new(Kind::Op(op, Target::None), result.map(|_| stored), &args))
        };
        let found = match space {
            _ if matches!(op.code, Load | Store) => as_written(cursor),
            Space::Private => unshared_atomic(cursor, op, &args),
            Space::Generic if storage.has_any(Space::Private) => {
                let mut extents = storage.extents(cursor, Space::Private);
                extents.iter_mut().for_each(|(_, bytes)| *bytes = cursor.with(Sub, *bytes, 1));
                let address = cursor.bits_of(args[0], Type::INT);
                let (is_private, old) =
                    (cursor.is_within(address, &extents), cursor.function.add_variable());
                cursor.either(is_private, |cursor, is_private| {
                    let found = if is_private {
                        unshared_atomic(cursor, op, &args)
                    } else {
                        as_written(cursor)
                    };
                    result.inspect(|_| cursor.set(old, found));
                });
                cursor.get(old, stored)
            }
            _ => as_written(cursor),
        };
        result.map(|ty| if stored == element { found } else { cursor.value_of(found, ty) }).into()
    });
    promote(function);
}

/// Does an atomic's work with plain accesses, and gives what was there.
fn unshared_atomic(cursor: &mut Cursor, op: Op, args: &[Value]) -> Value {
    let ty = cursor.ty(args[0]).pointee().expect("an address is a pointer");
    let old = cursor.compute(Opcode::Load, ty, &args[..1]);
    let new = match (op.code, op.combine().and_then(Combine::opcode)) {
        (Opcode::AtomicLoad, _) => return old,
        (Opcode::AtomicCas, _) => {
            let bits = [old, args[1]].map(|value| cursor.bits_of(value, as_wide_as(ty)));
            let matches = cursor.compute(Opcode::Eq, Type::BOOL, &bits);
            cursor.compute(Opcode::Select, ty, &[matches, args[2], old])
        }
        (_, Some(code)) => cursor.binary(code, old, args[1]),
        _ => args[1],
    };
    cursor.effect(Opcode::Store, &[args[0], new]);
    old
}
