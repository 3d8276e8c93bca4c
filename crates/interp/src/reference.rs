//! The reference device, whose kernels are interpreted with every check.
//!
//! Its [`DeviceMemory`] outlives modules, and each [`LoadedModule`] keeps its data there.
//! [`ReferenceDevice`] is one of each, ready for [`run_main`](crate::run_main).

use crate::engine::{Engine, Program};
use crate::kernel::{self, Launch};
use crate::memory::{Extent, Kind, Memory, Place};
use crate::value::Value;
use crate::{Checks, Device, Fault};
use brilgpu_ir::{DataId, FuncId, Geometry, Limits, Module, Vendor};
use cranelift_entity::{PrimaryMap, SecondaryMap};
use std::io::Write;
use std::sync::{Arc, OnceLock};

/// Its methods mean what those of [`Device`] do, but check their ranges themselves.
pub struct DeviceMemory(Memory, Checks);

impl Default for DeviceMemory {
    fn default() -> Self {
        Self::new(Checks::default())
    }
}

impl DeviceMemory {
    pub fn new(checks: Checks) -> Self {
        Self(Memory::device(), checks)
    }

    pub fn allocate(&mut self, bytes: u64) -> Result<u64, Fault> {
        self.0.allocate(Kind::Buffer, bytes, 0).map(|pointer| pointer.bits)
    }

    pub fn free(&mut self, address: u64) -> Result<(), Fault> {
        let place = self.locate(address, 0)?;
        if place.offset != 0 || self.0.array(place).kind != Kind::Buffer {
            return Err(Fault::new(format!("no allocation starts at {address:#x}")));
        }
        self.0.release(address);
        Ok(())
    }

    pub fn write(
        &mut self,
        address: u64,
        bytes: &[u8],
        written: Option<&[bool]>,
    ) -> Result<(), Fault> {
        let place = self.locate(address, bytes.len() as u64)?;
        self.0.contents_mut(place).write(place.offset, bytes, written);
        Ok(())
    }

    pub fn read(&self, address: u64, bytes: &mut [u8]) -> Result<Option<Vec<bool>>, Fault> {
        let len = bytes.len() as u64;
        let place = self.locate(address, len)?;
        let contents = self.0.contents(place);
        bytes.copy_from_slice(contents.bytes(place.offset, len));
        Ok(contents.written(place.offset, len))
    }

    pub fn copy(&mut self, to: u64, from: u64, bytes: u64) -> Result<(), Fault> {
        self.0.copy(self.locate(to, bytes)?, self.locate(from, bytes)?, Extent::bytes(bytes))
    }

    fn locate(&self, address: u64, bytes: u64) -> Result<Place, Fault> {
        let place = self.0.locate(Value::of(address), Extent::bytes(bytes));
        place.map_err(|misuse| {
            Fault::new(format!("a device pointer {}", misuse.why)).of_kind(misuse.kind)
        })
    }
}

/// A module with its data placed. Every method must be given the memory that it was loaded into.
pub struct LoadedModule {
    module: Arc<Module>,
    data: SecondaryMap<DataId, Option<Value>>,
    /// Each kernel is laid out at its first launch.
    programs: PrimaryMap<FuncId, OnceLock<Program>>,
}

impl LoadedModule {
    pub fn load(module: Arc<Module>, memory: &mut DeviceMemory) -> Result<Self, Fault> {
        let data = memory.0.place_data(&module, |_| true)?;
        let programs = module.functions().keys().map(|_| OnceLock::new()).collect();
        Ok(Self { module, data, programs })
    }

    /// Frees the module's data.
    pub fn unload(&mut self, memory: &mut DeviceMemory) {
        let placed = std::mem::take(&mut self.data);
        placed.values().flatten().for_each(|pointer| memory.0.release(pointer.bits));
    }

    pub fn data_address(&self, data: DataId) -> Result<u64, Fault> {
        self.data[data].map(|pointer| pointer.bits).ok_or_else(|| {
            Fault::new(format!("`@{}` is shared, so only a group has it", self.module[data].name))
        })
    }

    /// Admits a launch and runs it to its end. Subgroups have the size that the kernel requires,
    /// or else that of `limits`.
    pub fn launch(
        &self,
        memory: &mut DeviceMemory,
        limits: &Limits,
        kernel: FuncId,
        geometry: &Geometry,
        args: &[u64],
        out: &mut (dyn Write + Send),
    ) -> Result<(), Fault> {
        let mut launch = Launch::new(&self.module[kernel], geometry, limits, &self.data, memory.1)?;
        let program = self.programs[kernel].get_or_init(|| Program::new(&self.module, kernel));
        let outcome = launch.run(&mut Engine::new(&self.module, program, &mut memory.0, out), args);
        memory.0.races = None;
        outcome
    }
}

pub struct ReferenceDevice {
    memory: DeviceMemory,
    module: LoadedModule,
    limits: Limits,
}

impl ReferenceDevice {
    /// What `target.is` reports in an interpreted kernel.
    pub const VENDOR: Vendor = kernel::VENDOR;

    pub fn new(module: Arc<Module>, limits: Limits) -> Result<Self, Fault> {
        let mut memory = DeviceMemory::default();
        let module = LoadedModule::load(module, &mut memory)?;
        Ok(Self { memory, module, limits })
    }
}

impl Device for ReferenceDevice {
    fn vendor(&mut self) -> Result<Vendor, Fault> {
        Ok(Self::VENDOR)
    }

    fn limits(&mut self) -> Result<Limits, Fault> {
        Ok(self.limits)
    }

    fn allocate(&mut self, bytes: u64) -> Result<u64, Fault> {
        self.memory.allocate(bytes)
    }

    fn free(&mut self, address: u64) -> Result<(), Fault> {
        self.memory.free(address)
    }

    fn write(&mut self, address: u64, bytes: &[u8], written: Option<&[bool]>) -> Result<(), Fault> {
        self.memory.write(address, bytes, written)
    }

    fn read(&mut self, address: u64, bytes: &mut [u8]) -> Result<Option<Vec<bool>>, Fault> {
        self.memory.read(address, bytes)
    }

    fn copy(&mut self, to: u64, from: u64, bytes: u64) -> Result<(), Fault> {
        self.memory.copy(to, from, bytes)
    }

    fn data_address(&mut self, data: DataId) -> Result<u64, Fault> {
        self.module.data_address(data)
    }

    fn launch(
        &mut self,
        kernel: FuncId,
        geometry: &Geometry,
        args: &[u64],
        out: &mut (dyn Write + Send),
    ) -> Result<(), Fault> {
        self.module.launch(&mut self.memory, &self.limits, kernel, geometry, args, out)
    }

    fn sync(&mut self) -> Result<(), Fault> {
        Ok(())
    }
}
