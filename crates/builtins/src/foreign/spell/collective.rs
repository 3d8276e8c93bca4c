//! Votes, exchanges, reductions and scans.

use super::{Argument, Draft, Passed, Spelling, Team, Use};
use crate::foreign::callee::Sign::{Signed, Unsigned};
use crate::foreign::expand::Meaning;
use crate::foreign::mangle::CType;
use crate::foreign::name::GROUP_OPERATIONS;
use crate::foreign::table;
use brilgpu_ir::opcode::{Combine, Scope};
use brilgpu_ir::{Opcode, Type};

pub(super) fn draft(spelling: Spelling, used: &Use) -> Option<Draft> {
    use Opcode::*;
    let (ty, is_group) = (used.operands[0], used.op.info().family.name == "group");
    let is_number = ty.is_int() || ty.is_float();
    // OpenCL has narrow integers only for subgroups.
    let is_too_narrow =
        is_group && ty.is_int() && ty.bits() < 32 && spelling != Spelling::Canonical;
    let (is_partial, value) = (used.team == Team::Partial, Argument::operand(0, ty, Signed));
    let (vote, same) = (Argument::operand(0, spelling.truth(), Signed), Passed::new(ty, Signed));
    let truth = Passed::new(spelling.truth(), Signed);
    let waits = !is_partial && spelling == Spelling::Canonical;
    let lane = || Argument::operand(1, Type::I32, Unsigned);
    let (row, arguments, result) = match used.op.code {
        GroupAny | SubgroupAny => {
            (["GroupAny", "GroupNonUniformAny"][usize::from(is_partial)], vec![vote], truth)
        }
        GroupAll | SubgroupAll => {
            (["GroupAll", "GroupNonUniformAll"][usize::from(is_partial)], vec![vote], truth)
        }
        SubgroupBallot => (
            if waits { "GroupBallot" } else { "GroupNonUniformBallot" },
            vec![vote],
            Passed { lanes: Some(4), ..Passed::new(Type::I32, Unsigned) },
        ),
        _ if !is_number || is_too_narrow => return None,
        SubgroupShuffle if used.team == Team::WholeAndAgreed => {
            ("GroupBroadcast", vec![value, lane()], same)
        }
        SubgroupShuffle if waits => ("GroupShuffle", vec![value, lane()], same),
        SubgroupShuffle => ("GroupNonUniformShuffle", vec![value, lane()], same),
        GroupBroadcast => (
            "GroupBroadcast",
            [vec![value], item(spelling, used.operands.len() - 1)].concat(),
            same,
        ),
        _ => return reduction(spelling, used, is_group),
    };
    let name =
        spelling.name_in(table::row(row), (spelling == Spelling::OpenCl && !is_group).into())?;
    Some(Draft::new(name, with_scope(spelling, is_group, arguments), Some(result)))
}

fn with_scope(spelling: Spelling, is_group: bool, arguments: Vec<Argument>) -> Vec<Argument> {
    let scope = spelling.scope(if is_group { Scope::Group } else { Scope::Subgroup });
    (spelling != Spelling::OpenCl).then_some(scope).into_iter().chain(arguments).collect()
}

/// An item's place along each of so many axes.
fn item(spelling: Spelling, axes: usize) -> Vec<Argument> {
    let along = |axis: usize| Argument::operand(1 + axis, Type::INT, Unsigned);
    if spelling == Spelling::OpenCl || axes == 1 {
        return (0..axes).map(along).collect();
    }
    let mut all = along(0);
    (all.passed.lanes, all.in_c) =
        (Some(axes as u32), CType::Vector(all.in_c.clone().into(), axes));
    vec![all]
}

fn reduction(spelling: Spelling, used: &Use, is_group: bool) -> Option<Draft> {
    use Opcode::*;
    let combine = used.op.combine()?;
    let row =
        table::rows().find(|row| matches!(row.meaning, Meaning::Reduce(own) if own == combine))?;
    let operation = match used.op.code {
        GroupReduce | SubgroupReduce => 0,
        GroupScan | SubgroupScan => 1,
        _ => 2,
    };
    // For a subgroup, OpenCL has only the non-uniform form of these.
    let is_newer =
        matches!(combine, Combine::Mul | Combine::Fmul | Combine::And | Combine::Or | Combine::Xor);
    let is_partial =
        used.team == Team::Partial || !is_group && is_newer && spelling != Spelling::Canonical;
    let (ty, sign) = (used.operands[0], row.sign.unwrap_or(Signed));
    let (value, result) = (Argument::operand(0, ty, sign), Some(Passed::new(ty, sign)));
    if spelling != Spelling::OpenCl {
        let arguments =
            with_scope(spelling, is_group, vec![Argument::word(operation as u32, Signed), value]);
        return Some(Draft::new(spelling.name_in(row, is_partial.into())?, arguments, result));
    }
    let team = match (is_group, is_partial) {
        (true, _) => "work_group_",
        (_, true) => "sub_group_non_uniform_",
        _ => "sub_group_",
    };
    let name = row.opencl.replace("GROUP_", &format!("{team}{}", GROUP_OPERATIONS[operation]));
    Some(Draft::new(&name, vec![value], result))
}
