//! Adds a path for when the lanes agree on how often a loop runs. A compiler that unrolls
//! `for (i = id; i < n; i += step)` works the count out first, and it differs in one tile at most.
//! Were it taken to vary, so would every index after the loop that does the remainder.
//!
//! ```text
//! count: i32 = udiv (sub last id) step;  …
//! =>  first: i32 = lanes.first count;  if lanes.all (eq count first) { … with first } else { … }
//! ```
//!
//! Where they do differ, the lanes that have each count take their turn.

use super::Tile;
use crate::analysis::{Cfg, Divergence, Lanes, Loops, Scope};
use crate::scalar::normalise;
use crate::ssa::{Block, Copier, Cursor, Edge, Exit, Function, Inst, Kind, Value};
use brilgpu_ir::{Opcode, Type};
use cranelift_entity::EntitySet;

/// With a smaller divisor, the quotient would change within most tiles.
const SHORTEST_RUN: u64 = 32;

/// The quotients on which lanes leave a loop, if each is the same for about a row or more.
pub(super) fn find_counts(
    function: &Function,
    cfg: &Cfg,
    loops: &Loops,
    shapes: &Divergence,
    row_length: u64,
) -> Vec<(Block, Value)> {
    use Opcode::*;
    let changes_slowly = |value: Value| {
        let [dividend, right] = *function[value].args else { return None };
        let Lanes::Affine { stride, exact: true } = shapes.shape(dividend).lanes else {
            return None;
        };
        let divisor = match function[value].opcode()? {
            Div | Udiv if shapes.shape(right).lanes != Lanes::Uniform => return None,
            Div | Udiv => function.bits(right).unwrap_or(u64::MAX),
            Lshr | Ashr => 1 << (function.bits(right)? % u64::from(function.ty(value).bits())),
            _ => return None,
        };
        // Only a count falls as the position rises.
        (stride < 0 && divisor / stride.unsigned_abs() >= row_length.max(SHORTEST_RUN))
            .then_some(())
    };
    let mut counts: Vec<_> =
        cfg.insts(function).filter(|&(_, value)| changes_slowly(value).is_some()).collect();
    if !counts.is_empty() {
        let deciding = deciding_exits(function, cfg, loops);
        counts.retain(|&(_, value)| deciding.contains(value));
    }
    counts
}

/// What the conditions for leaving loops are computed from.
fn deciding_exits(function: &Function, cfg: &Cfg, loops: &Loops) -> EntitySet<Value> {
    let leaves = |&&block: &&Block| {
        let own = loops.innermost(block);
        own.is_some_and(|id| function.successors(block).any(|to| !loops.contains(id, to)))
    };
    let tests =
        cfg.order().iter().filter(leaves).filter_map(|&block| function[block].exit.operand());
    cfg.sources_of(function, tests.collect(), |value| {
        let inst = &function[value];
        inst.uses().filter(|_| inst.is_arithmetic() && inst.kind != Kind::FirstLane)
    })
}

/// Makes the function what it is on the path where the lanes agree, for estimating its cost.
pub(super) fn suppose_agreement(function: &mut Function, counts: &[(Block, Value)]) {
    for &(_, count) in counts {
        let dividend = function[count].args[0];
        function[count] = Inst::new(Kind::FirstLane, Some(function.ty(count)), &[dividend]);
    }
}

/// Gives the block that now has what followed `count`, and all that it dominates.
fn cut_after(function: &mut Function, block: Block, count: Value) -> (Block, Vec<Block>) {
    let place = function[block].insts.iter().position(|&value| value == count);
    let exit = std::mem::take(&mut function[block].exit);
    let rest = function.add_block_with(exit);
    function[rest].insts = function[block].insts.split_off(place.expect("it is there") + 1);
    function[block].exit = Exit::jump(rest);
    (rest, Cfg::new(function).dominated_by(rest).to_vec())
}

