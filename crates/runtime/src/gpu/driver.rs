//! What the runtime asks of a GPU's driver.

use brilgpu_cache::Cache;
use brilgpu_codegen::Architecture;
use brilgpu_ir::{Limits, Type};

/// A plain cause, to which the runtime adds what it was doing.
pub(crate) type Outcome<T> = Result<T, String>;

/// One device with one queue, which does what it is asked in order. Any thread may call.
///
/// The runtime has checked every range and every launch, and never asks about zero bytes or groups.
/// Any method may report that an earlier launch has failed.
pub(super) trait Driver: Send + Sync + 'static {
    /// Loaded code. It may be dropped while a launch of it is still running.
    type Kernel: Send + Sync;

    fn properties(&self) -> &Properties;

    /// An address that kernels can use, also after finding it in memory. It is a multiple of 128.
    fn allocate(&self, bytes: u64) -> Outcome<u64>;

    /// Earlier launches can still use the memory.
    fn free(&self, address: u64) -> Outcome<()>;

    /// It has read `bytes` when it returns.
    fn write(&self, address: u64, bytes: &[u8]) -> Outcome<()>;

    fn read(&self, address: u64, bytes: &mut [u8]) -> Outcome<()>;

    /// The ranges do not overlap.
    fn copy(&self, to: u64, from: u64, bytes: u64) -> Outcome<()>;

    /// `code` is PTX, a code object or SPIR-V.
    fn load(&self, code: &[u8], symbol: &str, cache: &Cache) -> Outcome<Self::Kernel>;

    /// It does not wait for the kernel.
    fn launch(&self, kernel: &Self::Kernel, dispatch: &Dispatch) -> Outcome<()>;

    fn sync(&self) -> Outcome<()>;

    /// Waits for what the process's other libraries have asked of the device.
    fn wait_for_others(&self) -> Outcome<()> {
        Err("it has no memory in common with them".to_owned())
    }
}

pub(super) struct Properties {
    /// The device and its driver, for a person.
    pub description: String,
    pub architecture: Architecture,
    pub limits: Limits,
    /// Along each axis: groups, items in a group, and items in all.
    pub max_groups: [u64; 3],
    pub max_items: [u64; 3],
    pub max_global: [u64; 3],
    pub max_params_bytes: u64,
}

pub(super) struct Dispatch {
    pub groups: [u64; 3],
    pub items: [u64; 3],
    /// Always 0 on OpenCL, where shared memory comes as parameters.
    pub dynamic_shared_bytes: u64,
    /// Each parameter's type and bits. A `bool` takes a byte. For a `ptr.shared`, which only OpenCL
    /// has, the bits are a number of bytes, perhaps 0.
    pub args: Vec<(Type, u64)>,
}

/// A device that a driver has, not yet opened.
pub(crate) struct Found {
    /// On OpenCL, the name of its platform. Otherwise empty.
    pub platform: String,
    pub is_gpu: bool,
}
