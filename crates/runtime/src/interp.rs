//! The `interp` device: the reference interpreter, behind the trait of every device.

use crate::device::lock;
use crate::{Device, DeviceName, Fault, Launch, Options, Program, Ready};
use brilgpu_interp::{DeviceMemory, LoadedModule, ReferenceDevice};
use brilgpu_ir::{DataId, Limits, Module, Vendor};
use std::sync::{Arc, Mutex};

pub(crate) struct Interp {
    memory: Mutex<DeviceMemory>,
    limits: Limits,
}

impl Interp {
    pub fn new(options: &Options) -> Self {
        Self {
            memory: Mutex::new(DeviceMemory::new(options.checks)),
            limits: options.host_limits(1),
        }
    }
}

impl Device for Interp {
    fn name(&self) -> DeviceName {
        DeviceName::Interp
    }

    fn description(&self) -> String {
        "the reference interpreter, which checks every access".to_owned()
    }

    fn vendor(&self) -> Vendor {
        ReferenceDevice::VENDOR
    }

    fn limits(&self) -> Limits {
        self.limits
    }

    fn allocate(&self, bytes: u64) -> Result<u64, Fault> {
        lock(&self.memory).allocate(bytes)
    }

    fn free(&self, address: u64) -> Result<(), Fault> {
        lock(&self.memory).free(address)
    }

    fn write(&self, address: u64, bytes: &[u8], written: Option<&[bool]>) -> Result<(), Fault> {
        lock(&self.memory).write(address, bytes, written)
    }

    fn read(&self, address: u64, bytes: &mut [u8]) -> Result<Option<Vec<bool>>, Fault> {
        lock(&self.memory).read(address, bytes)
    }

    fn copy(&self, to: u64, from: u64, bytes: u64) -> Result<(), Fault> {
        lock(&self.memory).copy(to, from, bytes)
    }

    fn load(self: Arc<Self>, module: Arc<Module>) -> Result<Box<dyn Program>, Fault> {
        let loaded = LoadedModule::load(module.clone(), &mut lock(&self.memory))?;
        Ok(Box::new(Interpreted { device: self, module, loaded }))
    }
}

struct Interpreted {
    device: Arc<Interp>,
    module: Arc<Module>,
    loaded: LoadedModule,
}

impl Program for Interpreted {
    fn data_address(&self, data: DataId) -> Result<u64, Fault> {
        self.loaded.data_address(data)
    }

    fn prepare<'a>(&'a self, launch: &'a Launch) -> Result<Ready<'a>, Fault> {
        let (Interp { memory, limits }, Launch { kernel, geometry, args, .. }) =
            (&*self.device, launch);
        self.module.require_supported(*kernel)?;
        Ok(Box::new(|out| {
            self.loaded.launch(&mut lock(memory), limits, *kernel, geometry, args, out)
        }))
    }
}

impl Drop for Interpreted {
    fn drop(&mut self) {
        self.loaded.unload(&mut lock(&self.device.memory));
    }
}
