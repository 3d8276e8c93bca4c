//! Float arithmetic, at every width and on pairs.

use super::extreme::extreme;
use super::form::Form;
use crate::Refusable;
use crate::ptx::operands::as_integer;
use crate::ptx::syntax::Arg;
use crate::ptx::translator::Translator;
use crate::ptx::types::Ty;
use brilgpu_builtins::nvidia::float::{flush, reciprocal, saturate};
use brilgpu_ir::build::{Builder, Operand};
use brilgpu_ir::opcode::Rounding;
use brilgpu_ir::{Op, Opcode, Type};

pub const FLOATS: &str = "f16 f32 f64 bf16 f16x2 bf16x2 f32x2";

/// The type and factors of a `mul`, with the versions that their registers then had.
pub struct Product<'a>(Type, [(&'a Arg<'a>, u32); 2]);

/// What is done to an operation's operands and its result.
#[derive(Clone, Copy, PartialEq, Default)]
pub struct Finish {
    /// `.ftz`: a denormal counts as zero.
    pub flushes: bool,
    /// `.sat`: the result is from 0 to 1.
    pub saturates: bool,
    /// `.relu`: a negative result is 0.
    pub rectifies: bool,
}

impl Finish {
    fn of(t: &Translator, form: &mut Form, is_f32: bool) -> Self {
        Self {
            flushes: Self::flushes(t, form, is_f32),
            saturates: form.has("sat"),
            rectifies: form.has("relu"),
        }
    }

    /// Before sm_20 there were no `f32` denormals.
    pub fn flushes(t: &Translator, form: &mut Form, is_f32: bool) -> bool {
        form.has("ftz") || (is_f32 && t.source.module.architecture.is_some_and(|sm| sm < 20))
    }

    pub fn operand(self, b: &mut Builder, x: &Operand) -> Operand {
        if self.flushes { flush(b, x) } else { x.clone() }
    }

    pub fn result(self, b: &mut Builder, x: &Operand) -> Operand {
        let x = self.operand(b, x);
        if self.saturates {
            return saturate(b, &x);
        }
        if !self.rectifies {
            return x;
        }
        let zero = b.float(x.ty, 0.0);
        let is_positive = b.op(Opcode::Fgt, [&x, &zero]);
        let rectified = b.op(Opcode::Select, [&is_positive, &x, &zero]);
        nan_if_any(b, &[x], &rectified)
    }
}

/// The canonical NaN if any of the `operands` is a NaN, and otherwise `result`.
pub fn nan_if_any(b: &mut Builder, operands: &[Operand], result: &Operand) -> Operand {
    let nan = b.constant(result.ty, u64::MAX >> (65 - result.ty.bits()));
    operands.iter().fold(result.clone(), |result, x| {
        let is_nan = b.op(Opcode::Fne, [x, x]);
        b.op(Opcode::Select, [&is_nan, &nan, &result])
    })
}

pub fn arithmetic<'t>(t: &mut Translator<'t, '_>, form: &mut Form<'t>) -> Refusable<()> {
    use Opcode::*;
    let ty = form.ty(FLOATS)?;
    if matches!(form.name, "min" | "max") {
        return extreme(t, form, ty);
    }
    let finish = Finish::of(t, form, ty.lane() == Type::F32);
    let rounds =
        matches!(form.name, "add" | "sub" | "mul" | "mad" | "fma" | "div" | "rcp" | "sqrt");
    let rounding = if rounds { form.rounding() } else { None };
    let approximations = if form.name == "div" { "approx full" } else { "approx" };
    let approximation = if rounding.is_none() { form.one_of(approximations) } else { None };
    let (code, count) = match (form.name, approximation.is_some()) {
        ("add", false) => (Fadd, 2),
        ("sub", false) => (Fsub, 2),
        ("mul", false) => (Fmul, 2),
        ("fma" | "mad", false) => (Fma, 3),
        ("abs", false) => (Fabs, 1),
        ("neg", false) => (Fneg, 1),
        ("copysign", false) => (Copysign, 2),
        ("div", false) => (Fdiv, 2),
        ("div", true) => (FastDivide, 2),
        ("rcp", false) => (Fdiv, 1),
        ("rcp", true) => (FastRecip, 1),
        ("sqrt", false) => (Sqrt, 1),
        ("sqrt", true) => (FastSqrt, 1),
        // Old PTX leaves `.approx` out of these.
        ("rsqrt", _) => (FastRsqrt, 1),
        ("sin", _) => (FastSin, 1),
        ("cos", _) => (FastCos, 1),
        ("lg2", _) => (FastLog2, 1),
        ("ex2", _) => (FastExp2, 1),
        ("tanh", _) => (Tanh, 1),
        _ => return Err("it has no approximate form".to_owned()),
    };
    let (dest, sources) = form.with_sources(count)?;
    let op = Op { rounding: rounding.unwrap_or(Rounding::NearestEven), ..code.into() };
    if matches!(form.name, "add" | "sub" | "fma")
        && ty.whole() == Type::F32
        && let Some(narrow) = form.one_of("f16 bf16").and_then(Ty::named)
    {
        return mixed(t, op, finish, narrow, (dest, sources));
    }
    let may_fuse = rounding.is_none() && finish == Finish::default() && ty.lanes == 1;
    if may_fuse && matches!(code, Fadd | Fsub) && t.fuse(ty.lane(), code, dest, sources)? {
        return Ok(());
    }
    let product = (may_fuse && code == Fmul)
        .then(|| Product(ty.lane(), [0, 1].map(|index| t.with_version(&sources[index]))));
    t.lanewise(ty, (dest, sources), |b, operands| {
        // Two to the power of a denormal is 1, as it is of zero.
        let before = Finish { flushes: finish.flushes && code != FastExp2, ..finish };
        let operands: Vec<_> = operands.iter().map(|x| before.operand(b, x)).collect();
        let result = match (code, &operands[..]) {
            (Fdiv, [x]) => reciprocal(b, op, x),
            (FastDivide, [x, y]) if approximation == Some("approx") => divide_roughly(b, x, y),
            (FastRecip | FastRsqrt, [x]) if finish.flushes && ty.bits == 64 => {
                let x = high_word(b, x);
                let result = b.op(op, [&x]);
                high_word(b, &result)
            }
            (Copysign, [sign, magnitude]) => b.op(op, [magnitude, sign]),
            _ => b.op(op, &operands),
        };
        finish.result(b, &result)
    })?;
    if let (Some(product), &Arg::Register(dest), false) = (product, dest, t.is_guarded())
        && t.uses.readers[dest].len() == 1
    {
        t.products.insert(dest, product);
    }
    Ok(())
}

