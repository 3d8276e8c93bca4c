//! Kernels: a launch, and the instructions that only a device has.
//!
//! Groups run one after another. Within one, an item runs until it waits or returns.

mod arrays;
mod findings;
mod group;
mod position;
mod repetition;
mod subgroup;

use crate::engine::{Engine, Execution, Flow, Side, Stop, Thread};
use crate::memory::{Memory, space_at};
use crate::races::{Order, Races};
use crate::value::Value;
use crate::{Fault, Operands};
use arrays::{Arrays, SharedArray};
use brilgpu_ir::format::count;
use brilgpu_ir::opcode::{self, Variant};
use brilgpu_ir::{
    DataId, Diagnostic, FaultKind, Function, Geometry, KernelParam, Limits, Opcode, Space, Target,
    Vendor,
};
use cranelift_entity::SecondaryMap;
use group::Scheduler;
use position::Grid;
use repetition::Repetition;
use std::time::{Duration, Instant};
use subgroup::{Request, State};

/// The reference device runs on the CPU, and takes the branches written for it.
pub const VENDOR: Vendor = Vendor::Cpu;

/// How far a launch has come: its kernel, the groups that are done, and their number. A launch that
/// has told any of that ends with nothing.
pub type Progress = fn(Option<(&str, u64, u64)>);

#[derive(Clone, Copy, Debug, Default)]
pub struct Checks {
    pub ignores_races: bool,
    pub progress: Option<Progress>,
}

/// Before a launch first tells its progress, and between one time and the next.
const QUIET: [Duration; 2] = [Duration::from_secs(1), Duration::from_millis(200)];
/// What an item may run while others are searched for the race that left a value unwritten.
const PAUSES_AFTER_A_FAULT: u64 = 16;

pub struct Launch<'a> {
    kernel: &'a Function,
    params: &'a [KernelParam],
    grid: Grid,
    arrays: Arrays,
    /// A pointer to each of the module's data that is not shared.
    data: &'a SecondaryMap<DataId, Option<Value>>,
    /// Left for the scheduler by an item that stops to wait.
    waiting: State,
    /// The running group's.
    arguments: Vec<Value>,
    checks: Checks,
    races: Vec<Diagnostic>,
    repetition: Repetition,
    has_failed: bool,
    /// When progress was last told, or the start, and whether it has been.
    told: (Instant, bool),
}

impl<'a> Launch<'a> {
    pub fn new(
        function: &'a Function,
        geometry: &Geometry,
        limits: &Limits,
        data: &'a SecondaryMap<DataId, Option<Value>>,
        checks: Checks,
    ) -> Result<Self, Fault> {
        let refuse = |why| refusal(function, why);
        let kernel = function.kernel().ok_or_else(|| refuse("it is not a kernel".to_owned()))?;
        limits.admit(kernel, geometry).map_err(refuse)?;
        let subgroup_size = kernel.subgroup_size.unwrap_or(limits.subgroup_size);
        if !(1..=Limits::MAX_SUBGROUP_SIZE).contains(&subgroup_size) {
            return Err(refuse(format!("a subgroup cannot have {subgroup_size} lanes")));
        }
        let (grid, arrays) = (Grid::new(*geometry, subgroup_size), Arrays::new(*limits));
        Ok(Self {
            kernel: function,
            params: &kernel.params,
            grid,
            arrays,
            data,
            waiting: State::Ready,
            arguments: Vec::new(),
            checks,
            races: Vec::new(),
            repetition: Repetition::default(),
            has_failed: false,
            told: (Instant::now(), false),
        })
    }

    /// Runs every group, with `args` as [`Device::launch`](crate::Device::launch) takes them.
    pub fn run(&mut self, engine: &mut Engine, args: &[u64]) -> Result<(), Fault> {
        if args.len() != self.params.len() {
            let (wanted, given) = (count(self.params.len() as u64, "parameter"), args.len());
            return Err(refusal(self.kernel, format!("it has {wanted}, not {given}")));
        }
        self.declare_arrays(args).map_err(|why| refusal(self.kernel, why))?;
        let (mut scheduler, Grid { geometry, subgroup_size, .. }) =
            (Scheduler::new(&self.grid), self.grid);
        let order = Order::new(geometry.group_size(), subgroup_size);
        engine.memory.races = (!self.checks.ignores_races)
            .then(|| Box::new(Races::new(order, has_finer_waits(engine))));
        let outcome = (0..geometry.group_count()).try_for_each(|group| {
            self.grid.enter_group(group);
            self.tell_progress();
            engine.memory.races.iter_mut().for_each(|races| races.order.start_group());
            let outcome = self
                .bind_arguments(engine.memory, args)
                .and_then(|()| scheduler.run_group(engine, self));
            self.describe_fresh_races(engine);
            self.arrays.end_group(engine.memory);
            outcome
        });
        self.checks.progress.filter(|_| self.told.1).inspect(|tell| tell(None));
        self.conclude(outcome)
    }

