//! Passes that keep a kernel scalar: one work-item's program, for any target.

mod bits;
mod branches;
mod copies;
mod dead_code;
mod fold;
mod hoist;
mod if_convert;
mod indices;
mod inline;
mod irreducible;
mod normal_form;
mod number_values;
mod offsets;
mod private_arrays;
mod ranges;
mod spaces;
mod specialise;
mod storage;
mod unroll;

pub(crate) use bits::recover_sums;
pub(crate) use copies::expand_short_copies;
pub(crate) use dead_code::remove_dead_code;
pub(crate) use hoist::hoist_invariants;
pub(crate) use if_convert::convert_branches;
pub(crate) use indices::narrow_indices;
pub(crate) use inline::{ArraySources, inline};
pub(crate) use irreducible::make_reducible;
pub(crate) use normal_form::{normalise, simplify_loops};
pub(crate) use number_values::number_values;
pub(crate) use offsets::separate_offsets;
pub(crate) use private_arrays::promote_private_arrays;
pub(crate) use spaces::infer_spaces;
pub(crate) use specialise::specialise;
pub(crate) use storage::place_arrays;
pub(crate) use unroll::unroll_array_loops;

use crate::ssa::Function;

/// Folds constants and tidies control flow, until that finds no more.
pub(crate) fn simplify(function: &mut Function) {
    // Each round sees through one more level of loops. Stopping early only leaves code unfolded.
    const MAX_ROUNDS: usize = 16;
    for _ in 0..MAX_ROUNDS {
        remove_dead_code(function);
        if !(fold::fold(function) | branches::merge_blocks(function)) {
            break;
        }
    }
}
