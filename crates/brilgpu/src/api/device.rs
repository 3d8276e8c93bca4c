//! Devices, and modules on them.

use super::{Buffer, Element, Error, Kernel, Module};
use crate::symbols::{find_data, find_kernel};
use brilgpu_cache::Cache;
use brilgpu_runtime::gpu::Backend;
use brilgpu_runtime::{self as runtime, DeviceName, Host, Options};
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError, Weak};

/// Where kernels run. However often one is opened it is the same device, and any thread may use it.
#[derive(Clone)]
pub struct Device {
    pub(super) inner: Arc<dyn runtime::Device>,
    /// Its kernels can use the host's memory where it is.
    pub(super) is_cpu: bool,
}

/// What a launch must keep to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Items in a group.
    pub max_group_size: u64,
    /// For each group.
    pub max_shared_bytes: u64,
    /// For each item.
    pub max_private_bytes: u64,
    /// How many groups run at once, roughly.
    pub compute_units: u64,
    /// For kernels that require no other.
    pub subgroup_size: u64,
}

impl Device {
    /// Takes `cpu`, `interp`, `cuda`, `hip` or `opencl`, or one of several, as in `cuda:1`.
    pub fn open(name: &str) -> Result<Self, Error> {
        Self::named(Some(
            &name
                .parse()
                .map_err(|why| Error::new(format!("there is no device `{name}`: {why}")))?,
        ))
    }

    /// The one that `BRILGPU_DEVICE` names, else the first GPU, else `cpu`.
    pub fn best() -> Result<Self, Error> {
        let chosen = std::env::var("BRILGPU_DEVICE").ok().filter(|name| !name.is_empty());
        chosen.map_or_else(|| Self::named(None), |name| Self::open(&name))
    }

    /// Every device that can be opened.
    pub fn all() -> Vec<Self> {
        DeviceName::all().iter().filter_map(|name| Self::named(Some(name)).ok()).collect()
    }

    fn named(name: Option<&DeviceName>) -> Result<Self, Error> {
        static OPEN: Mutex<Vec<Weak<dyn runtime::Device>>> = Mutex::new(Vec::new());
        let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
        let live: Vec<_> = open.iter().filter_map(Weak::upgrade).collect();
        let find = |name: &DeviceName| live.iter().find(|device| device.name() == *name).cloned();
        let inner = match name.and_then(find) {
            Some(inner) => inner,
            None => {
                let options = Options { cache: Cache::from_environment(), ..Options::default() };
                let opened = runtime::open(name, &options).map_err(Error::of)?;
                // Only now is it known which device a name such as `cuda` means.
                find(&opened.name()).unwrap_or_else(|| {
                    *open = live.iter().chain([&opened]).map(Arc::downgrade).collect();
                    opened
                })
            }
        };
        Ok(Self { is_cpu: inner.name() == DeviceName::Cpu, inner })
    }

    /// Whether other libraries' addresses mean the same to it.
    pub(super) fn is_shared(&self) -> bool {
        matches!(self.inner.name(), DeviceName::Driven(Backend::Cuda | Backend::Hip, _))
    }

    /// As [`open`](Self::open) takes it.
    pub fn name(&self) -> String {
        self.inner.name().to_string()
    }

    /// What it is, for a person.
    pub fn description(&self) -> String {
        self.inner.description()
    }

    /// What it allows.
    pub fn limits(&self) -> Limits {
        let brilgpu_ir::Limits {
            max_group_size,
            max_shared_bytes,
            max_private_bytes,
            compute_units,
            subgroup_size,
        } = self.inner.limits();
        Limits { max_group_size, max_shared_bytes, max_private_bytes, compute_units, subgroup_size }
    }

    /// Places a module's data on the device. Nothing is compiled until a kernel is launched.
    pub fn load(&self, module: &Module) -> Result<Program, Error> {
        let inner = self.inner.clone().load(module.checked.clone()).map_err(Error::of)?.into();
        Ok(Program { inner, module: module.checked.clone(), device: self.clone() })
    }

    /// Waits for every launch, and reports a fault that one has met.
    pub fn sync(&self) -> Result<(), Error> {
        self.inner.sync().map_err(Error::of)
    }

    /// Runs a module's `@main` with fresh data, as `brilgpu run` does.
    ///
    /// # Safety
    ///
    /// Its kernels must keep the rules that [`Kernel::launch`] gives.
    pub unsafe fn run(
        &self,
        module: &Module,
        args: &[&str],
        out: &mut (dyn std::io::Write + Send),
    ) -> Result<(), Error> {
        let args: Vec<String> = args.iter().map(|&arg| arg.to_owned()).collect();
        Host::on(self.inner.clone(), module.checked.clone())
            .run_main(&args, out)
            .map(drop)
            .map_err(Error::of)
    }
}

/// A module on a device. Its kernels share its data and its compiled code, and keep it alive.
#[derive(Clone)]
pub struct Program {
    pub(super) inner: Arc<dyn runtime::Program>,
    pub(super) module: Arc<brilgpu_ir::Module>,
    pub(super) device: Device,
}

impl Program {
    /// A C++ kernel goes by its name in the source, or by its symbol.
    pub fn kernel(&self, name: &str) -> Result<Kernel, Error> {
        let id = find_kernel(&self.module, name).map_err(Error::of)?;
        self.module.require_supported(id).map_err(Error::of)?;
        Ok(Kernel::new(self.clone(), id))
    }

    /// The module's global or constant data of that name, such as a `__constant__` array of CUDA.
    /// Clang may fold `const`, `static` and OpenCL's `constant` data into kernels, so do not write to that.
    pub fn data<T: Element>(&self, name: &str) -> Result<Buffer<T>, Error> {
        let id = find_data(&self.module, name).map_err(Error::of)?;
        let address = self.inner.data_address(id).map_err(Error::of)?;
        let (bytes, each) = (self.module[id].size as usize, size_of::<T>());
        if !bytes.is_multiple_of(each) {
            let why = format!("`@{name}` has {bytes} bytes, which is no multiple of {each}");
            return Err(Error::new(why));
        }
        Ok(Buffer::at(address, bytes / each, &self.device, self.inner.clone()))
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.inner, &other.inner)
    }
}

impl Eq for Device {}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Device").field(&self.name()).finish()
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Program").field("device", &self.device).finish_non_exhaustive()
    }
}
