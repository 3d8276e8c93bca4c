//! `brilgpu devices`.

use crate::options::DEFAULT_SUBGROUP_SIZE;
use crate::output::{print, table};
use crate::report::Failure;
use brilgpu_runtime::{DEVICE_NAMES, Options, open};

pub fn execute() -> Result<(), Failure> {
    let options = Options { subgroup_size: DEFAULT_SUBGROUP_SIZE, threads: None, width: None };
    let mut rows = Vec::new();
    for &name in DEVICE_NAMES {
        match open(name, &options) {
            Ok(device) => {
                let limits = device.limits();
                let summary = format!(
                    "threads: {}, items per group: {}, shared memory: {} KiB, private memory: {} KiB, subgroup size: {}",
                    limits.compute_units,
                    limits.max_group_size,
                    limits.max_shared_bytes >> 10,
                    limits.max_private_bytes >> 10,
                    limits.subgroup_size,
                );
                rows.extend([[name.to_owned(), device.description()], [String::new(), summary]]);
            }
            Err(why) => rows.push([name.to_owned(), format!("not available: {why}")]),
        }
    }
    print(&table("", &rows))
}
