//! `brilgpu devices`.

use crate::cli::output::{print, table};
use crate::failure::Failure;
use brilgpu_runtime::{DeviceName, Options};

pub fn execute() -> Result<(), Failure> {
    let mut rows = Vec::new();
    for name in DeviceName::all() {
        match name.open(&Options::default()) {
            Ok(device) => {
                let limits = device.limits();
                let summary = format!(
                    "compute units: {}, items per group: {}, shared memory: {} KiB, private memory: {} KiB, subgroup size: {}",
                    limits.compute_units,
                    limits.max_group_size,
                    limits.max_shared_bytes >> 10,
                    limits.max_private_bytes >> 10,
                    limits.subgroup_size,
                );
                rows.extend([[name.to_string(), device.description()], [String::new(), summary]]);
            }
            Err(why) => rows.push([name.to_string(), format!("not available: {why}")]),
        }
    }
    print(&table("", &rows))
}
