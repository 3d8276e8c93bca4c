//! Specialisation constants: the user's values, and `OpSpecConstantOp` worked out.

use super::arithmetic::{Form, form};
use super::binary::Instruction;
use super::constants::{bits_of, scalar_of, with_bits};
use super::definitions::Definitions;
use super::{Refusable, invalid, unsupported};
use brilgpu_ir::eval::{eval, from_f64};
use brilgpu_ir::{Opcode, Scalar};
use brilgpu_llvm::{BinaryOp, CastOp, ConstantExpr, Flags, Type, Value, ValueKind};
use spirv::{Op, Word};
use std::collections::{BTreeMap, BTreeSet};

/// Putting a member in a null composite writes it out, so that must be small.
const MAX_MEMBERS: u64 = 1024;

/// Values for specialisation constants, as the user wrote them.
#[derive(Clone, Debug, Default)]
pub struct SpecConstants {
    values: BTreeMap<u32, String>,
    found: BTreeSet<u32>,
}

impl SpecConstants {
    pub fn new(values: impl IntoIterator<Item = (u32, String)>) -> Self {
        Self { values: values.into_iter().collect(), found: BTreeSet::new() }
    }

    /// An id that none of the modules so far has had.
    pub fn unused(&self) -> Option<u32> {
        self.values.keys().copied().find(|id| !self.found.contains(id))
    }

    pub(super) fn take(&mut self, id: u32, ty: Scalar) -> Refusable<Option<u64>> {
        self.found.insert(id);
        let Some(word) = self.values.get(&id) else { return Ok(None) };
        let bits = match (ty, word.as_str()) {
            (Scalar::Bool, "true" | "1") => Some(1),
            (Scalar::Bool, "false" | "0") => Some(0),
            (Scalar::Bool, _) => None,
            _ if ty.is_float() => word.parse().ok().map(|number| from_f64(ty, number)),
            _ => {
                let range = -(1i128 << (ty.bits() - 1))..1 << ty.bits();
                word.parse().ok().filter(|number| range.contains(number)).map(|it: i128| it as u64)
            }
        };
        let wanted = ty.name();
        bits.map(Some)
            .ok_or(format!("specialisation constant {id} is a `{wanted}`, and `{word}` is not"))
    }
}

impl Definitions<'_> {
    pub fn evaluate(&self, ty: &Type, mut it: Instruction) -> Refusable<Value> {
        let mut operand = || Ok::<_, String>(self.constant(it.word()?)?.typed.clone());
        let first = operand()?;
        match it.op() {
            Op::CompositeExtract => {
                it.rest.iter().try_fold(first.value, |whole, &index| member(&whole, index))
            }
            Op::CompositeInsert => {
                let whole = &self.constant(it.word()?)?.typed.value;
                inserted(whole, it.rest, first.value)
            }
            Op::VectorShuffle => {
                let second = &self.constant(it.word()?)?.typed.value;
                let both = [members(&first.value)?, members(second)?].concat();
                let lane = |&index: &Word| both.get(index as usize).cloned();
                let lanes =
                    it.rest.iter().map(|index| lane(index).unwrap_or(Value::undef(ty.scalar())));
                Ok(Value::aggregate(ty, lanes))
            }
            Op::AccessChain
            | Op::InBoundsAccessChain
            | Op::PtrAccessChain
            | Op::InBoundsPtrAccessChain => {
                let element = self.pointee(first.ty)?.llvm.clone();
                let indices = super::memory::chain(it.op(), &element, self.members(it.rest)?)?;
                let base = first.value;
                Ok(Value::expr(
                    ty,
                    ConstantExpr::Gep { flags: Flags::NONE, element, base, indices },
                ))
            }
            _ => {
                let operands = [vec![first.value], self.members(it.rest)?].concat();
                let Some(count) = ty.lanes() else { return compute(it, ty, &operands) };
                let lane = |index| {
                    let own = |x: &Value| x.ty.lanes().map_or(Ok(x.clone()), |_| member(x, index));
                    compute(
                        it,
                        ty.scalar(),
                        &operands.iter().map(own).collect::<Refusable<Vec<_>>>()?,
                    )
                };
                Ok(Value::aggregate(ty, (0..count).map(lane).collect::<Refusable<Vec<_>>>()?))
            }
        }
    }
}

fn member(whole: &Value, index: Word) -> Refusable<Value> {
    let lane = whole.ty.lanes().filter(|&count| index < count).map(|_| whole.ty.scalar());
    let found = match (&whole.kind, lane.or(whole.ty.member(index))) {
        (ValueKind::Aggregate(members), _) => members.get(index as usize).cloned(),
        (ValueKind::Zero | ValueKind::Undef, ty) => ty.map(Value::zero),
        _ => None,
    };
    found.ok_or_else(|| invalid("a constant lacks the member that is asked of it"))
}

