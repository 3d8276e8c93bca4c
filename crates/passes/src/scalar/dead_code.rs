//! Removes the instructions and block parameters that no effect and no branch depends on.

use crate::analysis::Cfg;
use crate::ssa::{Function, Value};
use brilgpu_ir::opcode::Effect;
use cranelift_entity::{EntitySet, SecondaryMap};

pub(crate) fn remove_dead_code(function: &mut Function) {
    let cfg = Cfg::new(function);
    let mut arguments = SecondaryMap::<Value, Vec<Value>>::new();
    let mut work = Vec::new();
    for &block in cfg.order() {
        let data = &function[block];
        work.extend(data.insts.iter().filter(|&&value| has_effect(function[value].effect_kind())));
        work.extend(data.exit.operand());
        for edge in data.exit.edges() {
            let passed = function[edge.to].params.iter().zip(&edge.args);
            passed.for_each(|(&param, &arg)| arguments[param].push(arg));
        }
    }
    let mut live = EntitySet::new();
    while let Some(value) = work.pop() {
        if live.insert(value) {
            work.extend(function[value].uses());
            work.extend(&arguments[value]);
        }
    }
    for &block in cfg.order() {
        function[block].insts.retain(|&value| live.contains(value));
    }
    function.retain_params(cfg.order(), |param| live.contains(param));
}

fn has_effect(effect: Effect) -> bool {
    !matches!(effect, Effect::Pure | Effect::Partial | Effect::Reads | Effect::Allocates)
}
