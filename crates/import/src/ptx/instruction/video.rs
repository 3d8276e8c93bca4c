//! The video instructions: arithmetic on chosen bytes or halves of words, one at a time or in lanes.
//!
//! Each operand is extended by its own sign to a type in which nothing overflows.

use super::bits::bounded;
use super::compare::compare_integers;
use super::convert::clamp;
use super::form::Form;
use crate::Refusable;
use crate::ptx::operands::extract;
use crate::ptx::syntax::Arg;
use crate::ptx::translator::Translator;
use crate::ptx::types::{Kind, Ty};
use brilgpu_ir::Opcode::*;
use brilgpu_ir::Type;
use brilgpu_ir::build::{Builder, Operand};

/// One of the equal parts of a word.
#[derive(Clone, Copy)]
struct Part {
    bits: u32,
    index: u32,
}

impl Part {
    const WORD: Self = Self { bits: 32, index: 0 };

    fn of(self, b: &mut Builder, word: &Operand, ty: Type, is_signed: bool) -> Operand {
        let narrow = extract(b, word, self.index * self.bits, Type::holding(self.bits));
        b.resize(&narrow, ty, is_signed)
    }

    /// `word`, with the low bits of `value` in this part.
    fn replaced(self, b: &mut Builder, word: &Operand, value: &Operand) -> Operand {
        let (start, value) = (self.index * self.bits, b.resize(value, Type::I32, false));
        let placed = b.with(Shl, &value, start.into());
        let mask = b.constant(Type::I32, ((1 << self.bits) - 1) << start);
        b.op(Bitselect, [word, &placed, &mask])
    }
}

/// An operand without its selector, and the parts that this names, the lowest lane's first.
fn selected<'a>(arg: &'a Arg<'a>) -> (&'a Arg<'a>, Option<Vec<Part>>) {
    let Arg::Component(inner, selector) = arg else { return (arg, None) };
    let parts = selector.split_at_checked(1).and_then(|(letter, digits)| {
        let bits = match letter {
            "b" => 8,
            "h" => 16,
            _ => return None,
        };
        digits.chars().rev().map(|digit| Some(Part { bits, index: digit.to_digit(8)? })).collect()
    });
    // Anything else is a special register, such as `%tid.x`.
    if parts.is_some() { (inner, parts) } else { (arg, None) }
}

fn bad_selector() -> String {
    "it has a selector that does not fit it".to_owned()
}

/// An operand of a scalar instruction, and the one part of it that is meant.
fn with_part<'a>(arg: &'a Arg<'a>) -> Refusable<(&'a Arg<'a>, Part)> {
    let (arg, parts) = selected(arg);
    match parts.as_deref() {
        None => Ok((arg, Part::WORD)),
        Some(&[part]) if part.index * part.bits < 32 => Ok((arg, part)),
        _ => Err(bad_selector()),
    }
}

fn read_part(t: &mut Translator, arg: &Arg, is_signed: bool) -> Refusable<Operand> {
    let (arg, part) = with_part(arg)?;
    let word = t.read(arg, Type::I32)?;
    Ok(part.of(t.b, &word, Type::INT, is_signed))
}

fn sign(form: &mut Form) -> Refusable<bool> {
    form.ty("u32 s32").map(Ty::is_signed)
}

fn signed(ty: Type) -> Ty {
    Ty { kind: Kind::Signed, bits: ty.bits(), lanes: 1 }
}

/// The value of the low bits alone, as a signed number.
fn wrapped(b: &mut Builder, x: &Operand, bits: i64) -> Operand {
    let raised = b.with(Shl, x, 64 - bits);
    b.with(Ashr, &raised, 64 - bits)
}

/// What is done to each pair of parts.
struct Operation<'a> {
    name: &'a str,
    /// The relation of `vset`, or the mode of a shift.
    mode: &'a str,
    result_is_signed: bool,
    sources_are_signed: [bool; 2],
    saturates: bool,
}

impl<'a> Operation<'a> {
    fn of(form: &mut Form<'a>) -> Refusable<Self> {
        let name = form.name.trim_end_matches(['2', '4']);
        let mode = match name {
            "vset" => form.require("eq ne lt le gt ge")?,
            "vshl" | "vshr" => form.require("clamp wrap")?,
            _ => "",
        };
        let result_is_signed = name != "vset" && sign(form)?;
        let first = sign(form)?;
        let second =
            form.ty(if matches!(name, "vshl" | "vshr") { "u32" } else { "u32 s32" })?.is_signed();
        let saturates = name != "vset" && form.has("sat");
        Ok(Self { name, mode, result_is_signed, sources_are_signed: [first, second], saturates })
    }

    /// For a destination of this many bits.
    fn apply(&self, b: &mut Builder, [x, y]: [&Operand; 2], bits: u32) -> Operand {
        let result = match self.name {
            "vadd" => b.op(Add, [x, y]),
            "vsub" => b.op(Sub, [x, y]),
            "vabsdiff" => b.op(SabsDiff, [x, y]),
            "vmin" => b.op(Smin, [x, y]),
            "vmax" => b.op(Smax, [x, y]),
            "vavrg" => {
                // A half rounds away from zero.
                let sum = b.op(Add, [x, y]);
                let rounds_up = b.with(Ge, &sum, 0);
                let step = b.resize(&rounds_up, sum.ty, false);
                let raised = b.op(Add, [&sum, &step]);
                b.with(Ashr, &raised, 1)
            }
            "vset" => {
                let holds = compare_integers(b, signed(x.ty), self.mode, [x, y]);
                b.resize(&holds, x.ty, false)
            }
            shift => {
                let count = bounded(b, self.mode, y);
                let shifted = b.op(if shift == "vshl" { Shl } else { Ashr }, [x, &count]);
                // The specification's intermediate result has only so many bits.
                wrapped(b, &shifted, 34)
            }
        };
        if !self.saturates {
            return result;
        }
        clamp(b, &result, signed(result.ty), bits, self.result_is_signed)
    }
}

