//! The interpreter's own limits. A program that passes one stops with a [`Fault`](crate::Fault).

/// Calls in progress, and likewise levels of speculation.
pub const MAX_DEPTH: usize = 1 << 21;

/// The variables of all calls in progress, at 16 bytes each. The same again for those that
/// speculation has saved, and for the host's private arrays.
pub const MAX_STACK_BYTES: u64 = 1 << 30;

/// All live arrays together, on the host and again on the reference device.
pub const MAX_MEMORY_BYTES: u64 = 1 << 36;

/// Live arrays, on the host and again on the reference device.
pub const MAX_ARRAYS: usize = (1 << 24) - 1;

/// Different types that the `any` values of one run may have.
pub const MAX_DYNAMIC_TYPES: usize = (1 << 10) - 1;
