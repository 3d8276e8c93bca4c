//! Prepares a region to be run for every place in a [`Layout`], including those that hold no item
//! or one that has returned. Both become ordinary branches, so that a tile starts with every lane.

use super::{Layout, Tile};
use crate::analysis::{Cfg, Origin};
use crate::split::DONE;
use crate::ssa::{Block, Edge, Exit, Function, Inst, Kind, Slot, Substitution, Value};
use brilgpu_ir::opcode::Variant;
use brilgpu_ir::{Op, Opcode, Type};

/// Moves the region's result into slots: the next region, and whether the item is still alive.
pub(super) fn record_outcome(
    region: &mut Function,
    next_region: Slot,
    alive: Option<Slot>,
    is_first: bool,
) {
    let cfg = Cfg::new(region);
    let last = region.add_block();
    let still_alive = region.add_param(last, Type::BOOL);
    let finish =
        |region: &mut Function, waits| Edge { to: last, args: vec![region.boolean(waits)] };
    for &block in cfg.order() {
        let Some(next) = region[block].exit.result() else { continue };
        let waits = region.bits(next) != Some(DONE);
        if waits {
            region.append(block, Inst::new(Kind::Save(next_region), None, &[next]));
        }
        region[block].exit = Exit::Jump(finish(region, waits));
    }
    let Some(alive) = alive else { return };
    region.append(last, Inst::new(Kind::Save(alive), None, &[still_alive]));
    if !is_first {
        let skip = finish(region, false);
        let was_alive = Inst::new(Kind::Restore(alive, Origin::UNKNOWN), Some(Type::BOOL), &[]);
        run_only_if(region, skip, |region, block| region.append(block, was_alive));
    }
}

/// Skips the lanes past the end of a row.
pub(super) fn skip_padding(region: &mut Function, layout: &Layout, tile: Tile) {
    if !layout.extent[0].is_multiple_of(tile.lanes) {
        let skip = region.add_block().into();
        run_only_if(region, skip, |region, block| {
            let (x, length) =
                (local_x(region, block), region.constant(Type::I32, layout.extent[0]));
            region.compute(block, Opcode::Ult, Type::BOOL, &[x, length])
        });
    }
}

fn run_only_if(
    region: &mut Function,
    otherwise: Edge,
    condition: impl FnOnce(&mut Function, Block) -> Value,
) {
    let test = region.add_block();
    let condition = condition(region, test);
    region[test].exit = Exit::Branch(condition, [region.entry.into(), otherwise]);
    region.entry = test;
}

fn local_x(region: &mut Function, block: Block) -> Value {
    region.compute(block, Op::new(Opcode::LocalId, Variant::Axis(0)), Type::I32, &[])
}

/// Where the layout puts the group in one row, works each `local_id` out from the place in it.
pub(super) fn number_items(region: &mut Function, group: [u64; 3], layout: &Layout) {
    if layout.extent == group {
        return;
    }
    let cfg = Cfg::new(region);
    let mut replaced = Substitution::default();
    for &block in cfg.order() {
        region.retain(block, |region, value| {
            let Some(op) = region[value].op().filter(|op| op.code == Opcode::LocalId) else {
                return true;
            };
            let (before, size) = (group[..op.axis()].iter().product(), group[op.axis()]);
            let mut id = local_x(region, block);
            let divisor = region.constant(Type::I32, before);
            id = region.compute(block, Opcode::Udiv, Type::I32, &[id, divisor]);
            if before * size < layout.extent[0] {
                let modulus = region.constant(Type::I32, size);
                id = region.compute(block, Opcode::Urem, Type::I32, &[id, modulus]);
            }
            if region.ty(value) == Type::INT {
                id = region.compute(block, Opcode::Zext, Type::INT, &[id]);
            }
            replaced.replace(value, id);
            false
        });
    }
    replaced.apply(region, cfg.order());
}
