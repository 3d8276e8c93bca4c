//! Making, copying and freeing arrays on the host and on the device.

use super::Host;
use crate::engine::{Engine, Execution};
use crate::memory::{Array, Extent, Kind, Memory, Place};
use crate::value::Value;
use crate::{Fault, Operands};
use brilgpu_ir::format::count;
use brilgpu_ir::{DataId, Opcode};

/// Whether the program has to `free` it.
fn is_allocated(array: &Array) -> bool {
    matches!(array.kind, Kind::Heap | Kind::Buffer)
}

impl Host<'_> {
    pub(super) fn allocate(&mut self, execution: &mut Execution) -> Result<(), Fault> {
        let (size, pc) = (execution.allocation_size()?, execution.thread.pc);
        let memory = &mut *execution.engine.memory;
        let pointer = match execution.instr.op.code {
            Opcode::Alloc => memory.allocate(Kind::Heap, size, pc),
            _ => memory.adopt(Kind::Buffer, self.device.allocate(size)?, size, pc),
        };
        execution.give(pointer?)
    }

    pub(super) fn free(&mut self, execution: &mut Execution) -> Result<(), Fault> {
        let place = self.locate(execution, 0, Extent::bytes(0))?;
        let array = execution.engine.memory.array(place);
        if !is_allocated(array) {
            let kind = array.kind.name();
            return Err(execution.blame(0, format!("points to {kind}, which cannot be freed")));
        }
        if place.offset != 0 {
            let offset = count(place.offset, "byte");
            return Err(execution.blame(0, format!("is {offset} past the start of its array")));
        }
        let (base, remote) = (array.base, array.remote);
        execution.engine.memory.release(base);
        if remote { self.device.free(base) } else { Ok(()) }
    }

    pub(super) fn free_remaining(&mut self, memory: &Memory) {
        for array in memory.arrays().filter(|array| array.kind == Kind::Buffer) {
            // The run has already failed, and its own fault is the one to report.
            _ = self.device.free(array.base);
        }
    }

    pub(super) fn data_pointer(&mut self, engine: &mut Engine, id: DataId) -> Result<Value, Fault> {
        let data = &engine.module[id];
        let kind = Kind::of_data(data);
        if self.data[id].is_none() && kind != Kind::Shared {
            if data.library {
                // The library's tables are read where its code runs, so the host has a copy.
                let placed = engine.memory.place_data(engine.module, |data| data.library)?;
                for (id, &pointer) in placed.iter().filter(|(_, pointer)| pointer.is_some()) {
                    self.data[id] = pointer;
                }
            } else {
                let address = self.device.data_address(id)?;
                self.data[id] = Some(engine.memory.adopt(kind, address, data.size, 0)?);
            }
        }
        self.data[id].ok_or_else(|| Fault::new("only a kernel has shared memory"))
    }

    /// Where a pointer operand leads, on the host or on the device.
    pub(super) fn locate(
        &mut self,
        execution: &mut Execution,
        index: usize,
        extent: Extent,
    ) -> Result<Place, Fault> {
        let pointer = execution.known(index)?.value;
        if pointer.origin().is_none() && execution.engine.memory.array_of(pointer).is_none() {
            // It may have been read from the device, and point to data that the host never named.
            for (id, data) in execution.engine.module.data() {
                if !data.library && Kind::of_data(data) != Kind::Shared {
                    self.data_pointer(execution.engine, id)?;
                }
            }
        }
        execution.locate(index, extent)
    }

    pub(super) fn copy(&mut self, execution: &mut Execution) -> Result<(), Fault> {
        let extent = execution.extent(execution.instr.ty, execution.size(2, 0)?);
        if extent.count == 0 {
            return Ok(());
        }
        let (to, from) = (self.locate(execution, 0, extent)?, self.locate(execution, 1, extent)?);
        let memory = &mut *execution.engine.memory;
        let device_address = |place: Place| {
            let array = memory.array(place);
            array.remote.then_some(array.base + place.offset)
        };
        match (device_address(to), device_address(from)) {
            (None, None) => memory.copy(to, from, extent),
            (Some(to), Some(from)) => self.device.copy(to, from, extent.size()),
            (Some(to), None) => extent.pieces().try_for_each(|(start, len)| {
                let (source, offset) = (memory.contents(from), from.offset + start);
                let written = source.written(offset, len);
                self.device.write(to + start, source.bytes(offset, len), written.as_deref())
            }),
            (None, Some(from)) => extent.pieces().try_for_each(|(start, len)| {
                let mut bytes = vec![0; len as usize];
                let written = self.device.read(from + start, &mut bytes)?;
                memory.contents_mut(to).write(to.offset + start, &bytes, written.as_deref());
                Ok(())
            }),
        }
    }
}

pub(super) fn check_for_leaks(engine: &Engine) -> Result<(), Fault> {
    let mut leaks = engine.memory.arrays().filter(|array| is_allocated(array));
    let Some(first) = leaks.next() else { return Ok(()) };
    Err(Fault::leak(&engine.position(first.made_at), first.kind.name(), leaks.count() + 1))
}
