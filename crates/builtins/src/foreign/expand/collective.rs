//! Votes, broadcasts, reductions and scans, which a group or a subgroup may do.

use super::ordering::execution_scope;
use super::position::flatten;
use super::{is_true, low_bits};
use crate::foreign::callee::{Callee, Lanes, require};
use crate::foreign::name::GROUP_OPERATIONS;
use crate::foreign::{Argument, Builtin};
use brilgpu_ir::build::{Builder, Operand};
use brilgpu_ir::opcode::{Combine, Scope, Variant};
use brilgpu_ir::{Op, Opcode, Type};

/// The items that take part in a call.
#[derive(Clone, Copy)]
pub struct Team {
    /// Nothing if the first argument gives it.
    scope: Option<Scope>,
    /// Only those lanes of the subgroup that reach the call.
    is_partial: bool,
}

impl Team {
    /// Also gives the parameters that follow the scope.
    pub fn of<'a>(callee: &'a Callee) -> Option<(Self, &'a [Lanes])> {
        let written = callee.name.written;
        let is_partial =
            ["non_uniform", "clustered", "NonUniform"].iter().any(|w| written.contains(w));
        let (scope, params) = if callee.is_spirv() && callee.name.stem.starts_with("Group") {
            (None, callee.params.strip_prefix(&[Lanes::I32])?)
        } else if written.contains("sub_group") || written.contains("Subgroup") {
            (Some(Scope::Subgroup), &callee.params[..])
        } else {
            (Some(Scope::Group), &callee.params[..])
        };
        Some((Self { scope, is_partial }, params))
    }

    /// How many arguments name the scope.
    pub fn operands(self) -> usize {
        self.scope.is_none().into()
    }

    /// The scope, and the arguments that follow it.
    pub fn split(self, args: &[Argument]) -> Result<(Scope, &[Argument]), String> {
        match self.scope.map_or_else(|| execution_scope(&args[0].parts[0]), Ok)? {
            Scope::Group if self.is_partial => {
                Err("a non-uniform operation must have the scope `Subgroup`".to_owned())
            }
            scope => Ok((scope, &args[self.operands()..])),
        }
    }

    fn mask(self, b: &mut Builder) -> Option<Operand> {
        self.is_partial.then(|| active_lanes(b))
    }
}

/// The mask for a ballot or a shuffle, which only the canonical form has for a whole subgroup.
pub fn exchange_mask(callee: &Callee) -> impl Fn(&mut Builder) -> Option<Operand> + use<> {
    let is_whole = ["GroupBallot", "GroupShuffle"].contains(&callee.name.stem.as_str());
    move |b| (!is_whole).then(|| active_lanes(b))
}

pub fn active_lanes(b: &mut Builder) -> Operand {
    b.op(Opcode::SubgroupActive, [])
}

pub fn any(callee: &Callee) -> Option<Builtin> {
    vote(callee, Opcode::GroupAny, Opcode::SubgroupAny)
}

pub fn all(callee: &Callee) -> Option<Builtin> {
    vote(callee, Opcode::GroupAll, Opcode::SubgroupAll)
}

fn vote(callee: &Callee, in_group: Opcode, in_subgroup: Opcode) -> Option<Builtin> {
    let ((team, &[given]), result) = (Team::of(callee)?, callee.result?) else { return None };
    require(callee.is_truth(given) && callee.is_truth(result))?;
    Some(Builtin::new(move |b, args| {
        let (scope, args) = team.split(args)?;
        let (vote, mask) = (is_true(b, &args[0].parts[0]), team.mask(b));
        let code = if scope == Scope::Group { in_group } else { in_subgroup };
        let outcome = b.op(code, [&vote].into_iter().chain(&mask));
        Ok(vec![b.resize(&outcome, result.ty, false)])
    }))
}

