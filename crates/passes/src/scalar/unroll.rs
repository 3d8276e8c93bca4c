//! Unrolls short counted loops that index a private array, so that the array can become values.
//!
//! The loop's body is copied in front of it once for each trip. That is right whatever the count,
//! and folding then finds that what is left of the loop is never reached.

use super::{normalise, simplify};
use crate::analysis::{Cfg, Loop, Loops, Origins};
use crate::ssa::{Block, Copier, Exit, Function, Value};
use brilgpu_ir::eval::eval;
use brilgpu_ir::{Opcode, Space};
use cranelift_entity::EntitySet;

const MAX_TRIPS: usize = 32;
/// Instructions in all the copies of one loop.
const MAX_UNROLLED: usize = 2048;
const MAX_NESTING: usize = 4;

pub(crate) fn unroll_array_loops(function: &mut Function) {
    for _ in 0..MAX_NESTING {
        if !function[function.entry]
            .insts
            .iter()
            .any(|&value| function[value].is(Opcode::AllocPrivate))
        {
            return;
        }
        normalise(function);
        let unrolled = unroll_innermost(function);
        simplify(function);
        if !unrolled {
            return;
        }
    }
}

fn unroll_innermost(function: &mut Function) -> bool {
    let cfg = Cfg::new(function);
    let (loops, origins) = (Loops::new(&cfg), Origins::new(function, &cfg));
    let mut stale = EntitySet::new();
    let mut chosen = Vec::new();
    for id in loops.all() {
        let insts = || loops[id].blocks.iter().flat_map(|&block| &function[block].insts);
        let indexes_array = |&value: &Value| {
            function[value].is(Opcode::Ptradd)
                && origins.of(function, value).space == Space::Private
        };
        // Items may meet at one barrier in different iterations, so it cannot be copied.
        let waits = |&value: &Value| function[value].opcode().is_some_and(Opcode::is_barrier);
        if !stale.contains(id)
            && insts().any(indexes_array)
            && !insts().any(waits)
            && let Some(trips) = count_trips(function, &cfg, &loops, id)
            && trips * insts().count() <= MAX_UNROLLED
        {
            chosen.push((id, trips));
            loops.around(loops[id].header).for_each(|around| _ = stale.insert(around));
        }
    }
    for &(id, trips) in &chosen {
        let (header, blocks) = (loops[id].header, &loops[id].blocks);
        let &[mut before, latch] = cfg.predecessors(header) else {
            unreachable!("not in normal form")
        };
        for _ in 0..trips {
            let copy = Copier::duplicate(function, blocks);
            function.redirect(before, header, copy.block(header));
            before = copy.block(latch);
            function.redirect(before, copy.block(header), header);
        }
    }
    !chosen.is_empty()
}

/// How often the header runs at most, found by running the arithmetic of the loop's counters.
fn count_trips(function: &Function, cfg: &Cfg, loops: &Loops, id: Loop) -> Option<usize> {
    let header = loops[id].header;
    let &[preheader, latch] = cfg.predecessors(header) else { return None };
    let passed_by = |block: Block| &function[block].exit.edges()[0].args;
    // A preheader that was added after a branch only passes its own parameters on.
    let initial =
        |&arg: &Value| match function[preheader].params.iter().position(|&param| param == arg) {
            Some(index) => {
                let mut given =
                    cfg.incoming(function, preheader, index).map(|(_, arg)| function.bits(arg));
                given.next()?.filter(|&first| given.all(|other| other == Some(first)))
            }
            None => function.bits(arg),
        };
    let mut state: Vec<_> = passed_by(preheader).iter().map(initial).collect();
    for trips in 1..=MAX_TRIPS + 1 {
        let value_of = |value| evaluate(function, value, (&function[header].params, &state), 4);
        let leaves = |&block: &Block| match &function[block].exit {
            Exit::Branch(condition, edges) if cfg.dominates(block, latch) => value_of(*condition)
                .is_some_and(|taken| !loops.contains(id, edges[usize::from(taken == 0)].to)),
            _ => false,
        };
        if loops[id].blocks.iter().any(leaves) {
            return Some(trips);
        }
        state = passed_by(latch).iter().map(|&arg| value_of(arg)).collect();
    }
    None
}

fn evaluate(
    function: &Function,
    value: Value,
    known: (&[Value], &[Option<u64>]),
    depth: usize,
) -> Option<u64> {
    if let Some(index) = known.0.iter().position(|&param| param == value) {
        return known.1[index];
    }
    let inst = &function[value];
    let Some(op) = inst.op() else { return function.bits(value) };
    let mut args = [0; 3];
    for (bits, &arg) in args.iter_mut().zip(&inst.args) {
        *bits = evaluate(function, arg, known, depth.checked_sub(1)?)?;
    }
    eval(op, function.ty(*inst.args.last()?).repr(), function.ty(value).repr(), args).ok()
}
