//! Which values are still needed at the start of certain blocks.

use crate::analysis::Cfg;
use crate::ssa::{Block, Function, Value};
use cranelift_entity::SecondaryMap;
use std::collections::BTreeMap;

/// The values live into each of `points`, found by walking back from uses to definitions.
pub(super) fn live_into(function: &Function, cfg: &Cfg, points: &[Block]) -> Vec<Vec<Value>> {
    let mut live = vec![Vec::new(); points.len()];
    if points.is_empty() {
        return live;
    }
    let mut point_at = SecondaryMap::<Block, Option<usize>>::new();
    points.iter().enumerate().for_each(|(index, &block)| point_at[block] = Some(index));
    let homes = cfg.homes(function);
    let mut users = BTreeMap::<Value, Vec<Block>>::new();
    for &block in cfg.order() {
        let from_elsewhere = |&used: &Value| homes[used].is_some_and(|home| home != block);
        function
            .uses_in(block)
            .filter(from_elsewhere)
            .for_each(|used| users.entry(used).or_default().push(block));
    }
    let mut last_seen = SecondaryMap::<Block, Option<Value>>::new();
    for (value, mut work) in users {
        while let Some(block) = work.pop() {
            if homes[value] != Some(block) && last_seen[block].replace(value) != Some(value) {
                point_at[block].into_iter().for_each(|index| live[index].push(value));
                work.extend(cfg.predecessors(block));
            }
        }
    }
    live
}
