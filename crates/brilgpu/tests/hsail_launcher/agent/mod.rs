//! A device that runs our HSAIL through GCC's BRIG front end.
//!
//! It is also a model of a language's runtime: `launch` knows a kernel only by its run-time
//! information. `HSAIL_LEVEL`, from 0 to 3, is how much to optimise.

mod finalize;
mod launch;
mod reports;

use brilgpu_ir::{DataId, FuncId, Limits, Module, Vendor};
use brilgpu_runtime::{Device, DeviceName, Fault, Launch, Options, Program, Ready};
use finalize::Finalized;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

/// Its memory is that of `cpu`.
pub struct Agent(Arc<dyn Device>);

impl Agent {
    pub fn open(options: &Options) -> Arc<dyn Device> {
        Arc::new(Self(DeviceName::Cpu.open(options).unwrap()))
    }
}

impl Device for Agent {
    fn name(&self) -> DeviceName {
        self.0.name()
    }

    fn description(&self) -> String {
        "HSAIL, compiled by GCC".to_owned()
    }

    fn vendor(&self) -> Vendor {
        Vendor::Amd
    }

    fn limits(&self) -> Limits {
        Limits { subgroup_size: 1, ..self.0.limits() }
    }

    fn allocate(&self, bytes: u64) -> Result<u64, Fault> {
        self.0.allocate(bytes)
    }

    fn free(&self, address: u64) -> Result<(), Fault> {
        self.0.free(address)
    }

    fn write(&self, address: u64, bytes: &[u8], written: Option<&[bool]>) -> Result<(), Fault> {
        self.0.write(address, bytes, written)
    }

    fn read(&self, address: u64, bytes: &mut [u8]) -> Result<Option<Vec<bool>>, Fault> {
        self.0.read(address, bytes)
    }

    fn copy(&self, to: u64, from: u64, bytes: u64) -> Result<(), Fault> {
        self.0.copy(to, from, bytes)
    }

    fn load(self: Arc<Self>, module: Arc<Module>) -> Result<Box<dyn Program>, Fault> {
        Ok(Box::new(Loaded {
            hosts_data: self.0.clone().load(module.clone())?,
            module,
            builds: Mutex::default(),
        }))
    }
}

/// A kernel that specializes on arguments, with their values. The others are built together.
type Variant = Option<(FuncId, Vec<(usize, u64)>)>;

struct Loaded {
    module: Arc<Module>,
    /// A copy that kernels do not see.
    hosts_data: Box<dyn Program>,
    builds: Mutex<HashMap<Variant, Arc<Finalized>>>,
}

impl Loaded {
    fn build(&self, launch: &Launch) -> Result<Arc<Finalized>, Fault> {
        let params = &self.module[launch.kernel].kernel().unwrap().params;
        let args: Vec<_> = launch
            .args
            .iter()
            .copied()
            .enumerate()
            .filter(|&(index, _)| params[index].specialized)
            .collect();
        let variant = (!args.is_empty()).then_some((launch.kernel, args));
        let mut builds = self.builds.lock().unwrap();
        if !builds.contains_key(&variant) {
            let plain = self
                .module
                .kernels()
                .filter(|(.., kernel)| kernel.params.iter().all(|param| !param.specialized));
            let kernels = variant
                .clone()
                .map_or_else(|| plain.map(|(id, ..)| (id, Vec::new())).collect(), |one| vec![one]);
            builds.insert(variant.clone(), Arc::new(Finalized::new(&self.module, kernels)?));
        }
        Ok(builds[&variant].clone())
    }
}

impl Program for Loaded {
    fn data_address(&self, data: DataId) -> Result<u64, Fault> {
        self.hosts_data.data_address(data)
    }

    fn prepare<'a>(&'a self, launch: &'a Launch) -> Result<Ready<'a>, Fault> {
        let (code, name) = (self.build(launch)?, &self.module[launch.kernel].name);
        Ok(Box::new(move |out| {
            let kernels = code.info["kernels"].as_array().unwrap();
            // GCC lays the private segments of a module's kernels end to end.
            let private_bytes =
                kernels.iter().map(|kernel| launch::number(&kernel["private_bytes"]) + 256).sum();
            let info = kernels.iter().find(|kernel| kernel["name"] == **name).unwrap();
            let printed = launch::run(
                code.entry(info["symbol"].as_str().unwrap()),
                info,
                private_bytes,
                &launch.geometry,
                launch.args,
            );
            reports::tell(info, &launch.geometry, &printed, out)
        }))
    }
}
