//! Reading and writing operands. A register may be wider than the type that it is used at.

use super::instruction::special_register;
use super::pointers::Holds;
use super::syntax::{Arg, Reg};
use super::translator::Translator;
use super::types::Ty;
use crate::Refusable;
use brilgpu_ir::build::{Builder, Operand};
use brilgpu_ir::eval::from_f64;
use brilgpu_ir::{Opcode, Type};

/// The bits of a literal, as a `ty`.
pub fn literal(arg: &Arg, ty: Type) -> Option<u64> {
    Some(match *arg {
        Arg::Int(value) if ty == Type::BOOL => (value != 0).into(),
        Arg::Int(value) if matches!(ty, Type::F32 | Type::FLOAT) => {
            from_f64(ty.repr(), value as i64 as f64)
        }
        Arg::Int(value) => ty.repr().wrap(value),
        Arg::Single(bits) if ty.bits() == 32 => bits.into(),
        Arg::Single(bits) if ty.is_float() => from_f64(ty.repr(), f32::from_bits(bits).into()),
        Arg::Double(value) if ty.bits() == 64 => value.to_bits(),
        Arg::Double(value) if ty.bits() == 32 => (value as f32).to_bits().into(),
        _ => return None,
    })
}

/// The `ty` that starts at bit `start` of a number.
pub fn extract(b: &mut Builder, whole: &Operand, start: u32, ty: Type) -> Operand {
    if whole.ty == ty {
        return whole.clone();
    }
    let mut bits = as_integer(b, whole);
    if start > 0 {
        bits = b.with(Opcode::Lshr, &bits, start.into());
    }
    let narrow = b.resize(&bits, Type::holding(ty.bits()), false);
    b.reinterpret(&narrow, ty)
}

/// Numbers of one width, joined with the first lowest.
pub fn pack(b: &mut Builder, parts: &[Operand]) -> Operand {
    let (low, high) = match parts {
        [only] => return only.clone(),
        _ => parts.split_at(parts.len() / 2),
    };
    let halves = [high, low].map(|half| {
        let half = pack(b, half);
        as_integer(b, &half)
    });
    b.op_as(Opcode::Upsample, Type::holding(2 * halves[0].ty.bits()), &halves)
}

pub fn as_integer(b: &mut Builder, number: &Operand) -> Operand {
    b.reinterpret(number, Type::holding(number.ty.bits()))
}

impl Translator<'_, '_> {
    pub fn read(&mut self, arg: &Arg, ty: Type) -> Refusable<Operand> {
        if let Some(bits) = literal(arg, ty) {
            return Ok(self.b.constant(ty, bits));
        }
        let (value, start) = match arg {
            Arg::Register(register) => (self.number_in(*register)?, 0),
            Arg::Field(register, start) => (self.number_in(*register)?, *start),
            Arg::Not(predicate) if ty == Type::BOOL => {
                let predicate = self.read(predicate, ty)?;
                return Ok(self.b.op(Opcode::Not, [&predicate]));
            }
            Arg::Variable(_) | Arg::Plus(..) | Arg::Memory(_) if ty.is_int() => {
                return self.address_number(arg, ty);
            }
            Arg::Name(_) | Arg::Component(..) => return special_register(self.b, arg, ty),
            Arg::Vector(only) if only.len() == 1 => return self.read(&only[0], ty),
            _ => return Err(format!("an operand is not of a form that gives `{ty}`")),
        };
        if value.ty.bits() < ty.bits() || (value.ty == Type::BOOL) != (ty == Type::BOOL) {
            return Err(format!("a register of type `{}` is read as `{ty}`", value.ty));
        }
        Ok(extract(self.b, &value, start, ty))
    }

    fn number_in(&mut self, register: Reg) -> Refusable<Operand> {
        let variable = self.readable(register);
        match self.pointers.in_register(register) {
            Holds::Offset(_) => self.address_number(&Arg::Register(register), variable.ty),
            _ => Ok(variable),
        }
    }

    pub fn read_all<const N: usize>(
        &mut self,
        args: [&Arg; N],
        ty: Type,
    ) -> Refusable<[Operand; N]> {
        let values =
            args.into_iter().map(|arg| self.read(arg, ty)).collect::<Refusable<Vec<_>>>()?;
        Ok(values.try_into().expect("there is one for each"))
    }

