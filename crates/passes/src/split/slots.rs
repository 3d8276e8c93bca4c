//! Gives the values that cross barriers their slots. One that goes round a loop shares a slot with
//! the parameter that it becomes, so that no region has to copy it from one to the other.

use crate::analysis::Cfg;
use crate::ssa::{Function, Slot, Value};
use brilgpu_ir::Type;
use cranelift_entity::PrimaryMap;
use std::collections::{BTreeMap, BTreeSet};

/// `live` has the values that cross each barrier.
pub(super) fn assign_slots(
    kernel: &Function,
    cfg: &Cfg,
    live: &[Vec<Value>],
) -> (BTreeMap<Value, Slot>, PrimaryMap<Slot, Type>) {
    let mut barriers = BTreeMap::<Value, BTreeSet<usize>>::new();
    for (barrier, values) in live.iter().enumerate() {
        values.iter().for_each(|&value| _ = barriers.entry(value).or_default().insert(barrier));
    }
    let mut lodgers = BTreeMap::new();
    for &header in cfg.order() {
        for (index, &param) in kernel[header].params.iter().enumerate() {
            let mut again = cfg
                .incoming(kernel, header, index)
                .filter(|&(from, _)| cfg.dominates(header, from));
            let Some((latch, mut next)) = again.next() else { continue };
            // A loop that tests at its end has a latch that only passes values on.
            if let Some(index) = kernel[latch].params.iter().position(|&own| own == next)
                && let [(_, passed)] = Vec::from_iter(cfg.incoming(kernel, latch, index))[..]
                && !barriers.contains_key(&next)
            {
                next = passed;
            }
            let (Some(own), Some(theirs)) = (barriers.get(&param), barriers.get(&next)) else {
                continue;
            };
            if own.is_disjoint(theirs) && kernel.ty(param) == kernel.ty(next) {
                let theirs = barriers.remove(&next).unwrap_or_default();
                barriers.entry(param).or_default().extend(theirs);
                lodgers.insert(next, param);
            }
        }
    }
    let mut types = PrimaryMap::new();
    let mut slots: BTreeMap<Value, Slot> =
        barriers.keys().map(|&value| (value, types.push(kernel.ty(value)))).collect();
    for (&lodger, &host) in &lodgers {
        let owner = std::iter::successors(Some(host), |host| lodgers.get(host).copied()).last();
        slots.insert(lodger, slots[&owner.unwrap_or(host)]);
    }
    (slots, types)
}
