//! Chooses how many vectors a region runs at once. More hide the latency of a loop's dependent
//! chain and share the work that is uniform, until their values no longer fit the registers.

use super::cost::{by_lane, loses_to_scalar};
use super::counts::{find_counts, suppose_agreement};
use super::{Layout, MAX_WIDTH, Machine, Tile};
use crate::analysis::{Cfg, Divergence, Lanes, Loop, Loops, Scope};
use crate::scalar::normalise;
use crate::ssa::{Function, Kind, Slot, Value};
use brilgpu_ir::Opcode;
use cranelift_entity::EntitySet;
use std::collections::BTreeSet;

/// Vector registers that a loop's own values may take.
const REGISTERS: u64 = 12;
/// Vector instructions in all the copies of a region. Compiling takes time in proportion.
const MAX_REPEATED: u64 = 700;
/// Without a loop, the processor overlaps tiles by itself unless they are this long.
const LONG_CHAIN: u64 = 60;
const SHORT_CHAIN: u64 = 12;
/// With this many loads that the lanes share, straight code has most often been a loop.
const UNROLLED_LOADS: usize = 8;

pub(super) fn choose_tile(
    layout: &Layout,
    region: &Function,
    machine: &Machine,
    varying: &EntitySet<Slot>,
) -> (Tile, &'static str) {
    let (vectors, uses_rows, reason) = match machine.width {
        _ if layout.by_subgroup => (1, false, "the kernel uses subgroups, and each is one vector"),
        Some(width) => (width / layout.lanes, true, "that width was asked for"),
        None => match vectors_wanted(region.clone(), layout.lanes, varying) {
            Some(wanted) => wanted,
            None => return (Tile::SCALAR, "most of its work would be done one lane at a time"),
        },
    };
    let most = vectors.min(MAX_WIDTH / layout.lanes);
    let largest_part =
        |whole: u64, most: u64| (1..=most).rfind(|&n| whole.is_multiple_of(n)).unwrap_or(1);
    let (across, height) =
        (if layout.lanes == 1 { 1 } else { layout.pitch() / layout.lanes }, layout.extent[1]);
    // Rows share what depends on x alone, and columns what depends on y, so there are some of each.
    let rows =
        if uses_rows { largest_part(height, most / largest_part(across, most.min(2))) } else { 1 };
    let tile = Tile { lanes: layout.lanes, columns: largest_part(across, most / rows), rows };
    let is_cramped = machine.width.is_none() && most > 1 && tile.columns * rows == 1;
    (tile, if is_cramped { "the group's rows do not divide into wider tiles" } else { reason })
}

/// How many, whether they may be in several rows, and why. Nothing if scalar code is faster.
fn vectors_wanted(
    mut region: Function,
    lanes: u64,
    varying: &EntitySet<Slot>,
) -> Option<(u64, bool, &'static str)> {
    normalise(&mut region);
    let cfg = Cfg::new(&region);
    let (loops, scope) = (Loops::new(&cfg), Scope::tile(lanes, 1, varying));
    let mut shapes = Divergence::new(&region, &cfg, scope);
    let counts = find_counts(&region, &cfg, &loops, &shapes, lanes);
    if !counts.is_empty() {
        suppose_agreement(&mut region, &counts);
        shapes = Divergence::new(&region, &cfg, scope);
    }
    if lanes > 1 && loses_to_scalar(&region, &cfg, &loops, &shapes, lanes) {
        return None;
    }
    let is_vector = |value| shapes.shape(value).lanes == Lanes::Varying;
    let work = cfg
        .insts(&region)
        .filter(|&(_, value)| is_vector(value) || region[value].ty.is_none())
        .count() as u64;
    let affordable = 1 << (MAX_REPEATED / work.max(1)).max(1).ilog2();
    let homes = cfg.homes(&region);
    // What the loop only reads may as well stay in memory, so it counts half.
    let pressure = |id: Loop| -> u64 {
        let registers =
            |value| if is_vector(value) { region.ty(value).size().div_ceil(4) } else { 0 };
        let used = loops[id].blocks.iter().flat_map(|&block| region.uses_in(block));
        let outside: BTreeSet<_> = used
            .filter(|&used| homes[used].is_some_and(|home| !loops.contains(id, home)))
            .collect();
        let carried: u64 = region[loops[id].header].params.iter().copied().map(registers).sum();
        carried + outside.into_iter().map(registers).sum::<u64>() / 2
    };
    let is_innermost = |&id: &Loop| loops[id].height == 1;
    let goes_by_lane =
        cfg.insts(&region).any(|(_, value)| by_lane(&region, &shapes, value).is_some());
    let is_shared_load = |&(_, value): &(_, Value)| {
        region[value].is(Opcode::Load) && shapes.shape(value).lanes == Lanes::Uniform
    };
    let is_unrolled = cfg.insts(&region).filter(is_shared_load).count() >= UNROLLED_LOADS;
    let (vectors, reason) = match loops.all().filter(is_innermost).map(pressure).max() {
        Some(pressure) => {
            let parts = |&id: &Loop| {
                loops[id].blocks.iter().any(|&block| shapes.splits(&region[block].exit))
            };
            let most = if loops.all().any(|id| parts(&id)) { 4 } else { 8 };
            (
                most.min(1 << (REGISTERS / pressure.max(1)).max(1).ilog2()),
                "several vectors at once hide the latency of its loops",
            )
        }
        None if goes_by_lane => (1, ""),
        None if is_unrolled => {
            let carried = cfg.insts(&region).map(|(_, value)| value).filter(|&value| {
                is_vector(value) && matches!(region[value].kind, Kind::Restore(..))
            });
            let room = REGISTERS / (carried.count() as u64).max(2);
            (2 << room.max(1).ilog2(), "several vectors share the loads of an unrolled loop")
        }
        None if work >= LONG_CHAIN => {
            (4, "several vectors at once hide the latency of its arithmetic")
        }
        None if work <= SHORT_CHAIN => {
            (4, "it is short, so several vectors share each turn of the loop")
        }
        None => (2, "it is short, so several vectors share each turn of the loop"),
    };
    Some(match vectors.min(affordable) {
        1 => (1, false, "one vector keeps the processor busy"),
        vectors => (vectors, is_unrolled || loops.all().next().is_some(), reason),
    })
}
