//! Turns a `launch` instruction into a request that a device can trust.

use super::Host;
use crate::engine::Execution;
use crate::memory::Extent;
use crate::{Fault, Operands};
use brilgpu_ir::{FuncId, KernelParam, Space};

impl Host<'_> {
    pub(super) fn launch(&mut self, execution: &mut Execution, id: FuncId) -> Result<(), Fault> {
        let geometry = execution.geometry()?;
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
        let has_its_type =
            !given.ty.mentions_any() && given.ty.passes_for(param.ty.in_space(Space::Generic));
        if !has_its_type && !param.reinterprets(given.ty) {
            return Err(execution.wrong_type(index, given.ty));
        }
        let is_null = given.value.bits == 0 && given.value.origin().is_none();
        if let Some(element) = given.ty.pointee().filter(|_| !is_null) {
            let element = param.ty.pointee().unwrap_or(element);
            let align = param.pointee_align.unwrap_or(1);
            let extent = Extent { element_size: element.size(), count: 0, align };
            let place = self.locate(execution, index, extent)?;
            if !execution.engine.memory.array(place).remote {
                return Err(execution.beyond_kernels(index));
            }
        }
        Ok(given.value.bits)
    }
}
