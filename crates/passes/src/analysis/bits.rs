//! Which bits of each integer may be set. Nothing is followed round a loop.

use super::Cfg;
use crate::ssa::{Function, Value};
use brilgpu_ir::{Limits, Opcode};
use cranelift_entity::SecondaryMap;

/// Holds the bits that are certainly zero.
pub(crate) struct PossibleBits(SecondaryMap<Value, u64>);

impl PossibleBits {
    /// For a kernel on the CPU, whose groups are of limited size.
    pub fn new(function: &Function, cfg: &Cfg) -> Self {
        let mut bits = Self(SecondaryMap::new());
        for (_, value) in cfg.insts(function) {
            if function[value].ty.is_some_and(|ty| ty.is_int()) {
                let of_operand = |index: usize| bits.of(function, function[value].args[index]);
                bits.0[value] = !transfer(function, value, of_operand).unwrap_or(u64::MAX);
            }
        }
        bits
    }

    pub fn of(&self, function: &Function, value: Value) -> u64 {
        function.bits(value).unwrap_or(function.ty(value).repr().wrap(!self.0[value]))
    }
}

fn transfer(function: &Function, value: Value, of: impl Fn(usize) -> u64) -> Option<u64> {
    use Opcode::*;
    let (inst, width) = (&function[value], function.ty(value).bits());
    let shift = || Some(function.bits(inst.args[1])? % u64::from(width));
    let is_natural = || of(0) >> (function.ty(inst.args[0]).bits() - 1) == 0;
    // Every bit from `lowest` to the highest of `most`.
    let between = |lowest: u32, most: Option<u64>| {
        let up_to = u64::MAX.unbounded_shr(most.map_or(0, u64::leading_zeros));
        up_to & u64::MAX.unbounded_shl(lowest)
    };
    Some(match inst.opcode()? {
        LocalId => between(0, Some(Limits::host(1, 1).max_group_size - 1)),
        And => of(0) & of(1),
        Or | Xor => of(0) | of(1),
        Select => of(1) | of(2),
        Zext | Trunc => of(0),
        Sext if is_natural() => of(0),
        Sext => between(of(0).trailing_zeros(), None),
        Shl => of(0) << shift()?,
        Lshr => of(0) >> shift()?,
        Ashr if is_natural() => of(0) >> shift()?,
        Add => between((of(0) | of(1)).trailing_zeros(), of(0).checked_add(of(1))),
        Sub => between((of(0) | of(1)).trailing_zeros(), None),
        Mul => between(of(0).trailing_zeros() + of(1).trailing_zeros(), of(0).checked_mul(of(1))),
        _ => return None,
    })
}
