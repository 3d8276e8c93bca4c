//! The loops around a kernel's regions: over groups, from region to region, and over tiles.

use super::abi::{Interface, word};
use super::emitter::Emitter;
use super::region::{Place, TileEmitter};
use crate::lower::{Build, constant, llvm_type, stored_type};
use brilgpu_ir::Type;
use brilgpu_llvm::{Access, BinaryOp, Block, Value};
use brilgpu_passes::DONE;
use brilgpu_passes::ssa::{Kind, Slot};
use brilgpu_passes::vector::Region;
use rustc_hash::FxHashMap;

/// What is the same for all of a group's items.
pub(super) struct Group {
    pub number: Value,
    pub id: [Value; 3],
    /// The stack place of each slot that does not vary. LLVM turns these into registers.
    pub slots: FxHashMap<Slot, Value>,
}

pub(super) fn emit(mut e: Emitter) -> Interface {
    let program = e.program;
    let uniform = program.slots.iter().filter(|&(slot, _)| !program.varying_slots.contains(slot));
    let slots =
        uniform.map(|(slot, &ty)| (slot, e.b.alloca(&stored_type(ty), ty.size()))).collect();
    let (first, end) = (e.b.parameter(2), e.b.parameter(3));
    e.count("group", &first, &end, 1, |e, number| {
        let mut rest = number.clone();
        let id = std::array::from_fn(|axis| {
            let groups = &e.words[word::GROUPS + axis];
            let id = e.b.binary(BinaryOp::URem, &rest, groups);
            rest = e.b.binary(BinaryOp::UDiv, &rest, groups);
            id
        });
        run_regions(e, &Group { number: number.clone(), id, slots });
    });
    e.finish()
}

fn run_regions(e: &mut Emitter, group: &Group) {
    let program = e.program;
    let starts: Vec<Block> =
        (0..program.regions.len()).map(|index| e.b.block(&format!("region {index}"))).collect();
    let done = e.b.block("group done");
    let block_for = |result: u64| if result == DONE { done } else { starts[result as usize] };
    let next_region = &group.slots[&program.next_region];
    e.b.br(starts[0]);
    for (region, &start) in program.regions.iter().zip(&starts) {
        e.b.switch_to(start);
        e.b.store(&constant(Type::I32, DONE), next_region, Access::aligned(4));
        run_tiles(e, group, region);
        let next = e.b.load(&llvm_type(Type::I32), next_region, Access::aligned(4));
        let mut cases = region.successors.iter().map(|&result| (result as i64, block_for(result)));
        let default = cases.next().map_or(done, |(_, block)| block);
        e.b.switch(&next, default, cases);
    }
    e.b.switch_to(done);
}

fn run_tiles(e: &mut Emitter, group: &Group, region: &Region) {
    // Read before any tile runs, since the first will overwrite them.
    let mut restored = FxHashMap::default();
    for (_, value) in region.cfg.insts(&region.function) {
        if let Kind::Restore(slot, _) = region.function[value].kind
            && let Some(home) = group.slots.get(&slot)
        {
            let ty = e.program.slots[slot];
            let stored = e.b.load(&stored_type(ty), home, Access::aligned(ty.size()));
            restored.insert(slot, e.b.unpack(ty, &stored));
        }
    }
    let ([_, height, depth], length) = (e.program.layout.extent, e.program.layout.pitch());
    let tile = region.tile;
    // A region that runs one item at a time need not visit the padding.
    let length = if tile.lanes == 1 { e.program.layout.extent[0] } else { length };
    along_axis(e, "z", depth, 1, |e, z| {
        along_axis(e, "y", height, tile.rows, |e, y| {
            along_axis(e, "x", length, tile.row_length(), |e, x| {
                let corner = [x.clone(), y.clone(), z.clone()];
                TileEmitter::new(e, region, Place { group, corner, restored: &restored }).emit();
            });
        });
    });
}

fn along_axis(
    e: &mut Emitter,
    name: &str,
    size: u64,
    step: u64,
    body: impl FnOnce(&mut Emitter, &Value),
) {
    if size <= step {
        return body(e, &Value::i64(0));
    }
    e.count(name, &Value::i64(0), &Value::i64(size as i64), step, body);
}
