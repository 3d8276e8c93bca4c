//! Variables, addresses and accesses.

use super::binary::{Id, Instruction};
use super::constants::bits_of;
use super::definitions::Typed;
use super::function::Body;
use super::{Refusable, invalid};
use brilgpu_llvm::{Access, Attribute, BinaryOp, CastOp, Type, Value};
use spirv::{MemoryAccess, Op};

/// The indices of the `getelementptr` for an access chain into an `element`.
pub(super) fn chain(op: Op, element: &Type, mut indices: Vec<Value>) -> Refusable<Vec<Value>> {
    if matches!(op, Op::AccessChain | Op::InBoundsAccessChain) {
        indices.insert(0, Value::i32(0));
    }
    let mut ty = element;
    for index in indices.iter_mut().skip(1) {
        let inner = match ty {
            Type::Struct(_) => {
                let member = bits_of(index).and_then(|bits| u32::try_from(bits).ok());
                *index = Value::i32(member.unwrap_or(0) as i32);
                member.and_then(|member| ty.member(member))
            }
            Type::Array(_, inner) => Some(&**inner),
            _ => ty.as_vector().map(|vector| &vector.element),
        };
        ty = inner.ok_or_else(|| invalid("an access chain leads nowhere"))?;
    }
    Ok(indices)
}

/// One set of memory operands, if there is one.
fn manner(it: &mut Instruction, natural_align: u64) -> Refusable<Option<Access>> {
    let Some(mask) = it.optional().map(MemoryAccess::from_bits_retain) else { return Ok(None) };
    let stated = mask.contains(MemoryAccess::ALIGNED).then(|| it.word()).transpose()?;
    let with_an_id = MemoryAccess::MAKE_POINTER_AVAILABLE
        | MemoryAccess::MAKE_POINTER_VISIBLE
        | MemoryAccess::ALIAS_SCOPE_INTEL_MASK
        | MemoryAccess::NO_ALIAS_INTEL_MASK;
    (mask & with_an_id).iter().try_for_each(|_| it.word().map(drop))?;
    let align = stated.map(u64::from).filter(|align| align.is_power_of_two());
    Ok(Some(
        Access::aligned(align.unwrap_or(natural_align))
            .volatile(mask.contains(MemoryAccess::VOLATILE)),
    ))
}

fn access(mut it: Instruction, natural_align: u64) -> Refusable<Access> {
    Ok(manner(&mut it, natural_align)?.unwrap_or(Access::aligned(natural_align)))
}

impl Body<'_> {
    pub fn memory(
        &mut self,
        [ty, id]: [Id; 2],
        result: &Type,
        mut it: Instruction,
    ) -> Refusable<Value> {
        if it.op() == Op::Variable {
            return self.variable([ty, id], it.rest.get(1).copied());
        }
        let pointer = self.typed(it.word()?)?;
        if it.op() == Op::Load {
            return Ok(self.b.load(
                result,
                &pointer.value,
                access(it, self.defined.ty(ty)?.align)?,
            ));
        }
        let element = self.defined.pointee(pointer.ty)?;
        match (it.op(), result) {
            (Op::SizeOf, Type::Int(_)) => Ok(Value::int(result, element.size as i64)),
            (Op::PtrDiff, _) => {
                let [end, start] = [pointer.value, self.value(it.word()?)?]
                    .map(|address| self.b.cast(CastOp::PtrToInt, &address, &Type::I64));
                let bytes = self.b.binary(BinaryOp::Sub, &end, &start);
                let count = self.b.binary(BinaryOp::SDiv, &bytes, &Value::i64(element.size as i64));
                Ok(self.cast(CastOp::SExt, &count, result))
            }
            (op, _) => {
                let indices = chain(op, &element.llvm, self.operands(it.rest)?)?;
                Ok(self.b.gep(&element.llvm, &pointer.value, &indices))
            }
        }
    }

    fn variable(&mut self, [ty, id]: [Id; 2], initial: Option<Id>) -> Refusable<Value> {
        let held = self.defined.pointee(ty)?;
        let align = self.defined.stated_align(id)?.unwrap_or(1).max(held.align);
        let address = self.b.alloca(&held.llvm, align);
        if let Some(initial) = initial {
            self.b.store(&self.value(initial)?, &address, Access::aligned(align));
        }
        Ok(address)
    }

    pub fn write_memory(&mut self, mut it: Instruction) -> Refusable<()> {
        let (to, from) = (self.typed(it.word()?)?, self.typed(it.word()?)?);
        let (size, natural_align) = match it.op() {
            Op::Store => {
                self.b.store(&from.value, &to.value, access(it, self.defined.ty(from.ty)?.align)?);
                return Ok(());
            }
            Op::CopyMemory => {
                let copied = self.defined.pointee(to.ty)?;
                (Value::i64(copied.size as i64), copied.align)
            }
            _ => (self.value(it.word()?)?, 1),
        };
        let writing = manner(&mut it, natural_align)?.unwrap_or(Access::aligned(natural_align));
        let reading = manner(&mut it, natural_align)?.unwrap_or(writing.clone());
        self.copy([(to, writing), (from, reading)], &size)
    }

    fn copy(&mut self, ends: [(Typed, Access); 2], size: &Value) -> Refusable<()> {
        let [to, from] = ends.each_ref().map(|(end, _)| &end.value);
        let (Type::Pointer(_), Type::Pointer(_), Type::Int(_)) = (&to.ty, &from.ty, &size.ty)
        else {
            return Err(invalid("a copy needs two pointers and a size"));
        };
        let is_volatile = Value::bool(ends.iter().any(|(_, access)| access.volatile));
        let (types, args) = ([&to.ty, &from.ty, &size.ty], [to, from, size, &is_volatile]);
        let mut call = self.b.intrinsic_call("llvm.memcpy", types, &Type::Void, args);
        for (argument, (_, access)) in call.arguments.iter_mut().zip(&ends) {
            argument.attributes.push(Attribute::Align(access.align));
        }
        self.b.call_with(call);
        Ok(())
    }
}
