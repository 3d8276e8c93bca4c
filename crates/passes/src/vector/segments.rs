//! Finds a warp's number and the lane within it. A row starts at a multiple of its length, so the
//! high bits of a position are the same all along it, and the low bits count its lanes.
//!
//! ```text
//! warp: i32 = lshr id c5;  lane: i32 = and id c31;
//! =>  first: i32 = lanes.first id;  warp: i32 = lshr first c5;  lane: i32 = sub id first;
//! ```

use super::Tile;
use crate::analysis::{Cfg, Divergence, Lanes, PossibleBits, Scope};
use crate::ssa::{Function, Rewrite, Value, expand};
use brilgpu_ir::Opcode;
use cranelift_entity::EntitySet;

/// The function must be in normal form.
pub(super) fn split_positions(function: &mut Function, tile: Tile, scope: Scope) {
    use Opcode::*;
    let length = tile.row_length();
    if length == 1 || !length.is_power_of_two() {
        return;
    }
    let cfg = Cfg::new(function);
    let (shapes, bits) =
        (Divergence::new(function, &cfg, scope), PossibleBits::new(function, &cfg));
    let is_whole_rows = |function: &Function, value: Value| {
        shapes.shape(value).lanes == Lanes::Uniform
            && bits.of(function, value).is_multiple_of(length)
    };
    // Each of these is its lane plus a multiple of the length.
    let mut positions = EntitySet::new();
    for (_, value) in cfg.insts(function) {
        let Some(op) = function[value].op() else { continue };
        let is_position = match (op.code, &function[value].args[..]) {
            (LocalId, _) => op.axis() == 0,
            (Zext | Sext | Trunc, &[x]) => positions.contains(x) && function.ty(value).bits() >= 32,
            (Add, &[x, y]) if positions.contains(y) => is_whole_rows(function, x),
            (Add | Sub, &[x, y]) => positions.contains(x) && is_whole_rows(function, y),
            (And, &[x, mask]) => {
                positions.contains(x) && function.bits(mask).is_some_and(|mask| !mask % length == 0)
            }
            _ => false,
        };
        positions.extend(is_position.then_some(value));
    }
    expand(function, |cursor, op, value| {
        let [x, y] = *cursor.function[value].args else { return Rewrite::Keep };
        let Some(constant) = cursor.function.bits(y).filter(|_| positions.contains(x)) else {
            return Rewrite::Keep;
        };
        let keeps_lane = match op.code {
            And if !constant % length == 0 => true,
            Urem if constant.is_multiple_of(length) => true,
            And | Udiv if constant.is_multiple_of(length) => false,
            Lshr | Ashr if 1 << (constant % u64::from(cursor.ty(x).bits())) >= length => false,
            _ => return Rewrite::Keep,
        };
        let first = cursor.first_lane(x);
        let mut result = cursor.binary(op.code, first, y);
        if keeps_lane {
            let lane = cursor.binary(Sub, x, first);
            result = cursor.binary(Add, result, lane);
            positions.insert(result);
        }
        Rewrite::With(result)
    });
}