/// The function must be in normal form. Returns the blocks that are left for when lanes disagree.
pub(super) fn add_path(function: &mut Function, block: Block, count: Value) -> Vec<Block> {
    let (rest, originals) = cut_after(function, block, count);

    let mut cursor = Cursor::new(function, block);
    let first = cursor.first_lane(count);
    let is_same = cursor.compute(Opcode::Eq, Type::BOOL, &[count, first]);
    let all = cursor.every_lane_is(is_same, true);
    let copy = Copier::duplicate(function, &originals);
    // It is computed again for the lanes that disagree, so that only they take turns.
    let again = function.create(function[count].clone());
    function[rest].insts.insert(0, again);
    for &original in &originals {
        replace(function, copy.block(original), count, first);
        replace(function, original, count, again);
    }
    function[block].exit = Exit::branch(all, copy.block(rest), rest);
    originals
}

/// Deals with each count that no path of its own has been added for.
pub(super) fn take_turns(function: &mut Function, tile: Tile, scope: Scope) {
    const MAX_COUNTS: usize = 12;
    for _ in 0..MAX_COUNTS {
        normalise(function);
        let cfg = Cfg::new(function);
        let (loops, shapes) = (Loops::new(&cfg), Divergence::new(function, &cfg, scope));
        let mut counts =
            find_counts(function, &cfg, &loops, &shapes, tile.row_length()).into_iter();
        let found = counts.find_map(|(block, count)| {
            let Lanes::Affine { stride, .. } = shapes.shape(function[count].args[0]).lanes else {
                return None;
            };
            Some((block, count, stride, only_way_out(function, &cfg, block)?))
        });
        let Some((block, count, stride, target)) = found else { return };
        loop_over_lanes(function, (block, count), stride, target);
    }
}

/// Where the lanes go after all that `start` dominates, if they need not be together until then.
fn only_way_out(function: &Function, cfg: &Cfg, start: Block) -> Option<Block> {
    let blocks = cfg.dominated_by(start);
    let is_own_business = |&value: &Value| {
        let inst = &function[value];
        inst.is_arithmetic() || inst.is(Opcode::Load) || inst.is(Opcode::Store)
    };
    let is_plain = |&block: &Block| {
        function[block].insts.iter().all(is_own_business)
            && !matches!(function[block].exit, Exit::Return(_))
    };
    let targets = blocks.iter().flat_map(|&block| function.successors(block));
    let mut outside = targets.filter(|&to| !cfg.strictly_dominates(start, to));
    let target = outside.next().filter(|&first| outside.all(|other| other == first))?;
    blocks.iter().all(is_plain).then_some(target)
}

/// Tries the count of each lane in turn, and runs what follows it for all the lanes that have it.
fn loop_over_lanes(
    function: &mut Function,
    (block, count): (Block, Value),
    stride: i64,
    target: Block,
) {
    let (rest, followers) = cut_after(function, block, count);
    let (ty, [header, latch]) = (function.ty(count), [(); 2].map(|()| function.add_block()));
    let mut quotient = function[count].clone();

    let mut cursor = Cursor::new(function, block);
    let first = cursor.first_lane(quotient.args[0]);
    cursor.leave(Exit::Jump(Edge { to: header, args: vec![first] }), header);
    let dividend = cursor.function.add_param(header, ty);
    quotient.args[0] = dividend;
    let tried = cursor.add(quotient);
    let is_its_turn = cursor.compute(Opcode::Eq, Type::BOOL, &[count, tried]);
    let next = cursor.with(Opcode::Add, dividend, stride as u64);

    let types = Vec::from_iter(function[target].params.iter().map(|&param| function.ty(param)));
    let results = types.iter().map(|&ty| function.add_param(latch, ty)).collect();
    let is_done = function.add_param(latch, Type::BOOL);
    let again = Edge { to: header, args: vec![next] };
    function[latch].exit = Exit::Branch(is_done, [Edge { to: target, args: results }, again]);

    let mut nothing: Vec<Value> = types.iter().map(|&ty| function.undef(ty)).collect();
    nothing.push(function.boolean(false));
    let wait = Edge { to: latch, args: nothing };
    function[header].exit = Exit::Branch(is_its_turn, [rest.into(), wait]);
    let done = function.boolean(true);
    for follower in followers {
        replace(function, follower, count, tried);
        for edge in function[follower].exit.edges_mut().iter_mut().filter(|edge| edge.to == target)
        {
            edge.to = latch;
            edge.args.push(done);
        }
    }
}

fn replace(function: &mut Function, block: Block, old: Value, new: Value) {
    function.rewrite_uses(block, |_, used| if used == old { new } else { used });
}
