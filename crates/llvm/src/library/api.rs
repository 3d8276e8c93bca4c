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

opaque!(Attribute, Buffer, Context, Diagnostic, Failure, Module, PassOptions);
opaque!(Attachments, Block, Metadata, Type, Value);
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
    fn LLVMWriteBitcodeToMemoryBuffer(*mut Module) -> *mut Buffer;
    fn LLVMDisposeModule(*mut Module);

    fn LLVMGetStringAttributeAtIndex(*mut Value, c_uint, *const c_char, c_uint) -> *mut Attribute;
    fn LLVMGetFirstFunction(*mut Module) -> *mut Value;
    fn LLVMGetNextFunction(*mut Value) -> *mut Value;
    fn LLVMGetEnumAttributeKindForName(*const c_char, usize) -> c_uint;
    fn LLVMCreateEnumAttribute(*mut Context, c_uint, u64) -> *mut Attribute;
    fn LLVMAddAttributeAtIndex(*mut Value, c_uint, *mut Attribute);
    fn LLVMRemoveEnumAttributeAtIndex(*mut Value, c_uint, c_uint);
    fn LLVMCreateStringAttribute(
        *mut Context, *const c_char, c_uint, *const c_char, c_uint
    ) -> *mut Attribute;
    fn LLVMGetAttributeCountAtIndex(*mut Value, c_uint) -> c_uint;
    fn LLVMGetAttributesAtIndex(*mut Value, c_uint, *mut *mut Attribute);
    fn LLVMGetEnumAttributeAtIndex(*mut Value, c_uint, c_uint) -> *mut Attribute;
    fn LLVMGetEnumAttributeValue(*mut Attribute) -> u64;
    fn LLVMGetTypeAttributeValue(*mut Attribute) -> *mut Type;
    fn LLVMIsStringAttribute(*mut Attribute) -> Bool;
    fn LLVMGetStringAttributeKind(*mut Attribute, *mut c_uint) -> *const c_char;
    fn LLVMGetStringAttributeValue(*mut Attribute, *mut c_uint) -> *const c_char;

    fn LLVMGetTarget(*mut Module) -> *const c_char;
    fn LLVMGetDataLayoutStr(*mut Module) -> *const c_char;
    fn LLVMGetModuleDataLayout(*mut Module) -> *mut DataLayout;
    fn LLVMByteOrder(*mut DataLayout) -> c_int;
    fn LLVMPointerSize(*mut DataLayout) -> c_uint;
    fn LLVMABISizeOfType(*mut DataLayout, *mut Type) -> u64;
    fn LLVMABIAlignmentOfType(*mut DataLayout, *mut Type) -> c_uint;
    fn LLVMOffsetOfElement(*mut DataLayout, *mut Type, c_uint) -> u64;

    fn LLVMGetTypeKind(*mut Type) -> c_int;
    fn LLVMTypeIsSized(*mut Type) -> Bool;
    fn LLVMPrintTypeToString(*mut Type) -> *mut c_char;
    fn LLVMIntTypeInContext(*mut Context, c_uint) -> *mut Type;
    fn LLVMGetIntTypeWidth(*mut Type) -> c_uint;
    fn LLVMGetPointerAddressSpace(*mut Type) -> c_uint;
    fn LLVMGetElementType(*mut Type) -> *mut Type;
    fn LLVMGetVectorSize(*mut Type) -> c_uint;
    fn LLVMGetArrayLength2(*mut Type) -> u64;
    fn LLVMCountStructElementTypes(*mut Type) -> c_uint;
    fn LLVMStructGetTypeAtIndex(*mut Type, c_uint) -> *mut Type;
    fn LLVMGetTargetExtTypeName(*mut Type) -> *const c_char;
    fn LLVMGetReturnType(*mut Type) -> *mut Type;
    fn LLVMIsFunctionVarArg(*mut Type) -> Bool;

    fn LLVMTypeOf(*mut Value) -> *mut Type;
    fn LLVMGetValueKind(*mut Value) -> c_int;
    fn LLVMGetInlineAsmAsmString(*mut Value, *mut usize) -> *const c_char;
    fn LLVMGetInlineAsmConstraintString(*mut Value, *mut usize) -> *const c_char;
    fn LLVMGetValueName2(*mut Value, *mut usize) -> *const c_char;
    fn LLVMPrintValueToString(*mut Value) -> *mut c_char;
    fn LLVMGetNumOperands(*mut Value) -> c_int;
    fn LLVMGetOperand(*mut Value, c_uint) -> *mut Value;
    fn LLVMIsAConstantInt(*mut Value) -> *mut Value;
    fn LLVMConstIntGetZExtValue(*mut Value) -> u64;
    fn LLVMConstBitCast(*mut Value, *mut Type) -> *mut Value;
    fn LLVMGetRawDataValues(*mut Value, *mut usize) -> *const c_char;
    fn LLVMGetAggregateElement(*mut Value, c_uint) -> *mut Value;
    fn LLVMGetConstOpcode(*mut Value) -> c_int;
    fn LLVMAliasGetAliasee(*mut Value) -> *mut Value;

    fn LLVMGetFirstGlobal(*mut Module) -> *mut Value;
    fn LLVMGetNextGlobal(*mut Value) -> *mut Value;
    fn LLVMGlobalGetValueType(*mut Value) -> *mut Type;
    fn LLVMGetInitializer(*mut Value) -> *mut Value;
    fn LLVMIsGlobalConstant(*mut Value) -> Bool;
    fn LLVMIsExternallyInitialized(*mut Value) -> Bool;
    fn LLVMIsDeclaration(*mut Value) -> Bool;
    fn LLVMGetLinkage(*mut Value) -> c_int;
    fn LLVMSetLinkage(*mut Value, c_int);
    fn LLVMGetAlignment(*mut Value) -> c_uint;
    fn LLVMGetFunctionCallConv(*mut Value) -> c_uint;
    fn LLVMGetFirstParam(*mut Value) -> *mut Value;
    fn LLVMGetNextParam(*mut Value) -> *mut Value;
    fn LLVMGetFirstBasicBlock(*mut Value) -> *mut Block;
    fn LLVMGetNextBasicBlock(*mut Block) -> *mut Block;
    fn LLVMBasicBlockAsValue(*mut Block) -> *mut Value;
    fn LLVMGetFirstInstruction(*mut Block) -> *mut Value;
    fn LLVMGetNextInstruction(*mut Value) -> *mut Value;

    fn LLVMGetInstructionOpcode(*mut Value) -> c_int;
    fn LLVMGetICmpPredicate(*mut Value) -> c_int;
    fn LLVMGetFCmpPredicate(*mut Value) -> c_int;
    fn LLVMCanValueUseFastMathFlags(*mut Value) -> Bool;
    fn LLVMGetFastMathFlags(*mut Value) -> c_uint;
    fn LLVMGetIsDisjoint(*mut Value) -> Bool;
    fn LLVMGetAllocatedType(*mut Value) -> *mut Type;
    fn LLVMGetGEPSourceElementType(*mut Value) -> *mut Type;
    fn LLVMGetVolatile(*mut Value) -> Bool;
    fn LLVMGetOrdering(*mut Value) -> c_int;
    fn LLVMGetCmpXchgSuccessOrdering(*mut Value) -> c_int;
    fn LLVMGetCmpXchgFailureOrdering(*mut Value) -> c_int;
    fn LLVMGetAtomicRMWBinOp(*mut Value) -> c_int;
    fn LLVMGetAtomicSyncScopeID(*mut Value) -> c_uint;
    fn LLVMGetSyncScopeID(*mut Context, *const c_char, usize) -> c_uint;
    fn LLVMGetNumMaskElements(*mut Value) -> c_uint;
    fn LLVMGetMaskValue(*mut Value, c_uint) -> c_int;
    fn LLVMGetNumIndices(*mut Value) -> c_uint;
    fn LLVMGetIndices(*mut Value) -> *const c_uint;
    fn LLVMGetIncomingBlock(*mut Value, c_uint) -> *mut Block;
    fn LLVMGetNumSuccessors(*mut Value) -> c_uint;
    fn LLVMGetSuccessor(*mut Value, c_uint) -> *mut Block;
    fn LLVMGetSwitchCaseValue(*mut Value, c_uint) -> *mut Value;
    fn LLVMGetNumArgOperands(*mut Value) -> c_uint;
    fn LLVMGetCalledValue(*mut Value) -> *mut Value;
    fn LLVMGetCallSiteEnumAttribute(*mut Value, c_uint, c_uint) -> *mut Attribute;

    fn LLVMGetMDKindIDInContext(*mut Context, *const c_char, c_uint) -> c_uint;
    fn LLVMGlobalCopyAllMetadata(*mut Value, *mut usize) -> *mut Attachments;
    fn LLVMValueMetadataEntriesGetKind(*mut Attachments, c_uint) -> c_uint;
    fn LLVMValueMetadataEntriesGetMetadata(*mut Attachments, c_uint) -> *mut Metadata;
    fn LLVMDisposeValueMetadataEntries(*mut Attachments);
    fn LLVMMetadataAsValue(*mut Context, *mut Metadata) -> *mut Value;
    fn LLVMGetMDString(*mut Value, *mut c_uint) -> *const c_char;
    fn LLVMValueAsMetadata(*mut Value) -> *mut Metadata;
    fn LLVMGetMetadataKind(*mut Metadata) -> c_uint;
    fn LLVMGetDINodeTag(*mut Metadata) -> u16;
    fn LLVMDITypeGetName(*mut Metadata, *mut usize) -> *const c_char;
    fn LLVMInstructionGetDebugLoc(*mut Value) -> *mut Metadata;
    fn LLVMGetSubprogram(*mut Value) -> *mut Metadata;
    fn LLVMDISubprogramGetLine(*mut Metadata) -> c_uint;
    fn LLVMDILocationGetLine(*mut Metadata) -> c_uint;
    fn LLVMDILocationGetColumn(*mut Metadata) -> c_uint;
    fn LLVMDILocationGetScope(*mut Metadata) -> *mut Metadata;
    fn LLVMDILocationGetInlinedAt(*mut Metadata) -> *mut Metadata;
    fn LLVMDIScopeGetFile(*mut Metadata) -> *mut Metadata;
    fn LLVMDIFileGetDirectory(*mut Metadata, *mut c_uint) -> *const c_char;
    fn LLVMDIFileGetFilename(*mut Metadata, *mut c_uint) -> *const c_char;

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

    /// The number of the attribute that has this keyword.
    pub fn attribute_kind(&self, keyword: &str) -> c_uint {
        // SAFETY: the keyword is valid for its length.
        unsafe { (self.LLVMGetEnumAttributeKindForName)(keyword.as_ptr().cast(), keyword.len()) }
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
pub unsafe fn copy_string(text: *const c_char) -> String {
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
