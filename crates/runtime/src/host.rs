//! Runs a module's host code against a device, which is opened only if the program uses it.

use crate::{Device, DeviceName, Fault, Launch, Options, Output, Program, timed};
use brilgpu_ir::{DataId, FuncId, Geometry, Limits, Module, Vendor};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub struct Host {
    module: Arc<Module>,
    open_device: Box<dyn Fn() -> Result<Arc<dyn Device>, Fault> + Send>,
    opened: Option<Opened>,
    times: Option<BTreeMap<FuncId, KernelTime>>,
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
    pub fn new(module: Arc<Module>, device_name: Option<DeviceName>, options: Options) -> Self {
        Self::opening(module, move || crate::open(device_name.as_ref(), &options))
    }

    pub fn opening(
        module: Arc<Module>,
        open: impl Fn() -> Result<Arc<dyn Device>, Fault> + Send + 'static,
    ) -> Self {
        Self { module, open_device: Box::new(open), opened: None, times: None }
    }

    pub fn on(device: Arc<dyn Device>, module: Arc<Module>) -> Self {
        Self::opening(module, move || Ok(device.clone()))
    }

    /// Runs `@main`, and returns how many instructions the host executed.
    pub fn run_main(&mut self, args: &[String], out: Output) -> Result<u64, Fault> {
        brilgpu_interp::run_main(&self.module.clone(), args, self, out)
    }

    /// From now on waits for each launch, to time it.
    pub fn time_launches(&mut self) {
        self.times = Some(BTreeMap::new());
    }

    pub fn times(&self) -> impl Iterator<Item = (&FuncId, &KernelTime)> {
        self.times.iter().flatten()
    }

    fn open(&mut self) -> Result<&Opened, Fault> {
        let opened = match self.opened.take() {
            Some(opened) => opened,
            None => {
                let device = (self.open_device)()?;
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
        let (is_timed, launch) =
            (self.times.is_some(), Launch { kernel, geometry: *geometry, args, borrowed: &[] });
        let Opened { device, program } = self.open()?;
        if !is_timed {
            return program.prepare(&launch)?(out);
        }
        let start = Instant::now();
        let ready = program.prepare(&launch)?;
        let compiling = start.elapsed();
        let running = timed(ready, &**device, out)?;
        let time = self.times.get_or_insert_default().entry(kernel).or_default();
        time.running += running;
        time.compiling += compiling;
        time.launches += 1;
        Ok(())
    }

    fn sync(&mut self) -> Result<(), Fault> {
        self.device()?.sync()
    }
}
