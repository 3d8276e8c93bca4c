//! Shuffles, votes and reductions across a warp.

use super::atomic::combine;
use super::form::Form;
use crate::Refusable;
use crate::ptx::translator::Translator;
use brilgpu_builtins::nvidia::warp::{self, Members, Mode};
use brilgpu_ir::opcode::Variant;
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
    let (members, ty) = (members(t, form)?, form.ty("u32 s32 b32")?);
    let how = combine(form.require("add min max and or xor")?, ty).expect("all take integers");
    let op = Op::new(Opcode::SubgroupReduce, Variant::Combine(how));
    t.lanewise(ty, form.with_sources(1)?, |b, operands| members.op(b, op, [&operands[0]]))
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
