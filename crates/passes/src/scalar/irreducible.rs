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
    if cfg.is_reducible() {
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
                entries => dispatch(function, entries, &members, &mut predecessors),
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

fn dispatch(
    function: &mut Function,
    entries: &[Block],
    members: &FxHashSet<Block>,
    predecessors: &mut Predecessors,
) {
    let header = function.add_block();
    let wanted = function.add_param(header, Type::I32);
    let mut test = header;
    for (number, &entry) in entries.iter().enumerate() {
        let number = function.constant(Type::I32, number as u64);
        let resume = function.add_block();
        let params = function[entry].params.clone().into_iter();
        let carried: Vec<_> =
            params.map(|param| (function.add_variable(), function.ty(param))).collect();
        let args =
            carried.iter().map(|&(variable, ty)| function.read(resume, variable, ty)).collect();
        function[resume].exit = Exit::Jump(Edge { to: entry, args });
        // One way in from outside and one from inside: a block for both would be an entry itself.
        let arrivals = [(); 2].map(|()| {
            let arrive =
                function.add_block_with(Exit::Jump(Edge { to: header, args: vec![number] }));
            for &(variable, ty) in &carried {
                let passed = function.add_param(arrive, ty);
                function.write(arrive, variable, passed);
            }
            arrive
        });
        for from in predecessors.insert(entry, vec![resume]).unwrap_or_default() {
            function.redirect(from, entry, arrivals[usize::from(members.contains(&from))]);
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
