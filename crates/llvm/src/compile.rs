//! From assembly text to machine code: parse, verify, run passes, emit.
//!
//! Each compilation has a context of its own, so threads share nothing. Whatever LLVM reports
//! comes back as an error. What it cannot report ends the process, above all an intrinsic that the
//! target lacks, so callers check a target's features before they use them.

use std::cell::RefCell;
use std::ffi::{c_int, c_void};
use std::ptr::null_mut;
use std::rc::Rc;
use std::slice;

use crate::library::api::{self, Api, Owned, c_string};
use crate::{Error, Llvm, Name, TargetMachine};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CompileOptions<'a> {
    /// A pipeline as `opt -passes` takes it. An empty one runs nothing.
    pub passes: &'a str,
    /// Without this the module must be valid, for LLVM may crash on one that is not.
    pub verify: bool,
    pub vectorizers: Vectorizers,
    /// Whether a `default<…>` pipeline unrolls loops that carry no request to.
    pub unroll_loops: bool,
}

/// Which of LLVM's vectorisers may run.
///
/// They are held off with the attribute `noimplicitfloat`, so unless this is
/// [`Pipeline`](Self::Pipeline), no function has that attribute after the passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vectorizers {
    Off,
    /// Only the SLP vectoriser, which runs after the pipeline.
    Slp,
    /// Those in the pipeline. `default<O2>` has both the loop and the SLP vectoriser.
    Pipeline,
}

impl Default for CompileOptions<'_> {
    fn default() -> Self {
        Self {
            passes: "default<O2>",
            verify: true,
            vectorizers: Vectorizers::Off,
            unroll_loops: true,
        }
    }
}

impl Llvm {
    /// Parses and verifies a module, for no particular target.
    pub fn verify(&self, text: &str) -> Result<(), Error> {
        ParsedModule::parse(&self.api, text.as_bytes())?.verify()
    }

    pub fn disassemble(&self, bitcode: &[u8]) -> Result<String, Error> {
        Ok(ParsedModule::parse(&self.api, bitcode)?.print())
    }

    pub fn bitcode(&self, text: &str) -> Result<Vec<u8>, Error> {
        let (api, parsed) = (&self.api, ParsedModule::parse(&self.api, text.as_bytes())?);
        parsed.verify()?;
        // SAFETY: the module is alive, and the buffer is ours.
        Ok(unsafe { take_bytes(api, (api.LLVMWriteBitcodeToMemoryBuffer)(parsed.module.raw())) })
    }
}

/// # Safety
///
/// `buffer` must be alive, and ours to free.
unsafe fn take_bytes(api: &Api, buffer: *mut api::Buffer) -> Vec<u8> {
    // SAFETY: as the caller promises, and it is copied before it is freed.
    unsafe {
        let buffer = Owned::new(buffer, api.LLVMDisposeMemoryBuffer);
        let start = (api.LLVMGetBufferStart)(buffer.raw());
        slice::from_raw_parts(start.cast(), (api.LLVMGetBufferSize)(buffer.raw())).to_vec()
    }
}

impl TargetMachine {
    /// Compiles a module to a relocatable object file.
    pub fn object(&self, text: &str, options: &CompileOptions) -> Result<Vec<u8>, Error> {
        // LLVM would refuse as well, but by writing to standard error.
        if self.target().triple.starts_with("nvptx") {
            return Err(Error::Codegen("PTX has no object format; ask for assembly".into()));
        }
        self.with_instance(|machine| {
            self.optimize(machine, text, options)?.emit(machine, api::FILE_OBJECT)
        })
    }

