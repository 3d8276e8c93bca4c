//! Vectors, arrays and structs as values.

use super::binary::Instruction;
use super::function::Body;
use super::{Refusable, invalid};
use brilgpu_llvm::{Type, Value};
use spirv::{Op, Word};

impl Body<'_> {
    pub fn composite(&mut self, result: &Type, mut it: Instruction) -> Refusable<Value> {
        if it.op() == Op::CompositeConstruct {
            let mut members = self.operands(it.rest)?;
            if result.lanes().is_some() {
                members = members.iter().flat_map(|member| self.lanes(member)).collect();
            }
            return self.construct(result, members);
        }
        let first = self.value(it.word()?)?;
        if it.op() == Op::CompositeExtract {
            return it.rest.iter().try_fold(first, |whole, &index| self.extract(&whole, index));
        }
        let second = self.value(it.word()?)?;
        match it.op() {
            Op::CompositeInsert => self.insert(&second, it.rest, &first),
            Op::VectorExtractDynamic => Ok(self.b.extract_element(&first, &second)),
            Op::VectorInsertDynamic => {
                let index = self.value(it.word()?)?;
                Ok(self.b.insert_element(&first, &second, &index))
            }
            // LLVM's own shuffle needs two vectors of one length.
            _ => {
                let both = [self.lanes(&first), self.lanes(&second)].concat();
                let lane = |&index: &Word| both.get(index as usize).cloned();
                let lanes = it
                    .rest
                    .iter()
                    .map(|index| lane(index).unwrap_or(Value::undef(result.scalar())));
                self.construct(result, lanes.collect())
            }
        }
    }

    fn lanes(&mut self, value: &Value) -> Vec<Value> {
        let Some(count) = value.ty.lanes() else { return vec![value.clone()] };
        (0..count).map(|index| self.b.extract_element(value, &Value::i32(index as i32))).collect()
    }

    fn construct(&mut self, ty: &Type, members: Vec<Value>) -> Refusable<Value> {
        (0..).zip(members).try_fold(Value::undef(ty), |whole, (index, member)| {
            self.insert(&whole, &[index], &member)
        })
    }

    fn extract(&mut self, whole: &Value, index: Word) -> Refusable<Value> {
        Ok(match is_lane(&whole.ty, index)? {
            true => self.b.extract_element(whole, &Value::i32(index as i32)),
            false => self.b.extract_value(whole, index),
        })
    }

    fn insert(&mut self, whole: &Value, path: &[Word], new: &Value) -> Refusable<Value> {
        let Some((&index, rest)) = path.split_first() else { return Ok(new.clone()) };
        let mut member = new.clone();
        if !rest.is_empty() {
            let old = self.extract(whole, index)?;
            member = self.insert(&old, rest, new)?;
        }
        Ok(match is_lane(&whole.ty, index)? {
            true => self.b.insert_element(whole, &member, &Value::i32(index as i32)),
            false => self.b.insert_value(whole, &member, index),
        })
    }
}

/// Whether that member is a lane of a vector, if there is such a member.
fn is_lane(whole: &Type, index: Word) -> Refusable<bool> {
    let exists = whole.lanes().map_or(whole.member(index).is_some(), |count| index < count);
    exists
        .then_some(whole.lanes().is_some())
        .ok_or_else(|| invalid(format!("a composite has no member {index}")))
}
