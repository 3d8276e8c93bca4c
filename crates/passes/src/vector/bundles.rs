//! Finds strided accesses that together cover a stretch of memory, such as those to the members of
//! each item's `float4`. They become wide accesses and shuffles (Nuzman, Rosen and Zaks, PLDI 2006).

use super::Region;
use crate::analysis::Object;
use crate::ssa::{Function, Value};
use brilgpu_ir::Opcode;
use rustc_hash::FxHashMap;
use std::rc::Rc;

pub(super) const MAX_MEMBERS: i64 = 4;
/// With this added, an offset in a small buffer still fits 32 bits.
const MAX_OFFSET: u64 = 1 << 20;

/// Loads, or stores, of one size. Each lane's are within one stride.
pub struct Bundle {
    /// The pointer that all are a constant distance from, and that of the lowest, in bytes.
    pub root: Value,
    pub start: i64,
    /// As for [`Access::Contiguous`](super::Access::Contiguous).
    pub near: Option<Object>,
    /// The elements in a stride, and how many of them from the start are safe to touch.
    pub period: u64,
    pub covered: u64,
    /// With their elements. Stores are in order of execution.
    pub members: Vec<(Value, u64)>,
}

impl Function {
    /// A pointer as another, and a constant number of bytes.
    pub fn split_constant_offset(&self, mut pointer: Value) -> (Value, i64) {
        let mut bytes = 0i64;
        loop {
            let (inst, size) =
                (&self[pointer], self.ty(pointer).pointee().map_or(0, |ty| ty.size()));
            match (inst.opcode(), inst.args.get(1).and_then(|&count| self.signed(count))) {
                (Some(Opcode::Ptrcast), _) => {}
                (Some(Opcode::Ptradd), Some(count)) => {
                    bytes = bytes.wrapping_add(count.wrapping_mul(size as i64))
                }
                _ => return (pointer, bytes),
            }
            pointer = inst.args[0];
        }
    }
}

/// An access, and its distance from its root.
type Member = (Value, i64);

/// What the members of a bundle have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Kin {
    root: Value,
    size: i64,
    period: i64,
    mask: Option<Value>,
}

impl Region {
    /// The bundle of each access that has one.
    pub fn bundles(&self) -> FxHashMap<Value, Rc<Bundle>> {
        let (function, mut found) = (&self.function, FxHashMap::default());
        let is_load = |access: &Value| function[*access].is(Opcode::Load);
        let kin = |access: &Value| self.place(*access).map(|(kin, _)| kin);
        // Loads may be made in any order, but nothing may come between the stores of a bundle.
        let go_together = |one: &Value, other: &Value| match (is_load(one), is_load(other)) {
            (false, false) => kin(one).is_some() && kin(one) == kin(other),
            (first, second) => first && second,
        };
        for &block in self.cfg.order() {
            let effects = function[block]
                .insts
                .iter()
                .copied()
                .filter(|&value| !function[value].is_arithmetic());
            for run in effects.collect::<Vec<_>>().chunk_by(go_together) {
                let mut families = FxHashMap::<Kin, Vec<Member>>::default();
                for (access, (kin, offset)) in
                    run.iter().filter_map(|&access| Some((access, self.place(access)?)))
                {
                    families.entry(kin).or_default().push((access, offset));
                }
                for (kin, mut members) in families {
                    if is_load(&run[0]) {
                        members.sort_by_key(|&(_, offset)| offset);
                    }
                    let bundles =
                        within_strides(&members, kin).filter_map(|some| self.bundle(kin, some));
                    for bundle in bundles.map(Rc::new) {
                        found.extend(
                            bundle.members.iter().map(|&(access, _)| (access, bundle.clone())),
                        );
                    }
                }
            }
        }
        found
    }

    /// For a plain access with few elements in its stride: its kin, and its distance from the root.
    fn place(&self, access: Value) -> Option<(Kin, i64)> {
        let inst = &self.function[access];
        inst.op().filter(|op| matches!(op.code, Opcode::Load | Opcode::Store) && !op.volatile)?;
        let ((stride, _), size) =
            (self.stride(access)?, self.function.ty(inst.args[0]).pointee()?.size() as i64);
        let period = Some(stride / size)
            .filter(|period| stride % size == 0 && (2..=MAX_MEMBERS).contains(period))?;
        let (root, offset) = self.function.split_constant_offset(inst.args[0]);
        (offset.unsigned_abs() <= MAX_OFFSET)
            .then_some((Kin { root, size, period, mask: inst.mask }, offset))
    }

    fn bundle(&self, Kin { root, size, period, mask }: Kin, members: &[Member]) -> Option<Bundle> {
        let &(lowest, start) = members.iter().min_by_key(|(_, offset)| offset)?;
        let members: Vec<_> = members
            .iter()
            .map(|&(access, offset)| (access, ((offset - start) / size) as u64))
            .collect();
        let (op, period, size) = (self.function[lowest].op()?, period as u64, size as u64);
        let touched = members.iter().fold(0u32, |touched, (_, element)| touched | 1 << element);
        // What is aligned to its size is within one page, and so may be read whole.
        let is_aligned = op.align.is_some_and(|align| u64::from(align) >= period * size);
        let covered = if is_aligned { period } else { u64::from(touched.ilog2()) + 1 };
        let is_possible = match op.code {
            // Processors mask whole words only.
            Opcode::Load => {
                mask.is_none() || size >= 4 || (covered == period && size * period == 4)
            }
            _ => {
                (mask.is_none() || size >= 4)
                    && members.len() as u64 == period
                    && u64::from(touched.count_ones()) == period
            }
        };
        let (_, near) = self.stride(lowest)?;
        is_possible.then_some(Bundle { root, start, near, period, covered, members })
    }
}

/// Cuts the members, in their order, into runs that are each whole elements of one stride.
fn within_strides(
    mut rest: &[Member],
    Kin { size, period, .. }: Kin,
) -> impl Iterator<Item = &[Member]> {
    std::iter::from_fn(move || {
        let &(_, first) = rest.first()?;
        let (mut lowest, mut highest) = (first, first);
        let fits = |&&(_, offset): &&Member| {
            (lowest, highest) = (lowest.min(offset), highest.max(offset));
            (offset - first) % size == 0 && highest - lowest < size * period
        };
        rest.split_off(..rest.iter().take_while(fits).count())
    })
}
