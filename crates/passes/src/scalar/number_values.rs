//! Value numbering over the dominator tree (Briggs, Cooper and Simpson, 1997): arithmetic that
//! repeats a dominating instruction uses its result.
//!
//! ```text
//! a: int = add x y;  b: int = add x y;  store p b;   =>   a: int = add x y;  store p a;
//! ```
//!
//! Loads are left to LLVM, so nothing here needs to know what a barrier clobbers.

use crate::analysis::Cfg;
use crate::ssa::{Function, Substitution};
use rustc_hash::FxHashMap;

pub(crate) fn number_values(function: &mut Function) {
    let cfg = Cfg::new(function);
    let (mut seen, mut replaced) = (FxHashMap::default(), Substitution::default());
    for &block in cfg.dominator_order() {
        for value in function[block].insts.clone() {
            replaced.update(function, value);
            let inst = &function[value];
            if !inst.is_arithmetic() {
                continue;
            }
            let earlier =
                seen.entry((inst.kind, inst.ty, inst.args.clone())).or_insert((block, value));
            if !cfg.dominates(earlier.0, block) {
                // The walk has left that part of the tree for good.
                *earlier = (block, value);
            } else if earlier.1 != value {
                replaced.replace(value, earlier.1);
            }
        }
    }
    replaced.apply(function, cfg.order());
}
