//! The drivers of `cuda` and `hip`. HIP's module interface follows CUDA's driver interface so
//! closely that one driver serves both, over a table of each one's names and numbers.

mod errors;
#[cfg(test)]
mod headers;
mod kernel;
mod library;
mod properties;
mod queue;
mod table;

use super::driver::{Dispatch, Driver, Found, Outcome, Properties};
use brilgpu_cache::Cache;
use kernel::Kernel;
use library::Library;
use queue::Queue;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Api {
    Cuda,
    Hip,
}

pub(super) struct CudaHip {
    queue: Arc<Queue>,
    properties: Properties,
}

impl CudaHip {
    pub fn find(api: Api) -> Outcome<Vec<Found>> {
        let found = |_| Found { platform: String::new(), is_gpu: true };
        Ok((0..Library::get(api)?.device_count).map(found).collect())
    }

    pub fn open(api: Api, index: usize) -> Outcome<Self> {
        let library = Library::get(api)?;
        let device = library.device(index)?;
        let properties = properties::read(library, device)?;
        Ok(Self { queue: Arc::new(Queue::new(library, device)?), properties })
    }
}

impl Driver for CudaHip {
    type Kernel = Kernel;

    fn properties(&self) -> &Properties {
        &self.properties
    }

    fn allocate(&self, bytes: u64) -> Outcome<u64> {
        let mut address = 0;
        // SAFETY: it writes one address.
        self.queue.call(|driver| unsafe { (driver.allocate)(&mut address, bytes as usize) })?;
        Ok(address)
    }

    fn free(&self, address: u64) -> Outcome<()> {
        // CUDA says only that freeing may wait.
        let waited = self.queue.wait();
        // SAFETY: nothing is running that could use the memory.
        waited.and(self.queue.call(|driver| unsafe { (driver.free)(address) }))
    }

    fn write(&self, address: u64, bytes: &[u8]) -> Outcome<()> {
        let (from, stream) = (bytes.as_ptr().cast(), self.queue.stream());
        // SAFETY: the bytes stay borrowed until the copy has ended.
        self.queue.call(|driver| unsafe { (driver.write)(address, from, bytes.len(), stream) })?;
        self.queue.wait()
    }

    fn read(&self, address: u64, bytes: &mut [u8]) -> Outcome<()> {
        let (to, stream) = (bytes.as_mut_ptr().cast(), self.queue.stream());
        // SAFETY: the bytes stay borrowed until the copy has ended.
        self.queue.call(|driver| unsafe { (driver.read)(to, address, bytes.len(), stream) })?;
        self.queue.wait()
    }

    fn copy(&self, to: u64, from: u64, bytes: u64) -> Outcome<()> {
        let stream = self.queue.stream();
        // SAFETY: the runtime has checked both ranges.
        self.queue.call(|driver| unsafe { (driver.copy)(to, from, bytes as usize, stream) })
    }

    /// A code object is machine code already, and CUDA keeps its own cache of compiled PTX.
    fn load(&self, code: &[u8], symbol: &str, _: &Cache) -> Outcome<Kernel> {
        Kernel::load(&self.queue, code, symbol, self.properties.limits.max_shared_bytes)
    }

    fn launch(&self, kernel: &Kernel, dispatch: &Dispatch) -> Outcome<()> {
        kernel.launch(dispatch)
    }

    fn sync(&self) -> Outcome<()> {
        self.queue.wait()
    }

    fn wait_for_others(&self) -> Outcome<()> {
        // SAFETY: it takes nothing.
        self.queue.call(|driver| unsafe { (driver.wait_for_all)() })
    }
}
