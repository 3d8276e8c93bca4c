//! Passes that leave a kernel with only what every GPU has. [`ItemProgram`] lists that.

mod barriers;
mod data;
mod interface;
mod memory;
mod pipeline;
mod positions;
mod printing;
mod program;
pub mod records;
mod shared_window;
mod subgroups;

pub use data::DataLayout;
pub use memory::padded;
pub use pipeline::compile_for_gpu;
pub use program::{Family, Gpu, Hidden, ItemProgram, Launcher, Report};

pub(crate) use barriers::{converge_barriers, reached_apart};
pub(crate) use interface::Interface;
pub(crate) use memory::{Storage, simplify_accesses};
pub(crate) use positions::lower_positions;
pub(crate) use printing::print_through_driver;
pub(crate) use shared_window::number_shared_addresses;

use data::{data_used, pass_data};
use subgroups::lower_subgroups;
