//! Taking vectors, structs and arrays apart, and putting them together.

use super::Refusable;
use super::function::Translator;
use super::instruction::select;
use super::integer::Integer;
use super::layout::{Part, lane_width};
use brilgpu_ir::build::Operand;
use brilgpu_ir::{Opcode, Type};
use brilgpu_llvm::read::{self, Instruction, TypeKind, Value};
use std::ops::Range;

impl Translator<'_> {
    pub fn extract_element(&mut self, operands: &[Value]) -> Refusable<Vec<Operand>> {
        let (vector, index) = (self.value(&operands[0])?, self.lane_index(&operands[1])?);
        let lanes: Vec<_> = vector.chunks(vector.len() / operands[0].ty.lane_count()).collect();
        if let Some(index) = index.bits {
            return Ok(lanes[index as usize % lanes.len()].to_vec());
        }
        lanes.iter().zip(0..).skip(1).try_fold(lanes[0].to_vec(), |found, (lane, number)| {
            let chosen = self.b.with(Opcode::Eq, &index, number);
            select(&mut self.b, &chosen, lane, &found)
        })
    }

    pub fn insert_element(&mut self, operands: &[Value]) -> Refusable<Vec<Operand>> {
        let (mut vector, new) = (self.value(&operands[0])?, self.value(&operands[1])?);
        let index = self.lane_index(&operands[2])?;
        for (lane, number) in vector.chunks_mut(new.len()).zip(0..) {
            if index.bits.is_none_or(|index| index == number as u64) {
                let chosen = self.b.with(Opcode::Eq, &index, number);
                lane.clone_from_slice(&select(&mut self.b, &chosen, &new, lane)?);
            }
        }
        Ok(vector)
    }

    fn lane_index(&mut self, index: &Value) -> Refusable<Operand> {
        let index = Integer::new(lane_width(&index.ty) as u32, &self.value(index)?);
        Ok(index.to(&mut self.b, Type::I32, false))
    }

    pub fn shuffle(
        &mut self,
        mask: &[Option<u32>],
        shuffle: &Instruction,
    ) -> Refusable<Vec<Operand>> {
        let (sources, parts) = (self.values(&shuffle.operands)?.concat(), self.parts(&shuffle.ty)?);
        let each = parts.len() / mask.len();
        let part = |(index, part): (usize, &Part)| match mask[index / each] {
            Some(lane) => sources[lane as usize * each + index % each].clone(),
            None => self.b.constant(part.ty, 0),
        };
        Ok(parts.iter().enumerate().map(part).collect())
    }

    pub fn extract_value(&mut self, path: &[u32], operands: &[Value]) -> Refusable<Vec<Operand>> {
        let whole = self.value(&operands[0])?;
        Ok(whole[self.member(&operands[0].ty, path)?].to_vec())
    }

    pub fn insert_value(&mut self, path: &[u32], operands: &[Value]) -> Refusable<Vec<Operand>> {
        let (mut whole, new) = (self.value(&operands[0])?, self.value(&operands[1])?);
        whole.splice(self.member(&operands[0].ty, path)?, new);
        Ok(whole)
    }

    /// Which of an aggregate's parts belong to one member.
    fn member(&self, whole: &read::Type, path: &[u32]) -> Refusable<Range<usize>> {
        let (mut offset, mut ty) = (0, whole);
        for &index in path {
            let (start, inner) = match &ty.kind {
                TypeKind::Struct(members) => {
                    (members[index as usize].0, &members[index as usize].1)
                }
                TypeKind::Array(element, _) => (u64::from(index) * element.size, element),
                _ => unreachable!("the verifier has checked the path"),
            };
            (offset, ty) = (offset + start, inner);
        }
        let parts = self.parts(whole)?;
        let before = |offset| parts.partition_point(|part| part.offset() < offset);
        Ok(before(offset)..before(offset + ty.size))
    }
}
