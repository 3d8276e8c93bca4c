//! `brilgpu cache`.

use crate::cli::output::{print, table};
use crate::failure::Failure;
use brilgpu_cache::Cache;
use clap::Args;

#[derive(Args)]
pub struct ShowOrClear {
    /// Removes every entry first
    #[arg(long)]
    clear: bool,
}

impl ShowOrClear {
    pub fn execute(self, cache: &Cache) -> Result<(), Failure> {
        let Some(folder) = cache.folder().map(|folder| folder.display()) else {
            return print("the cache is off; BRILGPU_CACHE_DIR names a folder for it\n");
        };
        let unusable = |why| Failure::refusal(format!("cannot use the cache in {folder}: {why}"));
        if self.clear {
            cache.clear().map_err(unusable)?;
        }
        let usage = cache.usage().map_err(unusable)?;
        let mebibytes = |bytes| format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20));
        let rows = [
            ("folder", folder.to_string()),
            ("entries", usage.entries.to_string()),
            ("size", mebibytes(usage.bytes)),
            ("limit", mebibytes(cache.limit())),
        ];
        print(&table("", &rows.map(|(name, value)| [name.to_owned(), value])))
    }
}
