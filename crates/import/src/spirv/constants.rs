//! Constants.

use super::binary::{Id, Instruction};
use super::definitions::{Constant, Definitions, MAX_NESTING, Typed};
use super::specialise::SpecConstants;
use super::{Refusable, invalid, unsupported};
use brilgpu_ir::Scalar;
use brilgpu_llvm::{Type, Value, ValueKind};
use spirv::Op;

pub(super) fn scalar_of(ty: &Type) -> Option<Scalar> {
    Some(match *ty {
        Type::I1 => Scalar::Bool,
        Type::I8 => Scalar::I8,
        Type::I16 => Scalar::I16,
        Type::I32 => Scalar::I32,
        Type::I64 => Scalar::Int,
        Type::F16 => Scalar::F16,
        Type::BF16 => Scalar::Bf16,
        Type::F32 => Scalar::F32,
        Type::F64 => Scalar::Float,
        _ => return None,
    })
}

fn width_of(ty: &Type) -> Option<u32> {
    if let Type::Int(bits) = ty { Some(*bits) } else { scalar_of(ty).map(Scalar::bits) }
}

pub(super) fn bits_of(value: &Value) -> Option<u64> {
    let mask = u64::MAX >> (64 - width_of(&value.ty)?);
    match value.kind {
        ValueKind::Int(number) => Some(number as u64 & mask),
        ValueKind::Float(bits) => Some(bits & mask),
        ValueKind::Zero | ValueKind::Undef => Some(0),
        _ => None,
    }
}

pub(super) fn with_bits(ty: &Type, bits: u64) -> Refusable<Value> {
    match ty {
        Type::Int(_) => Ok(Value::int(ty, bits as i64)),
        Type::Float(_) => Ok(Value::float_bits(ty, bits)),
        _ => Err(invalid("a number's type is not that of a number")),
    }
}

impl Definitions<'_> {
    /// `it` has given up its type and its id. Only a value from the user can fail the whole module.
    pub fn define_constant(
        &mut self,
        [ty, id]: [Id; 2],
        it: Instruction,
        given: &mut SpecConstants,
    ) -> Refusable<()> {
        let llvm = &self.ty(ty)?.llvm;
        let stated = match self.heading.decorations(id).spec_id.zip(scalar_of(llvm)) {
            Some((spec_id, scalar)) => given.take(spec_id, scalar)?,
            None => None,
        };
        let value =
            stated.map_or_else(|| self.constant_value(llvm, it), |bits| with_bits(llvm, bits));
        let constant = value.and_then(|value| self.weigh(Typed { value, ty }, it));
        self.constants.insert(id, constant);
        Ok(())
    }

    fn constant_value(&self, ty: &Type, mut it: Instruction) -> Refusable<Value> {
        let value = match it.op() {
            Op::ConstantTrue | Op::SpecConstantTrue => Value::bool(true),
            Op::ConstantFalse | Op::SpecConstantFalse => Value::bool(false),
            Op::Constant | Op::SpecConstant => match width_of(ty) {
                Some(bits) => with_bits(ty, it.number(bits)?)?,
                None => return Err(unsupported(format!("a constant of the type `{ty}`"))),
            },
            Op::ConstantComposite | Op::SpecConstantComposite => {
                Value::aggregate(ty, self.members(it.rest)?)
            }
            Op::ConstantNull => Value::zero(ty),
            Op::Undef => Value::undef(ty),
            Op::SpecConstantOp => self.evaluate(ty, it.nested()?)?,
            _ => return Err(it.refusal()),
        };
        if value.ty == *ty { Ok(value) } else { Err(invalid("a constant has the wrong type")) }
    }

    pub fn members(&self, ids: &[Id]) -> Refusable<Vec<Value>> {
        ids.iter().map(|&id| Ok(self.constant(id)?.typed.value.clone())).collect()
    }

    /// A few words can name a constant of any size, so each is measured by those that it is made of.
    fn weigh(&self, typed: Typed, it: Instruction) -> Refusable<Constant> {
        let is_made_of_others =
            matches!(typed.value.kind, ValueKind::Aggregate(_) | ValueKind::Expr(_));
        let ids = it.rest.iter().skip((it.op() == Op::SpecConstantOp).into());
        let parts = ids.filter(|_| is_made_of_others).filter_map(|&id| self.constant(id).ok());
        let (weight, nesting) = parts.fold((1u64, 0), |(weight, nesting), part| {
            (weight.saturating_add(part.weight), nesting.max(part.nesting + 1))
        });
        if nesting > MAX_NESTING {
            return Err(unsupported(format!("a constant nested more than {MAX_NESTING} deep")));
        }
        Ok(Constant { typed, weight, nesting })
    }
}
