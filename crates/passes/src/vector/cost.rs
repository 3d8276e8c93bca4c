//! Estimates whether a vectorised region beats running its items one at a time.

use super::{Access, Region};
use crate::analysis::Loops;
use crate::ssa::{Kind, Value};
use brilgpu_ir::{Opcode, Type};

/// How many times a loop is taken to run.
const TRIPS: f64 = 8.0;

pub(super) fn loses_to_scalar(region: &Region) -> bool {
    let loops = Loops::new(&region.cfg);
    let lanes = region.tile.lanes as f64;
    let (mut vector, mut scalar) = (0.0, 0.0);
    for (block, value) in region.cfg.insts(&region.function) {
        let runs = TRIPS.powi(loops.depth(block).min(8) as i32);
        vector += runs * cost_per_lane(region, value).map_or(1.0, |cost| cost * lanes);
        // Arithmetic on `bool` mostly steers lanes, which scalar code has no need to.
        if region.function[value].ty != Some(Type::BOOL) {
            scalar += runs * lanes;
        }
    }
    vector > scalar
}

/// For what is done one lane at a time, its cost in scalar instructions.
fn cost_per_lane(region: &Region, value: Value) -> Option<f64> {
    let inst = &region.function[value];
    let Kind::Op(op, _) = inst.kind else { return None };
    match op.code {
        Opcode::Load | Opcode::Store if !op.volatile => match region.access(value) {
            Access::Scattered if inst.mask.is_some() => Some(5.0),
            Access::Scattered => Some(3.0),
            Access::Strided(_) => Some(2.0),
            _ => None,
        },
        _ if inst.is_arithmetic() => None,
        _ => Some(5.0),
    }
}
