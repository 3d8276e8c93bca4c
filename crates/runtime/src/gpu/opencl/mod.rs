//! The driver for any OpenCL runtime that takes SPIR-V.
//!
//! Memory is coarse-grained shared virtual memory, because a buffer object has no address that a
//! kernel could store and use later.

mod api;
mod devices;
mod program;

use super::driver::{Dispatch, Driver, Found, Outcome, Properties};
use api::{NONE, Owned, check};
use brilgpu_cache::Cache;
use brilgpu_codegen::spirv::Features;
use brilgpu_ir::{Space, Type};
use devices::Device;
use program::Kernel;
use std::ffi::c_void;
use std::sync::{Mutex, MutexGuard};

const MEM_READ_WRITE: u64 = 1;
const KERNEL_EXEC_INFO_SVM_PTRS: u32 = 0x11b6;
const ALIGNMENT: u32 = 128;

pub(super) struct OpenCl {
    device: Device,
    properties: Properties,
    features: Features,
    queue: Owned,
    context: Owned,
    /// A kernel may reach any of these. Its lock also covers a kernel's arguments until they are
    /// in the queue.
    allocations: Mutex<Vec<u64>>,
}

impl OpenCl {
    pub fn find() -> Outcome<Vec<Found>> {
        let found = |device: Device| Found { is_gpu: device.is_gpu(), platform: device.platform };
        Ok(devices::usable()?.into_iter().map(found).collect())
    }

    pub fn open(index: usize) -> Outcome<Self> {
        let device = devices::usable()?.into_iter().nth(index).ok_or("there is no such device")?;
        let api = device.api;
        // SAFETY: the list holds one valid device.
        let context = Owned::new(api.clReleaseContext, |status| unsafe {
            (api.clCreateContext)(NONE, 1, &device.handle, NONE, NONE, status)
        })?;
        // SAFETY: the device is the context's. Without properties, the queue is in order.
        let queue = Owned::new(api.clReleaseCommandQueue, |status| unsafe {
            (api.clCreateCommandQueueWithProperties)(context.handle, device.handle, NONE, status)
        })?;
        let (properties, features) = (device.properties(), device.features());
        let allocations = Mutex::default();
        let this = Self { device, properties, features, queue, context, allocations };
        // An empty list cannot replace a kernel's earlier one, so there is always one allocation.
        this.allocate(1)?;
        Ok(this)
    }

    fn allocations(&self) -> MutexGuard<'_, Vec<u64>> {
        crate::device::lock(&self.allocations)
    }

    /// # Safety
    ///
    /// Both ranges must be valid until the copy ends, and must not overlap.
    unsafe fn transfer(
        &self,
        to: *mut u8,
        from: *const u8,
        bytes: usize,
        wait: bool,
    ) -> Outcome<()> {
        let (copy, queue) = (self.device.api.clEnqueueSVMMemcpy, self.queue.handle);
        // SAFETY: the caller's promise.
        check(unsafe { copy(queue, wait.into(), to.cast(), from.cast(), bytes, 0, NONE, NONE) })
    }

    fn set_argument(&self, kernel: &Kernel, index: u32, ty: Type, bits: u64) -> Outcome<()> {
        let (api, kernel) = (self.device.api, kernel.object.handle);
        // SAFETY: the runtime copies the value, and our caller holds the lock.
        check(unsafe {
            match ty.space() {
                // OpenCL has no empty array.
                Some(Space::Shared) => {
                    let bytes = (bits.max(1) + self.features.shared_slack()) as usize;
                    (api.clSetKernelArg)(kernel, index, bytes, NONE)
                }
                Some(_) => (api.clSetKernelArgSVMPointer)(kernel, index, bits as *const c_void),
                None => {
                    let bytes = bits.to_le_bytes();
                    (api.clSetKernelArg)(kernel, index, ty.size() as usize, bytes.as_ptr().cast())
                }
            }
        })
    }
}

impl Driver for OpenCl {
    type Kernel = Kernel;

    fn properties(&self) -> &Properties {
        &self.properties
    }

    fn allocate(&self, bytes: u64) -> Outcome<u64> {
        // An argument may point just past the end, and the runtime must still know it as ours.
        let (size, context) = (bytes.saturating_add(1) as usize, self.context.handle);
        // SAFETY: the context is valid.
        let start =
            unsafe { (self.device.api.clSVMAlloc)(context, MEM_READ_WRITE, size, ALIGNMENT) };
        if start.is_null() {
            return Err("the device has no room for it in one piece".to_owned());
        }
        self.allocations().push(start as u64);
        Ok(start as u64)
    }

    fn free(&self, address: u64) -> Outcome<()> {
        self.allocations().retain(|&other| other != address);
        self.sync()?;
        // SAFETY: it is one of our allocations, and no launch is left that was told of it.
        unsafe { (self.device.api.clSVMFree)(self.context.handle, address as *mut c_void) };
        Ok(())
    }

    fn write(&self, address: u64, bytes: &[u8]) -> Outcome<()> {
        // SAFETY: the runtime has checked the device's range, and the copy ends before the borrow.
        unsafe { self.transfer(address as *mut u8, bytes.as_ptr(), bytes.len(), true) }
    }

    fn read(&self, address: u64, bytes: &mut [u8]) -> Outcome<()> {
        // SAFETY: as in `write`.
        unsafe { self.transfer(bytes.as_mut_ptr(), address as *const u8, bytes.len(), true) }
    }

    fn copy(&self, to: u64, from: u64, bytes: u64) -> Outcome<()> {
        // SAFETY: the runtime has checked both ranges, and `free` waits for the queue.
        unsafe { self.transfer(to as *mut u8, from as *const u8, bytes as usize, false) }
    }

    fn load(&self, code: &[u8], symbol: &str, cache: &Cache) -> Outcome<Kernel> {
        self.compile(code, symbol, cache)
    }

    fn launch(&self, kernel: &Kernel, dispatch: &Dispatch) -> Outcome<()> {
        let (size, most) = (dispatch.items.iter().product::<u64>(), kernel.max_group_size);
        if size > most {
            return Err(format!("its code runs in groups of at most {most} items, not {size}"));
        }
        let local = dispatch.items.map(|items| items as usize);
        let global = [0, 1, 2].map(|axis| local[axis] * dispatch.groups[axis] as usize);
        let allocations = self.allocations();
        for (index, &(ty, bits)) in (0..).zip(&dispatch.args) {
            self.set_argument(kernel, index, ty, bits)?;
        }
        let (api, queue, kernel) = (self.device.api, self.queue.handle, kernel.object.handle);
        let (list, bytes) = (allocations.as_ptr().cast(), size_of_val(&allocations[..]));
        let (global, local) = (global.as_ptr(), local.as_ptr());
        // SAFETY: the list and the three sizes are copied, and every argument is set.
        unsafe {
            check((api.clSetKernelExecInfo)(kernel, KERNEL_EXEC_INFO_SVM_PTRS, bytes, list))?;
            check((api.clEnqueueNDRangeKernel)(
                queue, kernel, 3, NONE, global, local, 0, NONE, NONE,
            ))?;
            check((api.clFlush)(queue))
        }
    }

    fn sync(&self) -> Outcome<()> {
        // SAFETY: the queue is valid.
        check(unsafe { (self.device.api.clFinish)(self.queue.handle) })
    }
}

impl Drop for OpenCl {
    fn drop(&mut self) {
        let left = self.allocations().clone();
        left.into_iter().for_each(|address| _ = self.free(address));
    }
}
