//! `bar` and `barrier`. Each waits for a whole group or a whole warp, so its number does not matter.

use super::form::Form;
use crate::ptx::syntax::Arg;
use crate::ptx::translator::Translator;
use crate::{Refusable, unsupported};
use brilgpu_builtins::nvidia::warp::{LANES, Members};
use brilgpu_ir::build::{Builder, Operand};
use brilgpu_ir::opcode::{Combine, Variant};
use brilgpu_ir::{Op, Opcode, Type};

pub fn barrier(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    if form.mentions("cluster") {
        return Err("clusters are not supported".to_owned());
    }
    if form.mentions("arrive") {
        return Err(unsupported("arriving at a barrier without waiting"));
    }
    form.has("cta");
    form.has("aligned");
    if form.has("red") {
        return vote(t, form);
    }
    form.require("sync")?;
    let mask = match (form.has("warp"), form.args) {
        (true, [mask]) => Some(t.read(mask, Type::I32)?),
        (false, [_, Arg::Int(count)]) if *count == LANES as u64 => None,
        (false, [_, count @ ..]) if count.len() <= 1 => {
            require_whole_group(t, count.first())?;
            t.b.effect(Opcode::Barrier, []);
            return Ok(());
        }
        _ => return form.operands::<1>().map(drop),
    };
    Members::new(t.b, mask.as_ref()).wait(t.b);
    Ok(())
}

fn vote(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    let (op, ty) = match form.require("popc and or")? {
        "and" => (Opcode::GroupAll.into(), form.ty("pred")?),
        "or" => (Opcode::GroupAny.into(), form.ty("pred")?),
        _ => (Op::new(Opcode::GroupReduce, Variant::Combine(Combine::Add)), form.ty("u32")?),
    };
    let [dest, _, vote] = match form.args {
        [dest, number, count, vote] => {
            require_whole_group(t, Some(count)).map(|()| [dest, number, vote])?
        }
        _ => form.operands()?,
    };
    let vote = t.read(vote, Type::BOOL)?;
    let vote = t.b.resize(&vote, ty.lane(), false);
    let outcome = t.b.op(op, [&vote]);
    t.write(dest, &outcome)
}

/// The group's size is known only at launch, and is folded in then.
fn require_whole_group(t: &mut Translator, count: Option<&Arg>) -> Refusable<()> {
    let Some(count) = count else { return Ok(()) };
    let (count, size) = (t.read(count, Type::I32)?, group_size(t.b));
    let is_whole = t.b.op(Opcode::Uge, [&count, &size]);
    let message =
        t.b.program.text(unsupported("a `bar` for only some of a group's warps").as_bytes());
    t.b.emit(Opcode::Assert, None, Some(&message), [&is_whole]);
    Ok(())
}

fn group_size(b: &mut Builder) -> Operand {
    let [x, y, z] = [0, 1, 2]
        .map(|axis| b.op_as(Op::new(Opcode::LocalSize, Variant::Axis(axis)), Type::I32, []));
    let plane = b.op(Opcode::Mul, [&x, &y]);
    b.op(Opcode::Mul, [&plane, &z])
}
