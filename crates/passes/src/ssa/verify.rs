//! Checks what every pass must leave true. A failure is a bug in the pass before.

use super::{Block, Exit, Function, Kind, Value};
use crate::analysis::Cfg;
use brilgpu_ir::Type;
use brilgpu_ir::opcode::{Output, Slot};
use cranelift_entity::EntitySet;

pub(crate) fn verify(function: &Function) -> Result<(), String> {
    let cfg = Cfg::new(function);
    if !cfg.predecessors(function.entry).is_empty() || !function[function.entry].params.is_empty() {
        return Err("the entry block has predecessors or parameters".to_owned());
    }
    let homes = cfg.homes(function);
    let mut defined = EntitySet::new();
    for &block in cfg.dominator_order() {
        let available = |defined: &EntitySet<Value>, used: Value| {
            let reaches = defined.contains(used)
                && homes[used].is_some_and(|home| cfg.dominates(home, block));
            let usable = function[used].ty.is_some() && (reaches || function[used].floats());
            usable.then_some(()).ok_or_else(|| format!("{used} is not available in {block}"))
        };
        for value in function.definitions(block) {
            function[value].uses().try_for_each(|used| available(&defined, used))?;
            if !defined.insert(value) || function[value].floats() {
                return Err(format!("{value} has more than one place"));
            }
            if !is_well_typed(function, value) {
                return Err(format!("{value} is ill-typed: {:?}", function[value]));
            }
        }
        function[block].exit.uses().try_for_each(|used| available(&defined, used))?;
        if !exit_is_well_typed(function, block) {
            return Err(format!("{block} has an ill-typed exit: {:?}", function[block].exit));
        }
    }
    Ok(())
}

fn exit_is_well_typed(function: &Function, block: Block) -> bool {
    let exit = &function[block].exit;
    let passes = |(&param, &arg)| function.ty(param).accepts(function.ty(arg));
    !matches!(*exit, Exit::Branch(condition, _) if function.ty(condition) != Type::BOOL)
        && exit.edges().iter().all(|edge| {
            let params = &function[edge.to].params;
            params.len() == edge.args.len() && params.iter().zip(&edge.args).all(passes)
        })
}

fn is_well_typed(function: &Function, value: Value) -> bool {
    let inst = &function[value];
    if matches!(inst.kind, Kind::Read(_) | Kind::Write(_)) {
        return false;
    }
    let Some(signature) = inst.op().map(|op| op.signature()).filter(|s| s.irregular.is_none())
    else {
        return true;
    };
    let operands: Vec<_> = inst.args.iter().map(|&arg| function[arg].ty).collect();
    let binding = signature.bind(&operands, inst.ty);
    let fits = |(index, &arg)| match (signature.slot(index), function.ty(arg)) {
        (Some(Slot::T), ty) => binding.t.is_some_and(|t| signature.t.contains(t) && t.accepts(ty)),
        (Some(Slot::Is(wanted)), ty) => ty == wanted,
        (Some(Slot::Index), ty) => ty.is_int(),
        (Some(Slot::Source | Slot::Place), ty) => ty.pointee() == binding.t,
        (slot, _) => slot.is_some(),
    };
    let result_fits = match inst.ty {
        Some(ty) => binding.result.is_some_and(|result| ty.accepts(result)),
        None => matches!(signature.output, Output::Nothing | Output::OptionalT),
    };
    result_fits
        && operands.len() >= signature.operands.len()
        && inst.args.iter().enumerate().all(fits)
}
