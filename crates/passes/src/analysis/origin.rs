//! Which memory each pointer points into.

use super::Cfg;
use crate::ssa::{Array, Function, Kind, Value};
use brilgpu_ir::{DataId, Opcode, Space, Target};
use cranelift_entity::SecondaryMap;

/// A piece of memory whose start the kernel is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Object {
    Param(usize),
    Array(Array),
    Data(DataId),
    DynamicShared,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Origin {
    /// `Generic` if it is not known.
    pub space: Space,
    /// The one object that the pointer comes from, if there is one.
    pub object: Option<Object>,
    /// It comes from some object, not out of memory or from an integer.
    pub traced: bool,
}

impl Origin {
    pub const UNKNOWN: Self = Self { space: Space::Generic, object: None, traced: false };

    fn join(self, other: Self) -> Self {
        Self {
            space: if self.space == other.space { self.space } else { Space::Generic },
            object: self.object.filter(|_| self.object == other.object),
            traced: self.traced && other.traced,
        }
    }
}

pub struct Origins(SecondaryMap<Value, Option<Origin>>);

impl Origins {
    pub fn new(function: &Function, cfg: &Cfg) -> Self {
        let mut origins = Self(SecondaryMap::new());
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in cfg.order() {
                for (index, value) in function.definitions(block).enumerate() {
                    let inst = &function[value];
                    let of = |source: Value| origins.find(function, source);
                    let found = match inst.opcode() {
                        _ if !inst.ty.is_some_and(|ty| ty.is_pointer()) => continue,
                        Some(Opcode::Ptradd | Opcode::Ptrcast) => of(inst.args[0]),
                        Some(Opcode::Select) => {
                            inst.args[1..].iter().filter_map(|&arg| of(arg)).reduce(Origin::join)
                        }
                        None if inst.kind == Kind::BlockParam => {
                            let sources = cfg.incoming(function, block, index);
                            sources.filter_map(|(_, arg)| of(arg)).reduce(Origin::join)
                        }
                        _ => Some(seed(function, value)),
                    };
                    let found = found.map(|origin| with_declared_space(function, value, origin));
                    let joined = found.into_iter().chain(origins.0[value]).reduce(Origin::join);
                    changed |= std::mem::replace(&mut origins.0[value], joined) != joined;
                }
            }
        }
        origins
    }

    /// Nothing for an undefined pointer, which may be taken for any.
    fn find(&self, function: &Function, value: Value) -> Option<Origin> {
        match function[value].kind {
            Kind::Undef => None,
            _ if function[value].floats() => Some(seed(function, value)),
            _ => self.0[value],
        }
    }

    pub fn of(&self, function: &Function, pointer: Value) -> Origin {
        self.find(function, pointer).unwrap_or(Origin::UNKNOWN)
    }
}

fn with_declared_space(function: &Function, value: Value, origin: Origin) -> Origin {
    match function.ty(value).space() {
        Some(space) if space != Space::Generic => Origin { space, ..origin },
        _ => origin,
    }
}

/// The origin of a pointer that is not derived from another.
fn seed(function: &Function, value: Value) -> Origin {
    let whole = |space, object| Origin { space, object: Some(object), traced: true };
    let origin = match function[value].kind {
        Kind::Param(index) if function.is_kernel => whole(Space::Global, Object::Param(index)),
        Kind::Array(_, array) => whole(Space::Generic, Object::Array(array)),
        Kind::Op(_, Target::Data(id)) => whole(Space::Generic, Object::Data(id)),
        Kind::Op(op, _) if op.code == Opcode::SharedDynamic => {
            whole(Space::Shared, Object::DynamicShared)
        }
        Kind::Restore(_, origin) => origin,
        _ => Origin::UNKNOWN,
    };
    with_declared_space(function, value, origin)
}
