//! A card that imports its PTX, and runs that on another of our devices.

use brilgpu_cache::Cache;
use brilgpu_ir::{Diagnostic, FuncId, Geometry, Module};
use brilgpu_runtime::{Device, DeviceName, Fault, Launch, Options, Program};
use std::sync::{Arc, LazyLock};

/// `cuda:0` is a usual card. `cuda:1` is the oldest, on which `interp` checks every access and
/// barrier, and `cuda:2` the newest.
pub static CARDS: [LazyLock<Card>; 3] = [
    LazyLock::new(|| Card::new(90, DeviceName::Cpu)),
    LazyLock::new(|| Card::new(70, DeviceName::Interp)),
    LazyLock::new(|| Card::new(120, DeviceName::Cpu)),
];

pub struct Card {
    pub capability: i32,
    pub device: Arc<dyn Device>,
}

impl Card {
    fn new(capability: i32, name: DeviceName) -> Self {
        let options = Options { cache: Cache::from_environment(), ..Options::default() };
        Self { capability, device: name.open(&options).expect("the device opens") }
    }

    pub fn load(&self, ptx: &str) -> Result<Kernel, Vec<Diagnostic>> {
        let program = brilgpu_import::ptx::import(ptx, "loaded.ptx")?;
        let module = Arc::new(brilgpu_builtins::link(brilgpu_ir::check(&program)?));
        let [id] = module.kernels().map(|(id, ..)| id).collect::<Vec<_>>()[..] else {
            return Err(vec![Diagnostic::new("the runtime loads one kernel at a time")]);
        };
        module.require_supported(id).map_err(|why| vec![why])?;
        let program = self.device.clone().load(module.clone());
        let program = program.map_err(|fault| vec![Diagnostic::new(fault.to_string())])?;
        Ok(Kernel { module, id, program })
    }
}

pub struct Kernel {
    module: Arc<Module>,
    id: FuncId,
    program: Box<dyn Program>,
}

impl Kernel {
    pub fn name(&self) -> &str {
        &self.module[self.id].name
    }

    pub fn param_sizes(&self) -> impl Iterator<Item = usize> {
        let kernel = self.module[self.id].kernel().expect("it is a kernel");
        kernel.params.iter().map(|param| param.ty.size() as usize)
    }

    pub fn launch(&self, geometry: Geometry, args: &[u64]) -> Result<(), Fault> {
        let launch = Launch { kernel: self.id, geometry, args, borrowed: &[] };
        self.program.prepare(&launch)?(&mut std::io::stdout())
    }
}
