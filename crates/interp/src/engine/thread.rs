//! The state of one flow of control: the host's, or a work-item's.

use super::program::{Program, Routine};
use crate::Fault;
use crate::limits::{MAX_DEPTH, MAX_STACK_BYTES};
use crate::value::Value;

const MAX_SLOTS: usize = MAX_STACK_BYTES as usize / size_of::<Value>();

/// A call that has not returned.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Frame {
    /// The step that made the call.
    pub call: usize,
    pub caller_base: usize,
}

pub(super) struct PrivateArray {
    /// How many frames there were when it was made.
    pub depth: usize,
    pub base: u64,
    pub size: u64,
}

#[derive(Default)]
pub struct Thread {
    /// The index of the current step.
    pub pc: usize,
    /// The item's index in its group; 0 on the host.
    pub item: u32,
    /// When it has none, it pauses, so that its side can see whether it is getting anywhere.
    pub(super) branches_left: u32,
    /// The slots of every call in progress. The innermost call's start at `base`.
    pub(super) stack: Vec<Value>,
    pub(super) base: usize,
    pub(super) frames: Vec<Frame>,
    pub(super) private_arrays: Vec<PrivateArray>,
    pub(super) private_bytes: u64,
    pub(super) speculation_depth: usize,
    pub(super) saved: Vec<Value>,
}

/// All that decides what a thread does next, but for memory.
pub struct Snapshot {
    pc: usize,
    stack: Vec<Value>,
    frames: Vec<Frame>,
}

impl Thread {
    pub fn snapshot(&self) -> Snapshot {
        Snapshot { pc: self.pc, stack: self.stack.clone(), frames: self.frames.clone() }
    }

    pub fn is_as_in(&self, earlier: &Snapshot) -> bool {
        self.pc == earlier.pc && self.frames == earlier.frames && self.stack == earlier.stack
    }

    /// Puts a thread that is new or has returned at the start of the program.
    pub fn start(&mut self, program: &Program, item: u32, args: &[Value]) {
        let root = program.root();
        (self.pc, self.item) = (root.entry, item);
        self.stack.clear();
        self.stack.extend_from_slice(args);
        self.stack.resize(root.slots, Value::UNASSIGNED);
    }

    /// Completes the instruction at which it waits.
    pub fn resume(&mut self, program: &Program, result: Option<Value>) {
        if let Some(result) = result {
            self.set(program.steps[self.pc].dest as usize, result);
        }
        self.pc += 1;
    }

    /// The current step, after each call that led to it.
    pub fn call_chain(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.frames.iter().map(|frame| frame.call).chain([self.pc])
    }

    pub fn is_at_same_place(&self, other: &Self) -> bool {
        self.pc == other.pc && self.frames == other.frames
    }

    pub(super) fn get(&self, slot: usize) -> Value {
        self.stack[self.base + slot]
    }

    pub(super) fn set(&mut self, slot: usize, value: Value) {
        self.stack[self.base + slot] = value;
    }

    /// Whether a call needs no more memory and is within the limits.
    #[inline]
    pub(super) fn has_room_for(&self, callee: &Routine) -> bool {
        self.frames.len() < self.frames.capacity().min(MAX_DEPTH)
            && self.stack.len() + callee.slots <= self.stack.capacity().min(MAX_SLOTS)
    }

    pub(super) fn make_room_for(&mut self, callee: &Routine) -> Result<(), Fault> {
        let depth = self.frames.len();
        let fits = depth < MAX_DEPTH && grow(&mut self.stack, callee.slots);
        if !fits || self.frames.try_reserve(1).is_err() {
            return Err(too_deep("stack overflow: calls", depth));
        }
        Ok(())
    }

    /// Makes the call at `call`, whose arguments have been pushed from `base` on.
    #[inline]
    pub(super) fn enter(&mut self, call: usize, callee: &Routine, base: usize) {
        self.stack.resize(base + callee.slots, Value::UNASSIGNED);
        self.frames.push(Frame { call, caller_base: self.base });
        self.base = base;
    }

    /// Goes back to the caller's slots, and gives the step that made the call.
    #[inline]
    pub(super) fn leave(&mut self) -> Option<usize> {
        let frame = self.frames.pop()?;
        self.stack.truncate(self.base);
        self.base = frame.caller_base;
        Some(frame.call)
    }

    pub(super) fn speculate(&mut self, routine: &Routine) -> Result<(), Fault> {
        if self.speculation_depth == MAX_DEPTH || !grow(&mut self.saved, routine.saved_slots) {
            return Err(too_deep("speculations", self.speculation_depth));
        }
        self.saved.extend_from_slice(&self.stack[self.base..][..routine.saved_slots]);
        self.speculation_depth += 1;
        Ok(())
    }

    pub(super) fn commit(&mut self, routine: &Routine) {
        self.saved.truncate(self.saved.len() - routine.saved_slots);
        self.speculation_depth -= 1;
    }

    pub(super) fn roll_back(&mut self, routine: &Routine) {
        let saved = &self.saved[self.saved.len() - routine.saved_slots..];
        self.stack[self.base..][..saved.len()].copy_from_slice(saved);
        self.commit(routine);
    }
}

fn grow(slots: &mut Vec<Value>, more: usize) -> bool {
    slots.len() + more <= MAX_SLOTS && slots.try_reserve(more).is_ok()
}

fn too_deep(what: &str, depth: usize) -> Fault {
    Fault::new(format!("{what} are nested {depth} deep")).note(format!(
        "the limits are {MAX_DEPTH} levels and {} GiB of variables",
        MAX_STACK_BYTES >> 30
    ))
}