    /// The numbers that lie side by side in a register.
    pub fn read_lanes(&mut self, arg: &Arg, ty: Ty) -> Refusable<Vec<Operand>> {
        if ty.lanes == 1 {
            return Ok(vec![self.read(arg, ty.lane())?]);
        }
        let whole = self.read(arg, ty.whole())?;
        Ok((0..ty.lanes).map(|lane| extract(self.b, &whole, lane * ty.bits, ty.lane())).collect())
    }

    pub fn write(&mut self, dest: &Arg, value: &Operand) -> Refusable<()> {
        self.write_extended(dest, value, false)
    }

    /// A register that is wider than the value is filled with its sign, or else with zeros.
    pub fn write_extended(
        &mut self,
        dest: &Arg,
        value: &Operand,
        is_signed: bool,
    ) -> Refusable<()> {
        let (register, value) = match dest {
            Arg::Sink => return Ok(()),
            Arg::Register(register) => (*register, value.clone()),
            Arg::Field(register, start) => (*register, self.inserted(*register, *start, value)),
            Arg::Vector(only) if only.len() == 1 => {
                return self.write_extended(&only[0], value, is_signed);
            }
            Arg::Name(name) => return Err(format!("`{name}` is not a register")),
            _ => return Err("its destination is not a register".to_owned()),
        };
        let variable = self.writable(register);
        if variable.ty.bits() < value.ty.bits()
            || (variable.ty == Type::BOOL) != (value.ty == Type::BOOL)
        {
            return Err(format!("a register of type `{}` is given `{}`", variable.ty, value.ty));
        }
        let mut value = value;
        if variable.ty.bits() > value.ty.bits() {
            let bits = as_integer(self.b, &value);
            value = self.b.resize(&bits, Type::holding(variable.ty.bits()), is_signed);
        }
        let value = self.b.reinterpret(&value, variable.ty);
        self.b.assign(&variable, &value);
        Ok(())
    }

    /// The register's bits, with `value` in the place of those from `start`.
    fn inserted(&mut self, register: Reg, start: u32, value: &Operand) -> Operand {
        let old = self.readable(register);
        let [old, value] = [&old, value].map(|number| as_integer(self.b, number));
        let kept =
            self.b.with(Opcode::And, &old, !(value.ty.repr().wrap(u64::MAX) << start) as i64);
        let wide = self.b.resize(&value, old.ty, false);
        let placed = self.b.with(Opcode::Shl, &wide, start.into());
        self.b.op(Opcode::Or, [&kept, &placed])
    }

    /// Writes all at once, so a value may be another of the destinations.
    pub fn write_all(
        &mut self,
        dests: &[Arg],
        values: &[Operand],
        is_signed: bool,
    ) -> Refusable<()> {
        let copy = |value: &Operand| {
            if dests.len() > 1 { self.b.op(Opcode::Id, [value]) } else { value.clone() }
        };
        let values: Vec<Operand> = values.iter().map(copy).collect();
        dests
            .iter()
            .zip(&values)
            .try_for_each(|(dest, value)| self.write_extended(dest, value, is_signed))
    }

    /// Writes `d`, or `d|p`.
    pub fn write_pair(&mut self, dest: &Arg, values: &[Operand; 2]) -> Refusable<()> {
        match dest {
            Arg::Pair(both) => self.write_all(&both[..], values, false),
            _ => self.write(dest, &values[0]),
        }
    }

    /// Applies `compute` to each lane of the sources.
    pub fn lanewise(
        &mut self,
        ty: Ty,
        (dest, sources): (&Arg, &[Arg]),
        mut compute: impl FnMut(&mut Builder, &[Operand]) -> Operand,
    ) -> Refusable<()> {
        let sources =
            sources.iter().map(|arg| self.read_lanes(arg, ty)).collect::<Refusable<Vec<_>>>()?;
        let lane = |lane: usize| {
            let operands: Vec<Operand> = sources.iter().map(|lanes| lanes[lane].clone()).collect();
            compute(self.b, &operands)
        };
        let lanes: Vec<Operand> = (0..ty.lanes as usize).map(lane).collect();
        let whole = pack(self.b, &lanes);
        self.write(dest, &whole)
    }
}
