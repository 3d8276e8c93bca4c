//! Gives every cycle a single entry. Edges into any of a cycle's entries note which one they
//! wanted and go to a new header, which dispatches.
//!
//! ```text
//! br c .a .b;  .a: … jmp .b;  .b: … br d .a .out;
//! =>  .head: wanted: i32 = get;  is_a: bool = eq wanted c0;  br is_a .a .b;  …
//! ```

use crate::analysis::Cfg;
use crate::ssa::{Block, Edge, Exit, Function, demote, promote};
use brilgpu_ir::{Opcode, Type};
use rustc_hash::{FxHashMap, FxHashSet};

type Predecessors = FxHashMap<Block, Vec<Block>>;

pub(crate) fn make_reducible(function: &mut Function) {
    let cfg = Cfg::new(function);
    let is_natural = |block: Block| {
        let mut retreating =
            cfg.predecessors(block).iter().filter(|&&from| cfg.rank(from) >= cfg.rank(block));
        retreating.all(|&from| cfg.dominates(block, from))
    };
    if cfg.order().iter().copied().all(is_natural) {
        return;
    }
    demote(function, &cfg, |_, _| true);
    let mut predecessors: Predecessors =
        cfg.order().iter().map(|&block| (block, cfg.predecessors(block).to_vec())).collect();
    let mut regions = vec![cfg.order().to_vec()];
    while let Some(region) = regions.pop() {
        for mut cycle in cycles(function, &region, &predecessors) {
            let members: FxHashSet<Block> = cycle.iter().copied().collect();
            let is_entry =
                |block: &Block| predecessors[block].iter().any(|from| !members.contains(from));
            match &cycle.iter().copied().filter(is_entry).collect::<Vec<_>>()[..] {
                [header] => cycle.retain(|block| block != header),
                entries => dispatch(function, entries, &mut predecessors),
            }
            regions.push(cycle);
        }
    }
    promote(function);
}

/// The strongly connected parts of `region` that have several blocks, by Kosaraju's method.
fn cycles(function: &Function, region: &[Block], predecessors: &Predecessors) -> Vec<Vec<Block>> {
    let mut unvisited: FxHashSet<Block> = region.iter().copied().collect();
    let mut unassigned = unvisited.clone();
    let mut postorder = Vec::new();
    for &root in region {
        let mut path = Vec::from_iter(unvisited.remove(&root).then_some(root));
        while let Some(&block) = path.last() {
            match function.successors(block).find(|next| unvisited.remove(next)) {
                Some(next) => path.push(next),
                None => postorder.extend(path.pop()),
            }
        }
    }
    let mut found = Vec::new();
    for &root in postorder.iter().rev() {
        let mut cycle = Vec::from_iter(unassigned.remove(&root).then_some(root));
        let mut next = 0;
        while let Some(block) = cycle.get(next) {
            cycle.extend(predecessors[block].iter().filter(|from| unassigned.remove(from)));
            next += 1;
        }
        found.extend((cycle.len() > 1).then_some(cycle));
    }
    found
}

fn dispatch(function: &mut Function, entries: &[Block], predecessors: &mut Predecessors) {
    let header = function.add_block();
    let wanted = function.add_param(header, Type::I32);
    let mut test = header;
    for (number, &entry) in entries.iter().enumerate() {
        let number = function.constant(Type::I32, number as u64);
        let (arrive, resume) = (function.add_block(), function.add_block());
        let mut args = Vec::new();
        for param in function[entry].params.clone() {
            let (variable, ty) = (function.add_variable(), function.ty(param));
            let passed = function.add_param(arrive, ty);
            function.write(arrive, variable, passed);
            args.push(function.read(resume, variable, ty));
        }
        function[arrive].exit = Exit::Jump(Edge { to: header, args: vec![number] });
        function[resume].exit = Exit::Jump(Edge { to: entry, args });
        for from in predecessors.insert(entry, vec![resume]).unwrap_or_default() {
            function.redirect(from, entry, arrive);
        }
        if Some(&entry) == entries.last() {
            function[test].exit = Exit::jump(resume);
        } else {
            let is_wanted = function.compute(test, Opcode::Eq, Type::BOOL, &[wanted, number]);
            let otherwise = function.add_block();
            function[test].exit = Exit::branch(is_wanted, resume, otherwise);
            test = otherwise;
        }
    }
}
