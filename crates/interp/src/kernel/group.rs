//! Runs the items of one group, from barrier to barrier.
//!
//! Between barriers, subgroups cannot wait for each other. So each in turn runs until all its
//! lanes have returned or reached a barrier, and then the barrier opens.

use super::Launch;
use super::position::Grid;
use super::repetition::Repetition;
use super::subgroup::{self, Lane, State};
use crate::Fault;
use crate::engine::{Engine, Stop, Thread};
use brilgpu_ir::FaultKind;

pub struct Scheduler {
    items: Vec<Lane>,
    subgroup_size: usize,
    /// Runs each item first. Only one that stops to wait keeps a thread of its own, so a kernel
    /// that never waits stays in the processor's cache.
    spare: Thread,
}

impl Scheduler {
    pub fn new(grid: &Grid) -> Self {
        let items = (0..grid.geometry.group_size()).map(|_| Lane::default()).collect();
        Self { items, subgroup_size: grid.subgroup_size as usize, spare: Thread::default() }
    }

    pub fn run_group(&mut self, engine: &mut Engine, launch: &mut Launch) -> Result<(), Fault> {
        self.items.iter_mut().for_each(|item| item.state = State::NotStarted);
        let mut repetition = Repetition::default();
        loop {
            for first in (0..self.items.len()).step_by(self.subgroup_size) {
                let outcome = self.run_subgroup(engine, launch, first);
                if outcome.as_ref().is_err_and(|fault| fault.kind() == Some(FaultKind::Unwritten)) {
                    self.look_for_the_writer(engine, launch);
                }
                outcome?;
            }
            refuse_repetition(&mut repetition, engine, launch, &self.items)?;
            if !self.open_barrier(engine, launch)? {
                return Ok(());
            }
        }
    }

    /// A value may be unwritten because its writer is yet to run, which is a race. So the other
    /// items go on to their next stop, unheard.
    fn look_for_the_writer(&mut self, engine: &mut Engine, launch: &mut Launch) {
        let mut unheard = std::io::sink();
        let mut engine = Engine::new(engine.module, engine.program, engine.memory, &mut unheard);
        launch.has_failed = true;
        for (item, lane) in (0..).zip(&mut self.items) {
            _ = advance(&mut engine, launch, (item, lane), &mut Thread::default());
        }
    }

    fn run_subgroup(
        &mut self,
        engine: &mut Engine,
        launch: &mut Launch,
        first: usize,
    ) -> Result<(), Fault> {
        let end = self.items.len().min(first + self.subgroup_size);
        let (lanes, mut repetition) = (&mut self.items[first..end], Repetition::default());
        loop {
            for lane in (first as u32..).zip(&mut *lanes) {
                advance(engine, launch, lane, &mut self.spare)?;
            }
            let Some(waiting) = lanes.iter().position(|lane| lane.request().is_some()) else {
                return Ok(());
            };
            refuse_repetition(&mut repetition, engine, launch, lanes)?;
            if !subgroup::meet(engine, lanes) {
                let absent = subgroup::first_absent(lanes, waiting).expect("or they would meet");
                let (waiting, absent) = (&lanes[waiting], &lanes[absent]);
                let message = if waiting.thread.is_at_same_place(&absent.thread) {
                    "lanes of a subgroup wait for each other with different masks"
                } else {
                    "lanes of a subgroup wait for each other in different places"
                };
                return Err(divergence(
                    engine,
                    launch,
                    Fault::new(message).of_kind(FaultKind::DivergentSubgroup),
                    [waiting, absent],
                ));
            }
        }
    }

    /// Lets the items that have not returned go on, and says whether there were any.
    fn open_barrier(&mut self, engine: &mut Engine, launch: &Launch) -> Result<bool, Fault> {
        let is_waiting = |item: &Lane| matches!(item.state, State::AtBarrier { .. });
        let mut waiting = self.items.iter().filter(|item| is_waiting(item));
        let Some(first) = waiting.next() else { return Ok(false) };
        let (mut leader, mut previous) = (first, first);
        for item in waiting {
            if !item.thread.is_at_same_place(&leader.thread) {
                if !may_be_apart(previous, item) {
                    let message = "items of a group wait at different barriers";
                    return Err(divergence(
                        engine,
                        launch,
                        Fault::new(message).of_kind(FaultKind::DivergentBarrier),
                        [leader, item],
                    ));
                }
                leader = item;
            }
            previous = item;
        }
        for item in self.items.iter_mut().filter(|item| is_waiting(item)) {
            item.thread.resume(engine.program, None);
            item.state = State::Ready;
        }
        engine.memory.races.iter_mut().for_each(|races| races.order.pass_barrier());
        Ok(true)
    }
}

/// Runs an item to its next stop, if it can go on.
fn advance(
    engine: &mut Engine,
    launch: &mut Launch,
    (item, lane): (u32, &mut Lane),
    spare: &mut Thread,
) -> Result<(), Fault> {
    let starting = matches!(lane.state, State::NotStarted);
    let thread = match lane.state {
        State::NotStarted => {
            spare.start(engine.program, item, &launch.arguments);
            &mut *spare
        }
        State::Ready => &mut lane.thread,
        _ => return Ok(()),
    };
    lane.state = State::Returned;
    if engine.run(thread, launch).map_err(|fault| launch.attribute(engine, fault, item))?
        == Stop::Waiting
    {
        if starting {
            std::mem::swap(spare, &mut lane.thread);
        }
        lane.state = std::mem::take(&mut launch.waiting);
    }
    Ok(())
}

fn refuse_repetition(
    repetition: &mut Repetition,
    engine: &Engine,
    launch: &mut Launch,
    lanes: &[Lane],
) -> Result<(), Fault> {
    let waiting =
        lanes.iter().filter(|lane| !matches!(lane.state, State::Returned)).map(|lane| &lane.thread);
    launch.tell_progress();
    match waiting.clone().next() {
        Some(first) if repetition.is_found(engine.memory.changes, waiting) => {
            Err(launch.attribute(engine, engine.locate(super::endless_wait(), first), first.item))
        }
        _ => Ok(()),
    }
}

/// Of two items at barriers, with none waiting between them.
fn may_be_apart(first: &Lane, second: &Lane) -> bool {
    match (&first.state, &second.state) {
        (&State::AtBarrier { joint: Some(own) }, &State::AtBarrier { joint: Some(other) }) => {
            let (run, [one, two]) =
                (own.max(other), [first, second].map(|lane| u64::from(lane.thread.item)));
            one / run != two / run
        }
        _ => false,
    }
}

/// The fault of two items that can never meet.
fn divergence(engine: &Engine, launch: &Launch, mut fault: Fault, lanes: [&Lane; 2]) -> Fault {
    for lane in lanes {
        let item = launch.grid.geometry.describe_item(lane.thread.item.into());
        let mask = lane.request().map(|request| request.mask).filter(|&mask| mask != u64::MAX);
        let mask = mask.map_or(String::new(), |mask| format!(" with the mask {mask:#x}"));
        fault =
            fault.note(format!("{item} waits{mask} at {}", engine.describe_place(&lane.thread)));
    }
    let [first, second] = lanes.map(|lane| &lane.thread);
    let other = launch.site(
        engine,
        launch.grid.group_number,
        second.item,
        engine.user_steps(second).next(),
    );
    launch.attribute(
        engine,
        engine.locate(fault.with_details(|details| details.sites.push(other)), first),
        first.item,
    )
}
