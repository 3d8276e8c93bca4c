//! Removes the branches on which lanes disagree, and keeps the others (Moll and Hack, PLDI 2018).
//!
//! Each block gets a variable for the lanes waiting at it, and one for each parameter. Leaving a
//! block adds its lanes to the target's, and control moves on as [`Divergence`] says. A block that
//! may be reached with no lanes is skipped, unless running it costs less than asking.
//!
//! ```text
//! br c .then .join;  .then: store p x;  .join:
//! =>  some: bool = lanes.any c;  br some .then .join;  .then: store.masked p x c;  .join:
//! ```

use crate::analysis::{Cfg, Divergence, Loops, Scope};
use crate::ssa::{Block, Edge, Exit, Function, Inst, Kind, Value, Variable, promote};
use brilgpu_ir::opcode::Effect;
use brilgpu_ir::{Opcode, Type};
use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;

/// Instructions that may run with no lane active.
const MAX_UNGUARDED: usize = 12;

struct Station {
    /// Where control arrives, and decides whether to run the block.
    gate: Block,
    lanes: Variable,
    params: Vec<(Variable, Type)>,
}

struct Lineariser<'a> {
    function: &'a mut Function,
    divergence: Divergence,
    loops: Loops,
    stations: FxHashMap<Block, Station>,
    /// Blocks that control may reach with no lane waiting there.
    maybe_empty: EntitySet<Block>,
}

/// The function must be in normal form.
pub(super) fn linearise(function: &mut Function, scope: Scope) {
    let cfg = Cfg::new(function);
    let (divergence, loops) = (Divergence::new(function, &cfg, scope), Loops::new(&cfg));
    let mut station = |&block: &Block| {
        let params = function[block].params.clone().into_iter();
        let params = params.map(|param| (function.add_variable(), function.ty(param))).collect();
        (
            block,
            Station {
                gate: function.add_block_with(Exit::jump(block)),
                lanes: function.add_variable(),
                params,
            },
        )
    };
    let stations = cfg.order().iter().map(&mut station).collect();
    let order = divergence.order.clone();
    let mut lineariser =
        Lineariser { function, divergence, loops, stations, maybe_empty: EntitySet::new() };
    order.into_iter().for_each(|block| lineariser.block(block));
    promote(function);
}