/// One result, which may then be combined with a third operand or merged into it.
pub fn scalar(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    let operation = Operation::of(form)?;
    let (dest, part) = with_part(form.args.first().unwrap_or(&Arg::Sink))?;
    let merges = part.bits < 32;
    let second = form.take(|word| match (word, merges) {
        ("add", false) => Some(Add),
        ("min", false) => Some(Smin),
        ("max", false) => Some(Smax),
        _ => None,
    });
    let third = form.last_if(merges || second.is_some());
    let ([_, x, y], signs) = (form.operands()?, operation.sources_are_signed);
    let (x, y) = (read_part(t, x, signs[0])?, read_part(t, y, signs[1])?);
    let mut result = operation.apply(t.b, [&x, &y], part.bits);
    if let Some(third) = third {
        let (third, b) = (t.read(third, Type::I32)?, &mut *t.b);
        result = match second {
            None => part.replaced(b, &third, &result),
            Some(code) => {
                let first = wrapped(b, &result, 33);
                let third = b.resize(&third, Type::INT, operation.result_is_signed);
                b.op(code, [&first, &third])
            }
        };
    }
    let result = t.b.resize(&result, Type::I32, false);
    t.write(dest, &result)
}

/// Two or four lanes. Those that the destination names replace the third operand's, or add to it.
pub fn in_lanes(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    let (operation, lanes) = (Operation::of(form)?, if form.name.ends_with('2') { 2 } else { 4 });
    let (bits, adds) = (32 / lanes, !operation.saturates && form.has("add"));
    // A source's parts are counted through both words, and by default are those of its own.
    let choose = |arg, first: u32, words: u32| {
        let (arg, parts) = selected(arg);
        let own = || (first..first + lanes).map(|index| Part { bits, index }).collect();
        let parts: Vec<Part> = parts.unwrap_or_else(own);
        let fit = parts.iter().all(|part| part.bits == bits && part.index < words * lanes);
        let are_enough = match words {
            1 => !parts.is_empty() && parts.is_sorted_by(|low, high| low.index < high.index),
            _ => parts.len() == lanes as usize,
        };
        if fit && are_enough { Ok((arg, parts)) } else { Err(bad_selector()) }
    };
    let [dest, x, y, third] = form.operands()?;
    let (dest, written) = choose(dest, 0, 1)?;
    let [(x, x_parts), (y, y_parts)] = [choose(x, 0, 2)?, choose(y, lanes, 2)?];
    let ([x, y, mut result], b) = (t.read_all([x, y, third], Type::I32)?, &mut *t.b);
    for lane in written {
        let [left, right] = [0, 1].map(|side| {
            let index = [&x_parts, &y_parts][side][lane.index as usize].index;
            let (word, part) = (if index < lanes { &x } else { &y }, index % lanes);
            Part { bits, index: part }.of(b, word, Type::I32, operation.sources_are_signed[side])
        });
        let value = operation.apply(b, [&left, &right], bits);
        result =
            if adds { b.op(Add, [&result, &value]) } else { lane.replaced(b, &result, &value) };
    }
    t.write(dest, &result)
}

/// `vmad`, whose result is signed if anything in it can be negative, whatever its stated type.
pub fn multiply_add(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    let [_, x_is_signed, y_is_signed] = [sign(form)?, sign(form)?, sign(form)?];
    let [dest, x, y, z] = form.operands()?;
    let [(x, negates_x), (y, negates_y), (z, subtracts)] = [x, y, z].map(|arg| match arg {
        Arg::Negative(inner) => (&**inner, true),
        _ => (arg, false),
    });
    let (negates, adds_one, saturates) = (negates_x != negates_y, form.has("po"), form.has("sat"));
    if u8::from(negates) + u8::from(subtracts) + u8::from(adds_one) > 1 {
        return Err("it may only negate the product, negate the addend or add one".to_owned());
    }
    let is_signed = x_is_signed || y_is_signed || negates || subtracts;
    let factors = [read_part(t, x, x_is_signed)?, read_part(t, y, y_is_signed)?];
    let (addend, b) = (t.read(z, Type::I32)?, &mut *t.b);
    let mut product = b.op(Mul, &factors);
    if saturates && is_signed && !x_is_signed && !y_is_signed {
        // Its top bit is not a sign, and a smaller product saturates just as well.
        product = b.with(Umin, &product, 1 << 62);
    }
    let addend = b.resize(&addend, Type::INT, is_signed);
    let sum = match (negates, subtracts) {
        (true, _) => b.op(Sub, [&addend, &product]),
        (_, true) => b.op(Sub, [&product, &addend]),
        _ => b.op(Add, [&product, &addend]),
    };
    let sum = b.with(Add, &sum, adds_one.into());
    let scale = form.one_of("shr7 shr15").map_or(0, |word| if word == "shr7" { 7 } else { 15 });
    let mut result = b.with(if is_signed { Ashr } else { Lshr }, &sum, scale);
    if saturates {
        let from = if is_signed { signed(Type::INT) } else { Ty::untyped(64) };
        result = clamp(b, &result, from, 32, is_signed);
    }
    let result = b.resize(&result, Type::I32, false);
    t.write(dest, &result)
}
