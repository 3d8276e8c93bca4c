//! Undoes strength reduction. A pointer that each item moves by the same steps becomes its start,
//! which still shows how it follows from the item's position, plus one offset for the whole group.
//!
//! ```text
//! .loop(p):  …  jmp .loop(ptradd p step);
//! =>  .loop(offset):  p: ptr<i8> = ptradd start offset;  …  jmp .loop(add offset step);
//! ```
//!
//! An offset in bytes is treated alike, and so is any integer that would otherwise be saved across a
//! barrier for every item.

use super::normalise;
use crate::analysis::{Cfg, Divergence, Loops, Scope};
use crate::ssa::{Block, Cursor, Function, Kind, Substitution, Value};
use brilgpu_ir::{Opcode, Type};
use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;

/// Each finds the parameters that have no one start, given those found before.
const MAX_ROUNDS: usize = 8;

/// For a value that is some steps from another that is not, that other.
type Starts = SecondaryMap<Value, Option<Value>>;

pub(crate) fn separate_offsets(function: &mut Function) {
    normalise(function);
    let (cfg, no_slots) = (Cfg::new(function), EntitySet::new());
    let shapes = Divergence::new(function, &cfg, Scope::group(function, &no_slots));
    if let Some(starts) = find_starts(function, &cfg, &shapes) {
        rewrite(function, &cfg, &shapes, &starts);
    }
    super::simplify(function);
}

/// Which operand the instruction moves, if by an amount that all items share.
fn moved_operand(function: &Function, shapes: &Divergence, value: Value) -> Option<usize> {
    let inst = &function[value];
    let is_shared = |index: usize| shapes.shape(inst.args[index]).is_uniform();
    match inst.opcode()? {
        Opcode::Ptrcast if function.can_speculate(value) => Some(0),
        Opcode::Ptradd | Opcode::Add | Opcode::Sub if is_shared(1) => Some(0),
        Opcode::Add if is_shared(0) => Some(1),
        _ => None,
    }
}

/// The integers that stand in for pointers, since some steps from them is a number of bytes.
fn byte_offsets(function: &Function, cfg: &Cfg, shapes: &Divergence) -> EntitySet<Value> {
    let moves_by_bytes = |&(_, value): &(Block, Value)| {
        function[value].is(Opcode::Ptradd) && function.ty(value).pointee() == Some(Type::I8)
    };
    let offsets = cfg.insts(function).filter(moves_by_bytes);
    let offsets = offsets.map(|(_, value)| function[value].args[1]).collect();
    cfg.sources_of(function, offsets, |value| {
        moved_operand(function, shapes, value).map(|index| function[value].args[index])
    })
}

fn candidates(function: &Function, cfg: &Cfg, shapes: &Divergence) -> EntitySet<Value> {
    let loops = Loops::new(cfg);
    let mut waiting = EntitySet::new();
    for id in loops.all() {
        let waits = |&block: &Block| {
            function[block].insts.iter().any(|&value| function[value].is(Opcode::Barrier))
        };
        let parts = |&block: &Block| {
            shapes.splits(&function[block].exit)
                && function.successors(block).any(|to| !loops.contains(id, to))
        };
        if loops[id].blocks.iter().any(waits) && !loops[id].blocks.iter().any(parts) {
            waiting.extend(loops[id].blocks.iter().copied());
        }
    }
    let (byte_offsets, mut candidates) = (byte_offsets(function, cfg, shapes), EntitySet::new());
    for &block in cfg.order() {
        candidates.extend(function[block].params.iter().copied().filter(|&param| {
            let ty = function.ty(param);
            !shapes.shape(param).is_uniform()
                && (ty.is_pointer()
                    || byte_offsets.contains(param)
                    || (ty.is_int() && waiting.contains(block)))
        }));
    }
    candidates
}

