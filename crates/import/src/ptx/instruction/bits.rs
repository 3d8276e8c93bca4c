//! Logic, shifts, bit fields and byte permutations.

use super::form::{Form, WORDS};
use super::integer::by_sign;
use crate::Refusable;
use crate::ptx::syntax::Arg;
use crate::ptx::translator::Translator;
use brilgpu_builtins::nvidia::bits;
use brilgpu_ir::build::{Builder, Operand};
use brilgpu_ir::{Opcode, Type};

pub fn logic(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    let (code, count) = match form.name {
        "and" => (Opcode::And, 2),
        "or" => (Opcode::Or, 2),
        "xor" => (Opcode::Xor, 2),
        "not" => (Opcode::Not, 1),
        _ => (Opcode::Eq, 1),
    };
    let ty = form.ty(if code == Opcode::Eq { "b16 b32 b64" } else { "pred b16 b32 b64" })?;
    t.lanewise(ty, form.with_sources(count)?, |b, operands| {
        if code != Opcode::Eq {
            return b.op(code, operands);
        }
        let is_zero = b.with(code, &operands[0], 0);
        b.resize(&is_zero, ty.lane(), false)
    })
}

/// `lop3`: any function of three words, given by its truth table.
pub fn lookup(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    let (ty, combine) = (form.ty("b32")?, form.one_of("and or"));
    let other = form.last_if(combine.is_some());
    let [dest, x, y, z, &Arg::Int(table @ ..=0xff)] = form.operands()? else {
        return Err("its table must be a constant byte".to_owned());
    };
    let inputs = t.read_all([x, y, z], ty.lane())?;
    let result = tabulated(t.b, &inputs, table);
    let Some(other) = other else { return t.write(dest, &result) };
    let (is_set, other) = (t.b.with(Opcode::Ne, &result, 0), t.read(other, Type::BOOL)?);
    let predicate =
        t.b.op(if combine == Some("and") { Opcode::And } else { Opcode::Or }, [&is_set, &other]);
    t.write_pair(dest, &[result, predicate])
}

/// The table's high half is for where the first input is 1.
fn tabulated(b: &mut Builder, inputs: &[Operand], table: u64) -> Operand {
    let Some((first, rest)) = inputs.split_first() else {
        return b.int(Type::I32, -(table as i64));
    };
    let half = 1 << rest.len();
    let all = (1 << half) - 1;
    let (if_clear, if_set) = (table & all, table >> half);
    let (code, other) = match (if_clear, if_set) {
        _ if if_clear == if_set => return tabulated(b, rest, if_set),
        (0, _) => (Opcode::And, if_set),
        _ if if_set == all => (Opcode::Or, if_clear),
        _ if if_set == all ^ if_clear => (Opcode::Xor, if_clear),
        _ => {
            let [clear, set] = [if_clear, if_set].map(|table| tabulated(b, rest, table));
            return b.op(Opcode::Bitselect, [&clear, &set, first]);
        }
    };
    let other = tabulated(b, rest, other);
    b.op(code, [first, &other])
}

/// A shift by an `i32`, in which a count of the width or more shifts everything out.
fn shifted(b: &mut Builder, code: Opcode, x: &Operand, count: &Operand) -> Operand {
    let last = i64::from(x.ty.bits()) - 1;
    let bounded =
        if code == Opcode::Ashr { b.with(Opcode::Umin, count, last) } else { count.clone() };
    let fitted = b.resize(&bounded, x.ty, false);
    let result = b.op(code, [x, &fitted]);
    if code == Opcode::Ashr {
        return result;
    }
    let (is_within, zero) = (b.with(Opcode::Ule, count, last), b.int(x.ty, 0));
    b.op(Opcode::Select, [&is_within, &result, &zero])
}

fn low_bits(b: &mut Builder, ty: Type, count: &Operand) -> Operand {
    let ones = b.int(ty, -1);
    let high = shifted(b, Opcode::Shl, &ones, count);
    b.op(Opcode::Not, [&high])
}

pub fn shift(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    let (ty, [dest, x, count]) = (form.ty(WORDS)?, form.operands()?);
    let code =
        if form.name == "shl" { Opcode::Shl } else { by_sign(ty, Opcode::Ashr, Opcode::Lshr) };
    let (x, count) = (t.read(x, ty.lane())?, t.read(count, Type::I32)?);
    let result = shifted(t.b, code, &x, &count);
    t.write(dest, &result)
}

/// A count as `.clamp` or `.wrap` takes it: from 0 to 32.
pub fn bounded(b: &mut Builder, mode: &str, count: &Operand) -> Operand {
    if mode == "clamp" { b.with(Opcode::Umin, count, 32) } else { b.with(Opcode::And, count, 31) }
}

pub fn funnel_shift(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    let (is_left, mode) = (form.require("l r")? == "l", form.require("clamp wrap")?);
    t.lanewise(form.ty("b32")?, form.with_sources(3)?, |b, operands| {
        let count = bounded(b, mode, &operands[2]);
        bits::funnel(b, [&operands[1], &operands[0]], &count, is_left)
    })
}

pub fn count(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    let (name, [dest, x]) = (form.name, form.operands()?);
    let ty = form.ty(if name == "bfind" { "u32 u64 s32 s64" } else { "b32 b64" })?;
    let (mut x, b) = (t.read(x, ty.lane())?, &mut *t.b);
    if name == "brev" {
        let reversed = b.op(Opcode::Bitreverse, [&x]);
        return t.write(dest, &reversed);
    }
    let last = i64::from(ty.bits) - 1;
    if ty.is_signed() {
        let sign = b.with(Opcode::Ashr, &x, last);
        x = b.op(Opcode::Xor, [&x, &sign]);
    }
    let count = b.op(if name == "popc" { Opcode::Popcount } else { Opcode::Clz }, [&x]);
    let mut result = b.resize(&count, Type::I32, false);
    if name == "bfind" {
        let place = if form.has("shiftamt") { result } else { b.with(Opcode::Xor, &result, last) };
        let (is_empty, none) = (b.with(Opcode::Eq, &x, 0), b.int(Type::I32, -1));
        result = b.op(Opcode::Select, [&is_empty, &none, &place]);
    }
    t.write(dest, &result)
}

