//! What each id outside the functions stands for.

use super::binary::Id;
use super::heading::Heading;
use super::types::Ty;
use super::{Refusable, invalid, unsupported};
use brilgpu_llvm::{Callee, Value};
use rustc_hash::FxHashMap;
use std::cell::Cell;
use std::rc::Rc;

pub(super) const MAX_NESTING: u32 = 256;
/// How many more scalars a module's constants may have, wherever they are used, than it has bytes.
const SCALAR_ALLOWANCE: u64 = 1 << 22;

/// A value in LLVM, whose pointers do not say what they point to, with its type in SPIR-V.
#[derive(Clone)]
pub(super) struct Typed {
    pub value: Value,
    pub ty: Id,
}

#[derive(Clone)]
pub(super) struct Constant {
    pub typed: Typed,
    /// How many scalars it takes to write it out.
    pub weight: u64,
    pub nesting: u32,
}

pub(super) struct Definitions<'a> {
    pub heading: &'a Heading<'a>,
    pub types: FxHashMap<Id, Rc<Ty>>,
    /// Constants and the addresses of variables, or why one cannot be used.
    pub constants: FxHashMap<Id, Refusable<Constant>>,
    pub functions: FxHashMap<Id, Callee>,
    /// The file that each `DebugSource` names.
    pub sources: FxHashMap<Id, Id>,
    scalars_left: Cell<u64>,
}

impl<'a> Definitions<'a> {
    pub fn new(heading: &'a Heading<'a>, file_bytes: usize) -> Self {
        let (types, constants, functions, sources) = Default::default();
        let scalars_left = Cell::new(SCALAR_ALLOWANCE + file_bytes as u64);
        Self { heading, types, constants, functions, sources, scalars_left }
    }

    pub fn ty(&self, id: Id) -> Refusable<Rc<Ty>> {
        self.types.get(&id).cloned().ok_or_else(|| invalid(format!("%{id} is not a type")))
    }

    /// What a pointer of this type points to.
    pub fn pointee(&self, id: Id) -> Refusable<Rc<Ty>> {
        let pointee = self.ty(id)?.pointee;
        self.ty(pointee.ok_or_else(|| invalid(format!("%{id} is not a pointer type")))?)
    }

    pub fn constant(&self, id: Id) -> Refusable<&Constant> {
        match self.constants.get(&id) {
            Some(constant) => constant.as_ref().map_err(String::clone),
            None if self.functions.contains_key(&id) => Err(unsupported("a function pointer")),
            None => Err(invalid(format!("%{id} is used where it has no value"))),
        }
    }

    /// A constant that is about to be written out.
    pub fn spend(&self, id: Id) -> Refusable<Typed> {
        let constant = self.constant(id)?;
        let left = self.scalars_left.get().checked_sub(constant.weight);
        self.scalars_left.set(left.ok_or_else(|| unsupported("this much constant data"))?);
        Ok(constant.typed.clone())
    }

    pub fn number(&self, id: Id) -> Refusable<u64> {
        let bits = super::constants::bits_of(&self.constant(id)?.typed.value);
        bits.ok_or_else(|| invalid(format!("%{id} is not a number")))
    }

    /// The alignment that a decoration gives to a variable or a parameter.
    pub fn stated_align(&self, id: Id) -> Refusable<Option<u64>> {
        let decorations = self.heading.decorations(id);
        let by_id = decorations.align_id.map(|constant| self.number(constant)).transpose()?;
        Ok(by_id.or(decorations.align.map(u64::from)).filter(|align| align.is_power_of_two()))
    }
}
