//! Integer arithmetic.

use super::form::{Form, INTEGERS};
use crate::Refusable;
use crate::ptx::translator::Translator;
use crate::ptx::types::Ty;
use brilgpu_builtins::nvidia::bits::dot;
use brilgpu_ir::build::{Builder, Operand};
use brilgpu_ir::{Opcode, Type};

pub fn by_sign(ty: Ty, signed: Opcode, unsigned: Opcode) -> Opcode {
    if ty.is_signed() { signed } else { unsigned }
}

pub fn arithmetic(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    use Opcode::*;
    if matches!(form.name, "mul" | "mad") {
        return multiply(t, form);
    }
    let ty = form.ty(match form.name {
        "div" | "rem" | "abs" => INTEGERS,
        _ => "u16 u32 u64 s16 s32 s64 u16x2 s16x2 u8x4 s8x4",
    })?;
    let saturates = matches!(form.name, "add" | "sub") && form.has("sat");
    let is_rectified = matches!(form.name, "min" | "max") && ty.is_signed() && form.has("relu");
    let (code, count) = match form.name {
        "add" if saturates => (by_sign(ty, SaddSat, UaddSat), 2),
        "sub" if saturates => (by_sign(ty, SsubSat, UsubSat), 2),
        "add" => (Add, 2),
        "sub" => (Sub, 2),
        "div" => (by_sign(ty, Div, Udiv), 2),
        "rem" => (by_sign(ty, Rem, Urem), 2),
        "min" => (by_sign(ty, Smin, Umin), 2),
        "max" => (by_sign(ty, Smax, Umax), 2),
        "abs" => (Abs, 1),
        _ => (Sub, 1),
    };
    t.lanewise(ty, form.with_sources(count)?, |b, operands| {
        let result = match (code, operands) {
            (Sub, [x]) => {
                let zero = b.int(x.ty, 0);
                b.op(Sub, [&zero, x])
            }
            // Dividing by zero is no fault, so compilers move a division above its guard.
            (Div | Rem | Udiv | Urem, [dividend, divisor]) => {
                let nonzero = b.with(Umax, divisor, 1);
                b.op(code, [dividend, &nonzero])
            }
            _ => b.op(code, operands),
        };
        if is_rectified { b.with(Smax, &result, 0) } else { result }
    })
}

/// The half of a product that `.lo` or `.hi` names.
pub fn half_product(b: &mut Builder, ty: Ty, half: &str, factors: &[Operand; 2]) -> Operand {
    b.op(
        if half == "hi" { by_sign(ty, Opcode::SmulHi, Opcode::UmulHi) } else { Opcode::Mul },
        factors,
    )
}

fn multiply(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    let ty = form.ty(INTEGERS)?;
    // Old PTX may leave `.lo` out.
    let part = form.one_of(if ty.bits < 64 { "lo hi wide" } else { "lo hi" }).unwrap_or("lo");
    finish_product(t, form, ty, |b, factors| {
        if part != "wide" {
            return half_product(b, ty, part, &factors);
        }
        let wide =
            factors.map(|factor| b.resize(&factor, Type::holding(2 * ty.bits), ty.is_signed()));
        b.op(Opcode::Mul, &wide)
    })
}

/// The product has 48 bits, and `.hi` is the top 32 of them.
pub fn multiply_24(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    let (ty, half) = (form.ty("u32 s32")?, form.one_of("lo hi"));
    finish_product(t, form, ty, |b, factors| {
        if half != Some("hi") {
            return b.op(by_sign(ty, Opcode::Smul24, Opcode::Umul24), &factors);
        }
        let raised = factors.map(|factor| b.with(Opcode::Shl, &factor, 8));
        half_product(b, ty, "hi", &raised)
    })
}

/// Writes a `mul`, or a `mad`, given how to multiply.
fn finish_product(
    t: &mut Translator,
    form: &mut Form,
    ty: Ty,
    product: impl FnOnce(&mut Builder, [Operand; 2]) -> Operand,
) -> Refusable<()> {
    let adds = form.name.starts_with("mad");
    let (dest, sources) = form.with_sources(if adds { 3 } else { 2 })?;
    let factors = t.read_all([&sources[0], &sources[1]], ty.lane())?;
    let mut result = product(t.b, factors);
    if adds {
        let code = if ty.is_signed() && form.has("sat") { Opcode::SaddSat } else { Opcode::Add };
        let addend = t.read(&sources[2], result.ty)?;
        result = t.b.op(code, [&result, &addend]);
    }
    t.write(dest, &result)
}

pub fn sum_of_distance(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    let ty = form.ty(INTEGERS)?;
    t.lanewise(ty, form.with_sources(3)?, |b, operands| {
        let distance = b.op(by_sign(ty, Opcode::SabsDiff, Opcode::UabsDiff), &operands[..2]);
        b.op(Opcode::Add, [&distance, &operands[2]])
    })
}

pub fn dot_product(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    let half = if form.name == "dp2a" { Some(form.require("lo hi")?) } else { None };
    let signs = [form.ty("u32 s32")?.is_signed(), form.ty("u32 s32")?.is_signed()];
    let [dest, x, y, sum] = form.operands()?;
    let [x, mut y, sum] = t.read_all([x, y, sum], Type::I32)?;
    if half == Some("hi") {
        y = t.b.with(Opcode::Lshr, &y, 16);
    }
    let result = dot(t.b, [&x, &y], if half.is_some() { Type::I16 } else { Type::I8 }, signs, &sum);
    t.write(dest, &result)
}
