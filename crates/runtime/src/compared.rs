//! A device whose every launch is also interpreted, and held to the interpreter's results.

use crate::device::lock;
use crate::{Device, DeviceName, Fault, Launch, Options, Program, Ready};
use brilgpu_interp::{Checks, Comparison, Region};
use brilgpu_ir::{DataId, Limits, Module, Space, Vendor};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

pub struct Compared {
    device: Arc<dyn Device>,
    /// Each live buffer's size, by its address.
    buffers: Mutex<BTreeMap<u64, u64>>,
    checks: Checks,
    tolerance: f64,
}

impl Compared {
    pub fn new(device: Arc<dyn Device>, options: &Options, tolerance: f64) -> Self {
        Self { device, buffers: Mutex::default(), checks: options.checks, tolerance }
    }
}

impl Device for Compared {
    fn name(&self) -> DeviceName {
        self.device.name()
    }

    fn description(&self) -> String {
        self.device.description()
    }

    fn vendor(&self) -> Vendor {
        self.device.vendor()
    }

    fn limits(&self) -> Limits {
        self.device.limits()
    }

    fn allocate(&self, bytes: u64) -> Result<u64, Fault> {
        self.device
            .allocate(bytes)
            .inspect(|&address| _ = lock(&self.buffers).insert(address, bytes))
    }

    fn free(&self, address: u64) -> Result<(), Fault> {
        lock(&self.buffers).remove(&address);
        self.device.free(address)
    }

    fn write(&self, address: u64, bytes: &[u8], written: Option<&[bool]>) -> Result<(), Fault> {
        self.device.write(address, bytes, written)
    }

    fn read(&self, address: u64, bytes: &mut [u8]) -> Result<Option<Vec<bool>>, Fault> {
        self.device.read(address, bytes)
    }

    fn copy(&self, to: u64, from: u64, bytes: u64) -> Result<(), Fault> {
        self.device.copy(to, from, bytes)
    }

    fn sync(&self) -> Result<(), Fault> {
        self.device.sync()
    }

    fn load(self: Arc<Self>, module: Arc<Module>) -> Result<Box<dyn Program>, Fault> {
        Ok(Box::new(ComparedProgram {
            program: self.device.clone().load(module.clone())?,
            module,
            on: self,
        }))
    }
}

struct ComparedProgram {
    program: Box<dyn Program>,
    module: Arc<Module>,
    on: Arc<Compared>,
}

impl ComparedProgram {
    fn regions(&self) -> Result<Vec<Region>, Fault> {
        let mut extents: Vec<_> =
            lock(&self.on.buffers).iter().map(|(&address, &size)| (address, size, None)).collect();
        for (id, data) in
            self.module.data().iter().filter(|(_, data)| data.ty.space() != Some(Space::Shared))
        {
            extents.push((self.program.data_address(id)?, data.size, Some(id)));
        }
        let read = |(address, size, data): (u64, u64, _)| {
            let mut bytes = vec![0; size as usize];
            self.on.read(address, &mut bytes).map(|_| Region { address, bytes, data })
        };
        extents.into_iter().map(read).collect()
    }
}

impl Program for ComparedProgram {
    fn data_address(&self, data: DataId) -> Result<u64, Fault> {
        self.program.data_address(data)
    }

    fn prepare<'a>(&'a self, launch: &'a Launch) -> Result<Ready<'a>, Fault> {
        let ready = self.program.prepare(launch)?;
        Ok(Box::new(move |out| {
            let (Compared { checks, tolerance, .. }, device) =
                (&*self.on, &self.on.name().to_string());
            let comparison = Comparison {
                module: &self.module,
                limits: self.on.limits(),
                checks: *checks,
                device,
                tolerance: *tolerance,
            };
            comparison.run((launch.kernel, &launch.geometry, launch.args), self.regions()?, || {
                ready(out).and_then(|()| self.regions())
            })
        }))
    }
}
