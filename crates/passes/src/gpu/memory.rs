//! A kernel's own memory, and accesses that not every GPU can make.

use super::interface::DYNAMIC_SHARED_ALIGN;
use super::{Family, Gpu, Hidden, Interface, Launcher};
use crate::analysis::{Cfg, Object, Origins};
use crate::known::WIDE_ALIGN;
use crate::ssa::{
    Cursor, Function, Inst, Kind, Rewrite, Substitution, Value, as_wide_as, expand, promote,
};
use brilgpu_ir::opcode::Combine;
use brilgpu_ir::{Module, Op, Opcode, Space, Target, Type};
use std::collections::BTreeMap;

/// NVIDIA allows more shared memory only if it is dynamic.
const NVIDIA_STATIC_SHARED_BYTES: u64 = 48 << 10;

/// The arrays and shared data that a function uses.
pub(crate) struct Storage(BTreeMap<Object, Place>);

struct Place {
    /// What gives its address.
    inst: Inst,
    /// Arrays are in the entry block, and may be used anywhere.
    array: Option<Value>,
    bytes: u64,
    align: u64,
}

/// The size and alignment that an array is given: a narrow atomic may be done on the word around
/// it, and neighbouring accesses may be joined.
pub fn padded((bytes, align): (u64, u64)) -> (u64, u64) {
    let least = if bytes >= WIDE_ALIGN { WIDE_ALIGN } else { 4 };
    (bytes.saturating_add(3) & !3, align.max(least))
}

fn object_of(inst: &Inst) -> Option<Object> {
    match inst.kind {
        Kind::Array(_, array) => Some(Object::Array(array)),
        Kind::Op(op, Target::Data(id)) if op.code == Opcode::Address => {
            (inst.ty?.space() == Some(Space::Shared)).then_some(Object::Data(id))
        }
        _ => None,
    }
}

impl Storage {
    pub fn new(function: &Function, module: &Module) -> Self {
        let place = |(_, value): (_, Value)| {
            let (inst, object) = (function[value].clone(), object_of(&function[value])?);
            let (array, (bytes, align)) = match object {
                Object::Data(id) => (None, (module[id].size, module[id].align)),
                _ => (Some(value), function.array_layout(value)),
            };
            Some((object, Place { inst, array, bytes, align }))
        };
        Self(Cfg::new(function).insts(function).filter_map(place).collect())
    }

    fn in_space(&self, space: Space) -> impl Iterator<Item = (&Object, &Place)> {
        self.0.iter().filter(move |(_, place)| place.inst.ty.and_then(Type::space) == Some(space))
    }

    /// Where each object of a space would be if they lay end to end, and where they would end.
    fn packed(&self, space: Space) -> (BTreeMap<Object, u64>, u64) {
        let mut end = 0u64;
        let offsets = self.in_space(space).map(|(&object, place)| {
            let (bytes, align) = padded((place.bytes, place.align));
            let start = end.checked_next_multiple_of(align).unwrap_or(u64::MAX);
            end = start.saturating_add(bytes);
            (object, start)
        });
        (offsets.collect(), end)
    }

    pub fn bytes(&self, space: Space) -> u64 {
        self.packed(space).1
    }

    pub fn offsets(&self) -> BTreeMap<Object, u64> {
        [Space::Shared, Space::Private].into_iter().flat_map(|space| self.packed(space).0).collect()
    }

    pub fn align(&self, space: Space) -> u64 {
        self.in_space(space)
            .map(|(_, place)| padded((place.bytes, place.align)).1)
            .fold(1, u64::max)
    }

    /// The start and size of each object in a space.
    pub(super) fn extents(&self, cursor: &mut Cursor, space: Space) -> Vec<(Value, Value)> {
        let extent = |(_, place): (_, &Place)| {
            let start = place.array.unwrap_or_else(|| cursor.add(place.inst.clone()));
            (start, cursor.constant(Type::INT, place.bytes))
        };
        self.in_space(space).map(extent).collect()
    }

