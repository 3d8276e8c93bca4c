//! Splits a kernel at its barriers into regions (Karrenberg and Hack, CC 2012).
//!
//! A region is what one item does from the start, or from a barrier, until it next waits or
//! returns. It is a function whose result is the region to run next, or [`DONE`]. A group is run
//! by taking all its items through one region, then through the next.
//!
//! ```text
//! x: f32 = load p;  barrier;  store q x;
//! =>  region 0:  x: f32 = load p;  save.slot0 x;  ret 1
//!     region 1:  x: f32 = restore.slot0;  store q x;  ret DONE
//! ```

mod extract;
mod joint;
mod liveness;
mod recompute;
mod rejoin;
mod sharing;
mod slots;

pub(crate) use joint::{make_barriers_plain, may_wait_apart};
pub(crate) use rejoin::{rejoin, rejoin_into};
pub(crate) use sharing::Sharing;

use crate::analysis::{Cfg, Divergence, Loops, Origins, Scope};
use crate::scalar::{hoist_invariants, normalise, number_values, simplify};
use crate::ssa::{Block, Exit, Function, Kind, Slot, demote};
use brilgpu_ir::{Opcode, Type};
use cranelift_entity::{EntitySet, PrimaryMap};
use std::collections::BTreeSet;

/// The result of a region whose item has returned. No barrier leads to region 0, the start.
pub const DONE: u64 = 0;

const MAX_COPIES: usize = 4;

pub(crate) struct Regions {
    pub functions: Vec<Function>,
    pub slots: PrimaryMap<Slot, Type>,
}

/// Fails if the kernel uses subgroups, and its regions together would have more than `max_size` instructions.
pub(crate) fn split(mut kernel: Function, max_size: usize) -> Option<Regions> {
    normalise(&mut kernel);
    let no_slots = EntitySet::new();
    let divergence = Divergence::new(&kernel, &Cfg::new(&kernel), Scope::group(&kernel, &no_slots));
    let resumes = cut_at_barriers(&mut kernel);
    let cfg = Cfg::new(&kernel);
    recompute::recompute_cheap_values(&mut kernel, &cfg, &resumes, &divergence);
    let live = liveness::live_into(&kernel, &cfg, &resumes);
    let origins = Origins::new(&kernel, &cfg);
    let (homes, mut slots) = slots::assign_slots(&kernel, &cfg, &live);
    let variables = demote(&mut kernel, &cfg, |_, _| true);
    let keep = |&value: &_| {
        let (ty, origin) = (kernel.ty(value), origins.of(&kernel, value));
        extract::Kept { variable: variables[&value], slot: homes[&value], ty, origin }
    };
    let kept = std::iter::once(Vec::new())
        .chain(live.iter().map(|values| values.iter().map(keep).collect()));
    let starts: Vec<_> = std::iter::once(kernel.entry).chain(resumes).zip(kept).collect();
    let extractor = extract::Extractor::new(&kernel, Loops::new(&cfg), &starts);
    // Each region has a copy of all that it can reach, which is most of the kernel if barriers
    // can be skipped. Past a few copies, one slower region for them all is better.
    let must_be_separate = kernel.uses_subgroups();
    let budget = if must_be_separate { max_size } else { MAX_COPIES * size(&kernel) + 1000 };
    let mut total = 0;
    let within_budget = |index| {
        let region = tidy(extractor.region(index));
        total += size(&region);
        (total <= budget).then_some(region)
    };
    let functions = match (0..starts.len()).map(within_budget).collect() {
        Some(functions) => functions,
        None if must_be_separate => return None,
        None => extractor.all_in_one(slots.push(Type::I32)).map(tidy).into(),
    };
    Some(Regions { functions, slots })
}

/// The instructions and block parameters that do some work.
fn size(function: &Function) -> usize {
    let cfg = Cfg::new(function);
    let all = cfg.order().iter().flat_map(|&block| function.definitions(block));
    all.filter(|&value| !matches!(function[value].kind, Kind::Read(_) | Kind::Write(_))).count()
}

/// What a region may return.
pub(crate) fn results(region: &Function) -> BTreeSet<u64> {
    let cfg = Cfg::new(region);
    cfg.order().iter().filter_map(|&block| region.bits(region[block].exit.result()?)).collect()
}

/// Ends a block at each barrier, and returns the blocks that follow them.
fn cut_at_barriers(function: &mut Function) -> Vec<Block> {
    let mut resumes = Vec::new();
    for &original in Cfg::new(function).order() {
        let mut block = original;
        for value in std::mem::take(&mut function[original].insts) {
            if !function[value].is(Opcode::Barrier) {
                function[block].insts.push(value);
                continue;
            }
            let resume = function.add_block();
            function[resume].exit =
                std::mem::replace(&mut function[block].exit, Exit::jump(resume));
            resumes.push(resume);
            block = resume;
        }
    }
    resumes
}

fn tidy(mut region: Function) -> Function {
    simplify(&mut region);
    // A value that only passes through is in its slot already.
    for &block in Cfg::new(&region).order() {
        region.retain(block, |region, value| match region[value].kind {
            Kind::Save(slot) => !matches!(region[region[value].args[0]].kind, Kind::Restore(from, _) if from == slot),
            _ => true,
        });
    }
    hoist_invariants(&mut region);
    number_values(&mut region);
    simplify(&mut region);
    region
}
