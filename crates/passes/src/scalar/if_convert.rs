//! Replaces short branches by arithmetic, which costs less than a mask does once vectorised.
//!
//! ```text
//! br a .test .no;  .test: b: bool = lt i n;  br b .yes .no;
//! =>  b: bool = lt i n;  both: bool = and a b;  br both .yes .no;
//! ```
//!
//! Likewise two short arms that meet again become a `select` for each value they differ in.

use crate::analysis::Cfg;
use crate::ssa::{Block, Edge, Exit, Function, Inst, Value};
use brilgpu_ir::{Opcode, Type};

/// How many instructions may run needlessly for each arm.
const MAX_SPECULATED: usize = 8;

pub(crate) fn convert_branches(function: &mut Function) {
    // Converting an inner choice can make the one around it short.
    const MAX_ROUNDS: usize = 4;
    for _ in 0..MAX_ROUNDS {
        let cfg = Cfg::new(function);
        let mut changed = false;
        for &block in cfg.order().iter().rev() {
            changed |= join_arms(function, &cfg, block).is_some();
            changed |= join_conditions(function, &cfg, block).is_some();
        }
        if !changed {
            break;
        }
        super::simplify(function);
    }
}

fn is_short_arm(function: &Function, cfg: &Cfg, block: Block) -> bool {
    let data = &function[block];
    cfg.predecessors(block).len() == 1
        && data.params.is_empty()
        && data.insts.len() <= MAX_SPECULATED
        && data.insts.iter().all(|&value| function.can_speculate(value))
}

fn absorb(function: &mut Function, block: Block, arm: Block) {
    let insts = std::mem::take(&mut function[arm].insts);
    function[block].insts.extend(insts);
}

fn derive(function: &mut Function, block: Block, code: Opcode, ty: Type, args: &[Value]) -> Value {
    function.append(block, Inst::compute(code, ty, args).at(&function[args[0]].position))
}

fn join_arms(function: &mut Function, cfg: &Cfg, block: Block) -> Option<()> {
    let Exit::Branch(condition, edges) = function[block].exit.clone() else { return None };
    let onward = |edge: &Edge| match &function[edge.to].exit {
        Exit::Jump(onward) if is_short_arm(function, cfg, edge.to) => {
            (Some(edge.to), onward.clone())
        }
        _ => (None, edge.clone()),
    };
    let [(yes_arm, yes), (no_arm, no)] = edges.each_ref().map(onward);
    if yes.to != no.to {
        return None;
    }
    yes_arm.into_iter().chain(no_arm).for_each(|arm| absorb(function, block, arm));
    let params = function[yes.to].params.clone();
    let choose = |((param, a), b)| {
        derive(function, block, Opcode::Select, function.ty(param), &[condition, a, b])
    };
    let args = params.into_iter().zip(yes.args).zip(no.args).map(choose).collect();
    function[block].exit = Exit::Jump(Edge { to: yes.to, args });
    Some(())
}

fn join_conditions(function: &mut Function, cfg: &Cfg, block: Block) -> Option<()> {
    let Exit::Branch(first, edges) = function[block].exit.clone() else { return None };
    // Which side of each branch leads on, when the other sides are the same edge.
    let (side, inner_side, second, inner) = (0..2).find_map(|side| {
        let Exit::Branch(second, inner) = &function[edges[side].to].exit else { return None };
        let inner_side = 1 - inner.iter().position(|edge| *edge == edges[1 - side])?;
        is_short_arm(function, cfg, edges[side].to)
            .then(|| (side, inner_side, *second, inner.clone()))
    })?;
    absorb(function, block, edges[side].to);
    let conditions = [(first, side), (second, inner_side)].map(|(condition, side)| match side {
        0 => condition,
        _ => derive(function, block, Opcode::Not, Type::BOOL, &[condition]),
    });
    let both = derive(function, block, Opcode::And, Type::BOOL, &conditions);
    function[block].exit = Exit::Branch(both, [inner[inner_side].clone(), edges[1 - side].clone()]);
    Some(())
}
