//! What is known of a launch when its kernel is compiled.

use brilgpu_ir::Vendor;

/// Within a buffer no larger than this, the low 32 bits of an address decide it.
pub const SMALL_BUFFER_BYTES: u64 = (1 << 31) - (1 << 27);

/// A loop that runs up to a number below this cannot wrap, so LLVM can count its iterations.
pub const COUNT_LIMIT: u64 = 1 << 30;

/// The widest access that a GPU makes at once.
pub const WIDE_ALIGN: u64 = 16;

/// How much to optimise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    O0,
    O1,
    O2,
    #[default]
    O3,
}

/// The code is right for every launch of which all this is true.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Known {
    pub vendor: Vendor,
    pub level: Level,
    pub group_size: Option<[u64; 3]>,
    pub subgroup_size: Option<u64>,
    /// Parameters, by index, with their bits.
    pub args: Vec<(usize, u64)>,
    pub axes: Option<u64>,
    pub zero_offset: bool,
    /// There are fewer than 2^31 items along each axis.
    pub small_grid: bool,
    /// Each pointer argument, and each of the module's data, is inside a buffer of at most
    /// [`SMALL_BUFFER_BYTES`].
    pub small_buffers: bool,
    /// The parameters whose address is a multiple of [`WIDE_ALIGN`].
    pub aligned: Vec<usize>,
    /// The `i32` and `int` parameters that are not negative, and are below [`COUNT_LIMIT`].
    pub counts: Vec<usize>,
    /// For each parameter, the first that points into the same allocation, which is not the
    /// module's data.
    pub allocations: Option<Vec<usize>>,
}

impl Known {
    /// Nothing but the vendor.
    pub fn only(vendor: Vendor) -> Self {
        Self {
            vendor,
            level: Level::default(),
            group_size: None,
            subgroup_size: None,
            args: Vec::new(),
            axes: None,
            zero_offset: false,
            small_grid: false,
            small_buffers: false,
            aligned: Vec::new(),
            counts: Vec::new(),
            allocations: None,
        }
    }
}
