//! `cvt`, among integers and IEEE floats.

use super::float::{Finish, nan_if_any};
use super::form::{Form, SCALARS};
use super::small_float;
use crate::Refusable;
use crate::ptx::operands::{as_integer, pack};
use crate::ptx::syntax::Arg;
use crate::ptx::translator::Translator;
use crate::ptx::types::Ty;
use brilgpu_builtins::nvidia::float::{rounding, to_integer, whole};
use brilgpu_ir::build::{Builder, Operand};
use brilgpu_ir::opcode::Rounding;
use brilgpu_ir::{Op, Opcode, Type};

pub fn convert(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    if form.has("pack") {
        return saturate_and_pack(t, form);
    }
    if small_float::is_named_by(form) {
        return small_float::convert(t, form);
    }
    let (to, from) =
        (form.ty(SCALARS)?, form.ty("u8 u16 u32 u64 s8 s16 s32 s64 f16 f32 f64 bf16")?);
    // A pair is made from two operands, the first of which goes high.
    let (dest, sources) = form.with_sources(to.lanes as usize)?;
    let sources =
        sources.iter().rev().map(|arg| t.read(arg, from.lane())).collect::<Refusable<Vec<_>>>()?;
    let lanes: Vec<Operand> = if !from.is_float() && !to.is_float() {
        let x = if form.has("sat") {
            clamp(t.b, &sources[0], from, to.bits, to.is_signed())
        } else {
            sources[0].clone()
        };
        vec![t.b.resize(&x, to.lane(), from.is_signed())]
    } else {
        let conversion = Conversion::of(t, form, from, to)?;
        sources.iter().map(|x| conversion.apply(t.b, x)).collect()
    };
    let result = pack(t.b, &lanes);
    t.write_extended(dest, &result, to.is_signed())
}

/// Brings `x` into the range of an integer with this many bits.
pub fn clamp(b: &mut Builder, x: &Operand, from: Ty, bits: u32, is_signed: bool) -> Operand {
    let range = |bits: u32, is_signed: bool| match is_signed {
        true => (-1i128 << (bits - 1), (1 << (bits - 1)) - 1),
        false => (0, (1i128 << bits) - 1),
    };
    let ((least, most), own) = (range(bits, is_signed), range(from.bits, from.is_signed()));
    let x = if least > own.0 { b.with(Opcode::Smax, x, least as i64) } else { x.clone() };
    let lesser = if from.is_signed() { Opcode::Smin } else { Opcode::Umin };
    if most < own.1 { b.with(lesser, &x, most as i64) } else { x }
}

/// One with a float on either side.
struct Conversion {
    from: Ty,
    to: Ty,
    rounding: Rounding,
    /// `.rni` and its kin: to a whole number.
    whole: Option<Opcode>,
    finish: Finish,
    /// `.satfinite`: the largest number instead of an infinity.
    stays_finite: bool,
}

impl Conversion {
    fn of(t: &Translator, form: &mut Form, from: Ty, to: Ty) -> Refusable<Self> {
        let wholes = if from.is_float() { form.one_of("rni rzi rmi rpi") } else { None };
        let whole = wholes.and_then(|word| rounding(&word[..2])).map(whole);
        if !to.is_float() && whole.is_none() {
            return Err("it needs one of .rni, .rzi, .rmi and .rpi".to_owned());
        }
        let has_f32 = [from, to].iter().any(|ty| ty.lane() == Type::F32);
        let finish = Finish {
            // Old targets flush unless the other type has 64 bits.
            flushes: has_f32 && Finish::flushes(t, form, from.bits.max(to.bits) == 32),
            // An integer result saturates anyway.
            saturates: form.has("sat"),
            rectifies: to.is_float() && form.has("relu"),
        };
        let rounding = if whole.is_none() { form.rounding() } else { None };
        Ok(Self {
            from,
            to,
            rounding: rounding.unwrap_or(Rounding::NearestEven),
            whole,
            finish,
            stays_finite: to.is_float() && form.has("satfinite"),
        })
    }

    /// `.ftz` is about `f32` alone.
    fn finish_for(&self, ty: Ty) -> Finish {
        Finish { flushes: self.finish.flushes && ty.lane() == Type::F32, ..self.finish }
    }

    fn apply(&self, b: &mut Builder, x: &Operand) -> Operand {
        let (x, ty) = (self.finish_for(self.from).operand(b, x), self.to.lane());
        let rounded = |code: Opcode| Op { rounding: self.rounding, ..code.into() };
        let mut result = match self.whole {
            Some(round) if !self.to.is_float() => {
                return to_integer(b, &x, round, ty, self.to.is_signed());
            }
            Some(round) => b.op(round, [&x]),
            None if self.from.is_float() => x,
            None => b.op_as(
                rounded(if self.from.is_signed() { Opcode::Sitofp } else { Opcode::Uitofp }),
                ty,
                [&x],
            ),
        };
        if result.ty != ty && result.ty.bits() <= ty.bits() {
            // Between `f16` and `bf16` the way is through `f32`.
            result =
                b.op_as(Opcode::Fpext, if ty.bits() == 16 { Type::F32 } else { ty }, [&result]);
        }
        if result.ty != ty {
            result = b.op_as(rounded(Opcode::Fptrunc), ty, [&result]);
        }
        if self.stays_finite {
            // The largest number comes just before infinity.
            let (is_infinite, bits) = (b.op(Opcode::Isinf, [&result]), as_integer(b, &result));
            let step = b.resize(&is_infinite, bits.ty, false);
            let bits = b.op(Opcode::Sub, [&bits, &step]);
            let finite = b.reinterpret(&bits, ty);
            result = nan_if_any(b, &[result], &finite);
        }
        self.finish_for(self.to).result(b, &result)
    }
}

/// `cvt.pack`: two clamped integers side by side, under what fits of a third.
fn saturate_and_pack(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    form.require("sat")?;
    let (to, from) = (form.require("u2 s2 u4 s4 u8 s8 u16 s16")?, form.ty("s32")?);
    let bits: u32 = to[1..].parse().expect("it is one of those");
    let has_third = bits < 16 && form.has("b32");
    let above = form.last_if(has_third);
    let [dest, high, low] = form.operands()?;
    let [above, high, low] = t.read_all([above.unwrap_or(&Arg::Int(0)), high, low], Type::I32)?;
    let packed = [high, low].iter().fold(above, |packed, x| {
        let clamped = clamp(t.b, x, from, bits, to.starts_with('s'));
        let field = t.b.with(Opcode::And, &clamped, (1 << bits) - 1);
        let raised = t.b.with(Opcode::Shl, &packed, bits.into());
        t.b.op(Opcode::Or, [&raised, &field])
    });
    t.write(dest, &packed)
}