    /// Compiles a module to the target's assembly language.
    pub fn assembly(&self, text: &str, options: &CompileOptions) -> Result<String, Error> {
        let bytes = self.with_instance(|machine| {
            self.optimize(machine, text, options)?.emit(machine, api::FILE_ASSEMBLY)
        })?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// The module as LLVM prints it after the passes.
    pub fn optimized_ir(&self, text: &str, options: &CompileOptions) -> Result<String, Error> {
        self.with_instance(|machine| Ok(self.optimize(machine, text, options)?.print()))
    }

    fn optimize(
        &self,
        machine: &Owned<api::Machine>,
        text: &str,
        options: &CompileOptions,
    ) -> Result<ParsedModule<'_>, Error> {
        // The parser takes default alignments from the layout, so it must see the layout first.
        // Sharing the first line keeps the line numbers in messages right.
        let text = format!("target datalayout = {} {text}", Name::from(self.data_layout()));
        let module = ParsedModule::parse(&self.llvm.api, text.as_bytes())?;
        module.set_target(self);
        if options.verify {
            module.verify()?;
        }
        let run = |passes| module.run_passes(Some(machine), passes, options.unroll_loops);
        if options.vectorizers == Vectorizers::Pipeline {
            run(options.passes)?;
        } else {
            module.hold_off_vectorizers(true);
            run(options.passes)?;
            module.hold_off_vectorizers(false);
        }
        if options.vectorizers == Vectorizers::Slp {
            run("function(slp-vectorizer,vector-combine,early-cse,adce)")?;
        }
        // A faulty pass would otherwise crash the code generator, or the code.
        if options.verify {
            module.verify()?;
        }
        Ok(module)
    }
}

/// The fields drop in order: the module needs its context, and the context its diagnostics.
pub(crate) struct ParsedModule<'a> {
    pub module: Owned<api::Module>,
    pub context: Owned<api::Context>,
    diagnostics: Rc<Diagnostics<'a>>,
    pub api: &'a Api,
}

impl<'a> ParsedModule<'a> {
    /// Takes assembly or bitcode.
    pub fn parse(api: &'a Api, bytes: &[u8]) -> Result<Self, Error> {
        let diagnostics = Rc::new(Diagnostics { api, errors: RefCell::default() });
        let buffer = api.buffer(bytes, c"module");
        let (mut module, mut message) = (null_mut(), null_mut());
        // SAFETY: on every path the module is dropped before the context, and the context before
        // `diagnostics`. The parser copies what it keeps of the buffer.
        let parsed = unsafe {
            let context = Owned::new((api.LLVMContextCreate)(), api.LLVMContextDispose);
            let sink = Rc::as_ptr(&diagnostics).cast_mut().cast();
            (api.LLVMContextSetDiagnosticHandler)(context.raw(), Diagnostics::record, sink);
            if (api.LLVMParseIRInContext2)(context.raw(), buffer.raw(), &mut module, &mut message)
                != 0
            {
                return Err(Error::Parse(api.take_message(message).trim_end().into()));
            }
            let module = Owned::new(module, api.LLVMDisposeModule);
            Self { module, context, diagnostics, api }
        };
        parsed.diagnostics.check().map_err(Error::Parse)?;
        Ok(parsed)
    }

    fn set_target(&self, machine: &TargetMachine) {
        // SAFETY: the module is alive and copies the strings, which came from LLVM.
        unsafe {
            (self.api.LLVMSetTarget)(self.module.raw(), machine.triple.as_ptr());
            (self.api.LLVMSetDataLayout)(self.module.raw(), machine.data_layout.as_ptr());
        }
    }

    pub fn verify(&self) -> Result<(), Error> {
        let (api, mut message) = (self.api, null_mut());
        // SAFETY: the module is alive, and the message is ours to free even when it is valid.
        let (status, message) = unsafe {
            let action = api::VERIFIER_RETURNS_STATUS;
            let status = (api.LLVMVerifyModule)(self.module.raw(), action, &mut message);
            (status, api.take_message(message))
        };
        if status != 0 {
            return Err(Error::Verify(message.trim_end().into()));
        }
        self.diagnostics.check().map_err(Error::Verify)
    }