fn members(whole: &Value) -> Refusable<Vec<Value>> {
    let count = match &whole.ty {
        Type::Array(count, _) => *count,
        Type::Struct(structure) => structure.fields.len() as u64,
        other => other.lanes().unwrap_or(1).into(),
    };
    if count > MAX_MEMBERS {
        return Err(unsupported(format!("`OpSpecConstantOp` on {count} members")));
    }
    (0..count as Word).map(|index| member(whole, index)).collect()
}

fn inserted(whole: &Value, path: &[Word], new: Value) -> Refusable<Value> {
    let Some((&index, rest)) = path.split_first() else { return Ok(new) };
    let (changed, mut all) = (inserted(&member(whole, index)?, rest, new)?, members(whole)?);
    all.splice(index as usize..(index as usize + 1).min(all.len()), [changed]);
    Ok(Value::aggregate(&whole.ty, all))
}

/// One lane. An address stays an expression, and numbers go through our own evaluator.
fn compute(it: Instruction, ty: &Type, operands: &[Value]) -> Refusable<Value> {
    let refusal = || unsupported(format!("this `{}` in a constant", it.name()));
    let expression = |expression| Ok(Value::expr(ty, expression));
    let numbers: Option<Vec<u64>> = operands.iter().map(bits_of).collect();
    match (form(it.op()), operands) {
        (None, [condition, yes, no]) if it.op() == Op::Select => {
            Ok(if bits_of(condition).ok_or_else(refusal)? == 0 { no } else { yes }.clone())
        }
        (Some(Form::Cast(_)), [same]) if same.ty == *ty => Ok(same.clone()),
        (Some(Form::Cast(op)), [x]) if numbers.is_none() || scalar_of(ty).is_none() => {
            match super::arithmetic::cast_between(op, &x.ty, ty) {
                op @ (CastOp::AddrSpaceCast | CastOp::PtrToInt | CastOp::IntToPtr) => {
                    expression(ConstantExpr::Cast(op, x.clone()))
                }
                _ => Err(refusal()),
            }
        }
        (Some(Form::Binary(op @ (BinaryOp::Add | BinaryOp::Sub))), [x, y]) if numbers.is_none() => {
            expression(ConstantExpr::Binary(op, Flags::NONE, x.clone(), y.clone()))
        }
        (form, _) => {
            let types = scalar_of(&operands[0].ty).zip(scalar_of(ty));
            let bits = numbers.zip(types).and_then(|(numbers, (from, to))| {
                let [x, y] = [0, 1].map(|index| numbers.get(index).copied().unwrap_or(0));
                let apply = |code: Opcode, x, y| eval(code.into(), from, to, [x, y, 0]).ok();
                match it.op() {
                    Op::SNegate => apply(Opcode::Sub, 0, x),
                    Op::FNegate => apply(Opcode::Fneg, x, 0),
                    Op::Not | Op::LogicalNot => apply(Opcode::Not, x, 0),
                    Op::SMod => {
                        let rest = apply(Opcode::Rem, x, y)?;
                        let differs = rest != 0 && from.signed(rest ^ y) < 0;
                        apply(Opcode::Add, rest, if differs { y } else { 0 })
                    }
                    _ => apply(opcode(form?, &operands[0].ty, ty)?, x, y),
                }
            });
            with_bits(ty, bits.ok_or_else(refusal)?)
        }
    }
}

fn opcode(form: Form, from: &Type, to: &Type) -> Option<Opcode> {
    use Opcode::*;
    Some(match form {
        Form::Binary(op) | Form::Shift(op) => crate::llvm::binary_opcode(op),
        Form::Compare(predicate) => crate::llvm::compare_opcode(predicate),
        Form::CompareFloats(_) => return None,
        Form::Cast(op) => match super::arithmetic::cast_between(op, from, to) {
            CastOp::Trunc => Trunc,
            CastOp::ZExt => Zext,
            CastOp::SExt => Sext,
            CastOp::FpTrunc => Fptrunc,
            CastOp::FpExt => Fpext,
            CastOp::FpToUi => FptouiSat,
            CastOp::FpToSi => FptosiSat,
            CastOp::UiToFp => Uitofp,
            CastOp::SiToFp => Sitofp,
            _ => Bitcast,
        },
    })
    .filter(|code| {
        let class = code.info().signature.t;
        scalar_of(from).is_some_and(|from| class.contains(brilgpu_ir::Type::of(from)))
    })
}
