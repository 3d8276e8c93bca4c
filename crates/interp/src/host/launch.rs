//! Turns a `launch` instruction into a request that a device can trust.

use super::Host;
use crate::Fault;
use crate::engine::Execution;
use crate::memory::Extent;
use brilgpu_ir::{FuncId, Geometry, KernelParam, Space};

impl Host<'_> {
    pub(super) fn launch(&mut self, execution: &mut Execution, id: FuncId) -> Result<(), Fault> {
        let geometry = geometry(execution)?;
        let kernel = execution.engine.module[id].kernel().expect("only a kernel can be launched");
        let operands = (execution.instr.op.launch_sizes()..).zip(&kernel.params);
        let args = operands.map(|(index, param)| self.argument(execution, index, param));
        let args = args.collect::<Result<Vec<_>, _>>()?;
        self.busy = true;
        self.device.launch(id, &geometry, &args, execution.engine.out)
    }

    fn argument(
        &mut self,
        execution: &mut Execution,
        index: usize,
        param: &KernelParam,
    ) -> Result<u64, Fault> {
        if param.ty.space() == Some(Space::Shared) {
            return execution.size(index, 0);
        }
        let given = execution.known(index)?;
        if given.ty.mentions_any() || !given.ty.passes_for(param.ty.in_space(Space::Generic)) {
            return Err(execution.wrong_type(index, given.ty));
        }
        let is_null = given.value.bits == 0 && given.value.origin().is_none();
        if let Some(element) = param.ty.pointee().filter(|_| !is_null) {
            let align = param.pointee_align.unwrap_or(1);
            let extent = Extent { element_size: element.size(), count: 0, align };
            let place = self.locate(execution, index, extent)?;
            if !execution.engine.memory.array(place).remote {
                let fault =
                    execution.blame(index, "points to host memory, which a kernel cannot reach");
                return Err(fault.note("`copy` it to memory from `alloc.device`"));
            }
        }
        Ok(given.value.bits)
    }
}

fn geometry(execution: &Execution) -> Result<Geometry, Fault> {
    let op = execution.instr.op;
    let mut geometry = Geometry { axes: op.axes() as u64, ..Geometry::new([1; 3], [1; 3]) };
    for axis in 0..op.axes() {
        geometry.groups[axis] = execution.size(axis, 0)?;
        geometry.items[axis] = execution.size(op.axes() + axis, 0)?;
        if op.offset {
            geometry.offset[axis] = execution.size(2 * op.axes() + axis, 0)?;
        }
    }
    if op.dynamic {
        geometry.dynamic_shared_bytes = execution.size(op.launch_sizes() - 1, 0)?;
    }
    Ok(geometry)
}
