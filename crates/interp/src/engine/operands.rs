//! Reading an instruction's operands and writing its result, with the checks left to run time:
//! that a variable is assigned, that its value is known, and the types of `any`.
//!
//! Wherever `any` is involved a value keeps its own type, even in a variable declared otherwise.
//! So a `ptr<any>` that holds a `ptr<bool>` still steps by `bool`, and still stores only those.

use super::{Engine, Execution};
use crate::limits::MAX_DYNAMIC_TYPES;
use crate::value::Value;
use crate::{Fault, Operands};
use brilgpu_ir::opcode::{Output, Slot};
use brilgpu_ir::{FaultKind, Function, Instr, Opcode, Target, Type, Var};
use cranelift_entity::EntityRef;

/// A value with the type that it has at run time.
#[derive(Clone, Copy)]
pub struct Typed {
    pub ty: Type,
    pub value: Value,
}

impl Engine<'_> {
    /// What is held by a variable or an element of the declared type.
    pub(super) fn typed(&self, value: Value, declared: Type) -> Typed {
        Typed { ty: value.dynamic_type().map_or(declared, |i| self.dynamic_types[i]), value }
    }

    /// The value as a variable or an element of the declared type holds it.
    #[inline]
    pub(super) fn convert(&mut self, given: Typed, declared: Type) -> Result<Value, Fault> {
        let Typed { ty, value } = given;
        let loose = ty.mentions_any() || declared.mentions_any();
        if value.is_undef() || !loose && value.dynamic_type().is_none() {
            return Ok(value);
        }
        if !declared.accepts(ty) {
            return Err(Fault::new(format!(
                "this value has type `{ty}`, but `{declared}` is needed"
            )));
        }
        let index = (loose && ty != declared).then(|| self.intern(ty)).transpose()?;
        Ok(value.with_dynamic_type(index))
    }

    fn intern(&mut self, ty: Type) -> Result<usize, Fault> {
        if let Some(index) = self.dynamic_types.iter().position(|&known| known == ty) {
            return Ok(index);
        }
        if self.dynamic_types.len() == MAX_DYNAMIC_TYPES {
            return Err(Fault::new(format!("`any` has held over {MAX_DYNAMIC_TYPES} types")));
        }
        self.dynamic_types.push(ty);
        Ok(self.dynamic_types.len() - 1)
    }
}

impl Operands for Execution<'_, '_> {
    fn source(&self) -> (&Function, &Instr) {
        (self.function, self.instr)
    }

    fn integer(&self, index: usize) -> Result<i64, Fault> {
        let Typed { ty, value } = self.known(index)?;
        if ty.is_int() { Ok(ty.repr().signed(value.bits)) } else { Err(self.wrong_type(index, ty)) }
    }
}

impl Execution<'_, '_> {
    /// Whatever the variable holds, if anything.
    #[inline]
    pub(super) fn variable(&self, var: Var) -> Typed {
        self.engine.typed(self.thread.get(var.index()), self.function.type_of(var))
    }

    /// An operand that is only copied, and so may be `undef`.
    #[inline]
    pub(super) fn copied(&self, index: usize) -> Result<Typed, Fault> {
        let operand = self.variable(self.instr.args[index]);
        if operand.value.is_unassigned() {
            return Err(self
                .blame(index, "is read before it is assigned")
                .of_kind(FaultKind::Unwritten));
        }
        Ok(operand)
    }

    /// An operand of the type that the opcode takes. It may be unwritten or unspecified.
    #[inline]
    pub fn operand(&self, index: usize) -> Result<Typed, Fault> {
        let operand = self.copied(index)?;
        if operand.value.is_undef() {
            return Err(self.blame(index, "is `undef`, which may only be copied"));
        }
        if operand.value.dynamic_type().is_some() && !self.takes(index, operand.ty) {
            return Err(self.wrong_type(index, operand.ty));
        }
        Ok(operand)
    }

    pub fn wrong_type(&self, index: usize, ty: Type) -> Fault {
        self.blame(
            index,
            format!("now has type `{ty}`, which this `{}` cannot take", self.instr.op),
        )
    }

    /// Whether an operand may have this type, which the checker could not see.
    fn takes(&self, index: usize, ty: Type) -> bool {
        let signature = self.instr.op.signature();
        let allows_any = signature.t.contains(Type::ANY);
        match signature.slot(index) {
            Some(Slot::T) => self.instr.ty.accepts(ty) && (allows_any || !ty.mentions_any()),
            Some(Slot::Is(wanted)) => wanted == ty,
            Some(Slot::Index) => ty.is_int(),
            Some(Slot::Source | Slot::Place | Slot::I32Place) => allows_any,
            None if self.instr.op.code == Opcode::Assert => ty == Type::BOOL,
            None if self.instr.op.code == Opcode::Printf => false,
            Some(Slot::Value) | None => true,
        }
    }

    /// An operand on which something depends, so that it must be known.
    #[inline]
    pub fn known(&self, index: usize) -> Result<Typed, Fault> {
        let operand = self.operand(index)?;
        if !operand.value.is_known() {
            let op = self.instr.op;
            return Err(self
                .blame(index, format!("is unwritten or unspecified, and `{op}` uses it"))
                .of_kind(FaultKind::Unwritten));
        }
        Ok(operand)
    }

    /// The type of what the opcode gives, which its destination may leave open.
    #[inline]
    pub(super) fn result_type(&self) -> Type {
        let declared = self.instr.dest.map_or(self.instr.ty, |dest| self.function.type_of(dest));
        if !declared.mentions_any() {
            return declared;
        }
        match (self.instr.op.signature().output, self.instr.target) {
            (_, Target::Data(data)) => self.engine.module[data].ty,
            (Output::Is(ty), _) => ty,
            (Output::Pointer(space), _) => self.instr.ty.pointer(space),
            _ => self.instr.ty,
        }
    }

    /// Writes the result, if the instruction has a destination.
    #[inline]
    pub(super) fn assign(&mut self, result: Typed) -> Result<(), Fault> {
        if let Some(dest) = self.instr.dest {
            let value = self.engine.convert(result, self.function.type_of(dest))?;
            self.thread.set(dest.index(), value);
        }
        Ok(())
    }

    /// Writes a result whose type the checker knew only as the signature's `T`.
    pub(super) fn assign_as_t(&mut self, result: Typed) -> Result<(), Fault> {
        let value = self.engine.convert(result, self.instr.ty)?;
        self.assign(self.engine.typed(value, self.instr.ty))
    }

    /// Writes a result of the type that the opcode gives.
    pub fn give(&mut self, value: Value) -> Result<(), Fault> {
        self.assign(Typed { ty: self.result_type(), value })
    }

    /// Writes as many low bits as the result's type has.
    pub fn give_bits(&mut self, bits: u64) -> Result<(), Fault> {
        let ty = self.result_type();
        self.assign(Typed { ty, value: Value::of(ty.repr().wrap(bits)) })
    }
}