    fn tell_progress(&mut self) {
        if let Some(tell) = self.checks.progress
            && self.told.0.elapsed() > QUIET[usize::from(self.told.1)]
        {
            tell(Some((
                &self.kernel.name,
                self.grid.group_number,
                self.grid.geometry.group_count(),
            )));
            self.told = (Instant::now(), true);
        }
    }

    /// Counts the shared memory whose size the launch gives.
    fn declare_arrays(&mut self, args: &[u64]) -> Result<(), String> {
        self.arrays.declare(SharedArray::Dynamic, self.grid.geometry.dynamic_shared_bytes)?;
        for (index, (param, &count)) in self.params.iter().zip(args).enumerate() {
            if let Some(size) = shared_size(param, count) {
                self.arrays.declare(SharedArray::Parameter(index), size)?;
            }
        }
        Ok(())
    }

    fn bind_arguments(&mut self, memory: &mut Memory, args: &[u64]) -> Result<(), Fault> {
        self.arguments.clear();
        for (index, (param, &bits)) in self.params.iter().zip(args).enumerate() {
            self.arguments.push(match shared_size(param, bits) {
                Some(size) => self.arrays.shared(memory, SharedArray::Parameter(index), size)?,
                None if param.ty.is_pointer() => memory.pointer_at(bits),
                None => Value::of(param.ty.repr().wrap(bits)),
            });
        }
        Ok(())
    }

    fn pointer(&mut self, execution: &mut Execution) -> Result<Value, Fault> {
        let (array, size) = match (execution.instr.op.code, execution.instr.target) {
            (_, Target::Data(id)) => match self.data[id] {
                Some(pointer) => return Ok(pointer),
                None => (SharedArray::Data(id), execution.engine.module[id].size),
            },
            (Opcode::AllocShared, _) => {
                (SharedArray::Instruction(execution.thread.pc), execution.allocation_size()?)
            }
            _ => (SharedArray::Dynamic, self.grid.geometry.dynamic_shared_bytes),
        };
        self.arrays.shared(execution.engine.memory, array, size)
    }
}

/// Whether anything but a barrier may order two items.
fn has_finer_waits(engine: &Engine) -> bool {
    let mut instrs =
        engine.program.routines.iter().flat_map(|routine| engine.module[routine.function].instrs());
    instrs.any(|instr| match instr.op.code {
        Opcode::SubgroupBarrier | Opcode::Fence => true,
        code => code.info().family.name == "atomic" && instr.op.order != opcode::Order::Relaxed,
    })
}

fn endless_wait() -> Fault {
    Fault::new("this loop waits for something that can never happen")
        .of_kind(FaultKind::EndlessWait)
        .note("an item may wait for its own group only at a barrier, and for another only if that has started")
}

/// The bytes that a `ptr.shared` parameter gets for this element count.
fn shared_size(param: &KernelParam, count: u64) -> Option<u64> {
    let element = param.ty.pointee().filter(|_| param.ty.space() == Some(Space::Shared))?;
    Some(count.saturating_mul(element.size()))
}

fn refusal(kernel: &Function, why: String) -> Fault {
    Fault::new(format!("cannot launch `@{}`: {why}", kernel.name))
}

impl Side for Launch<'_> {
    fn execute(&mut self, execution: &mut Execution) -> Result<Flow, Fault> {
        use Opcode::*;
        let (op, item) = (execution.instr.op, execution.thread.item);
        match op.code {
            Barrier | JointBarrier => {
                let joint = (op.code == JointBarrier).then(|| execution.size(0, 1)).transpose()?;
                self.waiting = State::AtBarrier { joint };
                return Ok(Flow::Stop(Stop::Waiting));
            }
            SubgroupBarrier | SubgroupShuffle | SubgroupBallot | SubgroupActive => {
                self.waiting =
                    State::AtSubgroupOperation(Request::read(execution, self.grid.lane(item))?);
                return Ok(Flow::Stop(Stop::Waiting));
            }
            AllocShared | SharedDynamic | Address => {
                self.pointer(execution).and_then(|pointer| execution.give(pointer))
            }
            InSpace => {
                let pointer = execution.operand(0)?.value;
                let answer = Value::of((space_at(pointer.bits) == Some(op.space())).into());
                execution.give(if pointer.is_known() { answer } else { Value::unknown(1) })
            }
            TargetIs => execution.give_bits((op.variant == Variant::Vendor(VENDOR)).into()),
            _ => match self.grid.answer(op, item) {
                Some(bits) => execution.give_bits(bits),
                None => Err(Fault::new(format!("`{op}` can run only on the host"))),
            },
        }?;
        Ok(Flow::Next)
    }

    fn pause(&mut self, engine: &Engine, thread: &Thread, pauses: u64) -> Result<(), Fault> {
        if pauses == 0 {
            self.repetition = Repetition::default();
        }
        self.tell_progress();
        let is_stuck = self.repetition.is_found(engine.memory.changes, [thread].into_iter());
        if is_stuck || self.has_failed && pauses == PAUSES_AFTER_A_FAULT {
            Err(endless_wait())
        } else {
            Ok(())
        }
    }

    fn admit_private(&mut self, thread: &Thread, size: u64, total: u64) -> Result<(), Fault> {
        self.arrays.admit_private(thread, size, total)
    }
}
