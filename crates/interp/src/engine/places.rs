//! Says where a thread is, in the user's source. The device library's code has no place there, so
//! the user's call of it stands in.

use super::{Engine, Thread};
use crate::Fault;
use brilgpu_ir::{FunctionKind, Position};

/// How many of the calls that led to a fault it lists.
const CALLERS_SHOWN: usize = 4;

impl Engine<'_> {
    pub fn position(&self, pc: usize) -> Option<Position> {
        let (function, instr) = self.program.source(self.module, pc);
        instr.position.clone().or_else(|| function.position.clone())
    }

    pub fn describe_step(&self, pc: usize) -> String {
        let name = &self.program.source(self.module, pc).0.name;
        match self.position(pc) {
            Some(position) => format!("{position} in `@{name}`"),
            None => format!("`@{name}`"),
        }
    }

    /// The thread's step and the calls that led to it, innermost first.
    pub fn user_steps(&self, thread: &Thread) -> impl Iterator<Item = usize> {
        let is_users =
            |&pc: &usize| self.program.source(self.module, pc).0.kind != FunctionKind::Library;
        thread.call_chain().rev().filter(is_users)
    }

    /// The thread's place, with every call that led to it.
    pub fn describe_place(&self, thread: &Thread) -> String {
        let steps: Vec<_> = self.user_steps(thread).map(|pc| self.describe_step(pc)).collect();
        steps.join(", called from ")
    }

    /// Points a fault at the thread's instruction.
    #[cold]
    pub fn locate(&self, mut fault: Fault, thread: &Thread) -> Fault {
        let mut steps = self.user_steps(thread);
        let (Some(diagnostic), Some(pc)) = (fault.diagnostics_mut().first_mut(), steps.next())
        else {
            return fault;
        };
        if diagnostic.position.is_some() {
            // It comes from a kernel, and already has a better place.
            return fault.note(format!("launched from {}", self.describe_step(pc)));
        }
        diagnostic.position = self.position(pc);
        if diagnostic.position.is_none() {
            diagnostic.notes.push(format!("in {}", self.describe_step(pc)));
        }
        if pc != thread.pc {
            let name = &self.program.source(self.module, thread.pc).0.name;
            diagnostic.notes.push(format!("inside the device library's `@{name}`"));
        }
        let callers = steps.take(CALLERS_SHOWN).map(|pc| self.describe_step(pc));
        diagnostic.notes.extend(callers.map(|caller| format!("called from {caller}")));
        diagnostic.notes.dedup();
        fault
    }
}
