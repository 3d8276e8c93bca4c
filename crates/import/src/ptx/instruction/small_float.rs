//! `cvt` for the floats that Bril has no type for: `tf32`, and pairs of 8, 6 and 4 bits.

use super::float::nan_if_any;
use super::form::Form;
use crate::Refusable;
use crate::ptx::operands::{as_integer, extract, pack};
use crate::ptx::translator::Translator;
use crate::ptx::types::Ty;
use brilgpu_ir::Opcode::*;
use brilgpu_ir::Type;
use brilgpu_ir::build::{Builder, Operand};

const F32_FRACTION: i64 = 23;
const F32_BIAS: i64 = 127;

#[derive(Clone, Copy)]
struct Format {
    exponent: i64,
    fraction: i64,
    largest: f64,
}

const PAIRS: [(&str, Format); 6] = [
    ("e4m3x2", Format { exponent: 4, fraction: 3, largest: 448.0 }),
    ("e5m2x2", Format { exponent: 5, fraction: 2, largest: 57344.0 }),
    ("e2m3x2", Format { exponent: 2, fraction: 3, largest: 7.5 }),
    ("e3m2x2", Format { exponent: 3, fraction: 2, largest: 28.0 }),
    ("e2m1x2", Format { exponent: 2, fraction: 1, largest: 6.0 }),
    // A power of two, without a sign.
    ("ue8m0x2", Format { exponent: 8, fraction: 0, largest: f64::INFINITY }),
];

pub fn is_named_by(form: &Form) -> bool {
    form.mentions("tf32") || PAIRS.iter().any(|(name, _)| form.mentions(name))
}

pub fn convert(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    let format_named =
        |word: &str| PAIRS.iter().find(|(name, _)| *name == word).map(|&(_, format)| format);
    let is_type =
        |word: &str| word == "tf32" || Ty::named(word).is_some() || format_named(word).is_some();
    let to = form.take(|word| is_type(word).then_some(word)).unwrap_or_default();
    let rectifies = form.has("relu");
    if to == "tf32" {
        return to_tf32(t, form, rectifies);
    }
    let Some(format) = format_named(to) else {
        let format = form.take(format_named).ok_or("nothing converts from `tf32`")?;
        let to = Ty::named(to).filter(|ty| ty.is_float() && (ty.bits, ty.lanes) == (16, 2));
        form.require("rn")?;
        return widen(
            t,
            form,
            format,
            to.ok_or("it must give a pair of 16-bit floats")?,
            rectifies,
        );
    };
    let from = form.ty("f32 f16x2 bf16x2")?;
    let (rounding, stays_finite) = match format.fraction {
        0 => (form.require("rz rp")?, form.has("satfinite")),
        _ => (form.require("rn")?, form.require("satfinite").map(|_| true)?),
    };
    let (dest, sources) = form.with_sources(2 / from.lanes as usize)?;
    let lanes =
        sources.iter().rev().map(|arg| t.read_lanes(arg, from)).collect::<Refusable<Vec<_>>>()?;
    let b = &mut *t.b;
    let code = |x: &Operand| {
        let x = if x.ty == Type::F32 { x.clone() } else { b.op_as(Fpext, Type::F32, [x]) };
        let x = if rectifies { rectified(b, &x) } else { x };
        if format.fraction == 0 {
            encode_power(b, &x, rounding, stays_finite)
        } else {
            format.encode(b, &x)
        }
    };
    let codes: Vec<Operand> = lanes.concat().iter().map(code).collect();
    let high = b.with(Shl, &codes[1], format.room().into());
    let both = b.op(Or, [&high, &codes[0]]);
    let both = b.resize(&both, Type::holding(2 * format.room()), false);
    t.write(dest, &both)
}

fn widen(
    t: &mut Translator,
    form: &Form,
    format: Format,
    to: Ty,
    rectifies: bool,
) -> Refusable<()> {
    let [dest, both] = form.operands()?;
    let (both, b) = (t.read(both, Type::holding(2 * format.room()))?, &mut *t.b);
    let both = b.resize(&both, Type::I32, false);
    let lanes = [0, format.room()].map(|start| {
        let code = b.with(Lshr, &both, start.into());
        let x = format.decode(b, &code);
        let x = if rectifies { rectified(b, &x) } else { x };
        let narrow = b.op_as(Fptrunc, to.lane(), [&x]);
        nan_if_any(b, &[x], &narrow)
    });
    let pair = pack(b, &lanes);
    t.write(dest, &pair)
}

fn rectified(b: &mut Builder, x: &Operand) -> Operand {
    let zero = b.float(x.ty, 0.0);
    let is_cut = b.op(Fle, [x, &zero]);
    b.op(Select, [&is_cut, &zero, x])
}

/// Drops the low bits of an `f32`'s, rounding to nearest even.
fn round_off(b: &mut Builder, bits: &Operand, dropped: i64) -> Operand {
    let kept = b.with(Lshr, bits, dropped);
    let (odd, raised) = (b.with(And, &kept, 1), b.with(Add, bits, (1 << (dropped - 1)) - 1));
    let raised = b.op(Add, [&raised, &odd]);
    b.with(Lshr, &raised, dropped)
}

impl Format {
    /// The bits that one takes in a pair.
    fn room(self) -> u32 {
        if self.sign_place() < 4 { 4 } else { 8 }
    }

    fn sign_place(self) -> i64 {
        self.exponent + self.fraction
    }

    fn bias(self) -> i64 {
        (1 << (self.exponent - 1)) - 1
    }

    /// The distance between denormals.
    fn step(self) -> f64 {
        2f64.powi((1 - self.bias() - self.fraction) as i32)
    }

