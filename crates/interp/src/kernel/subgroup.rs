//! How the lanes of one subgroup meet, and what each takes from the meeting.
//!
//! A set of lanes is a mask, with bit i for lane i.

use crate::engine::{Engine, Execution, Thread};
use crate::value::Value;
use crate::{Fault, Operands};
use brilgpu_ir::{FaultKind, Opcode};

#[derive(Default)]
pub struct Lane {
    pub state: State,
    /// Meaningful only while it is ready or waiting.
    pub thread: Thread,
}

#[derive(Default)]
pub enum State {
    #[default]
    NotStarted,
    Ready,
    /// With the operand of a `barrier.joint`.
    AtBarrier {
        joint: Option<u64>,
    },
    AtSubgroupOperation(Request),
    Returned,
}

/// A lane's part in a subgroup operation.
#[derive(Clone, Copy)]
pub struct Request {
    /// The lanes that it waits for.
    pub mask: u64,
    operation: Operation,
}

#[derive(Clone, Copy)]
enum Operation {
    Barrier,
    Active,
    Ballot { vote: Value },
    Shuffle { offered: Value, size: u64, source: Option<u64> },
}

impl Request {
    pub fn read(execution: &Execution, lane: u64) -> Result<Self, Fault> {
        let instr = execution.instr;
        let operation = match instr.op.code {
            Opcode::SubgroupBallot => Operation::Ballot { vote: execution.operand(0)?.value },
            Opcode::SubgroupShuffle => {
                let (offered, source) = (execution.operand(0)?.value, execution.operand(1)?.value);
                let source = source.is_known().then_some(source.bits);
                Operation::Shuffle { offered, size: instr.ty.size(), source }
            }
            Opcode::SubgroupActive => Operation::Active,
            _ => Operation::Barrier,
        };
        let last = instr.op.info().signature.operands.len();
        let mask =
            if last < instr.args.len() { execution.known(last)?.value.bits } else { u64::MAX };
        if mask >> lane & 1 == 0 {
            return Err(execution
                .blame(last, format!("is {mask:#x}, a mask without lane {lane}, which uses it"))
                .of_kind(FaultKind::DivergentSubgroup));
        }
        Ok(Self { mask, operation })
    }
}

impl Lane {
    pub fn request(&self) -> Option<&Request> {
        match &self.state {
            State::AtSubgroupOperation(request) => Some(request),
            _ => None,
        }
    }

    fn operation(&self) -> Option<Operation> {
        self.request().map(|request| request.operation)
    }
}

fn lanes_where(lanes: &[Lane], chosen: impl Fn(&Lane) -> bool) -> u64 {
    lanes.iter().rev().fold(0, |mask, lane| mask << 1 | u64::from(chosen(lane)))
}

fn members(mut mask: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}

fn unreturned(lanes: &[Lane]) -> u64 {
    lanes_where(lanes, |lane| !matches!(lane.state, State::Returned))
}

/// The lanes that `lane` waits for, if it is at a subgroup operation.
fn awaited(lane: &Lane, unreturned: u64) -> Option<u64> {
    lane.request().map(|request| request.mask & unreturned)
}

/// A lane that `waiting` waits for, and that is not in the same place with the same mask.
pub fn first_absent(lanes: &[Lane], waiting: usize) -> Option<usize> {
    absent_among(lanes, &lanes[waiting], unreturned(lanes))
}

fn absent_among(lanes: &[Lane], waiting: &Lane, unreturned: u64) -> Option<usize> {
    let party = awaited(waiting, unreturned)?;
    members(party).find(|&index| {
        let other = &lanes[index];
        awaited(other, unreturned) != Some(party) || !other.thread.is_at_same_place(&waiting.thread)
    })
}

/// Completes the operations whose lanes have all come, and says whether there were any.
pub fn meet(engine: &mut Engine, lanes: &mut [Lane]) -> bool {
    let unreturned = unreturned(lanes);
    let mut met = false;
    for index in members(unreturned) {
        if let Some(party) = awaited(&lanes[index], unreturned)
            && absent_among(lanes, &lanes[index], unreturned).is_none()
        {
            complete(engine, lanes, party);
            met = true;
        }
    }
    if met {
        return true;
    }
    // `subgroup.active` makes do with the lanes that are there, once no more can come. The
    // earliest in the text goes first, since its lanes may yet join those at a later one.
    let is_asking = |lane: &Lane| matches!(lane.operation(), Some(Operation::Active));
    let asking = lanes.iter().filter(|lane| is_asking(lane)).map(|lane| &lane.thread);
    let Some(earliest) = asking.min_by(|a, b| a.call_chain().cmp(b.call_chain())) else {
        return false;
    };
    let party =
        lanes_where(lanes, |lane| is_asking(lane) && lane.thread.is_at_same_place(earliest));
    complete(engine, lanes, party);
    true
}

fn complete(engine: &mut Engine, lanes: &mut [Lane], party: u64) {
    let is_barrier =
        members(party).all(|index| matches!(lanes[index].operation(), Some(Operation::Barrier)));
    if let Some(races) = engine.memory.races.as_mut().filter(|_| is_barrier) {
        races
            .order
            .pass_subgroup_barrier(members(party).map(|index| lanes[index].thread.item as usize));
    }
    let mut ballot = Value::of(0);
    for index in members(party) {
        if let Some(Operation::Ballot { vote }) = lanes[index].operation() {
            let unknown = ballot.unknown_bytes() | u8::from(!vote.is_known()) << (index / 8);
            ballot = Value::of(ballot.bits | vote.bits << index).with_unknown_bytes(unknown);
        }
    }
    for index in members(party) {
        let result = match lanes[index].operation() {
            Some(Operation::Barrier) | None => None,
            Some(Operation::Active) => Some(Value::of(party)),
            Some(Operation::Ballot { .. }) => Some(ballot),
            Some(Operation::Shuffle { source, size, .. }) => {
                let source = source.filter(|&source| source < 64 && party >> source & 1 == 1);
                Some(match source.and_then(|source| lanes[source as usize].operation()) {
                    Some(Operation::Shuffle { offered, .. }) => offered,
                    _ => Value::unknown(size),
                })
            }
        };
        lanes[index].thread.resume(engine.program, result);
    }
    // Only now, since a lane's request holds what it offers to the others.
    members(party).for_each(|index| lanes[index].state = State::Ready);
}
