//! Passes that leave a kernel with only what every GPU has. [`ItemProgram`] lists that.

mod accesses;
mod barriers;
mod data;
mod interface;
mod pipeline;
mod positions;
mod printing;
mod program;
pub mod records;
mod shared_window;
mod storage;
mod subgroups;

pub use data::DataLayout;
pub use pipeline::compile_for_gpu;
pub use program::{Family, Gpu, Hidden, ItemProgram, Launcher, Report};
pub use storage::padded;

pub(crate) use accesses::simplify_accesses;
pub(crate) use barriers::{converge_barriers, reached_apart};
pub(crate) use interface::Interface;
pub(crate) use positions::lower_positions;
pub(crate) use printing::print_through_driver;
pub(crate) use shared_window::number_shared_addresses;
pub(crate) use storage::Storage;

use data::{data_used, pass_data};
use subgroups::lower_subgroups;
