//! From kernels to HSAIL, to BRIG, and to a loaded library.

use super::launch::Entry;
use brilgpu_cache::Cache;
use brilgpu_codegen::{Architecture, hsail};
use brilgpu_ir::{FuncId, Module, Vendor};
use brilgpu_passes::{Known, Level};
use brilgpu_runtime::{Fault, assemble_hsail, gpu};
use libloading::Library;
use std::process::Command;

pub struct Finalized {
    library: Library,
    pub info: serde_json::Value,
}

impl Finalized {
    pub fn new(module: &Module, kernels: Vec<(FuncId, Vec<(usize, u64)>)>) -> Result<Self, Fault> {
        let level = std::env::var("HSAIL_LEVEL").map_or(3, |level| level.parse().unwrap());
        let level = [Level::O0, Level::O1, Level::O2, Level::O3][level];
        let known = |id: FuncId, args| {
            let kernel = module[id].kernel().unwrap();
            let (group_size, subgroup_size) = (kernel.group_size, kernel.subgroup_size.or(Some(1)));
            (id, Known { args, level, group_size, subgroup_size, ..Known::only(Vendor::Amd) })
        };
        let kernels: Vec<_> = kernels.into_iter().map(|(id, args)| known(id, args)).collect();
        let built = gpu::build(
            module,
            &kernels,
            &Architecture::Hsa(hsail::Arch { wave: 1 }),
            &Cache::off(),
        )?;

        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("k.brig"), assemble_hsail(&built.code)?).unwrap();
        let words = "-fPIC -shared -fno-strict-aliasing -Wl,-Bsymbolic k.brig -o k.so -l:libhsail-rt.so.0 -lm".split(' ');
        let ran = Command::new("gccbrig-11")
            .args(words)
            .current_dir(folder.path())
            .output()
            .expect("gccbrig-11 is installed");
        assert!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stderr));
        // SAFETY: the library has no initialisers of its own.
        let library = unsafe { Library::new(folder.path().join("k.so")) }.unwrap();
        Ok(Self { library, info: serde_json::json!(built.info) })
    }

    pub fn entry(&self, symbol: &str) -> Entry {
        // SAFETY: GCC gives every kernel this type.
        *unsafe { self.library.get(symbol) }.unwrap()
    }
}
