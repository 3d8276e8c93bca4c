//! Vectorises each region across work-items.
//!
//! The result is still SSA over scalar types, but it is the program of a whole [`Tile`] of items:
//! every branch is uniform, effects carry masks, and each value has a [`Shape`] that tells a back
//! end whether to keep it in a scalar or in vectors.

mod access;
mod agreement;
mod bundles;
mod coherent;
mod coherent_loops;
mod cost;
mod counts;
mod guess;
mod idle_tiles;
mod items;
mod layout;
mod linearise;
mod private_layout;
mod segments;
mod tiling;

pub use access::Access;
pub use bundles::Bundle;
pub use layout::{Layout, MAX_WIDTH, Machine, Tile};
pub use private_layout::Interleaving;

use crate::Known;
use crate::analysis::{Aliases, Cfg, Divergence, Origin, Origins, Scope, Shape, array_stride};
use crate::scalar::{normalise, number_values, simplify};
use crate::split::{Regions, Sharing, results};
use crate::ssa::{Function, Slot, Value};
use brilgpu_ir::Type;
use cranelift_entity::{EntitySet, PrimaryMap};
use std::collections::BTreeSet;

/// A kernel, ready to run a whole group on one thread.
pub struct GroupProgram {
    pub layout: Layout,
    pub regions: Vec<Region>,
    pub slots: PrimaryMap<Slot, Type>,
    /// The slots that have a place for each item. The others have one for the group, and a region
    /// must see what they held when it began.
    pub varying_slots: EntitySet<Slot>,
    /// The slot in which a region leaves the number of the next, unless every item has returned.
    pub next_region: Slot,
    /// Groups that are side by side may be walked together, a row of items at a time.
    pub merges_groups: bool,
    pub aliases: Aliases,
    pub known: Known,
}

pub struct Region {
    pub function: Function,
    pub tile: Tile,
    /// Why it has that tile.
    pub reason: &'static str,
    /// The regions that may follow it, and [`DONE`](crate::DONE) if none may.
    pub successors: BTreeSet<u64>,
    pub cfg: Cfg,
    divergence: Divergence,
    origins: Origins,
    small_buffers: bool,
}

impl Region {
    pub fn shape(&self, value: Value) -> Shape {
        self.divergence.shape(value)
    }

    pub fn origin(&self, pointer: Value) -> Origin {
        self.origins.of(&self.function, pointer)
    }

    /// The bytes from one item's copy of a private array to the next item's.
    pub fn array_stride(&self, array: Value) -> u64 {
        array_stride(&self.function, array)
    }
}

pub(crate) fn vectorise(
    regions: Regions,
    aliases: Aliases,
    known: &Known,
    machine: &Machine,
) -> GroupProgram {
    let (group, subgroup) = known.group_size.zip(known.subgroup_size).expect("a launch has sizes");
    let layout = Layout::choose(&regions.functions, group, subgroup, machine);
    let Sharing { mut varying, returns_early } = Sharing::new(&regions);
    let Regions { functions, mut slots } = regions;
    let next_region = slots.push(Type::I32);
    let alive = returns_early.then(|| slots.push(Type::BOOL));
    alive.into_iter().for_each(|slot| _ = varying.insert(slot));
    let (divisible, is_whole) =
        (private_layout::divisible_arrays(&functions), functions.len() == 1);
    let vectorise_region = |(index, mut function): (usize, Function)| {
        let successors = results(&function);
        items::record_outcome(&mut function, next_region, alive, index == 0);
        items::number_items(&mut function, group, &layout);
        let (tile, reason) = tiling::choose_tile(&layout, &function, machine, &varying);
        // Without barriers, one tile's private arrays serve for the next. The extra vector keeps
        // an array's elements out of one set of the cache.
        let copies = if is_whole { tile.width() } else { layout.padded_items() + layout.lanes };
        private_layout::interleave_arrays(&mut function, &divisible, copies);
        lower_to_tile(&mut function, &layout, tile, &varying);
        let cfg = Cfg::new(&function);
        let divergence = Divergence::new(&function, &cfg, tile.scope(&varying));
        let (origins, small_buffers) = (Origins::new(&function, &cfg), known.small_buffers);
        Region { function, tile, reason, successors, cfg, divergence, origins, small_buffers }
    };
    let regions: Vec<Region> = functions.into_iter().enumerate().map(vectorise_region).collect();
    let merges_groups = is_whole && regions[0].streams(&layout);
    let known = known.clone();
    GroupProgram {
        layout,
        regions,
        slots,
        varying_slots: varying,
        next_region,
        merges_groups,
        aliases,
        known,
    }
}

fn lower_to_tile(function: &mut Function, layout: &Layout, tile: Tile, varying: &EntitySet<Slot>) {
    items::skip_padding(function, layout, tile);
    simplify(function);
    if tile == Tile::SCALAR {
        return;
    }
    let scope: Scope = tile.scope(varying);
    normalise(function);
    idle_tiles::skip_idle_tiles(function, layout, tile, varying);
    segments::split_positions(function, tile, scope);
    coherent::add_unmasked_paths(function, tile, scope);
    counts::take_turns(function, tile, scope);
    normalise(function);
    guess::try_guesses(function, scope);
    normalise(function);
    linearise::linearise(function, scope);
    simplify(function);
    agreement::compare_at_the_ends(function, tile, scope);
    number_values(function);
    simplify(function);
}
