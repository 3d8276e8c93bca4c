//! The form that divergence analysis and the loop passes need, for a reducible function:
//!
//! - One block returns, and it has no instructions.
//! - A loop's header has two predecessors that only lead there: its preheader and its latch.
//! - A value leaves a loop only as an argument of an edge that leaves it, because items that
//!   leave in different iterations take different values with them.
//!
//! Simplifying undoes all three.

use super::remove_dead_code;
use crate::analysis::{Cfg, Loops};
use crate::ssa::{Block, Edge, Exit, Function, demote, promote_with_params_at};
use rustc_hash::FxHashMap;

pub(crate) fn normalise(function: &mut Function) {
    unify_returns(function);
    simplify_loops(function);
    close_loops(function);
}

fn unify_returns(function: &mut Function) {
    let cfg = Cfg::new(function);
    let last = function.add_block();
    for &block in cfg.order() {
        let Exit::Return(result) = function[block].exit else { continue };
        if let Some(result) = result.filter(|_| function[last].params.is_empty()) {
            function[last].exit = Exit::Return(Some(function.add_param(last, function.ty(result))));
        }
        function[block].exit = Exit::Jump(Edge { to: last, args: result.into_iter().collect() });
    }
}

/// Gives each loop its preheader and its latch.
pub(crate) fn simplify_loops(function: &mut Function) {
    let cfg = Cfg::new(function);
    for &header in cfg.order() {
        let (back, forward): (Vec<Block>, _) =
            cfg.predecessors(header).iter().partition(|&&from| cfg.dominates(header, from));
        if back.is_empty() {
            continue;
        }
        for sources in [forward, back] {
            if !matches!(sources[..], [only] if matches!(function[only].exit, Exit::Jump(_))) {
                let between = function.add_forwarder(header);
                sources.into_iter().for_each(|from| function.redirect(from, header, between));
            }
        }
    }
}

fn close_loops(function: &mut Function) {
    let cfg = Cfg::new(function);
    let loops = Loops::new(&cfg);
    let homes = cfg.homes(function);
    let escapes = |home, user| loops.innermost(home).is_some_and(|id| !loops.contains(id, user));
    let escaping: FxHashMap<_, _> = demote(function, &cfg, escapes)
        .into_iter()
        .map(|(value, variable)| (variable, value))
        .collect();
    if escaping.is_empty() {
        return;
    }
    let exits: FxHashMap<_, Vec<Block>> =
        loops.all().map(|id| (id, loops.exits(function, id).collect())).collect();
    promote_with_params_at(function, |variable| {
        let around = homes[escaping[&variable]].into_iter().flat_map(|home| loops.around(home));
        around.flat_map(|id| exits[&id].clone()).collect()
    });
    remove_dead_code(function);
}
