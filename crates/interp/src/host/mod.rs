//! Host code: `@main`, and the instructions that only the host has.
//!
//! The host keeps a record of every device array that it can point to, at the device's own
//! address. So it checks bounds and lifetimes itself, and a device need check nothing.

mod arguments;
mod arrays;
mod launch;

pub use arguments::{find_main, parse_arguments, parse_value};

use crate::engine::{Engine, Execution, Flow, Program, Side, Thread};
use crate::limits::MAX_STACK_BYTES;
use crate::memory::{Extent, Memory};
use crate::value::Value;
use crate::{Device, Fault};
use brilgpu_ir::{DataId, Module, Op, Opcode, Target};
use cranelift_entity::SecondaryMap;
use std::io::Write;
use std::time::Instant;

/// Runs `@main`, and gives the number of host instructions that it executed.
///
/// However it ends, the device memory that the program allocated has been freed.
pub fn run_main(
    module: &Module,
    args: &[String],
    device: &mut dyn Device,
    out: &mut (dyn Write + Send),
) -> Result<u64, Fault> {
    let main = find_main(module)?;
    let args = Vec::from_iter(parse_arguments(&module[main], args)?.into_iter().map(Value::of));
    let (program, mut memory) = (Program::new(module, main), Memory::host());
    let mut engine = Engine::new(module, &program, &mut memory, out);
    let mut host = Host { device, data: SecondaryMap::new(), started: Instant::now(), busy: false };
    let mut thread = Thread::default();
    thread.start(&program, 0, &args);
    let outcome = engine.run(&mut thread, &mut host).and_then(|_| host.finish(&engine));
    host.free_remaining(engine.memory);
    outcome.map(|()| engine.executed)
}

struct Host<'d> {
    device: &'d mut dyn Device,
    /// A pointer to each of the module's data that has been asked for.
    data: SecondaryMap<DataId, Option<Value>>,
    started: Instant,
    /// A launch may still be running.
    busy: bool,
}

impl Host<'_> {
    fn sync(&mut self) -> Result<(), Fault> {
        if std::mem::take(&mut self.busy) { self.device.sync() } else { Ok(()) }
    }

    fn finish(&mut self, engine: &Engine) -> Result<(), Fault> {
        self.sync()?;
        arrays::check_for_leaks(engine)
    }

    /// The bits of a question about the device or the time.
    fn answer(&mut self, op: Op) -> Result<u64, Fault> {
        match op.code {
            Opcode::Clock => Ok(self.started.elapsed().as_secs_f64().to_bits()),
            _ => self.device.answer(op),
        }
    }
}

impl Side for Host<'_> {
    fn execute(&mut self, execution: &mut Execution) -> Result<Flow, Fault> {
        match (execution.instr.op.code, execution.instr.target) {
            (Opcode::Alloc | Opcode::AllocDevice, _) => self.allocate(execution),
            (Opcode::Free, _) => self.free(execution),
            (Opcode::Copy, _) => self.copy(execution),
            (Opcode::Address, Target::Data(data)) => {
                self.data_pointer(execution.engine, data).and_then(|data| execution.give(data))
            }
            (Opcode::Launch, Target::Func(kernel)) => self.launch(execution, kernel),
            (Opcode::Sync, _) => self.sync(),
            _ => self.answer(execution.instr.op).and_then(|bits| execution.give_bits(bits)),
        }?;
        Ok(Flow::Next)
    }

    fn string(
        &mut self,
        execution: &Execution,
        index: usize,
        most: usize,
    ) -> Result<Vec<u8>, Fault> {
        let place = execution.locate(index, Extent::bytes(1))?;
        match execution.engine.memory.array(place) {
            array if array.remote => {
                self.device.string(array.base + place.offset, array.size - place.offset, most)
            }
            _ => execution.string(index, most),
        }
    }

    fn admit_private(&mut self, _: &Thread, _: u64, total: u64) -> Result<(), Fault> {
        if total > MAX_STACK_BYTES {
            let fault = Fault::new(format!("stack overflow: private arrays need {total} bytes"));
            return Err(fault.note(format!("the limit is {} GiB", MAX_STACK_BYTES >> 30)));
        }
        Ok(())
    }
}
