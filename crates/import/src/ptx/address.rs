//! Addresses: keeping the registers that `pointers` found, and making pointers for accesses.

use super::data::Global;
use super::pointers::{Base, Holds, Step};
use super::syntax::{Arg, Reg, StateSpace, Var};
use super::translator::Translator;
use crate::{Refusable, unsupported};
use brilgpu_ir::build::Operand;
use brilgpu_ir::{Opcode, Space, Type};

const BYTES: Type = Type::I8.pointer(Space::Generic);

/// Where a state space is. Nothing stands for generic addresses.
pub fn space_of(space: Option<StateSpace>) -> Space {
    match space {
        None => Space::Generic,
        Some(StateSpace::Global) => Space::Global,
        Some(StateSpace::Const) => Space::Constant,
        Some(StateSpace::Shared) => Space::Shared,
        Some(StateSpace::Local | StateSpace::Param) => Space::Private,
    }
}

impl Translator<'_, '_> {
    /// The bytes that `[address]` names.
    pub fn pointer(&mut self, arg: &Arg, space: Space) -> Refusable<Operand> {
        let Arg::Memory(address) = arg else {
            return Err("an address must be in brackets".to_owned());
        };
        let offset = self.offset(address, None)?;
        let Some(base) = self.base(address)? else { return self.pointer_at(&offset, space) };
        let moved = self.b.element(&base, Type::I8, &offset);
        Ok(self.b.reinterpret(&moved, Type::I8.pointer(space)))
    }

    fn pointer_at(&mut self, number: &Operand, space: Space) -> Refusable<Operand> {
        if number.ty != Type::INT && space != Space::Shared {
            return Err(unsupported(
                "a 32-bit address that is not evidently a parameter or a variable plus an offset",
            ));
        }
        Ok(self.b.op_as(Opcode::Inttoptr, Type::I8.pointer(space), [number]))
    }

    /// An address, as the integer that PTX takes it to be.
    pub fn address_number(&mut self, arg: &Arg, ty: Type) -> Refusable<Operand> {
        let offset = self.offset(arg, Some(ty))?;
        let base = if self.reads_offsets { None } else { self.base(arg)? };
        let Some(base) = base else { return Ok(offset) };
        let start = self.b.op_as(Opcode::Ptrtoint, ty, [&base]);
        Ok(if offset.bits == Some(0) { start } else { self.b.op(Opcode::Add, [&start, &offset]) })
    }

    /// What is added to the [base](Self::base), or the whole address if there is none.
    fn offset(&mut self, arg: &Arg, ty: Option<Type>) -> Refusable<Operand> {
        match arg {
            Arg::Memory(address) => self.offset(address, ty),
            Arg::Plus(address, more) => {
                let offset = self.offset(address, ty)?;
                Ok(if *more == 0 { offset } else { self.b.with(Opcode::Add, &offset, *more) })
            }
            Arg::Variable(_) => Ok(self.b.int(ty.unwrap_or(Type::INT), 0)),
            Arg::Register(register) => match self.readable(*register) {
                offset if offset.ty.is_int() => {
                    Ok(self.b.resize(&offset, ty.unwrap_or(offset.ty), false))
                }
                other => Err(format!("a register of type `{}` is used as an address", other.ty)),
            },
            _ => self.read(arg, ty.unwrap_or(Type::INT)),
        }
    }

    fn base(&mut self, arg: &Arg) -> Refusable<Option<Operand>> {
        Ok(match (self.pointers.held_by(arg), arg) {
            (_, Arg::Plus(address, _) | Arg::Memory(address)) => return self.base(address),
            (Holds::Offset(Base::Variable(id)), _) => Some(self.start_of(id)?),
            (Holds::Offset(Base::Input(register)), _) => Some(self.inputs[&register].clone()),
            (Holds::Offset(Base::Own { .. }), &Arg::Register(register)) => {
                self.readable(register);
                self.registers[register].own_base.clone()
            }
            _ => None,
        })
    }