    /// Gives shared memory the form that the driver can provide. Returns the alignment of the
    /// dynamic part, and how much of the kernel's own has moved to the start of that.
    pub fn place_shared(
        &self,
        function: &mut Function,
        interface: &mut Interface,
        gpu: &Gpu,
    ) -> (u64, u64) {
        let (mut offsets, mut moved) = self.packed(Space::Shared);
        let can_move = gpu.family == Family::Nvidia && gpu.launcher == Launcher::Runtime;
        if !can_move || moved <= NVIDIA_STATIC_SHARED_BYTES {
            (offsets, moved) = (BTreeMap::new(), 0);
        }
        let is_shared = |ty: Type| ty.space() == Some(Space::Shared);
        let params = interface.signature.params.iter().filter(|param| is_shared(param.ty));
        let aligns = params.filter_map(|param| param.pointee_align);
        let aligns = aligns.chain(offsets.keys().map(|object| self.0[object].align));
        let align = aligns.fold(DYNAMIC_SHARED_ALIGN, u64::max);
        let moved = moved.saturating_add(align - 1) & !(align - 1);
        expand(function, |cursor, op, value| {
            let offset = match op.code {
                Opcode::SharedDynamic if gpu.passes_shared() => {
                    let start = interface.hidden(cursor.function, Hidden::DynamicShared);
                    let start = cursor.compute(Opcode::Ptrcast, cursor.ty(value), &[start]);
                    return Rewrite::With(start);
                }
                Opcode::SharedDynamic => Some(moved),
                _ => object_of(&cursor.function[value]).and_then(|own| offsets.get(&own).copied()),
            };
            let Some(offset) = offset else { return Rewrite::Keep };
            let offset = cursor.constant(Type::INT, offset);
            Rewrite::With(in_dynamic_shared(cursor, offset, cursor.ty(value)))
        });
        if !gpu.passes_shared() {
            pass_shared_as_offsets(function, interface);
        }
        (align, moved)
    }
}

fn in_dynamic_shared(cursor: &mut Cursor, offset: Value, ty: Type) -> Value {
    let start = cursor.compute(Opcode::SharedDynamic, Type::I8.pointer(Space::Shared), &[]);
    cursor.offset(start, offset, ty.pointee().expect("it is a pointer"))
}

fn pass_shared_as_offsets(function: &mut Function, interface: &mut Interface) {
    let (rest, mut replaced) = (function.entry, Substitution::default());
    let insts = std::mem::take(&mut function[rest].insts);
    for (index, param) in interface.signature.params.iter_mut().enumerate() {
        if param.ty.space() == Some(Space::Shared) {
            let (pointer, offset) =
                (function.params[index], function.retype_param(index, Type::INT));
            let mut cursor = Cursor::new(function, rest);
            let offset = cursor.with(Opcode::And, offset, u32::MAX.into());
            replaced.replace(pointer, in_dynamic_shared(&mut cursor, offset, param.ty));
            (param.ty, param.pointee_align) = (Type::INT, None);
        }
    }
    function[rest].insts.extend(insts);
    replaced.apply(function, Cfg::new(function).order());
}

impl Cursor<'_> {
    /// Whether a 64-bit address is in one of these extents, or at its end.
    pub(super) fn is_within(&mut self, address: Value, extents: &[(Value, Value)]) -> Value {
        let never = self.constant(Type::BOOL, 0);
        extents.iter().fold(never, |earlier, &(start, bytes)| {
            let start = self.bits_of(start, Type::INT);
            let distance = self.binary(Opcode::Sub, address, start);
            let is_inside = self.compute(Opcode::Ule, Type::BOOL, &[distance, bytes]);
            self.binary(Opcode::Or, is_inside, earlier)
        })
    }
}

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
            Space::Generic if storage.in_space(Space::Private).next().is_some() => {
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
