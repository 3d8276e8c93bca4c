//! Computes cheap values again after a barrier, instead of saving them for every item.
//!
//! That saves memory traffic, and keeps in sight how an index follows from the item's position,
//! which is what makes an access contiguous.

use super::liveness::live_into;
use crate::analysis::{Cfg, Divergence};
use crate::ssa::{Block, Function, Kind, Value};
use brilgpu_ir::opcode::Effect;
use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;

/// Instructions to compute one value.
const MAX_COST: usize = 32;

type Costs = SecondaryMap<Value, Option<usize>>;

pub(super) fn recompute_cheap_values(
    function: &mut Function,
    cfg: &Cfg,
    resumes: &[Block],
    divergence: &Divergence,
) {
    let costs = costs(function, cfg, divergence);
    let mut crossing = EntitySet::new();
    live_into(function, cfg, resumes)
        .into_iter()
        .flatten()
        .for_each(|value| _ = crossing.insert(value));
    let homes = cfg.homes(function);
    // Uses before definitions, so that what is copied still has its own operands.
    for &block in cfg.order().iter().rev() {
        let mut copies = FxHashMap::default();
        function.rewrite_uses(block, |function, used| {
            let wanted = crossing.contains(used) && homes[used] != Some(block);
            if wanted { copy(function, block, used, &costs, &mut copies) } else { used }
        });
    }
}

fn costs(function: &Function, cfg: &Cfg, divergence: &Divergence) -> Costs {
    let mut costs = Costs::new();
    for (_, value) in cfg.insts(function) {
        let inst = &function[value];
        // A uniform operand is saved once for the whole group, which is as good as free.
        let operand_cost =
            |used: Value| costs[used].or(divergence.shape(used).is_uniform().then_some(0));
        let is_pure = inst.effect_kind() == Effect::Pure || function.can_speculate(value);
        let is_cheap = is_pure && inst.ty.is_some_and(|ty| !ty.is_float());
        costs[value] = match inst.kind {
            Kind::Array(..) => Some(1),
            _ if !is_cheap => None,
            _ => inst
                .uses()
                .map(operand_cost)
                .chain([Some(1)])
                .sum::<Option<usize>>()
                .filter(|&cost| cost <= MAX_COST),
        };
    }
    costs
}

fn copy(
    function: &mut Function,
    block: Block,
    value: Value,
    costs: &Costs,
    copies: &mut FxHashMap<Value, Value>,
) -> Value {
    if costs[value].is_none() {
        return value;
    }
    if let Some(&copy) = copies.get(&value) {
        return copy;
    }
    let mut inst = function[value].clone();
    inst.uses_mut().for_each(|used| *used = copy(function, block, *used, costs, copies));
    let fresh = function.append(block, inst);
    copies.insert(value, fresh);
    fresh
}