/// `add.f32.f16` and its kin, in which every source but the last is narrow.
fn mixed(
    t: &mut Translator,
    op: Op,
    finish: Finish,
    narrow: Ty,
    (dest, sources): (&Arg, &[Arg]),
) -> Refusable<()> {
    let mut operands = Vec::new();
    for source in &sources[..sources.len() - 1] {
        let x = t.read(source, narrow.lane())?;
        operands.push(t.b.op_as(Opcode::Fpext, Type::F32, [&x]));
    }
    operands.push(t.read(&sources[sources.len() - 1], Type::F32)?);
    let operands: Vec<_> = operands.iter().map(|x| finish.operand(t.b, x)).collect();
    let result = t.b.op(op, &operands);
    let result = finish.result(t.b, &result);
    t.write(dest, &result)
}

/// `div.approx` multiplies by a reciprocal, which is zero where it would be a denormal.
fn divide_roughly(b: &mut Builder, x: &Operand, y: &Operand) -> Operand {
    let [limit, infinity] = [2f64.powi(126), f64::INFINITY].map(|value| b.float(y.ty, value));
    let magnitude = b.op(Opcode::Fabs, [y]);
    let is_huge = b.op(Opcode::Fgt, [&magnitude, &limit]);
    let infinity = b.op(Opcode::Copysign, [&infinity, y]);
    let divisor = b.op(Opcode::Select, [&is_huge, &infinity, y]);
    b.op(Opcode::FastDivide, [x, &divisor])
}

/// All of an `f64` that the `.approx.ftz` forms read and write.
fn high_word(b: &mut Builder, x: &Operand) -> Operand {
    let bits = as_integer(b, x);
    let high = b.with(Opcode::And, &bits, -1 << 32);
    b.reinterpret(&high, x.ty)
}

impl<'t> Translator<'t, '_> {
    fn with_version(&self, arg: &'t Arg<'t>) -> (&'t Arg<'t>, u32) {
        (arg, if let Arg::Register(register) = *arg { self.registers[register].version } else { 0 })
    }

    /// The factors of the product that `arg` holds, if their registers still hold them.
    fn factors(&self, arg: &Arg, ty: Type) -> Option<[&'t Arg<'t>; 2]> {
        let Arg::Register(register) = *arg else { return None };
        let Product(multiplied, factors) = self.products.get(&register)?;
        let is_unchanged =
            factors.iter().all(|&(arg, version)| self.with_version(arg).1 == version);
        (is_unchanged && *multiplied == ty).then(|| factors.map(|(arg, _)| arg))
    }

    /// Without a rounding suffix, PTX lets a sum be fused with a product. Says whether it was.
    fn fuse(&mut self, ty: Type, code: Opcode, dest: &Arg, terms: &[Arg]) -> Refusable<bool> {
        let product = |side: usize| Some((side, self.factors(&terms[side], ty)?));
        let Some((side, [x, y])) = product(0).or_else(|| product(1)) else { return Ok(false) };
        let mut operands = self.read_all([x, y, &terms[1 - side]], ty)?;
        if code == Opcode::Fsub {
            let negated = &mut operands[if side == 0 { 2 } else { 0 }];
            *negated = self.b.op(Opcode::Fneg, [&*negated]);
        }
        let result = self.b.op(Opcode::Mad, &operands);
        self.write(dest, &result).map(|()| true)
    }
}
