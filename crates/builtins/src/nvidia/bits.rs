//! Picking and joining bits and bytes.

use brilgpu_ir::build::{Builder, Operand};
use brilgpu_ir::{Opcode, Type};

/// PTX's `shf`, for a count of at most 32.
pub fn funnel(b: &mut Builder, [high, low]: [&Operand; 2], count: &Operand, left: bool) -> Operand {
    let width = b.int(Type::I32, 32);
    let start = if left { b.op(Opcode::Sub, [&width, count]) } else { count.clone() };
    window(b, high, low, &start)
}

/// The 32 bits that start at bit `start` of two joined words.
pub fn window(b: &mut Builder, high: &Operand, low: &Operand, start: &Operand) -> Operand {
    let joined = b.op_as(Opcode::Upsample, Type::INT, [high, low]);
    let start = b.resize(start, Type::INT, false);
    let shifted = b.op(Opcode::Lshr, [&joined, &start]);
    b.resize(&shifted, Type::I32, false)
}

/// The `ty` at bit `start`, as an `i32`.
pub fn field(b: &mut Builder, x: &Operand, start: i64, ty: Type, signed: bool) -> Operand {
    let shifted = b.with(Opcode::Lshr, x, start);
    let narrow = b.resize(&shifted, ty, false);
    b.resize(&narrow, Type::I32, signed)
}

/// PTX's `prmt`: each nibble picks one of eight bytes, and its top bit spreads that byte's sign.
pub fn permute(b: &mut Builder, low: &Operand, high: &Operand, picks: &Operand) -> Operand {
    (0..4).fold(b.int(Type::I32, 0), |result, place| {
        let pick = b.with(Opcode::Lshr, picks, 4 * place);
        let index = b.with(Opcode::And, &pick, 7);
        let start = b.with(Opcode::Shl, &index, 3);
        let word = window(b, high, low, &start);
        let byte = b.resize(&word, Type::I8, false);
        let sign = b.with(Opcode::Ashr, &byte, 7);
        let spreads = b.with(Opcode::Lshr, &pick, 3);
        let spreads = b.resize(&spreads, Type::BOOL, false);
        let byte = b.op(Opcode::Select, [&spreads, &sign, &byte]);
        let byte = b.resize(&byte, Type::I32, false);
        let placed = b.with(Opcode::Shl, &byte, 8 * place);
        b.op(Opcode::Or, [&result, &placed])
    })
}

/// Adds to `sum` each `element` of `x` times the matching byte of `y`.
pub fn dot(
    b: &mut Builder,
    [x, y]: [&Operand; 2],
    element: Type,
    signed: [bool; 2],
    sum: &Operand,
) -> Operand {
    let width = element.bits() as i64;
    (0..32 / width).fold(sum.clone(), |sum, index| {
        let x = field(b, x, index * width, element, signed[0]);
        let y = field(b, y, index * 8, Type::I8, signed[1]);
        let product = b.op(Opcode::Mul, [&x, &y]);
        b.op(Opcode::Add, [&sum, &product])
    })
}
