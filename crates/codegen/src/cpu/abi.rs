//! How a compiled kernel is called.
//!
//! Its function takes a block of 64-bit words that describes the launch, the calling thread's
//! scratch memory, and a range of groups counted in x-then-y-then-z order. It returns whether a
//! [`Service`] told it to stop. The code names no address, so it does not depend on the process.

use brilgpu_ir::{DataId, Geometry, Kernel, Op, Space};
use brilgpu_passes::gpu::Report;

pub type Entry =
    unsafe extern "C" fn(words: *const u64, scratch: *mut u8, first: u64, end: u64) -> bool;

/// Does for one item what compiled code cannot. `report` indexes [`Interface::reports`]. Any
/// result but 0 stops the kernel.
pub type Service = unsafe extern "C" fn(
    context: u64,
    report: u64,
    group: u64,
    item: u64,
    operands: *const u64,
) -> u64;

pub const SCRATCH_ALIGN: u64 = Op::MAX_ALIGN as u64;

/// The place of each word. The arguments come next, and then the addresses of data.
pub(super) mod word {
    pub const SERVICE: usize = 0;
    pub const CONTEXT: usize = 1;
    pub const GROUPS: usize = 2;
    pub const OFFSET: usize = 5;
    pub const DYNAMIC_SHARED: usize = 8;
    pub const DYNAMIC_SHARED_BYTES: usize = 9;
    pub const SHARED_END: usize = 10;
    pub const AXES: usize = 11;
    pub const ARGS: usize = 12;
}

#[derive(Clone, Debug)]
pub struct Interface {
    pub reports: Vec<Report>,
    /// The data whose addresses the code needs.
    pub data: Vec<DataId>,
    /// The kernel's own arrays: shared per group, and private per item.
    pub shared_bytes: u64,
    pub private_bytes: u64,
    /// Scratch memory before what a launch adds.
    pub(super) fixed_scratch: u64,
}

/// One launch, in the form that the code reads.
pub struct Call {
    pub words: Vec<u64>,
    pub scratch_bytes: u64,
    /// The kernel's own, and what the launch adds.
    pub shared_bytes: u64,
}

impl Call {
    pub fn set_service(&mut self, service: Service, context: u64) {
        self.words[word::SERVICE] = service as usize as u64;
        self.words[word::CONTEXT] = context;
    }
}

impl Interface {
    /// `args` has each parameter's bits, or for a `ptr.shared` its element count.
    pub fn call(
        &self,
        kernel: &Kernel,
        geometry: &Geometry,
        args: &[u64],
        address_of: impl Fn(DataId) -> u64,
    ) -> Call {
        const SHARED_ALIGN: u64 = 128;
        // More than the language promises, since PTX often asks for it.
        const DYNAMIC_ALIGN: u64 = 1024;
        let (mut end, mut shared_bytes) = (self.fixed_scratch, self.shared_bytes);
        let mut reserve = |bytes: u64, align: Option<u64>| {
            let start =
                super::frame::reserve(&mut end, bytes, SHARED_ALIGN.max(align.unwrap_or(1)));
            shared_bytes = shared_bytes.saturating_add(bytes);
            start
        };
        let mut words = vec![0; word::ARGS];
        words[word::GROUPS..][..3].copy_from_slice(&geometry.groups);
        words[word::OFFSET..][..3].copy_from_slice(&geometry.offset);
        words[word::AXES] = geometry.axes;
        words[word::DYNAMIC_SHARED] = reserve(geometry.dynamic_shared_bytes, Some(DYNAMIC_ALIGN));
        words[word::DYNAMIC_SHARED_BYTES] = geometry.dynamic_shared_bytes;
        words.extend(kernel.params.iter().zip(args).map(
            |(param, &arg)| match param.ty.pointee() {
                Some(element) if param.ty.space() == Some(Space::Shared) => {
                    reserve(arg.saturating_mul(element.size()), param.pointee_align)
                }
                _ => arg,
            },
        ));
        words.extend(self.data.iter().map(|&id| address_of(id)));
        words[word::SHARED_END] = end - 1;
        Call { words, scratch_bytes: end, shared_bytes }
    }
}
