//! Where a kernel's own shared and private memory lies.

use super::interface::DYNAMIC_SHARED_ALIGN;
use super::{Family, Gpu, Hidden, Interface, Launcher};
use crate::analysis::{Cfg, Object};
use crate::known::WIDE_ALIGN;
use crate::ssa::{Cursor, Function, Inst, Kind, Rewrite, Substitution, Value, expand};
use brilgpu_ir::{Module, Opcode, Space, Target, Type};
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

    pub(super) fn has_any(&self, space: Space) -> bool {
        self.in_space(space).next().is_some()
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
