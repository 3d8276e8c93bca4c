//! What every device offers.

use crate::{DeviceName, Fault};
use brilgpu_cache::Cache;
use brilgpu_ir::{DataId, FuncId, Geometry, Limits, Module, Vendor};
use std::io::Write;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Where a kernel prints.
pub type Output<'a> = &'a mut (dyn Write + Send);

/// Memory is named by address, since kernels keep addresses in it. Every method checks that the
/// range it is given lies in one live allocation, and takes effect after what was asked before.
pub trait Device: Send + Sync {
    fn name(&self) -> DeviceName;

    /// What it is, for a person.
    fn description(&self) -> String;

    fn vendor(&self) -> Vendor;

    fn limits(&self) -> Limits;

    fn allocate(&self, bytes: u64) -> Result<u64, Fault>;

    fn free(&self, address: u64) -> Result<(), Fault>;

    /// `written` says which bytes are, if some are not, for a device that keeps track.
    fn write(&self, address: u64, bytes: &[u8], written: Option<&[bool]>) -> Result<(), Fault>;

    /// Gives a flag for each byte, if the device knows that some are unwritten.
    fn read(&self, address: u64, bytes: &mut [u8]) -> Result<Option<Vec<bool>>, Fault>;

    /// The ranges may overlap.
    fn copy(&self, to: u64, from: u64, bytes: u64) -> Result<(), Fault>;

    /// Waits for every launch. Only a GPU's can still be running.
    fn sync(&self) -> Result<(), Fault> {
        Ok(())
    }

    /// Places the module's data, until the program is dropped. Nothing is compiled yet.
    fn load(self: Arc<Self>, module: Arc<Module>) -> Result<Box<dyn Program>, Fault>;
}

/// A module on a device.
pub trait Program: Send + Sync {
    /// The data must not be shared, which only a group has.
    fn data_address(&self, data: DataId) -> Result<u64, Fault>;

    /// Checks a launch and compiles for it, so that running it does neither.
    fn prepare<'a>(&'a self, launch: &'a Launch) -> Result<Ready<'a>, Fault>;
}

/// Starts a kernel, and waits if it may print. Only `interp` checks its accesses: elsewhere, a kernel
/// that breaks the language's rules can damage the process.
pub type Ready<'a> = Box<dyn FnOnce(Output) -> Result<(), Fault> + 'a>;

/// Waits for earlier launches, and then for this one.
pub fn timed(ready: Ready, device: &dyn Device, out: Output) -> Result<Duration, Fault> {
    device.sync()?;
    let start = Instant::now();
    ready(out).and_then(|()| device.sync()).map(|()| start.elapsed())
}

pub struct Launch<'a> {
    pub kernel: FuncId,
    pub geometry: Geometry,
    /// Each parameter's bits, or for a `ptr.shared` its element count.
    pub args: &'a [u64],
    /// Other people's memory that arguments point into, in order and apart: on `cpu` the host's, and
    /// on `cuda` and `hip` another library's.
    pub borrowed: &'a [std::ops::Range<u64>],
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// For kernels that require no other: a power of two up to 64. Without one, the device's own.
    pub subgroup_size: Option<u64>,
    /// On `cpu`, one for each core unless given.
    pub threads: Option<NonZeroUsize>,
    /// On `cpu`, how many items to run at once, instead of choosing: a power of two up to 64.
    pub width: Option<u64>,
    pub cache: Cache,
    /// For `interp`.
    pub checks: crate::Checks,
}

impl Options {
    /// On `cpu` and `interp`, it is what kernels written for NVIDIA expect.
    pub const USUAL_SUBGROUP_SIZE: u64 = 32;

    pub(crate) fn host_limits(&self, threads: u64) -> Limits {
        Limits::host(threads, self.subgroup_size.unwrap_or(Self::USUAL_SUBGROUP_SIZE))
    }
}

/// Locks a mutex whose data no panic can leave half changed.
pub(crate) fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
