//! Intrinsics on whole vectors.

use super::{integer, maths};
use crate::llvm::Refusable;
use crate::llvm::function::Translator;
use crate::llvm::integer::Integer;
use crate::llvm::layout::lane_width;
use brilgpu_ir::Opcode;
use brilgpu_ir::build::{Builder, Operand};
use brilgpu_llvm::BinaryOp;
use brilgpu_llvm::read::Instruction;

impl Translator<'_> {
    pub(super) fn vector_intrinsic(
        &mut self,
        name: &str,
        call: &Instruction,
    ) -> Refusable<Option<Vec<Operand>>> {
        let Some(name) = name.strip_prefix("vector.reduce.") else { return Ok(None) };
        // A float sum or product has its start before the lanes.
        let (values, each) = (self.values(&call.operands)?.concat(), self.parts(&call.ty)?.len());
        let width = lane_width(&call.ty) as u32;
        let mut lanes = values.chunks(each).map(|limbs| Integer::new(width, limbs));
        let Some(first) = lanes.next() else { return Ok(None) };
        let total = lanes.try_fold(first, |total, lane| combine(&mut self.b, name, total, lane));
        Ok(total.map(|total| total.limbs))
    }
}

/// One step of a reduction. A float travels as a limb.
fn combine(b: &mut Builder, name: &str, x: Integer, y: Integer) -> Option<Integer> {
    let mut float = |code| Integer::of(b.op(code, [x.low(), y.low()]));
    Some(match name {
        "fadd" => float(Opcode::Fadd),
        "fmul" => float(Opcode::Fmul),
        "fmin" => float(Opcode::Fmin),
        "fmax" => float(Opcode::Fmax),
        "fminimum" | "fmaximum" => Integer::of(maths::extreme(b, &name[1..], x.low(), y.low())),
        "add" => x.apply(b, BinaryOp::Add, &y),
        "mul" => x.apply(b, BinaryOp::Mul, &y),
        "and" => x.apply(b, BinaryOp::And, &y),
        "or" => x.apply(b, BinaryOp::Or, &y),
        "xor" => x.apply(b, BinaryOp::Xor, &y),
        "smin" | "smax" | "umin" | "umax" => integer::apply(b, name, &[x, y]),
        _ => return None,
    })
}
