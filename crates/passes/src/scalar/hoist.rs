//! Loop-invariant code motion: arithmetic whose operands are all from outside a loop moves in
//! front of it, if running it there can do no harm.
//!
//! ```text
//! .loop:  row: int = mul y n;  …   =>   row: int = mul y n;  .loop:  …
//! ```

use super::simplify_loops;
use crate::analysis::{Cfg, Loops};
use crate::ssa::{Function, Value};

pub(crate) fn hoist_invariants(function: &mut Function) {
    simplify_loops(function);
    let cfg = Cfg::new(function);
    let loops = Loops::new(&cfg);
    let mut homes = cfg.homes(function);
    for &block in cfg.order() {
        function.retain(block, |function, value| {
            let is_outside =
                |id, used: Value| homes[used].is_none_or(|home| !loops.contains(id, home));
            let invariant = |&id: &_| function[value].uses().all(|used| is_outside(id, used));
            let outermost = loops.around(block).take_while(invariant).last();
            let Some(id) = outermost.filter(|_| function.can_speculate(value)) else { return true };
            let preheader = cfg.dominator(loops[id].header).expect("the entry is in no loop");
            function[preheader].insts.push(value);
            homes[value] = Some(preheader);
            false
        });
    }
}
