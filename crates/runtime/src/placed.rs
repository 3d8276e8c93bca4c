//! A module on a device that compiles its kernels: its data, and what each launch makes known.

use crate::{Buffer, Device, Fault, Launch};
use brilgpu_ir::{DataId, Kernel, KernelParam, Module, Primitive, Space, Type};
use brilgpu_passes::gpu::DataLayout;
use brilgpu_passes::{Known, SMALL_BUFFER_BYTES, WIDE_ALIGN};
use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

pub(crate) struct Placed {
    /// With the device library standing in for what the device lacks.
    pub module: Arc<Module>,
    device: Arc<dyn Device>,
    layout: DataLayout,
    data: Buffer,
}

impl Placed {
    pub fn new(
        device: Arc<dyn Device>,
        module: Arc<Module>,
        lacks: impl Fn(Primitive) -> bool,
    ) -> Result<Self, Fault> {
        let module = match brilgpu_builtins::emulate(&module, lacks) {
            Cow::Owned(changed) => Arc::new(changed),
            Cow::Borrowed(_) => module,
        };
        let layout = DataLayout::new(&module);
        let data = Buffer::new(&device, layout.size + layout.align)?;
        let placed = Self { module, device, layout, data };
        placed.device.write(placed.data_start(), &placed.initial_data()?, None)?;
        Ok(placed)
    }

    fn initial_data(&self) -> Result<Vec<u8>, Fault> {
        let mut image = vec![0; self.layout.size as usize];
        for (id, data) in self.module.data() {
            let Some(start) = self.layout.offset(id) else { continue };
            let own = &mut image[start as usize..];
            own[..data.bytes.len()].copy_from_slice(&data.bytes);
            for relocation in &data.relocations {
                let target = self.data_address(relocation.target)?;
                let pointer = target.wrapping_add_signed(relocation.addend).to_le_bytes();
                own[relocation.offset as usize..][..pointer.len()].copy_from_slice(&pointer);
            }
        }
        Ok(image)
    }

    pub fn data_start(&self) -> u64 {
        self.data.address().next_multiple_of(self.layout.align)
    }

    pub fn data_address(&self, data: DataId) -> Result<u64, Fault> {
        let offset = self.layout.offset(data).ok_or_else(|| {
            Fault::new(format!("`@{}` is shared, so only a group has it", self.module[data].name))
        })?;
        Ok(self.data_start() + offset)
    }

    pub fn refusal(&self, launch: &Launch, why: String) -> Fault {
        Fault::new(format!("cannot launch `@{}`: {why}", self.module[launch.kernel].name))
    }

    /// Checks the launch against the kernel and the device's limits.
    pub fn admit(&self, launch: &Launch) -> Result<&Kernel, Fault> {
        let count = launch.args.len();
        let kernel = self.module[launch.kernel].kernel().filter(|k| k.params.len() == count);
        let admitted = match kernel {
            Some(kernel) => self.device.limits().admit(kernel, &launch.geometry).map(|()| kernel),
            None => Err(format!("it is not a kernel of {count} parameters")),
        };
        admitted.map_err(|why| self.refusal(launch, why))
    }

    /// All that the launch makes known, but of its numbers only those that the kernel specializes on.
    pub fn known(
        &self,
        launch: &Launch,
        kernel: &Kernel,
        own_around: impl Fn(u64) -> Option<Range<u64>>,
    ) -> Known {
        let allocation_around = |address| {
            let holds_it = |range: &&Range<u64>| range.start <= address && address <= range.end;
            own_around(address).or_else(|| launch.borrowed.iter().rfind(holds_it).cloned())
        };
        let (geometry, args) = (&launch.geometry, || launch.args.iter().copied().enumerate());
        // If a buffer comes as an integer, an untyped null may be the offset that is added to it.
        let hides_a_buffer = args().any(|(index, bits)| {
            let KernelParam { ty, untyped, .. } = kernel.params[index];
            untyped && ty == Type::INT && allocation_around(bits).is_some()
        });
        let is_buffer = |&(index, address): &(usize, u64)| {
            let KernelParam { ty, untyped, .. } = kernel.params[index];
            let leads_nowhere = address == 0 && !(untyped && hides_a_buffer);
            !leads_nowhere && ty.space().is_some_and(|space| space != Space::Shared)
        };
        let buffers: Vec<_> =
            args().filter(is_buffer).map(|(index, at)| (index, allocation_around(at))).collect();
        let all = |test: &dyn Fn(&Range<u64>) -> bool| {
            buffers.iter().all(|(_, allocation)| allocation.as_ref().is_some_and(test))
        };
        let mut sharers: Vec<usize> = (0..launch.args.len()).collect();
        for (index, allocation) in &buffers {
            let first = buffers.iter().find(|(_, other)| other == allocation);
            sharers[*index] = first.map_or(*index, |&(first, _)| first);
        }
        let aligned = args().filter(is_buffer).filter(|(_, at)| at.is_multiple_of(WIDE_ALIGN));
        Known {
            vendor: self.device.vendor(),
            level: Default::default(),
            group_size: Some(geometry.items),
            subgroup_size: kernel.subgroup_size.or(Some(self.device.limits().subgroup_size)),
            args: args().filter(|&(index, _)| kernel.params[index].specialized).collect(),
            axes: Some(geometry.axes),
            zero_offset: geometry.offset == [0; 3],
            small_grid: geometry.global_size().iter().all(|&items| items <= i32::MAX as u64),
            small_buffers: self.layout.size <= SMALL_BUFFER_BYTES
                && all(&|buffer| buffer.end - buffer.start <= SMALL_BUFFER_BYTES),
            aligned: aligned.map(|(index, _)| index).collect(),
            counts: Vec::new(),
            allocations: all(&|buffer| buffer.start != self.data.address()).then_some(sharers),
        }
    }
}