/// An item of a group is named along up to three axes, in separate operands or in a vector.
pub fn broadcast(callee: &Callee) -> Option<Builtin> {
    let (team, &[value, ref item @ ..]) = Team::of(callee)? else { return None };
    let most_axes = if team.scope == Some(Scope::Subgroup) { 1 } else { 3 };
    require((1..=most_axes).contains(&item.iter().map(|axes| axes.count).sum::<usize>()))?;
    require(item.iter().all(|axes| axes.ty.is_int()) && callee.result? == value)?;
    Some(Builtin::new(move |b, args| {
        let (scope, args) = team.split(args)?;
        let places = args[1..].iter().flat_map(|arg| &arg.parts);
        let places: Vec<_> = places.map(|place| b.resize(place, Type::INT, false)).collect();
        let (item, mask) = (flatten(b, &places, Opcode::LocalSize), team.mask(b));
        let code =
            if scope == Scope::Group { Opcode::GroupBroadcast } else { Opcode::SubgroupShuffle };
        Ok(args[0].parts.iter().map(|x| b.op(code, [x, &item].into_iter().chain(&mask))).collect())
    }))
}

pub fn reduce(callee: &Callee, combine: Combine) -> Option<Builtin> {
    require(combine.class().contains(callee.result?.ty))?;
    reduction(callee, combine, |b, op, value, mask| b.op(op, [value].into_iter().chain(mask)))
}

pub fn reduce_truths(callee: &Callee, combine: Combine) -> Option<Builtin> {
    require(callee.is_truth(Lanes::one(callee.result?.ty)))?;
    reduction(callee, combine, |b, op, value, mask| {
        let truth = is_true(b, value);
        let bit = b.resize(&truth, Type::I32, false);
        let combined = b.op(op, [&bit].into_iter().chain(mask));
        let truth = is_true(b, &combined);
        b.resize(&truth, value.ty, false)
    })
}

/// SPIR-V's number for a reduction within each run of so many lanes.
const CLUSTERED_REDUCE: u64 = 3;

/// OpenCL C names the operation, and SPIR-V numbers it in an operand before the value.
fn reduction(
    callee: &Callee,
    combine: Combine,
    write: fn(&mut Builder, Op, &Operand, Option<&Operand>) -> Operand,
) -> Option<Builtin> {
    let ((team, params), written) = (Team::of(callee)?, callee.name.written);
    let named = if written.contains("clustered_reduce") {
        Some(CLUSTERED_REDUCE)
    } else {
        (0..)
            .zip(GROUP_OPERATIONS)
            .find(|(_, word)| written.contains(word))
            .map(|(number, _)| number)
    };
    require(named.is_none() == callee.is_spirv())?;
    let params = if named.is_none() { params.strip_prefix(&[Lanes::I32])? } else { params };
    let (&value, cluster) = params.split_first()?;
    require(callee.result? == value && matches!(cluster, [] | [Lanes::I32]))?;
    require(named.is_none_or(|named| (named == CLUSTERED_REDUCE) != cluster.is_empty()))?;
    Some(Builtin::new(move |b, args| {
        let (scope, args) = team.split(args)?;
        let (operation, args) = match named {
            Some(_) => (named, args),
            None => (args[0].parts[0].bits, &args[1..]),
        };
        let mut mask = team.mask(b);
        let [in_group, in_subgroup] = match (operation, &mask, args.get(1)) {
            (Some(0), ..) => [Opcode::GroupReduce, Opcode::SubgroupReduce],
            (Some(1), ..) => [Opcode::GroupScan, Opcode::SubgroupScan],
            (Some(2), ..) => [Opcode::GroupExscan, Opcode::SubgroupExscan],
            (Some(CLUSTERED_REDUCE), Some(active), Some(size)) => {
                let cluster = own_cluster(b, &size.parts[0]);
                mask = Some(b.op(Opcode::And, [active, &cluster]));
                [Opcode::SubgroupReduce; 2]
            }
            _ => return Err("a group operation must be a constant reduction or scan".to_owned()),
        };
        let code = if scope == Scope::Group { in_group } else { in_subgroup };
        let op = Op::new(code, Variant::Combine(combine));
        Ok(args[0].parts.iter().map(|value| write(b, op, value, mask.as_ref())).collect())
    }))
}

/// The lanes of the caller's run of `size`, a power of two.
fn own_cluster(b: &mut Builder, size: &Operand) -> Operand {
    let (lane, size) =
        (b.op_as(Opcode::SubgroupLane, Type::INT, []), b.resize(size, Type::INT, false));
    let negated = b.with(Opcode::Mul, &size, -1);
    let (run, first) = (low_bits(b, &size), b.op(Opcode::And, [&lane, &negated]));
    b.op(Opcode::Shl, [&run, &first])
}
