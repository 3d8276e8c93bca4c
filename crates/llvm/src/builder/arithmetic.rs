//! Arithmetic, comparisons and conversions, on scalars and vectors alike.

use super::{FunctionBuilder, expect_type};
use crate::ir::{BinaryOp, CastOp, FloatPredicate, IntPredicate, Operation, Type, Value};

impl FunctionBuilder<'_> {
    #[track_caller]
    pub fn binary(&mut self, op: BinaryOp, left: &Value, right: &Value) -> Value {
        expect_type(right, &left.ty);
        self.emit(Operation::Binary(op, left.clone(), right.clone()))
    }

    pub fn fneg(&mut self, value: &Value) -> Value {
        self.emit(Operation::FNeg(value.clone()))
    }

    /// Flips every bit.
    pub fn not(&mut self, value: &Value) -> Value {
        self.binary(BinaryOp::Xor, value, &Value::int(&value.ty, -1))
    }

    #[track_caller]
    pub fn icmp(&mut self, predicate: IntPredicate, left: &Value, right: &Value) -> Value {
        expect_type(right, &left.ty);
        self.emit(Operation::ICmp(predicate, left.clone(), right.clone()))
    }

    #[track_caller]
    pub fn fcmp(&mut self, predicate: FloatPredicate, left: &Value, right: &Value) -> Value {
        expect_type(right, &left.ty);
        self.emit(Operation::FCmp(predicate, left.clone(), right.clone()))
    }

    /// `to` is the whole result type, lanes included.
    pub fn cast(&mut self, op: CastOp, value: &Value, to: &Type) -> Value {
        self.emit(Operation::Cast(op, value.clone(), to.clone()))
    }

    pub fn select(&mut self, condition: &Value, if_true: &Value, if_false: &Value) -> Value {
        self.emit(Operation::Select {
            condition: condition.clone(),
            if_true: if_true.clone(),
            if_false: if_false.clone(),
        })
    }

    pub fn freeze(&mut self, value: &Value) -> Value {
        self.emit(Operation::Freeze(value.clone()))
    }
}
