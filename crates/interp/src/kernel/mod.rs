//! Kernels: a launch, and the instructions that only a device has.
//!
//! Groups run one after another. Within one, an item runs until it waits or returns.

mod arrays;
mod group;
mod position;
mod subgroup;

use crate::engine::{Engine, Execution, Flow, Side, Stop, Thread};
use crate::fault::count;
use crate::memory::{Memory, space_at};
use crate::value::Value;
use crate::{Fault, Operands};
use arrays::{Arrays, SharedArray};
use brilgpu_ir::opcode::Variant;
use brilgpu_ir::{DataId, Function, Geometry, KernelParam, Limits, Opcode, Space, Target, Vendor};
use cranelift_entity::SecondaryMap;
use group::Scheduler;
use position::Grid;
use subgroup::{Request, State};

/// The reference device runs on the CPU, and takes the branches written for it.
pub const VENDOR: Vendor = Vendor::Cpu;

pub struct Launch<'a> {
    kernel: &'a Function,
    params: &'a [KernelParam],
    grid: Grid,
    arrays: Arrays,
    /// A pointer to each of the module's data that is not shared.
    data: &'a SecondaryMap<DataId, Option<Value>>,
    /// Left for the scheduler by an item that stops to wait.
    waiting: State,
}

impl<'a> Launch<'a> {
    pub fn new(
        function: &'a Function,
        geometry: &Geometry,
        limits: &Limits,
        data: &'a SecondaryMap<DataId, Option<Value>>,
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
        })
    }

    /// Runs every group, with `args` as [`Device::launch`](crate::Device::launch) takes them.
    pub fn run(mut self, engine: &mut Engine, args: &[u64]) -> Result<(), Fault> {
        if args.len() != self.params.len() {
            let (wanted, given) = (count(self.params.len() as u64, "parameter"), args.len());
            return Err(refusal(self.kernel, format!("it has {wanted}, not {given}")));
        }
        self.declare_arrays(args).map_err(|why| refusal(self.kernel, why))?;
        let mut scheduler = Scheduler::new(&self.grid);
        let mut values = Vec::new();
        for group in 0..self.grid.geometry.group_count() {
            self.grid.enter_group(group);
            let outcome = self.bind_arguments(engine.memory, args, &mut values);
            let outcome = outcome.and_then(|()| scheduler.run_group(engine, &mut self, &values));
            self.arrays.end_group(engine.memory);
            outcome?;
        }
        Ok(())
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

    fn bind_arguments(
        &mut self,
        memory: &mut Memory,
        args: &[u64],
        values: &mut Vec<Value>,
    ) -> Result<(), Fault> {
        values.clear();
        for (index, (param, &bits)) in self.params.iter().zip(args).enumerate() {
            values.push(match shared_size(param, bits) {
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

    /// Adds to a fault which item met it.
    fn attribute(&self, fault: Fault, item: u32) -> Fault {
        let Grid { geometry, group_number, .. } = &self.grid;
        fault.note(geometry.describe_place(&self.kernel.name, *group_number, item.into()))
    }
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

    fn admit_private(&mut self, thread: &Thread, size: u64, total: u64) -> Result<(), Fault> {
        self.arrays.admit_private(thread, size, total)
    }
}
