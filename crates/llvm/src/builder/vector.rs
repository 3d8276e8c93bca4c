//! Taking vectors and aggregates apart, and putting them together.

use std::sync::Arc;

use super::FunctionBuilder;
use crate::ir::{Operation, Type, Value, ValueKind};

impl FunctionBuilder<'_> {
    pub fn extract_element(&mut self, vector: &Value, index: &Value) -> Value {
        self.emit(Operation::ExtractElement { vector: vector.clone(), index: index.clone() })
    }

    pub fn insert_element(&mut self, vector: &Value, element: &Value, index: &Value) -> Value {
        self.emit(Operation::InsertElement {
            vector: vector.clone(),
            element: element.clone(),
            index: index.clone(),
        })
    }

    /// Picks `lanes` from those of `first` followed by those of `second`.
    pub fn shuffle(
        &mut self,
        first: &Value,
        second: &Value,
        lanes: impl IntoIterator<Item = u32>,
    ) -> Value {
        let mask = Value::vector(lanes.into_iter().map(|lane| Value::int(&Type::I32, lane.into())));
        self.emit(Operation::Shuffle { first: first.clone(), second: second.clone(), mask })
    }

    /// A vector with `scalar` in every lane. A constant gives a constant, and no instruction.
    pub fn splat(&mut self, scalar: &Value, lanes: u32) -> Value {
        let ty = scalar.ty.vector(lanes);
        if scalar.is_constant() {
            return Value { ty, kind: ValueKind::Splat(Arc::new(scalar.clone())) };
        }
        let poison = Value::poison(&ty);
        let first = self.insert_element(&poison, scalar, &Value::i32(0));
        let mask = Value::zero(&Type::I32.vector(lanes));
        self.emit(Operation::Shuffle { first, second: poison, mask })
    }

    pub fn extract_value(&mut self, aggregate: &Value, index: u32) -> Value {
        self.emit(Operation::ExtractValue { aggregate: aggregate.clone(), path: vec![index] })
    }

    pub fn insert_value(&mut self, aggregate: &Value, member: &Value, index: u32) -> Value {
        self.emit(Operation::InsertValue {
            aggregate: aggregate.clone(),
            member: member.clone(),
            path: vec![index],
        })
    }
}
