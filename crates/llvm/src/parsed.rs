//! A module inside libLLVM, and the errors that LLVM reports of it.

use std::cell::RefCell;
use std::ffi::{c_int, c_void};
use std::ptr::null_mut;
use std::rc::Rc;
use std::slice;

use crate::library::api::{self, Api, Owned, c_string};
use crate::{Error, TargetMachine};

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

    pub fn set_target(&self, machine: &TargetMachine) {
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
    pub fn hold_off_vectorizers(&self, hold: bool) {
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

    pub fn emit(self, machine: &Owned<api::Machine>, file: c_int) -> Result<Vec<u8>, Error> {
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

    pub fn print(&self) -> String {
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

/// # Safety
///
/// `buffer` must be alive, and ours to free.
pub(crate) unsafe fn take_bytes(api: &Api, buffer: *mut api::Buffer) -> Vec<u8> {
    // SAFETY: as the caller promises, and it is copied before it is freed.
    unsafe {
        let buffer = Owned::new(buffer, api.LLVMDisposeMemoryBuffer);
        let start = (api.LLVMGetBufferStart)(buffer.raw());
        slice::from_raw_parts(start.cast(), (api.LLVMGetBufferSize)(buffer.raw())).to_vec()
    }
}
