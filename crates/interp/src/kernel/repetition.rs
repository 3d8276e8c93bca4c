//! Notices that items have come back to a state that they were in, with memory unchanged. Nothing
//! else runs meanwhile, so they would go round for ever.

use crate::engine::{Snapshot, Thread};

/// Rounds to let pass first, so that ordinary kernels pay nothing.
const PATIENCE: u64 = 256;

/// Brent's method: each round is compared with the last one whose number was a power of two.
#[derive(Default)]
pub struct Repetition {
    rounds: u64,
    changes: u64,
    earlier: Vec<Snapshot>,
}

impl Repetition {
    /// `changes` counts those of memory.
    pub fn is_found<'a>(
        &mut self,
        changes: u64,
        threads: impl Iterator<Item = &'a Thread> + Clone,
    ) -> bool {
        if std::mem::replace(&mut self.changes, changes) != changes {
            self.rounds = 0;
        }
        self.rounds += 1;
        let is_same = || {
            threads.clone().count() == self.earlier.len()
                && threads.clone().zip(&self.earlier).all(|(now, then)| now.is_as_in(then))
        };
        if self.rounds > PATIENCE && is_same() {
            return true;
        }
        if self.rounds >= PATIENCE && self.rounds.is_power_of_two() {
            self.earlier = threads.map(Thread::snapshot).collect();
        }
        false
    }
}
