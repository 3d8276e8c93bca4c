//! Group and subgroup operations. Other compilers have them for everyone, or for the lanes that are
//! there, and never for those in a mask.
//!
//! ```text
//! b: int = subgroup.ballot c mask;   =>   all: int = subgroup.ballot c;  b: int = and all mask;
//! ```

use crate::analysis::Cfg;
use crate::gpu::reached_apart;
use crate::ssa::{Cursor, Function, Inst, Rewrite, Value, expand};
use brilgpu_ir::opcode::{Effect, Scope, Variant};
use brilgpu_ir::{Op, Opcode, Type};
use cranelift_entity::EntitySet;
use rustc_hash::FxHashSet;

fn is_in(family: &str, code: Opcode) -> bool {
    code.info().family.name == family && code.info().effect == Effect::Synchronises
}

fn mask_of(inst: &Inst) -> Option<Value> {
    let signature = inst.op()?.signature();
    signature.optional.and(inst.args.get(signature.operands.len()).copied())
}

/// The operations whose mask only says "those that are here".
fn masked_by_presence(function: &Function) -> EntitySet<Value> {
    let mut found = EntitySet::new();
    for &block in Cfg::new(function).order() {
        let insts = &function[block].insts;
        let taken: FxHashSet<_> =
            insts.iter().filter(|&&it| function[it].is(Opcode::SubgroupActive)).collect();
        let is_own =
            |value: &Value| mask_of(&function[*value]).is_some_and(|mask| taken.contains(&mask));
        found.extend(insts.iter().copied().filter(is_own));
    }
    found
}

/// The families for which the library's code must be used, since no builtin would mean the same.
pub(super) fn families_to_expand(
    function: &Function,
    needs_whole_groups: bool,
) -> Vec<&'static str> {
    let present = masked_by_presence(function);
    let has_own_mask = |(_, value): (_, Value)| {
        let inst = &function[value];
        inst.op().is_some_and(|op| op.info().library)
            && mask_of(inst).is_some()
            && !present.contains(value)
    };
    let waits = |code: Opcode| code.is_barrier() || is_in("group", code);
    let subgroup = Cfg::new(function).insts(function).any(has_own_mask).then_some("subgroup");
    let group =
        (needs_whole_groups && !reached_apart(function, waits).is_empty()).then_some("group");
    subgroup.into_iter().chain(group).collect()
}

/// Gives the operations that are then among only the lanes that are there.
pub(super) fn unmask(function: &mut Function, needs_whole_groups: bool) -> EntitySet<Value> {
    let present = masked_by_presence(function);
    let mut partial = match needs_whole_groups {
        true => reached_apart(function, |code| is_in("subgroup", code)),
        false => EntitySet::new(),
    };
    expand(function, |cursor, op, value| {
        let Some(mask) = mask_of(&cursor.function[value]) else { return Rewrite::Keep };
        cursor.function[value].args.pop();
        partial.insert(value);
        match op.code {
            // No builtin waits for some lanes, but they must all be there to vote.
            Opcode::SubgroupBarrier => {
                everyone_here(cursor, &mut partial);
                cursor.effect(Op { scope: Scope::Subgroup, ..Opcode::Fence.into() }, &[]);
                Rewrite::Remove
            }
            Opcode::SubgroupBallot if !present.contains(value) => {
                let votes = cursor.add(cursor.function[value].clone());
                partial.insert(votes);
                let mask = cursor.resize(Opcode::Zext, mask, Type::INT);
                Rewrite::With(cursor.binary(Opcode::And, votes, mask))
            }
            _ => Rewrite::Keep,
        }
    });
    let cfg = Cfg::new(function);
    let used: FxHashSet<Value> =
        cfg.order().iter().flat_map(|&block| function.uses_in(block)).collect();
    expand(function, |cursor, op, value| match op.code {
        Opcode::SubgroupActive => {
            used.contains(&value).then(|| everyone_here(cursor, &mut partial)).into()
        }
        _ => Rewrite::Keep,
    });
    partial
}

fn everyone_here(cursor: &mut Cursor, partial: &mut EntitySet<Value>) -> Value {
    let yes = cursor.function.boolean(true);
    let ballot = cursor.compute(Opcode::SubgroupBallot, Type::INT, &[yes]);
    partial.insert(ballot);
    ballot
}

/// OpenCL names an item by its place along each axis, so `group.broadcast` gets those as operands.
pub(super) fn broadcast_by_axes(function: &mut Function, group_size: Option<[u64; 3]>) {
    if matches!(group_size, Some([_, 1, 1])) {
        return;
    }
    expand(function, |cursor, op, value| {
        if op.code == Opcode::GroupBroadcast {
            let mut rest = cursor.resize(Opcode::Zext, cursor.function[value].args[1], Type::INT);
            let [x, y] = [0, 1].map(|axis| {
                let size =
                    cursor.compute(Op::new(Opcode::LocalSize, Variant::Axis(axis)), Type::INT, &[]);
                let place = cursor.binary(Opcode::Urem, rest, size);
                rest = cursor.binary(Opcode::Udiv, rest, size);
                place
            });
            cursor.function[value].args.truncate(1);
            cursor.function[value].args.extend([x, y, rest]);
        }
        Rewrite::Keep
    });
}
