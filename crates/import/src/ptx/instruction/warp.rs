//! Shuffles, votes and reductions across a warp.

use super::atomic::combine;
use super::form::Form;
use crate::Refusable;
use crate::ptx::translator::Translator;
use crate::ptx::types::Ty;
use brilgpu_builtins::nvidia::warp::{self, Members, Mode};
use brilgpu_ir::build::{Builder, Operand};
use brilgpu_ir::opcode::{Combine, Variant};
use brilgpu_ir::{Op, Opcode, Type};

/// Those of the last operand. The old forms without `.sync` take whichever lanes are there.
fn members(t: &mut Translator, form: &mut Form) -> Refusable<Members> {
    let is_masked = form.has("sync");
    let mask = match form.last_if(is_masked) {
        Some(mask) => t.read(mask, Type::I32)?,
        None => warp::active(t.b),
    };
    Ok(Members::new(t.b, Some(&mask)))
}

pub fn shuffle(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    let (members, ty) = (members(t, form)?, form.ty("b32")?);
    let mode = form.take(Mode::named).ok_or("it needs a mode")?;
    let [dest, x, lane, control] = form.operands()?;
    let operands = t.read_all([x, lane, control], ty.lane())?;
    let results = members.shuffle(t.b, mode, operands.each_ref());
    t.write_pair(dest, &results)
}

pub fn vote(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    let (members, how) = (members(t, form)?, form.require("all any uni ballot")?);
    form.require(if how == "ballot" { "b32" } else { "pred" })?;
    let [dest, vote] = form.operands()?;
    let vote = t.read(vote, Type::BOOL)?;
    let outcome = match how {
        "all" => members.op(t.b, Opcode::SubgroupAll, [&vote]),
        "any" => members.op(t.b, Opcode::SubgroupAny, [&vote]),
        "uni" => members.agree(t.b, &vote),
        _ => members.ballot(t.b, &vote),
    };
    t.write(dest, &outcome)
}

pub fn matching(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    let (members, how, ty) = (members(t, form)?, form.require("any all")?, form.ty("b32 b64")?);
    let [dest, key] = form.operands()?;
    let key = t.read(key, ty.lane())?;
    if how == "any" {
        let peers = members.matching(t.b, &key);
        return t.write(dest, &peers);
    }
    let results = members.all_matching(t.b, &key);
    t.write_pair(dest, &results)
}

pub fn reduce(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    let (members, ty) = (members(t, form)?, form.ty("u32 s32 b32 f32")?);
    if ty.is_float() {
        return reduce_floats(t, form, &members);
    }
    let how = combine(form.require("add min max and or xor")?, ty).expect("all take integers");
    let op = Op::new(Opcode::SubgroupReduce, Variant::Combine(how));
    t.lanewise(ty, form.with_sources(1)?, |b, operands| members.op(b, op, [&operands[0]]))
}

/// Compares the floats as integers, so that -0 is below +0. A NaN becomes the integer that always
/// wins under `.NaN`, and otherwise the one that always loses.
fn reduce_floats(t: &mut Translator, form: &mut Form, members: &Members) -> Refusable<()> {
    const CANONICAL_NAN: i64 = i32::MAX as i64;
    let how = if form.require("min max")? == "min" { Combine::Smin } else { Combine::Smax };
    let (is_absolute, nan_wins) = (form.has("abs"), form.has("NaN"));
    let nan_key = if nan_wins == (how == Combine::Smax) { i32::MAX } else { i32::MIN };
    // It is its own inverse.
    let in_order = |b: &mut Builder, bits: &Operand| {
        let signs = b.with(Opcode::Ashr, bits, 31);
        let flipped = b.with(Opcode::Lshr, &signs, 1);
        b.op(Opcode::Xor, [bits, &flipped])
    };
    t.lanewise(Ty::untyped(32), form.with_sources(1)?, |b, operands| {
        let magnitude = b.with(Opcode::And, &operands[0], i32::MAX.into());
        let is_nan = b.with(Opcode::Ugt, &magnitude, f32::INFINITY.to_bits().into());
        let key = if is_absolute { magnitude } else { in_order(b, &operands[0]) };
        let nan_key = b.int(Type::I32, nan_key.into());
        let key = b.op(Opcode::Select, [&is_nan, &nan_key, &key]);
        let best = members.op(b, Op::new(Opcode::SubgroupReduce, Variant::Combine(how)), [&key]);
        let (is_nan, bits) = (b.op(Opcode::Eq, [&best, &nan_key]), in_order(b, &best));
        let nan = b.int(Type::I32, CANONICAL_NAN);
        b.op(Opcode::Select, [&is_nan, &nan, &bits])
    })
}

pub fn active(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    t.lanewise(form.ty("b32")?, form.with_sources(0)?, |b, _| warp::active(b))
}

/// Chooses the lowest of the lanes.
pub fn elect(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    let (members, [dest]) = (members(t, form)?, form.operands()?);
    let (present, lane) = (members.present(t.b), warp::lane(t.b));
    let leader = t.b.op(Opcode::Ctz, [&present]);
    let is_leader = t.b.op(Opcode::Eq, [&lane, &leader]);
    t.write_pair(dest, &[leader, is_leader])
}