impl Lineariser<'_> {
    fn block(&mut self, block: Block) {
        let Station { gate, lanes, ref params } = self.stations[&block];
        for (param, &(variable, _)) in
            std::mem::take(&mut self.function[block].params).into_iter().zip(params)
        {
            self.function[param].kind = Kind::Read(variable);
            self.function[gate].insts.push(param);
        }
        if self.divergence.pending(block).is_empty() {
            let all = self.function.boolean(true);
            return self.leave(block, all, true);
        }
        let mask = self.function.read(gate, lanes, Type::BOOL);
        let guarded = self.maybe_empty.contains(block) && !self.can_run_empty(block);
        if guarded {
            let some =
                self.function.append(gate, Inst::new(Kind::AnyLane, Some(Type::BOOL), &[mask]));
            let skip = self.function.add_block();
            self.move_on(block, skip, &[], false);
            self.function[gate].exit = Exit::branch(some, block, skip);
        }
        let has_lanes = guarded || !self.maybe_empty.contains(block);
        for value in self.function[block].insts.clone() {
            self.function[value].mask = self.needs_mask(value, has_lanes).then_some(mask);
        }
        self.leave(block, mask, has_lanes);
    }

    fn can_run_empty(&self, block: Block) -> bool {
        let (data, function) = (&self.function[block], &*self.function);
        let is_harmless = |&value: &Value| {
            function[value].is_arithmetic() || function[value].effect_kind() == Effect::Reads
        };
        // A loop that no lane is in might never end, and a uniform condition might be rubbish.
        let leaves_simply = match &data.exit {
            Exit::Jump(edge) => !self.loops.is_header(edge.to),
            exit => self.divergence.splits(exit),
        };
        leaves_simply && data.insts.len() <= MAX_UNGUARDED && data.insts.iter().all(is_harmless)
    }

    fn needs_mask(&self, value: Value, has_lanes: bool) -> bool {
        let inst = &self.function[value];
        let is_uniform = || inst.uses().all(|used| self.divergence.shape(used).is_uniform());
        match inst.kind {
            // Division is total on a device, so all arithmetic may run in idle lanes.
            _ if inst.is_arithmetic() => false,
            Kind::Array(..) | Kind::Restore(..) => false,
            Kind::Op(op, _) if op.volatile || !matches!(op.code, Opcode::Load | Opcode::Store) => {
                true
            }
            // One lane doing it is the same as all doing it.
            _ => !(has_lanes && is_uniform()),
        }
    }

    fn leave(&mut self, block: Block, mask: Value, has_lanes: bool) {
        let exit = self.function[block].exit.clone();
        match &exit {
            Exit::Return(_) => {}
            Exit::Jump(edge) => self.move_on(block, block, &[(edge, mask)], has_lanes),
            Exit::Branch(condition, [yes, no]) if self.divergence.splits(&exit) => {
                let opposite = self.function.compute(block, Opcode::Not, Type::BOOL, &[*condition]);
                let [if_yes, if_no] = [*condition, opposite].map(|taken| {
                    self.function.compute(block, Opcode::And, Type::BOOL, &[mask, taken])
                });
                self.move_on(block, block, &[(yes, if_yes), (no, if_no)], false);
            }
            Exit::Branch(condition, edges) => {
                let [yes, no] = edges.each_ref().map(|edge| {
                    let side = self.function.add_block();
                    self.move_on(block, side, &[(edge, mask)], has_lanes);
                    side
                });
                self.function[block].exit = Exit::branch(*condition, yes, no);
            }
        }
    }

    /// Ends `at` by sending lanes from `block` along edges, then jumping to whatever runs next.
    fn move_on(&mut self, block: Block, at: Block, moves: &[(&Edge, Value)], has_lanes: bool) {
        for (index, &(edge, lanes)) in moves.iter().enumerate() {
            let follows_others = moves[..index].iter().any(|earlier| earlier.0.to == edge.to);
            self.send(
                at,
                edge,
                lanes,
                follows_others || self.divergence.is_pending_during(edge.to, block),
            );
        }
        let targets = moves.iter().map(|(edge, _)| edge.to);
        let (next, pending) =
            self.divergence.next(block, targets.clone()).expect("the lanes are somewhere");
        if !has_lanes || !targets.eq([next]) {
            self.maybe_empty.insert(next);
        }
        // Other paths may bring lanes for these blocks, so this path must say that it has none.
        for &place in self.divergence.pending(next).difference(&pending) {
            let station = &self.stations[&self.divergence.order[place]];
            let none = self.function.boolean(false);
            self.function.write(at, station.lanes, none);
            for &(variable, ty) in &station.params {
                let nothing = self.function.undef(ty);
                self.function.write(at, variable, nothing);
            }
        }
        self.function[at].exit = Exit::jump(self.stations[&next].gate);
    }

    /// Adds `lanes` to those waiting at the edge's target. If `others` may be there already,
    /// their parameters are kept.
    fn send(&mut self, at: Block, edge: &Edge, lanes: Value, others: bool) {
        let (function, station) = (&mut *self.function, &self.stations[&edge.to]);
        let mut waiting = lanes;
        if others {
            let earlier = function.read(at, station.lanes, Type::BOOL);
            waiting = function.compute(at, Opcode::Or, Type::BOOL, &[earlier, lanes]);
        }
        function.write(at, station.lanes, waiting);
        for (&(variable, ty), &arg) in station.params.iter().zip(&edge.args) {
            let mut value = arg;
            if others {
                let earlier = function.read(at, variable, ty);
                value = function.compute(at, Opcode::Select, ty, &[lanes, arg, earlier]);
            }
            function.write(at, variable, value);
        }
    }
}