    /// A NaN gets the highest code without a sign, which is the largest number if there is no NaN.
    fn encode(self, b: &mut Builder, x: &Operand) -> Operand {
        let least_normal = self.step() * f64::from(1 << self.fraction);
        let [largest, least, scale] =
            [self.largest, least_normal, 1.0 / self.step()].map(|value| b.float(x.ty, value));
        let magnitude = b.op(Fabs, [x]);
        let magnitude = b.op(Fmin, [&magnitude, &largest]);
        let steps = b.op(Fmul, [&magnitude, &scale]);
        let steps = b.op(Rint, [&steps]);
        let denormal = b.op_as(FptouiSat, Type::I32, [&steps]);
        let bits = as_integer(b, &magnitude);
        let normal = round_off(b, &bits, F32_FRACTION - self.fraction);
        let normal = b.with(Sub, &normal, (F32_BIAS - self.bias()) << self.fraction);
        let is_denormal = b.op(Flt, [&magnitude, &least]);
        let unsigned = b.op(Select, [&is_denormal, &denormal, &normal]);
        let bits = as_integer(b, x);
        let sign = b.with(Lshr, &bits, 31);
        let sign = b.with(Shl, &sign, self.sign_place());
        let code = b.op(Or, [&sign, &unsigned]);
        let (is_nan, nan) = (b.op(Fne, [x, x]), b.int(Type::I32, (1 << self.sign_place()) - 1));
        b.op(Select, [&is_nan, &nan, &code])
    }

    /// From the low bits of `code`, to an `f32`.
    fn decode(self, b: &mut Builder, code: &Operand) -> Operand {
        let highest = (1 << self.sign_place()) - 1;
        let unsigned = b.with(And, code, highest);
        if self.exponent == 5 {
            // It is the top of an `f16`, with that type's infinities.
            let raised = b.with(Shl, code, 8);
            let half = extract(b, &raised, 0, Type::F16);
            return b.op_as(Fpext, Type::F32, [&half]);
        }
        let normal = b.with(Add, &unsigned, (F32_BIAS - self.bias()) << self.fraction);
        let normal = b.with(Shl, &normal, F32_FRACTION - self.fraction);
        let mut value = b.reinterpret(&normal, Type::F32);
        if self.fraction == 0 {
            let least = b.float(Type::F32, 2f64.powi(-127));
            value = b.op(Fmax, [&value, &least]);
        } else {
            let (steps, step) =
                (b.op_as(Uitofp, Type::F32, [&unsigned]), b.float(Type::F32, self.step()));
            let (denormal, is_denormal) =
                (b.op(Fmul, [&steps, &step]), b.with(Ult, &unsigned, 1 << self.fraction));
            let magnitude = b.op(Select, [&is_denormal, &denormal, &value]);
            let sign = b.with(Shl, code, 31 - self.sign_place());
            let sign = b.reinterpret(&sign, Type::F32);
            value = b.op(Copysign, [&magnitude, &sign]);
        }
        if self.sign_place() < 7 {
            return value;
        }
        let (is_nan, nan) = (b.with(Eq, &unsigned, highest), b.op_as(Fnan, Type::F32, []));
        b.op(Select, [&is_nan, &nan, &value])
    }
}

/// `ue8m0`, whose least value is 2^-127 and whose highest code is NaN.
fn encode_power(b: &mut Builder, x: &Operand, rounding: &str, stays_finite: bool) -> Operand {
    let magnitude = b.op(Fabs, [x]);
    let mut bits = as_integer(b, &magnitude);
    if rounding == "rp" {
        let (raised, is_least) = (
            b.with(Add, &bits, (1 << F32_FRACTION) - 1),
            b.with(Ule, &bits, 1 << (F32_FRACTION - 1)),
        );
        bits = b.op(Select, [&is_least, &bits, &raised]);
    }
    let code = b.with(Lshr, &bits, F32_FRACTION);
    let code = b.with(Umin, &code, if stays_finite { 0xfe } else { 0xff });
    let (is_nan, nan) = (b.op(Fne, [x, x]), b.int(Type::I32, 0xff));
    b.op(Select, [&is_nan, &nan, &code])
}

/// An `f32` with ten bits of fraction.
fn to_tf32(t: &mut Translator, form: &mut Form, rectifies: bool) -> Refusable<()> {
    const DROPPED: i64 = 13;
    const INFINITY: i64 = 0x7f80_0000;
    let (rounding, stays_finite) = (form.require("rna rn rz")?, form.has("satfinite"));
    t.lanewise(form.ty("f32")?, form.with_sources(1)?, |b, operands| {
        let x = if rectifies { rectified(b, &operands[0]) } else { operands[0].clone() };
        let magnitude = b.op(Fabs, [&x]);
        let bits = as_integer(b, &magnitude);
        let mut kept = if rounding == "rn" {
            round_off(b, &bits, DROPPED)
        } else {
            let raised = b.with(Add, &bits, if rounding == "rna" { 1 << (DROPPED - 1) } else { 0 });
            b.with(Lshr, &raised, DROPPED)
        };
        if stays_finite {
            kept = b.with(Umin, &kept, (INFINITY >> DROPPED) - 1);
        }
        let bits = b.with(Shl, &kept, DROPPED);
        let magnitude = b.reinterpret(&bits, Type::F32);
        let signed = b.op(Copysign, [&magnitude, &x]);
        let result = nan_if_any(b, &[x], &signed);
        let bits = as_integer(b, &result);
        b.with(And, &bits, -1 << DROPPED)
    })
}
