//! Making, copying and freeing arrays on the host and on the device.

use super::request::{Request, position};
use crate::allocations::Allocations;
use crate::cpu::Allocation;
use crate::{Fault, Host};
use brilgpu_codegen::host::abi::{HOST_TAG, Site};
use brilgpu_interp::{Device, Operands};
use brilgpu_ir::{DataId, Module, Opcode, Space};
use rustc_hash::FxHashMap;
use std::{ptr, slice};

/// As `malloc` gives.
const HOST_ALIGN: u64 = 16;

/// Frees whatever is left when it is dropped.
pub(super) struct Arrays<'a> {
    pub device: &'a mut Host,
    module: &'a Module,
    /// By tagged address.
    on_host: FxHashMap<u64, (Birth, Allocation)>,
    /// The module's data has no birth.
    on_device: Allocations<Option<Birth>>,
    births: u64,
}

/// For reporting the oldest leak.
#[derive(Clone, Copy)]
struct Birth {
    number: u64,
    site: Site,
}

/// Nothing for a pointer into the device.
pub(super) fn host_address(pointer: u64) -> Option<u64> {
    pointer.checked_sub(HOST_TAG)
}

impl<'a> Arrays<'a> {
    pub fn new(module: &'a Module, device: &'a mut Host) -> Self {
        let (on_host, on_device) = Default::default();
        Self { device, module, on_host, on_device, births: 0 }
    }

    pub fn allocate(&mut self, site: Site, request: &Request) -> Result<u64, Fault> {
        let (bytes, birth) = (request.allocation_size()?, Birth { number: self.births, site });
        self.births += 1;
        if request.instr.op.code == Opcode::AllocDevice {
            let address = self.device.allocate(bytes)?;
            self.on_device.insert(address, bytes, Some(birth));
            return Ok(address);
        }
        let allocation = Allocation::new(bytes, HOST_ALIGN)?;
        let pointer = allocation.address + HOST_TAG;
        self.on_host.insert(pointer, (birth, allocation));
        Ok(pointer)
    }

    pub fn free(&mut self, request: &Request) -> Result<(), Fault> {
        let pointer = request.words[0];
        if self.on_host.remove(&pointer).is_some() {
            return Ok(());
        }
        if self.buffer_birth(pointer).is_none() {
            return Err(request.blame(0, "is not the start of a live `alloc` or `alloc.device`"));
        }
        self.on_device.remove(pointer)?;
        self.device.free(pointer)
    }

    pub fn data_address(&mut self, id: DataId) -> Result<u64, Fault> {
        let address = self.device.data_address(id)?;
        self.on_device.insert(address, self.module[id].size, None);
        Ok(address)
    }

    pub fn copy(&mut self, request: &Request) -> Result<(), Fault> {
        let bytes = request.size(2, 0)?.saturating_mul(request.instr.ty.size());
        if bytes == 0 {
            return Ok(());
        }
        if isize::try_from(bytes).is_err() {
            return Err(request.blame(2, "is more elements than any array has"));
        }
        let [to, from] = [0, 1].map(|index| host_address(request.words[index]));
        let length = bytes as usize;
        match (to, from) {
            (None, None) => {
                let (to, from) = (self.locate(request, 0, bytes)?, self.locate(request, 1, bytes)?);
                self.device.copy(to, from, bytes)
            }
            (None, Some(from)) => {
                let to = self.locate(request, 0, bytes)?;
                // SAFETY: this is an access by the program, which its author answers for.
                self.device.write(to, unsafe { slice::from_raw_parts(from as _, length) }, None)
            }
            (Some(to), None) => {
                let from = self.locate(request, 1, bytes)?;
                // SAFETY: likewise.
                let to = unsafe { slice::from_raw_parts_mut(to as _, length) };
                self.device.read(from, to).map(drop)
            }
            (Some(to), Some(from)) => {
                // SAFETY: likewise.
                unsafe { ptr::copy(from as *const u8, to as *mut u8, length) };
                Ok(())
            }
        }
    }

    /// A pointer operand that may be passed to a kernel.
    pub fn buffer(&mut self, request: &Request, index: usize, align: u64) -> Result<u64, Fault> {
        if host_address(request.words[index]).is_some() {
            return Err(request.beyond_kernels(index));
        }
        let address = self.locate(request, index, 0)?;
        if !address.is_multiple_of(align) {
            return Err(request.blame(index, format!("is misaligned for {align}-byte access")));
        }
        Ok(address)
    }

    /// For `%s` of a pointer into the device.
    pub fn string(
        &mut self,
        request: &Request,
        index: usize,
        most: usize,
    ) -> Result<Vec<u8>, Fault> {
        let address = self.locate(request, index, 1)?;
        let array = self.on_device.around(address).expect("it has been located");
        self.device.string(address, array.end - address, most)
    }

    /// A pointer operand that has that many bytes of one device array after it.
    fn locate(&mut self, request: &Request, index: usize, bytes: u64) -> Result<u64, Fault> {
        let address = request.words[index];
        if address == 0 {
            return Err(request.blame(index, "is null"));
        }
        if self.on_device.around(address).is_none() {
            // It may have been read from the device, and point to data that the host never named.
            for (id, data) in self.module.data() {
                if !data.library && data.ty.space() != Some(Space::Shared) {
                    self.data_address(id)?;
                }
            }
        }
        let why = "is out of bounds of its array on the device, or that was freed";
        self.on_device.check(address, bytes).map_err(|_| request.blame(index, why))
    }

    /// Nothing unless an `alloc.device` starts there.
    fn buffer_birth(&self, address: u64) -> Option<Birth> {
        *self.on_device.owner(address)?
    }

    pub fn check_for_leaks(&self) -> Result<(), Fault> {
        let buffers = self.on_device.addresses().filter_map(|address| self.buffer_birth(address));
        let on_host = self.on_host.values().map(|&(birth, _)| ("host memory", birth));
        let leaks = Vec::from_iter(buffers.map(|birth| ("device memory", birth)).chain(on_host));
        let Some((kind, oldest)) = leaks.iter().min_by_key(|(_, birth)| birth.number) else {
            return Ok(());
        };
        let (function, instr) = oldest.site.source(self.module);
        Err(Fault::leak(&position(function, instr), kind, leaks.len()))
    }
}

impl Drop for Arrays<'_> {
    fn drop(&mut self) {
        for address in self.on_device.addresses() {
            if self.buffer_birth(address).is_some() {
                // The run has already failed, and its own fault is the one to report.
                _ = self.device.free(address);
            }
        }
    }
}
