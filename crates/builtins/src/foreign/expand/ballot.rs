//! Sets of lanes. OpenCL C keeps one in a `uint4`, of which our subgroups need the first two words.

use super::collective::{Team, exchange_mask};
use super::position::subgroup_members;
use super::subgroup::in_subgroup;
use super::{is_true, low_bits};
use crate::foreign::callee::{Callee, Lanes, require};
use crate::foreign::{Argument, Builtin};
use brilgpu_ir::build::{Builder, Operand};
use brilgpu_ir::{Opcode, Type};

const SET: Lanes = Lanes { ty: Type::I32, count: 4 };

fn to_words(b: &mut Builder, mask: &Operand) -> Vec<Operand> {
    let (high, zero) = (b.with(Opcode::Lshr, mask, 32), b.int(Type::I32, 0));
    [mask, &high, &zero, &zero].map(|word| b.resize(word, Type::I32, false)).into()
}

fn from_words(b: &mut Builder, set: &Argument) -> Operand {
    b.op_as(Opcode::Upsample, Type::INT, [&set.parts[1], &set.parts[0]])
}

/// The members of the subgroup whose numbers compare in this way with the caller's.
fn lanes_that_are(b: &mut Builder, comparison: Opcode) -> Operand {
    let (one, lane) = (b.int(Type::INT, 1), b.op_as(Opcode::SubgroupLane, Type::INT, []));
    let own = b.op(Opcode::Shl, [&one, &lane]);
    let below = b.op(Opcode::Sub, [&own, &one]);
    let through = b.op(Opcode::Or, [&below, &own]);
    let excluded = match comparison {
        Opcode::Ult => return below,
        Opcode::Ule => return through,
        Opcode::Uge => below,
        Opcode::Ugt => through,
        _ => return own,
    };
    let members = members(b);
    b.op(Opcode::Xor, [&members, &excluded])
}

fn members(b: &mut Builder) -> Operand {
    let count = subgroup_members(b, Type::INT);
    low_bits(b, &count)
}

pub fn lane_mask(callee: &Callee, comparison: Opcode) -> Option<Builtin> {
    require(callee.params.is_empty() && callee.result? == SET)?;
    Some(Builtin::new(move |b, _| {
        let mask = lanes_that_are(b, comparison);
        Ok(to_words(b, &mask))
    }))
}

pub fn ballot(callee: &Callee) -> Option<Builtin> {
    let (team, &[vote]) = Team::of(callee)? else { return None };
    require(callee.is_truth(vote) && callee.result? == SET)?;
    let voters = exchange_mask(callee);
    Some(in_subgroup(team, move |b, args| {
        let (vote, voters) = (is_true(b, &args[0].parts[0]), voters(b));
        let mask = b.op(Opcode::SubgroupBallot, [&vote].into_iter().chain(&voters));
        Ok(to_words(b, &mask))
    }))
}

pub fn own_bit(callee: &Callee) -> Option<Builtin> {
    let (team, &[SET]) = Team::of(callee)? else { return None };
    test_bit(callee, team)
}

pub fn bit(callee: &Callee) -> Option<Builtin> {
    let (team, &[SET, Lanes::I32]) = Team::of(callee)? else { return None };
    test_bit(callee, team)
}

fn test_bit(callee: &Callee, team: Team) -> Option<Builtin> {
    let result = callee.result.filter(|&result| callee.is_truth(result))?;
    Some(in_subgroup(team, move |b, args| {
        let lane = match args.get(1) {
            Some(given) => b.resize(&given.parts[0], Type::INT, false),
            None => b.op_as(Opcode::SubgroupLane, Type::INT, []),
        };
        let mask = from_words(b, &args[0]);
        let shifted = b.op(Opcode::Lshr, [&mask, &lane]);
        let is_set = b.resize(&shifted, Type::BOOL, false);
        Ok(vec![b.resize(&is_set, result.ty, false)])
    }))
}

/// Applies `code` to the part of a set that is `among` these lanes.
fn measure(b: &mut Builder, code: Opcode, set: &Argument, among: &Operand) -> Operand {
    let mask = from_words(b, set);
    let kept = b.op(Opcode::And, [&mask, among]);
    let measured = b.op(code, [&kept]);
    b.resize(&measured, Type::I32, false)
}

/// Counts all members, or scans them. SPIR-V says which in an operand, as for a reduction.
pub fn count(callee: &Callee) -> Option<Builtin> {
    let (team, params) = Team::of(callee)?;
    let endings = ["bit_count", "inclusive_scan", "exclusive_scan"];
    let named = endings.iter().position(|ending| callee.name.stem.ends_with(ending));
    let signature: &[Lanes] = if named.is_some() { &[SET] } else { &[Lanes::I32, SET] };
    require(params == signature && callee.result? == Lanes::I32)?;
    Some(in_subgroup(team, move |b, args| {
        let among = match named.map(|named| named as u64).or(args[0].parts[0].bits) {
            Some(0) => members(b),
            Some(1) => lanes_that_are(b, Opcode::Ule),
            Some(2) => lanes_that_are(b, Opcode::Ult),
            _ => return Err("a group operation must be a constant reduction or scan".to_owned()),
        };
        Ok(vec![measure(b, Opcode::Popcount, &args[args.len() - 1], &among)])
    }))
}

pub fn lowest(callee: &Callee) -> Option<Builtin> {
    find(callee, Opcode::Ctz, 0)
}

pub fn highest(callee: &Callee) -> Option<Builtin> {
    find(callee, Opcode::Clz, 63)
}

/// Counts zeros from one end, which is the bit `end`.
fn find(callee: &Callee, code: Opcode, end: i64) -> Option<Builtin> {
    let (team, &[SET]) = Team::of(callee)? else { return None };
    require(callee.result? == Lanes::I32)?;
    Some(in_subgroup(team, move |b, args| {
        let members = members(b);
        let zeros = measure(b, code, &args[0], &members);
        Ok(vec![b.with(Opcode::Xor, &zeros, end)])
    }))
}
