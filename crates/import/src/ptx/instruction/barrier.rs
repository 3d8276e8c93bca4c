//! `bar` and `barrier`. The number of one matters only if it is for some of the warps.

use super::form::Form;
use super::named_barriers::{covers_group, meet};
use crate::ptx::translator::Translator;
use crate::{Refusable, unsupported};
use brilgpu_builtins::nvidia::warp::{LANES, Members};
use brilgpu_ir::build::{Builder, Operand};
use brilgpu_ir::opcode::{Combine, Variant};
use brilgpu_ir::{Op, Opcode, Type};

const ONLY_IN_KERNELS: &str =
    "in inline PTX, or where a kernel has `bar.red` or waits in a function,";

pub fn barrier(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    if form.mentions("cluster") {
        return Err("clusters are not supported".to_owned());
    }
    form.has("cta");
    // The lanes of a warp must be at one instruction, but different warps need not.
    let together = if form.has("aligned") || form.name == "bar" { LANES } else { 1 };
    let how = form.require("sync arrive red")?;
    if how == "sync" && form.has("warp") {
        let [mask] = form.operands()?;
        let mask = t.read(mask, Type::I32)?;
        Members::new(t.b, Some(&mask)).wait(t.b);
        return Ok(());
    }
    if how == "red" {
        return vote(t, form);
    }
    let count = form.last_if(how == "arrive" || form.args.len() == 2);
    let [number] = form.operands()?;
    let (number, count) =
        (t.read(number, Type::I32)?, count.map(|arg| t.read(arg, Type::I32)).transpose()?);
    match &t.named_barriers {
        Some(named) if how == "arrive" => named.arrive(t.b, &number),
        Some(named) => named.sync(t.b, &number, count.as_ref(), together),
        None if how == "arrive" => {
            return Err(unsupported(format!("`bar.arrive` {ONLY_IN_KERNELS}")));
        }
        None if count.as_ref().is_some_and(|count| count.bits == Some(LANES as u64)) => {
            Members::new(t.b, None).wait(t.b)
        }
        None => {
            count.inspect(|count| require_whole_group(t.b, count));
            // The barriers of the code around an `asm` are plain ones.
            if t.source.file_name.is_none() {
                t.b.effect(Opcode::Barrier, [])
            } else {
                meet(t.b, together)
            }
        }
    }
    Ok(())
}

fn vote(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    let (op, ty) = match form.require("popc and or")? {
        "and" => (Opcode::GroupAll.into(), form.ty("pred")?),
        "or" => (Opcode::GroupAny.into(), form.ty("pred")?),
        _ => (Op::new(Opcode::GroupReduce, Variant::Combine(Combine::Add)), form.ty("u32")?),
    };
    let has_count = form.args.len() == 4;
    let vote = form.last_if(true).ok_or("it needs operands")?;
    let count = form.last_if(has_count).map(|arg| t.read(arg, Type::I32)).transpose()?;
    let [dest, _number] = form.operands()?;
    count.inspect(|count| require_whole_group(t.b, count));
    let vote = t.read(vote, Type::BOOL)?;
    let vote = t.b.resize(&vote, ty.lane(), false);
    let outcome = t.b.op(op, [&vote]);
    t.write(dest, &outcome)
}

/// The group's size is known only at launch, and is folded in then.
fn require_whole_group(b: &mut Builder, count: &Operand) {
    let is_whole = covers_group(b, count);
    let message = unsupported(format!("a `bar` for only some warps {ONLY_IN_KERNELS}"));
    let message = b.program.text(message.as_bytes());
    b.emit(Opcode::Assert, None, Some(&message), [&is_whole]);
}
