//! Runs a module's host code against a device, which is opened only if the program uses it.

use crate::{Device, Fault, Launch, Options, Output, Program};
use brilgpu_ir::{DataId, FuncId, Geometry, Limits, Module, Vendor};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub struct Host {
    module: Arc<Module>,
    device_name: String,
    options: Options,
    opened: Option<Opened>,
    times: BTreeMap<FuncId, KernelTime>,
}

struct Opened {
    device: Arc<dyn Device>,
    program: Box<dyn Program>,
}

/// The totals for one kernel.
#[derive(Clone, Copy, Debug, Default)]
pub struct KernelTime {
    pub launches: u64,
    pub compiling: Duration,
    pub running: Duration,
}

impl Host {
    pub fn new(module: Arc<Module>, device_name: &str, options: Options) -> Self {
        Self {
            module,
            device_name: device_name.to_owned(),
            options,
            opened: None,
            times: BTreeMap::new(),
        }
    }

    /// Runs `@main`, and returns how many instructions the host executed.
    pub fn run_main(&mut self, args: &[String], out: Output) -> Result<u64, Fault> {
        brilgpu_interp::run_main(&self.module.clone(), args, self, out)
    }

    pub fn times(&self) -> &BTreeMap<FuncId, KernelTime> {
        &self.times
    }

    fn open(&mut self) -> Result<&Opened, Fault> {
        let opened = match self.opened.take() {
            Some(opened) => opened,
            None => {
                let device = crate::open(&self.device_name, &self.options)?;
                Opened { program: device.clone().load(self.module.clone())?, device }
            }
        };
        Ok(self.opened.insert(opened))
    }

    fn device(&mut self) -> Result<&dyn Device, Fault> {
        Ok(&*self.open()?.device)
    }
}

impl brilgpu_interp::Device for Host {
    fn vendor(&mut self) -> Result<Vendor, Fault> {
        Ok(self.device()?.vendor())
    }

    fn limits(&mut self) -> Result<Limits, Fault> {
        Ok(self.device()?.limits())
    }

    fn allocate(&mut self, bytes: u64) -> Result<u64, Fault> {
        self.device()?.allocate(bytes)
    }

    fn free(&mut self, address: u64) -> Result<(), Fault> {
        self.device()?.free(address)
    }

    fn write(&mut self, address: u64, bytes: &[u8], written: Option<&[bool]>) -> Result<(), Fault> {
        self.device()?.write(address, bytes, written)
    }

    fn read(&mut self, address: u64, bytes: &mut [u8]) -> Result<Option<Vec<bool>>, Fault> {
        self.device()?.read(address, bytes)
    }

    fn copy(&mut self, to: u64, from: u64, bytes: u64) -> Result<(), Fault> {
        self.device()?.copy(to, from, bytes)
    }

    fn data_address(&mut self, data: DataId) -> Result<u64, Fault> {
        self.open()?.program.data_address(data)
    }

    fn launch(
        &mut self,
        kernel: FuncId,
        geometry: &Geometry,
        args: &[u64],
        out: Output,
    ) -> Result<(), Fault> {
        let (program, launch) =
            (&self.open()?.program, Launch { kernel, geometry: *geometry, args });
        let start = Instant::now();
        program.prepare(&launch)?;
        let ready = Instant::now();
        program.run(&launch, out)?;
        let time = self.times.entry(kernel).or_default();
        time.running += ready.elapsed();
        time.compiling += ready - start;
        time.launches += 1;
        Ok(())
    }

    /// Launches on `cpu` and `interp` have ended when they return.
    fn sync(&mut self) -> Result<(), Fault> {
        Ok(())
    }
}
