//! Runs the items of one group, from barrier to barrier.
//!
//! Between barriers, subgroups cannot wait for each other. So each in turn runs until all its
//! lanes have returned or reached a barrier, and then the barrier opens.

use super::Launch;
use super::position::Grid;
use super::subgroup::{self, Lane, State};
use crate::Fault;
use crate::engine::{Engine, Stop, Thread};
use crate::value::Value;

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

    pub fn run_group(
        &mut self,
        engine: &mut Engine,
        launch: &mut Launch,
        args: &[Value],
    ) -> Result<(), Fault> {
        self.items.iter_mut().for_each(|item| item.state = State::NotStarted);
        loop {
            for first in (0..self.items.len()).step_by(self.subgroup_size) {
                self.run_subgroup(engine, launch, args, first)?;
            }
            if !self.open_barrier(engine, launch)? {
                return Ok(());
            }
        }
    }

    fn run_subgroup(
        &mut self,
        engine: &mut Engine,
        launch: &mut Launch,
        args: &[Value],
        first: usize,
    ) -> Result<(), Fault> {
        let end = self.items.len().min(first + self.subgroup_size);
        let lanes = &mut self.items[first..end];
        loop {
            for (item, lane) in (first as u32..).zip(&mut *lanes) {
                let starting = matches!(lane.state, State::NotStarted);
                let thread = match lane.state {
                    State::NotStarted => {
                        self.spare.start(engine.program, item, args);
                        &mut self.spare
                    }
                    State::Ready => &mut lane.thread,
                    _ => continue,
                };
                let stop = engine.run(thread, launch).map_err(|f| launch.attribute(f, item))?;
                if starting && stop == Stop::Waiting {
                    std::mem::swap(&mut self.spare, &mut lane.thread);
                }
                lane.state = match stop {
                    Stop::Returned => State::Returned,
                    Stop::Waiting => std::mem::take(&mut launch.waiting),
                };
            }
            let Some(waiting) = lanes.iter().position(|lane| lane.request().is_some()) else {
                return Ok(());
            };
            if !subgroup::meet(engine.program, lanes) {
                let absent = subgroup::first_absent(lanes, waiting).expect("or they would meet");
                let (waiting, absent) = (&lanes[waiting], &lanes[absent]);
                let message = if waiting.thread.is_at_same_place(&absent.thread) {
                    "lanes of a subgroup wait for each other with different masks"
                } else {
                    "lanes of a subgroup wait for each other in different places"
                };
                return Err(divergence(engine, launch, message, [waiting, absent]));
            }
        }
    }

    /// Lets the items that have not returned go on, and says whether there were any.
    fn open_barrier(&mut self, engine: &Engine, launch: &Launch) -> Result<bool, Fault> {
        let is_waiting = |item: &Lane| matches!(item.state, State::AtBarrier { .. });
        let mut waiting = self.items.iter().filter(|item| is_waiting(item));
        let Some(first) = waiting.next() else { return Ok(false) };
        let (mut leader, mut previous) = (first, first);
        for item in waiting {
            if !item.thread.is_at_same_place(&leader.thread) {
                if !may_be_apart(previous, item) {
                    let message = "items of a group wait at different barriers";
                    return Err(divergence(engine, launch, message, [leader, item]));
                }
                leader = item;
            }
            previous = item;
        }
        for item in self.items.iter_mut().filter(|item| is_waiting(item)) {
            item.thread.resume(engine.program, None);
            item.state = State::Ready;
        }
        Ok(true)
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
fn divergence(engine: &Engine, launch: &Launch, message: &str, lanes: [&Lane; 2]) -> Fault {
    let mut fault = Fault::new(message);
    for lane in lanes {
        let item = launch.grid.geometry.describe_item(lane.thread.item.into());
        let mask = lane.request().map(|request| request.mask).filter(|&mask| mask != u64::MAX);
        let mask = mask.map_or(String::new(), |mask| format!(" with the mask {mask:#x}"));
        fault =
            fault.note(format!("{item} waits{mask} at {}", engine.describe_place(&lane.thread)));
    }
    let first = &lanes[0].thread;
    launch.attribute(engine.locate(fault, first), first.item)
}
