//! What to compile for: the host, or a triple, CPU and features given by name.

use std::ffi::CString;
use std::ptr::null_mut;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::library::api::{self, Owned, c_string};
use crate::{Error, Llvm};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub triple: String,
    /// Empty for the architecture's baseline. It must be a name that LLVM knows: LLVM has no way
    /// to ask, and on some architectures ends the process when it compiles for an unknown one.
    pub cpu: String,
    /// Changes to the CPU's features, as in `+avx2,-fma`.
    pub features: String,
}

/// How hard the code generator works. The passes before it are chosen per compilation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OptLevel {
    None = 0,
    Less = 1,
    Default = 2,
    Aggressive = 3,
}

/// A code generator for one [`Target`], which threads may share. It gives position-independent
/// code. Keep it between compilations: the first one builds tables that the others reuse.
pub struct TargetMachine {
    pub(crate) llvm: &'static Llvm,
    pub(crate) triple: CString,
    pub(crate) data_layout: CString,
    target: Target,
    level: OptLevel,
    /// One of LLVM's machines serves one thread at a time, so there are as many as were needed.
    idle: Mutex<Vec<Instance>>,
}

struct Instance(Owned<api::Machine>);

// SAFETY: a machine keeps no state that belongs to a thread.
unsafe impl Send for Instance {}

impl Target {
    pub fn new(triple: &str, cpu: &str, features: &str) -> Self {
        Self { triple: triple.into(), cpu: cpu.into(), features: features.into() }
    }

    /// Whether [`features`](Self::features) turns `name` on. The host's list is complete on x86;
    /// elsewhere the CPU's name may imply more.
    pub fn has_feature(&self, name: &str) -> bool {
        let last = self.features.rsplit(',').find(|change| change.get(1..) == Some(name));
        last.is_some_and(|change| change.starts_with('+'))
    }
}

impl Llvm {
    /// This machine, with the features that its CPU reports.
    pub fn host(&self) -> Target {
        let api = &self.api;
        // SAFETY: each of these returns a message that is ours to free.
        let (cpu, features) = unsafe {
            let cpu = api.take_message((api.LLVMGetHostCPUName)());
            (cpu, api.take_message((api.LLVMGetHostCPUFeatures)()))
        };
        Target { triple: self.host_triple(), cpu, features }
    }

    pub(crate) fn host_triple(&self) -> String {
        // SAFETY: the result is a message that is ours to free.
        unsafe { self.api.take_message((self.api.LLVMGetDefaultTargetTriple)()) }
    }

    pub fn target_machine(
        &'static self,
        target: &Target,
        level: OptLevel,
    ) -> Result<TargetMachine, Error> {
        let api = &self.api;
        let triple = c_string(&target.triple)?;
        // SAFETY: the argument is a C string, and the result a message that is ours to free.
        let triple = unsafe { api.take_message((api.LLVMNormalizeTargetTriple)(triple.as_ptr())) };
        let target = Target { triple, ..target.clone() };
        let instance = Instance::new(self, &target, level)?;
        // SAFETY: the machine is alive, and the layout and its text are ours to free.
        let data_layout = unsafe {
            let layout = (api.LLVMCreateTargetDataLayout)(instance.0.raw());
            let layout = Owned::new(layout, api.LLVMDisposeTargetData);
            api.take_message((api.LLVMCopyStringRepOfTargetData)(layout.raw()))
        };
        Ok(TargetMachine {
            llvm: self,
            triple: c_string(&target.triple)?,
            data_layout: c_string(&data_layout)?,
            target,
            level,
            idle: Mutex::new(vec![instance]),
        })
    }
}

impl TargetMachine {
    /// The target, with its triple in LLVM's normal form.
    pub fn target(&self) -> &Target {
        &self.target
    }

    pub fn data_layout(&self) -> &str {
        self.data_layout.to_str().expect("it was made from a string")
    }

    /// Lends `work` a machine that no other thread is using.
    pub(crate) fn with_instance<T>(
        &self,
        work: impl FnOnce(&Owned<api::Machine>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let idle = self.idle().pop();
        let instance =
            idle.map_or_else(|| Instance::new(self.llvm, &self.target, self.level), Ok)?;
        let result = work(&instance.0);
        self.idle().push(instance);
        result
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Instance>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Instance {
    fn new(llvm: &Llvm, target: &Target, level: OptLevel) -> Result<Self, Error> {
        let api = &llvm.api;
        let refuse = |cause: String| Error::Target { triple: target.triple.clone(), cause };
        if !llvm.backends.prepare(&target.triple) {
            return Err(refuse("the architecture is unknown".into()));
        }
        let triple = c_string(&target.triple)?;
        let (cpu, features) = (c_string(&target.cpu)?, c_string(&target.features)?);
        let (mut backend, mut message) = (null_mut(), null_mut());
        // SAFETY: the strings outlive the calls, and each result is checked before it is used.
        unsafe {
            if (api.LLVMGetTargetFromTriple)(triple.as_ptr(), &mut backend, &mut message) != 0 {
                return Err(refuse(api.take_message(message)));
            }
            let machine = (api.LLVMCreateTargetMachine)(
                backend,
                triple.as_ptr(),
                cpu.as_ptr(),
                features.as_ptr(),
                level as u32,
                api::RELOCATION_PIC,
                api::CODE_MODEL_DEFAULT,
            );
            if machine.is_null() {
                return Err(refuse("this libLLVM has no code generator for it".into()));
            }
            Ok(Self(Owned::new(machine, api.LLVMDisposeTargetMachine)))
        }
    }
}
