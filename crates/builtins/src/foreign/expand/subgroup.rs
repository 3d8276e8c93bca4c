//! Exchanges among those lanes of a subgroup that reach the call.

use super::collective::{Team, active_lanes, exchange_mask};
use super::fold;
use crate::foreign::callee::{Callee, Lanes, require};
use crate::foreign::{Argument, Builtin};
use brilgpu_ir::build::{Builder, Operand};
use brilgpu_ir::{Opcode, Type};

/// A builtin that only a subgroup has. `write` gets the arguments that follow any scope.
pub fn in_subgroup(
    team: Team,
    write: impl Fn(&mut Builder, &[Argument]) -> Result<Vec<Operand>, String> + 'static,
) -> Builtin {
    Builtin::new(move |b, args| write(b, team.split(args)?.1))
}

fn own_lane(b: &mut Builder) -> Operand {
    b.op_as(Opcode::SubgroupLane, Type::I32, [])
}

fn word(b: &mut Builder, arg: &Argument) -> Operand {
    b.resize(&arg.parts[0], Type::I32, false)
}

fn read_lane(b: &mut Builder, value: &Argument, lane: &Operand, active: &Operand) -> Vec<Operand> {
    value.parts.iter().map(|part| b.op(Opcode::SubgroupShuffle, [part, lane, active])).collect()
}

pub fn shuffle(callee: &Callee, code: Opcode) -> Option<Builtin> {
    let (team, &[value, given]) = Team::of(callee)? else { return None };
    require(callee.result? == value && given.is_integer())?;
    let mask = exchange_mask(callee);
    Some(in_subgroup(team, move |b, args| {
        let mut lane = word(b, &args[1]);
        if code != Opcode::Id {
            let own = own_lane(b);
            lane = b.op(code, [&own, &lane]);
        }
        let mask = mask(b);
        let read = |part| b.op(Opcode::SubgroupShuffle, [part, &lane].into_iter().chain(&mask));
        Ok(args[0].parts.iter().map(read).collect())
    }))
}

/// Intel's shuffles treat two values as one of twice the lanes. Going up (`sub`) starts in the
/// second, and going down (`add`) in the first.
pub fn shuffle_pair(callee: &Callee, code: Opcode) -> Option<Builtin> {
    let (team, &[first, second, distance]) = Team::of(callee)? else { return None };
    require(callee.result? == first && first == second && distance.is_integer())?;
    Some(in_subgroup(team, move |b, args| {
        let (own, distance) = (own_lane(b), word(b, &args[2]));
        let (place, size) =
            (b.op(code, [&own, &distance]), b.op_as(Opcode::SubgroupSize, Type::I32, []));
        let (is_near, last) = (b.op(Opcode::Ult, [&place, &size]), b.with(Opcode::Sub, &size, 1));
        let (lane, active) = (b.op(Opcode::And, [&place, &last]), active_lanes(b));
        let order = if code == Opcode::Add { [0, 1] } else { [1, 0] };
        let [near, far] = order.map(|index| read_lane(b, &args[index], &lane, &active));
        Ok(near.iter().zip(&far).map(|(x, y)| b.op(Opcode::Select, [&is_near, x, y])).collect())
    }))
}

/// Reads a later lane, wrapping within the subgroup or within a cluster of the given size.
pub fn rotate(callee: &Callee) -> Option<Builtin> {
    let (team, &[value, distance, ref cluster @ ..]) = Team::of(callee)? else { return None };
    require(
        callee.result? == value && distance.is_integer() && matches!(cluster, [] | [Lanes::I32]),
    )?;
    require(callee.is_spirv() || callee.name.stem.contains("clustered") != cluster.is_empty())?;
    Some(in_subgroup(team, |b, args| {
        let size = match args.get(2) {
            Some(cluster) => word(b, cluster),
            None => b.op_as(Opcode::SubgroupSize, Type::I32, []),
        };
        let (own, distance) = (own_lane(b), word(b, &args[1]));
        let (moved, within) = (b.op(Opcode::Add, [&own, &distance]), b.with(Opcode::Sub, &size, 1));
        let (lane, active) = (b.op(Opcode::Bitselect, [&own, &moved, &within]), active_lanes(b));
        Ok(read_lane(b, &args[0], &lane, &active))
    }))
}

fn read_first(b: &mut Builder, value: &Argument, active: &Operand) -> Vec<Operand> {
    let first = b.op(Opcode::Ctz, [active]);
    read_lane(b, value, &first, active)
}

pub fn broadcast_first(callee: &Callee) -> Option<Builtin> {
    let (team, &[value]) = Team::of(callee)? else { return None };
    require(callee.result? == value)?;
    Some(in_subgroup(team, |b, args| {
        let active = active_lanes(b);
        Ok(read_first(b, &args[0], &active))
    }))
}

pub fn all_equal(callee: &Callee) -> Option<Builtin> {
    let ((team, &[value]), result) = (Team::of(callee)?, callee.result?) else { return None };
    require(callee.is_truth(result))?;
    let equal = if value.ty.is_float() { Opcode::Feq } else { Opcode::Eq };
    Some(in_subgroup(team, move |b, args| {
        let active = active_lanes(b);
        let first = read_first(b, &args[0], &active);
        let same: Vec<_> =
            first.iter().zip(&args[0].parts).map(|(x, y)| b.op(equal, [x, y])).collect();
        let same = fold(b, Opcode::And, &same);
        let all = b.op(Opcode::SubgroupAll, [&same, &active]);
        Ok(vec![b.resize(&all, result.ty, false)])
    }))
}

pub fn elect(callee: &Callee) -> Option<Builtin> {
    let ((team, []), result) = (Team::of(callee)?, callee.result?) else { return None };
    require(callee.is_truth(result))?;
    Some(in_subgroup(team, move |b, _| {
        let (active, own) = (active_lanes(b), b.op_as(Opcode::SubgroupLane, Type::INT, []));
        let first = b.op(Opcode::Ctz, [&active]);
        let is_first = b.op(Opcode::Eq, [&own, &first]);
        Ok(vec![b.resize(&is_first, result.ty, false)])
    }))
}
