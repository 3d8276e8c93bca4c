//! From a kernel to machine code for the processor that we are running on.

use crate::gpu::Built;
use crate::machine_code::{cached, fault, load_llvm};
use crate::{Fault, LastWords, Options};
use brilgpu_cache::Cache;
use brilgpu_codegen::cpu::abi::{Entry, Interface};
use brilgpu_codegen::cpu::{Features, OPTIONS, emit};
use brilgpu_codegen::info::Info;
use brilgpu_ir::{Diagnostic, FaultKind, FuncId, Module};
use brilgpu_llvm::{self as llvm, Llvm, LoadedObject, OptLevel, TargetMachine};
use brilgpu_passes::vector::Machine;
use brilgpu_passes::{Known, Level, compile_for_cpu};

pub struct Compiler {
    llvm: &'static Llvm,
    target: TargetMachine,
    processor: String,
    features: Features,
    width: Option<u64>,
    cache: Cache,
}

pub(super) struct Compiled {
    pub entry: Entry,
    pub interface: Interface,
    pub last_words: Option<LastWords>,
    /// Keeps `entry` valid.
    _code: LoadedObject,
}

fn code_generator(llvm: &'static Llvm, mut target: llvm::Target) -> Result<TargetMachine, Fault> {
    if target.has_feature("avx2") {
        // We ask for a gather only where it is best, so LLVM should not take it apart.
        target.features += ",+fast-gather";
    }
    llvm.target_machine(&target, OptLevel::Default).map_err(fault)
}

impl Compiler {
    pub fn new(options: &Options) -> Result<Self, Fault> {
        let llvm = load_llvm()?;
        let host = llvm.host();
        let target = code_generator(llvm, host.clone())?;
        let (features, width, cache) = (Features::of(&host), options.width, options.cache.clone());
        Ok(Self { llvm, target, features, processor: host.cpu, width, cache })
    }

    /// Compiles for another processor instead.
    pub fn for_processor(self, processor: &llvm::Target) -> Result<Self, Fault> {
        let target = code_generator(self.llvm, processor.clone())?;
        Ok(Self {
            target,
            features: Features::of(processor),
            processor: processor.cpu.clone(),
            ..self
        })
    }

    /// Writes another processor's LLVM IR, and still compiles it for this one.
    #[cfg(test)]
    pub(super) fn with_features(self, features: Features) -> Self {
        Self { features, ..self }
    }

    pub(super) fn description(&self) -> String {
        let (bits, version, path) =
            (32 * self.features.lanes, self.llvm.version(), self.llvm.path().display());
        format!("{}, {bits}-bit vectors, LLVM {version} from {path}", self.processor)
    }

    pub fn machine(&self) -> Machine {
        Machine { lanes: self.features.lanes, width: self.width }
    }

    /// The assembly of these kernels. Each is a function named `brilgpu_` and the kernel's name.
    pub fn assembly(&self, module: &Module, kernels: &[(FuncId, Known)]) -> Result<Built, Fault> {
        let module = &*brilgpu_builtins::emulate(module, brilgpu_codegen::cpu::lacks);
        let mut output = llvm::Module::new();
        for (kernel, known) in kernels {
            let program = compile_for_cpu(module, *kernel, known, &self.machine())?;
            emit(
                &mut output,
                &format!("brilgpu_{}", module[*kernel].name),
                module,
                &program,
                self.features,
            );
        }
        let (text, mut options) = (output.to_string(), OPTIONS);
        if kernels.iter().all(|(_, known)| known.level == Level::O0) {
            options.passes = "";
        }
        let code = self.target.assembly(&text, &options).map_err(fault)?.into();
        let mut info = Info::declared(module, kernels.iter().map(|(id, _)| *id));
        for (kernel, (_, known)) in info.kernels.iter_mut().zip(kernels) {
            (kernel.symbol, kernel.group_size) =
                (format!("brilgpu_{}", kernel.name), known.group_size);
        }
        Ok(Built { code, info, llvm_ir: Some(text) })
    }

    pub(super) fn compile(
        &self,
        module: &Module,
        kernel: FuncId,
        known: &Known,
    ) -> Result<Compiled, Fault> {
        const SYMBOL: &str = "brilgpu_kernel";
        let program = compile_for_cpu(module, kernel, known, &self.machine())?;
        let mut output = llvm::Module::new();
        let interface = emit(&mut output, SYMBOL, module, &program, self.features);
        let text = output.to_string();
        let compile = || self.target.object(&text, &OPTIONS);
        let object = cached(&self.cache, &text, self.target.target(), &OPTIONS, compile)?;
        let code = self.llvm.load_object(&object).map_err(fault)?;
        let address = code.symbol(SYMBOL).map_err(fault)?;
        // SAFETY: `emit` gives the function this type.
        let entry =
            unsafe { std::mem::transmute::<*mut std::ffi::c_void, Entry>(address.as_ptr()) };
        let last_words = LastWords::new(2, || {
            Diagnostic::at(
                &module[kernel].position,
                format!("the kernel `@{}` used a wild address on `cpu`", module[kernel].name),
            )
            .note("`--device interp` finds the access")
            .of_kind(FaultKind::BadAddress)
        });
        Ok(Compiled { entry, interface, last_words, _code: code })
    }
}
