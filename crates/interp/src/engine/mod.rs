//! Runs one thread of a program, on the host or in a kernel.
//!
//! The [`fast`] loop takes the common steps. Any other is run here as an [`Execution`], which
//! reads the instruction itself and says what it means. What differs between host and device is
//! left to a [`Side`].

mod access;
mod arithmetic;
mod control;
mod fast;
mod operands;
mod output;
mod places;
mod program;
mod step;
mod thread;

pub use access::same_size;
pub use program::Program;
pub use thread::{Snapshot, Thread};

use crate::Fault;
use crate::memory::Memory;
use brilgpu_ir::opcode::Effect;
use brilgpu_ir::{Function, Instr, Module, Opcode, Type};
use std::io::Write;
use step::Step;

const BRANCHES_BETWEEN_PAUSES: u32 = 1024;

pub struct Engine<'a> {
    pub module: &'a Module,
    pub program: &'a Program,
    pub memory: &'a mut Memory,
    pub out: &'a mut (dyn Write + Send),
    /// Instructions so far, counted as `brili -p` does.
    pub executed: u64,
    /// What the tags of `any` values refer to.
    dynamic_types: Vec<Type>,
}

/// One instruction being run by one thread.
pub struct Execution<'e, 'a> {
    pub engine: &'e mut Engine<'a>,
    pub thread: &'e mut Thread,
    pub function: &'a Function,
    pub instr: &'a Instr,
    step: &'a Step,
}

/// Where a thread goes after an instruction.
pub enum Flow {
    Next,
    To(usize),
    Stop(Stop),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    /// It stays at its instruction until [`Thread::resume`].
    Waiting,
    Returned,
}

/// The instructions whose meaning depends on where they run.
pub trait Side {
    fn execute(&mut self, execution: &mut Execution) -> Result<Flow, Fault>;

    /// Is called now and then while a thread runs on, with the number of such pauses so far.
    fn pause(&mut self, _: &Engine, _: &Thread, _pauses: u64) -> Result<(), Fault> {
        Ok(())
    }

    /// For `%s`.
    fn string(
        &mut self,
        execution: &Execution,
        index: usize,
        most: usize,
    ) -> Result<Vec<u8>, Fault> {
        execution.string(index, most)
    }

    /// Allows an `alloc.private` of `size` bytes, which brings the thread's own to `total`.
    fn admit_private(&mut self, thread: &Thread, size: u64, total: u64) -> Result<(), Fault>;
}

impl<'a> Engine<'a> {
    pub fn new(
        module: &'a Module,
        program: &'a Program,
        memory: &'a mut Memory,
        out: &'a mut (dyn Write + Send),
    ) -> Self {
        Self { module, program, memory, out, executed: 0, dynamic_types: Vec::new() }
    }

    pub fn run(&mut self, thread: &mut Thread, side: &mut impl Side) -> Result<Stop, Fault> {
        let (program, mut pauses) = (self.program, 0);
        thread.branches_left = BRANCHES_BETWEEN_PAUSES;
        loop {
            self.executed += fast::run(program, thread, self.memory);
            if thread.branches_left == 0 {
                side.pause(self, thread, pauses).map_err(|fault| self.locate(fault, thread))?;
                (pauses, thread.branches_left) = (pauses + 1, BRANCHES_BETWEEN_PAUSES);
            }
            let step = &program.steps[thread.pc];
            let (function, instr) = program.source(self.module, thread.pc);
            self.executed += u64::from(step.cost);
            match (Execution { engine: self, thread, function, instr, step }).execute(side) {
                Ok(Flow::Next) => thread.pc += 1,
                Ok(Flow::To(target)) => thread.pc = target,
                Ok(Flow::Stop(stop)) => return Ok(stop),
                Err(fault) => return Err(self.locate(fault, thread)),
            }
        }
    }
}

impl Execution<'_, '_> {
    fn execute(&mut self, side: &mut impl Side) -> Result<Flow, Fault> {
        use Opcode::*;
        let info = self.instr.op.info();
        match self.instr.op.code {
            Jmp | Br => return self.branch().map(Flow::To),
            Guard => return self.guard(),
            Call => return self.call(),
            Ret => return self.ret(),
            Speculate => self.speculate(),
            Commit => self.commit(),
            Const => self.constant(),
            Id | Specialize | Set | Get | Undef => self.copy(),
            Phi => self.phi(),
            Select => self.select(),
            Load | AtomicLoad => self.load(),
            Store | AtomicStore => self.store(),
            Atomic | AtomicCas => self.atomic(),
            Ptradd => self.ptradd(),
            Ptrcast | Inttoptr => self.cast_to_pointer(),
            MemCopy => self.copy_elements(),
            MemFill => self.fill_elements(),
            AllocPrivate => self.allocate_private(side),
            Print => self.print(),
            Printf => self.printf(side),
            Assert => self.assert(),
            Trap | Unsupported => Err(self.stopped()),
            Fence => {
                self.engine
                    .memory
                    .races
                    .iter_mut()
                    .for_each(|races| races.order.fence(self.thread.item as usize, self.instr.op));
                Ok(())
            }
            Nop => Ok(()),
            _ if info.effect == Effect::Marker => Ok(()),
            _ if info.library => {
                let (op, ty) = (self.instr.op, self.instr.ty);
                Err(Fault::new(format!("the device library has no `{op}` for `{ty}`")))
            }
            _ if step::is_arithmetic(self.instr) => self.arithmetic(),
            _ => return side.execute(self),
        }?;
        Ok(Flow::Next)
    }
}