    pub fn start_of(&mut self, id: Var) -> Refusable<Operand> {
        match (self.locals.get(&id), self.source.globals.get(&id)) {
            (Some(array), _) => Ok(array.clone()),
            (_, Some(&Global::Data(ty))) => {
                Ok(self.b.address(&self.source.symbols.variables[&id], ty))
            }
            (_, Some(Global::DynamicShared)) => {
                Ok(self.dynamic_shared(self.source.module.variables[id].align))
            }
            (_, Some(Global::Refused(why))) => Err(why.clone()),
            (None, None) => Err(unsupported(format!(
                "`{}`, a variable declared here,",
                self.source.module.variables[id].name
            ))),
        }
    }

    /// Only some devices align it more than Bril promises, so that is checked.
    fn dynamic_shared(&mut self, align: u64) -> Operand {
        const PROMISED: u64 = 128;
        let start = self.b.op_as(Opcode::SharedDynamic, Type::I8.pointer(Space::Shared), []);
        if align > PROMISED {
            let number = self.b.op_as(Opcode::Ptrtoint, Type::I32, [&start]);
            let excess = self.b.with(Opcode::And, &number, align as i64 - 1);
            let is_aligned = self.b.with(Opcode::Eq, &excess, 0);
            let message =
                format!("this device does not align dynamic shared memory to {align} bytes");
            let message = self.b.program.text(message.as_bytes());
            self.b.emit(Opcode::Assert, None, Some(&message), [&is_aligned]);
        }
        start
    }

    /// Gives a register its first value, which is a pointer.
    pub fn start_with_pointer(&mut self, register: Reg, pointer: &Operand) -> Refusable<()> {
        self.inputs.insert(register, pointer.clone());
        let ty = self.function.registers[register].ty.whole();
        let value = match self.pointers.in_register(register) {
            Holds::Offset(_) => self.b.int(ty, 0),
            _ => self.b.op_as(Opcode::Ptrtoint, ty, [pointer]),
        };
        self.write(&Arg::Register(register), &value)?;
        self.set_own_base(register, pointer);
        Ok(())
    }

    fn set_own_base(&mut self, register: Reg, pointer: &Operand) {
        if let Some(base) = self.registers[register].own_base.clone() {
            let pointer = self.b.reinterpret(pointer, BYTES);
            self.b.assign(&base, &pointer);
        }
    }

    /// Writes an instruction whose destination holds an offset. `arithmetic` writes it as usual.
    pub fn step(
        &mut self,
        dest: Reg,
        step: Step,
        arithmetic: impl FnOnce(&mut Self) -> Refusable<()>,
    ) -> Refusable<()> {
        let ty = self.function.registers[dest].ty.whole();
        let is_pointer = |arg| matches!(self.pointers.held_by(arg), Holds::Offset(_));
        let source = match step {
            Step::ChangeSpace(number, space) if !is_pointer(number) => {
                let number = self.read(number, ty)?;
                // A compiler may convert an address before it knows that it is in that space.
                let number = self.b.resize(
                    &number,
                    if space == StateSpace::Shared { Type::INT } else { ty },
                    false,
                );
                let (base, zero) = (self.pointer_at(&number, Space::Generic)?, self.b.int(ty, 0));
                self.write(&Arg::Register(dest), &zero)?;
                self.set_own_base(dest, &base);
                return Ok(());
            }
            Step::Add(x, y) if !is_pointer(x) => y,
            Step::Copy(x) | Step::Add(x, _) | Step::Subtract(x, _) | Step::MultiplyAdd(_, x) => x,
            Step::Select([x, _], _) | Step::ChangeSpace(x, _) | Step::Resize(x) => x,
        };
        let mut base = if self.pointers.has_own_base(dest) { self.base(source)? } else { None };
        if let (Some(first), Step::Select([_, other], condition)) = (&base, step)
            && let Some(second) = self.base(other)?
        {
            let [first, second] = [first, &second].map(|base| self.b.reinterpret(base, BYTES));
            let condition = self.read(condition, Type::BOOL)?;
            base = Some(self.b.op(Opcode::Select, [&condition, &first, &second]));
        }
        if let Step::Resize(_) = step {
            // An offset may be negative, though the address is not.
            let offset = self.offset(source, None)?;
            let offset = self.b.resize(&offset, ty, true);
            self.write(&Arg::Register(dest), &offset)?;
        } else {
            self.reads_offsets = true;
            arithmetic(self)?;
            self.reads_offsets = false;
        }
        base.inspect(|base| self.set_own_base(dest, base));
        Ok(())
    }
}
