//! Atomics, reductions and fences.

use super::form::{Form, parts};
use super::memory::{drop_cache_hints, element};
use crate::ptx::address::space_of;
use crate::ptx::operands::pack;
use crate::ptx::syntax::Arg;
use crate::ptx::translator::Translator;
use crate::ptx::types::{Kind, Ty};
use crate::{Refusable, unsupported};
use brilgpu_ir::build::{Builder, Operand};
use brilgpu_ir::opcode::{Combine, Order, Scope, Variant};
use brilgpu_ir::{Op, Opcode, Space, Type};

/// Gives `op` the order and scope that the modifiers state.
pub fn ordering(form: &mut Form, op: Op) -> Op {
    let order = form.take(|word| Order::from_word(if word == "sc" { "seq_cst" } else { word }));
    let scope = form.take(|word| match word {
        "cta" => Some(Scope::Group),
        "cluster" | "gpu" | "gl" => Some(Scope::Device),
        "sys" => Some(Scope::System),
        _ => None,
    });
    Op { order: order.unwrap_or(op.order), scope: scope.unwrap_or(op.scope), ..op }
}

/// How `atom`, `red` and `redux` combine values.
pub fn combine(word: &str, ty: Ty) -> Option<Combine> {
    Some(match (word, ty.is_float(), ty.is_signed()) {
        ("add", true, _) => Combine::Fadd,
        ("min", true, _) => Combine::Fmin,
        ("max", true, _) => Combine::Fmax,
        ("min", _, true) => Combine::Smin,
        ("max", _, true) => Combine::Smax,
        ("min", ..) => Combine::Umin,
        ("max", ..) => Combine::Umax,
        ("exch", ..) => Combine::Exchange,
        ("add" | "and" | "or" | "xor", false, _) => Combine::from_word(word)?,
        _ => return None,
    })
}

/// A vector or a pair is atomic only element by element.
pub fn atomic(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    if form.mentions("b128") {
        return Err(unsupported("an atomic of 128 bits"));
    }
    drop_cache_hints(form);
    form.has("noftz");
    let (space, (ty, count)) = (space_of(form.space()), element(form)?);
    let how = form.require("add min max and or xor exch cas inc dec")?;
    let op = match (how, combine(how, ty)) {
        (_, Some(combine)) => Op::new(Opcode::Atomic, Variant::Combine(combine)),
        ("cas", _) if count == 1 && ty.lanes == 1 => Opcode::AtomicCas.into(),
        ("inc" | "dec", _) if ty.kind == Kind::Unsigned => Opcode::AtomicCas.into(),
        _ => return Err(format!("`.{how}` does not take this type")),
    };
    if space == Space::Constant {
        return Err("constant memory cannot be written".to_owned());
    }
    let op = ordering(form, op);
    let replacement = form.last_if(how == "cas").map(|arg| t.read(arg, ty.lane())).transpose()?;
    let (dests, address, source) = match form.name {
        "red" => form.operands().map(|[address, source]| (&[][..], address, source))?,
        _ => match form.operands()? {
            [Arg::Sink, address, source] => (&[][..], address, source),
            [dest, address, source] => (parts(dest, count)?, address, source),
        },
    };
    let start = t.pointer(address, space)?;
    let values = parts(source, count)?
        .iter()
        .map(|arg| t.read_lanes(arg, ty))
        .collect::<Refusable<Vec<_>>>()?;
    let update = |(index, value): (i64, &Operand)| {
        let index = t.b.int(Type::INT, index);
        let place = t.b.element(&start, ty.lane(), &index);
        match how {
            "inc" | "dec" => count_within(t.b, op, how, &place, value),
            _ => t.b.op(op, [&place, value].into_iter().chain(&replacement)),
        }
    };
    let old: Vec<Operand> = (0..).zip(&values.concat()).map(update).collect();
    let old: Vec<Operand> = old.chunks(ty.lanes as usize).map(|lanes| pack(t.b, lanes)).collect();
    t.write_all(dests, &old, false)
}

/// `inc` and `dec`, which count round from 0 to `limit`.
fn count_within(b: &mut Builder, swap: Op, how: &str, place: &Operand, limit: &Operand) -> Operand {
    let (old, [again, done]) =
        (b.variable("old", limit.ty), ["again", "done"].map(|hint| b.label(hint)));
    b.place(&again);
    b.emit(Op { scope: swap.scope, ..Opcode::AtomicLoad.into() }, Some(&old), None, [place]);
    let (next, wraps, wrapped) = if how == "inc" {
        (b.with(Opcode::Add, &old, 1), b.op(Opcode::Uge, [&old, limit]), b.int(limit.ty, 0))
    } else {
        // Below 0 is above any limit.
        let next = b.with(Opcode::Sub, &old, 1);
        let wraps = b.op(Opcode::Uge, [&next, limit]);
        (next, wraps, limit.clone())
    };
    let new = b.op(Opcode::Select, [&wraps, &wrapped, &next]);
    let found = b.op(swap, [place, &old, &new]);
    let has_swapped = b.op(Opcode::Eq, [&found, &old]);
    b.branch(&has_swapped, &done, &again);
    b.place(&done);
    old
}

pub fn fence(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    let [] = form.operands()?;
    if form.has("proxy") {
        // Here memory is reached in one way only, so there is nothing to bring into line.
        form.require("alias async")?;
        form.space();
        return Ok(());
    }
    let order = if form.name == "membar" { Order::SeqCst } else { Order::AcqRel };
    match ordering(form, Op { order, ..Opcode::Fence.into() }) {
        Op { order: Order::Relaxed, .. } => {
            return Err("`.relaxed` is not supported here".to_owned());
        }
        op => t.b.effect(op, []),
    }
    Ok(())
}
