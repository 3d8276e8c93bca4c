//! The CPU's device memory: ordinary allocations, with a table that knows their extents.

use crate::Fault;
use crate::device::lock;
use std::alloc::{Layout, alloc_zeroed, dealloc};
use std::collections::BTreeMap;
use std::ptr::{self, NonNull};
use std::sync::Mutex;

/// As on a GPU, so that rows of a power-of-two length start at a cache line.
const ALIGN: u64 = 256;

/// Zeroed bytes at a fixed address.
pub(super) struct Allocation {
    block: NonNull<u8>,
    layout: Layout,
    pub address: u64,
    pub size: u64,
}

// SAFETY: it owns its block, which nothing ties to a thread.
unsafe impl Send for Allocation {}

impl Allocation {
    pub fn new(size: u64, align: u64) -> Result<Self, Fault> {
        // Aligned by hand, because a strictly aligned `alloc_zeroed` touches every page.
        let padded = usize::try_from(size.saturating_add(align)).ok();
        let layout = padded.and_then(|padded| Layout::array::<u8>(padded).ok());
        // SAFETY: the layout has room for the alignment, so it is not empty.
        let block = layout.and_then(|layout| NonNull::new(unsafe { alloc_zeroed(layout) }));
        let (block, layout) = block
            .zip(layout)
            .ok_or_else(|| Fault::new(format!("out of memory: cannot allocate {size} bytes")))?;
        Ok(Self { block, layout, address: (block.as_ptr() as u64).next_multiple_of(align), size })
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: the block came from `alloc_zeroed` with this layout.
        unsafe { dealloc(self.block.as_ptr(), self.layout) }
    }
}

type Table = BTreeMap<u64, Allocation>;

#[derive(Default)]
pub(super) struct Heap(Mutex<Table>);

fn holding(table: &Table, address: u64, bytes: u64) -> Option<&Allocation> {
    let (_, allocation) = table.range(..=address).next_back()?;
    ((address - allocation.address).checked_add(bytes)? <= allocation.size).then_some(allocation)
}

fn checked(table: &Table, address: u64, bytes: u64) -> Result<*mut u8, Fault> {
    let outside =
        || Fault::new(format!("the {bytes} bytes at {address:#x} are in no device allocation"));
    holding(table, address, bytes).map(|_| address as *mut u8).ok_or_else(outside)
}

impl Heap {
    pub fn allocate(&self, bytes: u64, align: u64) -> Result<u64, Fault> {
        let allocation = Allocation::new(bytes, align.max(ALIGN))?;
        let address = allocation.address;
        lock(&self.0).insert(address, allocation);
        Ok(address)
    }

    pub fn free(&self, address: u64) -> Result<(), Fault> {
        let freed = lock(&self.0).remove(&address);
        freed.map(drop).ok_or_else(|| Fault::new(format!("no allocation starts at {address:#x}")))
    }

    /// The size of the allocation that `address` is in, or at the end of.
    pub fn size_around(&self, address: u64) -> Option<u64> {
        holding(&lock(&self.0), address, 0).map(|allocation| allocation.size)
    }

    pub fn write(&self, address: u64, bytes: &[u8]) -> Result<(), Fault> {
        let table = lock(&self.0);
        // SAFETY: the range is in an allocation, which the lock keeps alive.
        unsafe {
            ptr::copy(bytes.as_ptr(), checked(&table, address, bytes.len() as u64)?, bytes.len())
        };
        Ok(())
    }

    pub fn read(&self, address: u64, bytes: &mut [u8]) -> Result<(), Fault> {
        let table = lock(&self.0);
        // SAFETY: as in `write`, and the allocation began zeroed.
        unsafe {
            ptr::copy(
                checked(&table, address, bytes.len() as u64)?,
                bytes.as_mut_ptr(),
                bytes.len(),
            )
        };
        Ok(())
    }

    pub fn copy(&self, to: u64, from: u64, bytes: u64) -> Result<(), Fault> {
        let table = lock(&self.0);
        // SAFETY: as in `write`, for both ranges.
        unsafe {
            ptr::copy(checked(&table, from, bytes)?, checked(&table, to, bytes)?, bytes as usize)
        };
        Ok(())
    }
}
