//! The functions of LLVM's C interface that this crate calls, and the ownership of their results.

use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_void};

use libloading::Library;

use crate::Error;

/// The C interface's `LLVMBool`. As a result, anything but zero is a failure.
pub type Bool = c_int;

// Values of the C interface's enums.
pub const SEVERITY_ERROR: c_int = 0;
pub const VERIFIER_RETURNS_STATUS: c_int = 2;
pub const RELOCATION_PIC: c_int = 2;
pub const CODE_MODEL_DEFAULT: c_int = 0;
pub const FILE_ASSEMBLY: c_int = 0;
pub const FILE_OBJECT: c_int = 1;
pub const ON_FUNCTION: c_uint = c_uint::MAX;

macro_rules! opaque {
    ($($name:ident),*) => {
        $(#[repr(C)] pub struct $name([u8; 0]);)*
    };
}

opaque!(Attribute, Buffer, Context, Diagnostic, Failure, Function, Module, PassOptions);
opaque!(DataLayout, Machine, Target);
opaque!(Dylib, Generator, Jit, JitBuilder, Session);

pub type DiagnosticHandler = unsafe extern "C" fn(*mut Diagnostic, *mut c_void);
pub type FailureReporter = unsafe extern "C" fn(*mut c_void, *mut Failure);

macro_rules! functions {
    ($(fn $name:ident($($parameter:ty),*) $(-> $result:ty)?;)*) => {
        /// The fields keep LLVM's names, so that they can be looked up in its headers.
        #[allow(non_snake_case)]
        pub struct Api {
            $(pub $name: unsafe extern "C" fn($($parameter),*) $(-> $result)?,)*
        }

        impl Api {
            /// Fails with the name of the first function that is missing.
            ///
            /// # Safety
            ///
            /// `library` must be a libLLVM of a supported version.
            pub unsafe fn resolve(library: &'static Library) -> Result<Self, &'static str> {
                Ok(Self {
                    // SAFETY: the signatures are those in LLVM's headers.
                    $($name: *unsafe { library.get(stringify!($name)) }
                        .map_err(|_| stringify!($name))?,)*
                })
            }
        }
    };
}

functions! {
    fn LLVMDisposeMessage(*mut c_char);
    fn LLVMGetErrorMessage(*mut Failure) -> *mut c_char;
    fn LLVMDisposeErrorMessage(*mut c_char);

    fn LLVMCreateMemoryBufferWithMemoryRangeCopy(*const c_char, usize, *const c_char) -> *mut Buffer;
    fn LLVMGetBufferStart(*mut Buffer) -> *const c_char;
    fn LLVMGetBufferSize(*mut Buffer) -> usize;
    fn LLVMDisposeMemoryBuffer(*mut Buffer);

    fn LLVMContextCreate() -> *mut Context;
    fn LLVMContextSetDiagnosticHandler(*mut Context, DiagnosticHandler, *mut c_void);
    fn LLVMGetDiagInfoSeverity(*mut Diagnostic) -> c_int;
    fn LLVMGetDiagInfoDescription(*mut Diagnostic) -> *mut c_char;
    fn LLVMContextDispose(*mut Context);

    fn LLVMParseIRInContext2(*mut Context, *mut Buffer, *mut *mut Module, *mut *mut c_char) -> Bool;
    fn LLVMSetTarget(*mut Module, *const c_char);
    fn LLVMSetDataLayout(*mut Module, *const c_char);
    fn LLVMVerifyModule(*mut Module, c_int, *mut *mut c_char) -> Bool;
    fn LLVMPrintModuleToString(*mut Module) -> *mut c_char;
    fn LLVMDisposeModule(*mut Module);

    fn LLVMGetFirstFunction(*mut Module) -> *mut Function;
    fn LLVMGetNextFunction(*mut Function) -> *mut Function;
    fn LLVMGetEnumAttributeKindForName(*const c_char, usize) -> c_uint;
    fn LLVMCreateEnumAttribute(*mut Context, c_uint, u64) -> *mut Attribute;
    fn LLVMAddAttributeAtIndex(*mut Function, c_uint, *mut Attribute);
    fn LLVMRemoveEnumAttributeAtIndex(*mut Function, c_uint, c_uint);

    fn LLVMCreatePassBuilderOptions() -> *mut PassOptions;
    fn LLVMPassBuilderOptionsSetLoopUnrolling(*mut PassOptions, Bool);
    fn LLVMRunPasses(*mut Module, *const c_char, *mut Machine, *mut PassOptions) -> *mut Failure;
    fn LLVMDisposePassBuilderOptions(*mut PassOptions);

    fn LLVMGetDefaultTargetTriple() -> *mut c_char;
    fn LLVMNormalizeTargetTriple(*const c_char) -> *mut c_char;
    fn LLVMGetHostCPUName() -> *mut c_char;
    fn LLVMGetHostCPUFeatures() -> *mut c_char;
    fn LLVMGetTargetFromTriple(*const c_char, *mut *mut Target, *mut *mut c_char) -> Bool;
    fn LLVMCreateTargetMachine(
        *mut Target, *const c_char, *const c_char, *const c_char, c_uint, c_int, c_int
    ) -> *mut Machine;
    fn LLVMCreateTargetDataLayout(*mut Machine) -> *mut DataLayout;
    fn LLVMCopyStringRepOfTargetData(*mut DataLayout) -> *mut c_char;
    fn LLVMDisposeTargetData(*mut DataLayout);
    fn LLVMTargetMachineEmitToMemoryBuffer(
        *mut Machine, *mut Module, c_int, *mut *mut c_char, *mut *mut Buffer
    ) -> Bool;
    fn LLVMDisposeTargetMachine(*mut Machine);

    fn LLVMOrcCreateLLJIT(*mut *mut Jit, *mut JitBuilder) -> *mut Failure;
    fn LLVMOrcLLJITGetExecutionSession(*mut Jit) -> *mut Session;
    fn LLVMOrcExecutionSessionSetErrorReporter(*mut Session, FailureReporter, *mut c_void);
    fn LLVMOrcLLJITGetMainJITDylib(*mut Jit) -> *mut Dylib;
    fn LLVMOrcLLJITGetGlobalPrefix(*mut Jit) -> c_char;
    fn LLVMOrcCreateDynamicLibrarySearchGeneratorForPath(
        *mut *mut Generator, *const c_char, c_char, *const c_void, *mut c_void
    ) -> *mut Failure;
    fn LLVMOrcJITDylibAddGenerator(*mut Dylib, *mut Generator);
    fn LLVMOrcLLJITAddObjectFile(*mut Jit, *mut Dylib, *mut Buffer) -> *mut Failure;
    fn LLVMOrcLLJITLookup(*mut Jit, *mut u64, *const c_char) -> *mut Failure;
    fn LLVMOrcDisposeLLJIT(*mut Jit) -> *mut Failure;
}

impl Api {
    /// Copies and frees a message. Null gives the empty string.
    ///
    /// # Safety
    ///
    /// `message` must be null, or be the caller's to give to `LLVMDisposeMessage`.
    pub unsafe fn take_message(&self, message: *mut c_char) -> String {
        if message.is_null() {
            return String::new();
        }
        // SAFETY: the caller owns the message, and it is read before it is freed.
        unsafe { copy_string(Owned::new(message, self.LLVMDisposeMessage).raw()) }
    }

    /// Turns an `LLVMErrorRef` into a result.
    ///
    /// # Safety
    ///
    /// `failure` must be null, for success, or be the caller's to consume.
    pub unsafe fn check(&self, failure: *mut Failure) -> Result<(), String> {
        if failure.is_null() {
            return Ok(());
        }
        // SAFETY: taking the message consumes the failure, and leaves the message ours to free.
        unsafe {
            let message = (self.LLVMGetErrorMessage)(failure);
            Err(copy_string(Owned::new(message, self.LLVMDisposeErrorMessage).raw()))
        }
    }

    /// A buffer that holds a copy of `bytes`, and that LLVM's messages call `name`.
    pub fn buffer(&self, bytes: &[u8], name: &CStr) -> Owned<Buffer> {
        let create = self.LLVMCreateMemoryBufferWithMemoryRangeCopy;
        // SAFETY: both pointers are valid for the call, and the new buffer is ours.
        unsafe {
            let buffer = create(bytes.as_ptr().cast(), bytes.len(), name.as_ptr());
            Owned::new(buffer, self.LLVMDisposeMemoryBuffer)
        }
    }
}

/// # Safety
///
/// `text` must point to a C string.
unsafe fn copy_string(text: *const c_char) -> String {
    // SAFETY: as the caller promises.
    unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
}

pub fn c_string(text: &str) -> Result<CString, Error> {
    CString::new(text).map_err(|_| Error::Nul(text.to_owned()))
}

/// An object of LLVM's, freed on drop.
pub struct Owned<T> {
    raw: *mut T,
    dispose: unsafe extern "C" fn(*mut T),
}

impl<T> Owned<T> {
    /// # Safety
    ///
    /// `raw` must be the caller's to give to `dispose`, at whatever time this is dropped.
    pub unsafe fn new(raw: *mut T, dispose: unsafe extern "C" fn(*mut T)) -> Self {
        Self { raw, dispose }
    }

    pub fn raw(&self) -> *mut T {
        self.raw
    }

    /// For a function that takes ownership.
    pub fn into_raw(self) -> *mut T {
        std::mem::ManuallyDrop::new(self).raw
    }
}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: promised to `new`.
        unsafe { (self.dispose)(self.raw) }
    }
}