    /// The C interface has switches for the vectorisers, but `default<…>` overrides them. Both
    /// vectorisers do skip a function that is `noimplicitfloat`. The code generator would then
    /// avoid vectors too, so the attribute must come off again.
    fn hold_off_vectorizers(&self, hold: bool) {
        let api = self.api;
        // SAFETY: the module and its context are alive, and no function is removed meanwhile.
        unsafe {
            let kind = api.attribute_kind("noimplicitfloat");
            let attribute = (api.LLVMCreateEnumAttribute)(self.context.raw(), kind, 0);
            let mut function = (api.LLVMGetFirstFunction)(self.module.raw());
            while !function.is_null() {
                if hold {
                    (api.LLVMAddAttributeAtIndex)(function, api::ON_FUNCTION, attribute);
                } else {
                    (api.LLVMRemoveEnumAttributeAtIndex)(function, api::ON_FUNCTION, kind);
                }
                function = (api.LLVMGetNextFunction)(function);
            }
        }
    }

    pub fn run_passes(
        &self,
        machine: Option<&Owned<api::Machine>>,
        passes: &str,
        unroll_loops: bool,
    ) -> Result<(), Error> {
        if passes.is_empty() {
            return Ok(());
        }
        let (api, passes) = (self.api, c_string(passes)?);
        // SAFETY: every object is alive, and no other thread has the module or the machine.
        let outcome = unsafe {
            let tuning = (api.LLVMCreatePassBuilderOptions)();
            let tuning = Owned::new(tuning, api.LLVMDisposePassBuilderOptions);
            (api.LLVMPassBuilderOptionsSetLoopUnrolling)(tuning.raw(), unroll_loops.into());
            let (module, machine) = (self.module.raw(), machine.map_or(null_mut(), Owned::raw));
            api.check((api.LLVMRunPasses)(module, passes.as_ptr(), machine, tuning.raw()))
        };
        outcome.and_then(|()| self.diagnostics.check()).map_err(Error::Passes)
    }

    fn emit(self, machine: &Owned<api::Machine>, file: c_int) -> Result<Vec<u8>, Error> {
        let api = self.api;
        let (mut buffer, mut message) = (null_mut(), null_mut());
        // SAFETY: no other thread has the module or the machine. The buffer is made even on
        // failure.
        let bytes = unsafe {
            let emit = api.LLVMTargetMachineEmitToMemoryBuffer;
            let status = emit(machine.raw(), self.module.raw(), file, &mut message, &mut buffer);
            let bytes = take_bytes(api, buffer);
            if status != 0 {
                return Err(Error::Codegen(api.take_message(message)));
            }
            bytes
        };
        // With a handler installed, emission reports success even after an error.
        self.diagnostics.check().map_err(Error::Codegen)?;
        Ok(bytes)
    }

    fn print(&self) -> String {
        // SAFETY: the module is alive, and the text is ours to free.
        unsafe { self.api.take_message((self.api.LLVMPrintModuleToString)(self.module.raw())) }
    }
}

/// The errors that a context has reported. With no handler, LLVM would exit at the first.
struct Diagnostics<'a> {
    api: &'a Api,
    errors: RefCell<Vec<String>>,
}

impl Diagnostics<'_> {
    unsafe extern "C" fn record(diagnostic: *mut api::Diagnostic, sink: *mut c_void) {
        // SAFETY: LLVM passes a live diagnostic and the pointer that `parse` registered.
        unsafe {
            let Self { api, errors } = &*sink.cast::<Self>();
            if (api.LLVMGetDiagInfoSeverity)(diagnostic) == api::SEVERITY_ERROR {
                let text = api.take_message((api.LLVMGetDiagInfoDescription)(diagnostic));
                errors.borrow_mut().push(text.trim_end().into());
            }
        }
    }

    fn check(&self) -> Result<(), String> {
        let errors = self.errors.take();
        if errors.is_empty() { Ok(()) } else { Err(errors.join("\n")) }
    }
}