/// `fns`: the place of the `n`th set bit from `base`, counting down if `n` is negative.
pub fn find_nth(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    use Opcode::*;
    t.lanewise(form.ty("b32")?, form.with_sources(3)?, |b, operands| {
        let [mask, base, n] = [&operands[0], &operands[1], &operands[2]];
        let [none, zero, one] = [-1, 0, 1].map(|value| b.int(Type::I32, value));
        // Counting down is counting up in the mirror image.
        let (is_down, reversed) = (b.with(Lt, n, 0), b.op(Bitreverse, [mask]));
        let (mirror, mask) =
            (b.resize(&is_down, Type::I32, true), b.op(Select, [&is_down, &reversed, mask]));
        let mirror = b.with(And, &mirror, 31);
        let (start, is_exact) = (b.op(Xor, [base, &mirror]), b.with(Eq, n, 0));
        let window = b.op(Select, [&is_exact, &one, &none]);
        let window = b.op(Shl, [&window, &start]);
        let (left, candidates) = (b.variable("left", Type::I32), b.op(And, [&mask, &window]));
        b.assign(&left, &candidates);
        let wanted = b.op(Abs, [n]);
        let wanted = b.with(Umin, &wanted, 33);
        b.count([&one, &wanted, &one], |b, _| {
            let less = b.with(Sub, &left, 1);
            let rest = b.op(And, [&left, &less]);
            b.assign(&left, &rest);
        });
        let (place, is_empty) = (b.op(Ctz, [&left]), b.op(Eq, [&left, &zero]));
        let place = b.op(Xor, [&place, &mirror]);
        b.op(Select, [&is_empty, &none, &place])
    })
}

/// The start and length of a field: bytes in `bfe` and `bfi`, and otherwise as a mode says.
fn field_bounds(t: &mut Translator, form: &mut Form, bounds: [&Arg; 2]) -> Refusable<[Operand; 2]> {
    let mode = if form.name.starts_with("bf") { None } else { Some(form.require("clamp wrap")?) };
    Ok(t.read_all(bounds, Type::I32)?.map(|bound| match mode {
        Some(mode) => bounded(t.b, mode, &bound),
        None => t.b.with(Opcode::And, &bound, 0xff),
    }))
}

/// `bfe`, and `szext`, whose field starts at bit 0.
pub fn extract_field(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    let [dest, x, start, length] = match form.name {
        "bfe" => form.operands()?,
        _ => form.operands().map(|[dest, x, length]| [dest, x, &Arg::Int(0), length])?,
    };
    let ty = form.ty("u32 u64 s32 s64")?;
    let ([start, length], x) = (field_bounds(t, form, [start, length])?, t.read(x, ty.lane())?);
    let b = &mut *t.b;
    let lowered = shifted(b, by_sign(ty, Opcode::Ashr, Opcode::Lshr), &x, &start);
    let mask = low_bits(b, x.ty, &length);
    let mut field = b.op(Opcode::And, [&lowered, &mask]);
    if ty.is_signed() {
        // Flipping the top bit and taking it away spreads it.
        let below = b.with(Opcode::Lshr, &mask, 1);
        let top = b.op(Opcode::Xor, [&mask, &below]);
        let flipped = b.op(Opcode::Xor, [&field, &top]);
        field = b.op(Opcode::Sub, [&flipped, &top]);
    }
    t.write(dest, &field)
}

/// `bfi`, and `bmsk`, which puts ones into zero.
pub fn insert_field(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    let [dest, field, into, start, length] = match form.name {
        "bfi" => form.operands()?,
        _ => form.operands().map(|[dest, start, length]| {
            [dest, &Arg::Int(u64::MAX), &Arg::Int(0), start, length]
        })?,
    };
    let ty = form.ty("b32 b64")?.lane();
    let ([start, length], [field, into]) =
        (field_bounds(t, form, [start, length])?, t.read_all([field, into], ty)?);
    let mask = low_bits(t.b, ty, &length);
    let [field, mask] = [field, mask].map(|bits| shifted(t.b, Opcode::Shl, &bits, &start));
    let result = t.b.op(Opcode::Bitselect, [&into, &field, &mask]);
    t.write(dest, &result)
}

pub fn permute(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    // The four selectors that the low bits of the last operand choose among, the first lowest.
    let selectors = form.take(|mode| {
        Some(match mode {
            "f4e" => 0x6543_5432_4321_3210,
            "b4e" => 0x0123_7012_6701_5670,
            "rc8" => 0x3333_2222_1111_0000,
            "ecl" => 0x3333_3222_3211_3210,
            "ecr" => 0x3210_2210_1110_0000,
            "rc16" => 0x3232_1010_3232_1010,
            _ => return None,
        })
    });
    t.lanewise(form.ty("b32")?, form.with_sources(3)?, |b, operands| {
        let mut picks = operands[2].clone();
        if let Some(selectors) = selectors {
            let choice = b.with(Opcode::And, &picks, 3);
            let start = b.with(Opcode::Shl, &choice, 4);
            let [high, low] = [selectors >> 32, selectors].map(|half| b.constant(Type::I32, half));
            picks = bits::window(b, &high, &low, &start);
        }
        bits::permute(b, &operands[0], &operands[1], &picks)
    })
}
