//! Finds the slots that hold one value for the whole group, and whether items can return early.
//!
//! It is asked of the regions, not of the kernel: items may meet at one barrier in different
//! iterations of a loop, and then even the loop's counter differs among them.

use super::{DONE, Regions, results};
use crate::analysis::{Cfg, Divergence, Scope};
use crate::scalar::normalise;
use crate::ssa::{Function, Kind, Slot};
use cranelift_entity::EntitySet;

#[derive(Default)]
pub(crate) struct Sharing {
    /// The slots that need a place for each item.
    pub varying: EntitySet<Slot>,
    /// Some items may return while others wait at a barrier.
    pub returns_early: bool,
}

impl Sharing {
    pub fn new(regions: &Regions) -> Self {
        let mut sharing = Self::default();
        let mut functions =
            if regions.functions.len() > 1 { regions.functions.clone() } else { Vec::new() };
        functions.iter_mut().for_each(normalise);
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (function, original) in functions.iter().zip(&regions.functions) {
                let results = results(original);
                changed |=
                    sharing.learn_from(function, results.contains(&DONE) && results.len() > 1);
            }
        }
        sharing
    }

    /// Returns whether another slot was found to vary.
    fn learn_from(&mut self, region: &Function, may_return_or_wait: bool) -> bool {
        let cfg = Cfg::new(region);
        let divergence = Divergence::new(region, &cfg, Scope::group(region, &self.varying));
        let varies = |value| !divergence.shape(value).is_uniform();
        let mut results = cfg.order().iter().filter_map(|&block| region[block].exit.result());
        self.returns_early |= may_return_or_wait && results.any(varies);
        let mut changed = false;
        for (_, value) in cfg.insts(region) {
            if let Kind::Save(slot) = region[value].kind
                && varies(region[value].args[0])
            {
                changed |= self.varying.insert(slot);
            }
        }
        changed
    }
}