/// Supposes that each candidate has the start of its first argument, until another disagrees.
fn find_starts(function: &Function, cfg: &Cfg, shapes: &Divergence) -> Option<Starts> {
    let mut candidates = candidates(function, cfg, shapes);
    for _ in 0..MAX_ROUNDS {
        let (mut starts, mut supposed) = (Starts::new(), Vec::new());
        for &block in cfg.order() {
            for (index, value) in function.definitions(block).enumerate() {
                let source = if candidates.contains(value) {
                    supposed.push((block, index, value));
                    let mut incoming = cfg.incoming(function, block, index);
                    incoming.find(|&(from, _)| !cfg.dominates(block, from)).map(|(_, arg)| arg)
                } else {
                    moved_operand(function, shapes, value).map(|index| function[value].args[index])
                };
                // A start that all items share leaves nothing to gain.
                let source = source.filter(|&source| !shapes.shape(source).is_uniform());
                starts[value] = source.map(|source| starts[source].unwrap_or(source));
            }
        }
        let mut are_right = true;
        for &(block, index, param) in &supposed {
            let agrees = |(_, arg): (_, Value)| starts[arg].or(Some(arg)) == starts[param];
            if !cfg.incoming(function, block, index).all(agrees) {
                candidates.remove(param);
                are_right = false;
            }
        }
        if are_right {
            return (!supposed.is_empty()).then_some(starts);
        }
    }
    None
}

fn offset_type(ty: Type) -> Type {
    if ty.is_pointer() { Type::INT } else { ty }
}

fn rewrite(function: &mut Function, cfg: &Cfg, shapes: &Divergence, starts: &Starts) {
    let (mut offsets, mut replaced) = (FxHashMap::default(), Substitution::default());
    let mut separated: SecondaryMap<Block, Vec<usize>> = SecondaryMap::new();
    let offset_of = |offsets: &FxHashMap<Value, Value>, function: &mut Function, value: Value| {
        let known = offsets.get(&value).copied();
        known.unwrap_or_else(|| function.constant(offset_type(function.ty(value)), 0))
    };
    for &block in cfg.order() {
        let insts = std::mem::take(&mut function[block].insts);
        let mut cursor = Cursor::new(function, block);
        for (index, param) in cursor.function[block].params.clone().into_iter().enumerate() {
            let (Some(start), ty) = (starts[param], cursor.ty(param)) else { continue };
            let offset = cursor.function.add_param(block, offset_type(ty));
            let whole = match ty.pointee() {
                Some(element) => cursor.offset(start, offset, element),
                None => cursor.binary(Opcode::Add, start, offset),
            };
            offsets.insert(param, offset);
            replaced.replace(param, whole);
            separated[block].push(index);
        }
        for value in insts {
            cursor.function[block].insts.push(value);
            let moved = starts[value].and_then(|_| moved_operand(cursor.function, shapes, value));
            if let Some(moved) = moved {
                let source = cursor.function[value].args[moved];
                let before = offset_of(&offsets, cursor.function, source);
                offsets.insert(value, step(&mut cursor, value, moved, before));
            }
        }
    }
    for &block in cfg.order() {
        let mut exit = std::mem::take(&mut function[block].exit);
        for edge in exit.edges_mut() {
            for &index in &separated[edge.to] {
                edge.args.push(offset_of(&offsets, function, edge.args[index]));
            }
        }
        function[block].exit = exit;
    }
    replaced.apply(function, cfg.order());
}

/// Does to an offset what `value` does to its moved operand.
fn step(cursor: &mut Cursor, value: Value, moved: usize, offset: Value) -> Value {
    let inst = cursor.function[value].clone();
    let Kind::Op(op, _) = inst.kind else { unreachable!("only an opcode moves a value") };
    match (op.code, cursor.ty(value).pointee()) {
        (Opcode::Ptrcast, _) => offset,
        (_, Some(element)) => {
            let count = cursor.resize(Opcode::Sext, inst.args[1], Type::INT);
            let bytes = cursor.with(Opcode::Mul, count, element.size());
            cursor.binary(Opcode::Add, offset, bytes)
        }
        (code, None) => cursor.binary(code, offset, inst.args[1 - moved]),
    }
}
