//! Links an object file into this process's memory, through ORC's LLJIT.
//!
//! Each object has a JIT of its own, so objects may reuse names and are freed independently.

use std::ffi::{CStr, c_void};
use std::ptr::{NonNull, null, null_mut};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::library::api::{self, Api, c_string};
use crate::{Error, Llvm};

/// Where LLVM sends operations that the CPU has no instruction for: `fmaf`, `floorf`, conversions
/// of `half`. LLJIT searches the process as well, but a process need not have loaded these.
const SUPPORT_LIBRARIES: &[&CStr] =
    if cfg!(target_os = "linux") { &[c"libm.so.6", c"libgcc_s.so.1"] } else { &[] };

/// Executable code and its data. Dropping it frees them, and leaves its addresses dangling.
pub struct LoadedObject {
    jit: *mut api::Jit,
    reports: Arc<Reports>,
}

// SAFETY: ORC locks its own state, and may be used and freed on any thread.
unsafe impl Send for LoadedObject {}
// SAFETY: likewise.
unsafe impl Sync for LoadedObject {}

impl Llvm {
    /// Takes an object that was compiled for the host. It is linked by the first
    /// [`symbol`](LoadedObject::symbol), which therefore reports undefined symbols.
    pub fn load_object(&'static self, object: &[u8]) -> Result<LoadedObject, Error> {
        let api = &self.api;
        // An unknown architecture is reported below, by LLJIT.
        self.backends.prepare(&self.host_triple());
        let reports = Arc::new(Reports { api, messages: Mutex::default() });
        let mut jit = null_mut();
        // SAFETY: a null builder asks for the defaults. `loaded` frees the JIT before `reports`,
        // and the JIT takes ownership of the buffer even when it refuses it.
        unsafe {
            api.check((api.LLVMOrcCreateLLJIT)(&mut jit, null_mut())).map_err(Error::Load)?;
            let loaded = LoadedObject { jit, reports };
            let session = (api.LLVMOrcLLJITGetExecutionSession)(jit);
            let sink = Arc::as_ptr(&loaded.reports).cast_mut().cast();
            (api.LLVMOrcExecutionSessionSetErrorReporter)(session, Reports::record, sink);
            for library in SUPPORT_LIBRARIES {
                loaded.search_in(library);
            }
            let buffer = api.buffer(object, c"object").into_raw();
            let dylib = (api.LLVMOrcLLJITGetMainJITDylib)(jit);
            api.check((api.LLVMOrcLLJITAddObjectFile)(jit, dylib, buffer)).map_err(Error::Load)?;
            Ok(loaded)
        }
    }
}

impl LoadedObject {
    /// The address of an external function or global, by its name in the module.
    pub fn symbol(&self, name: &str) -> Result<NonNull<c_void>, Error> {
        let (api, c_name) = (self.reports.api, c_string(name)?);
        let mut address = 0;
        // SAFETY: the JIT is alive, and both pointers are valid for the call.
        unsafe { api.check((api.LLVMOrcLLJITLookup)(self.jit, &mut address, c_name.as_ptr())) }
            .map_err(|failure| Error::Load(self.reports.explain(failure)))?;
        NonNull::new(address as *mut c_void)
            .ok_or_else(|| Error::Load(format!("the address of `{name}` is null")))
    }

    /// Lets the object use the symbols of `library`. If the system has no such library, a symbol
    /// that was needed from it is reported as undefined.
    fn search_in(&self, library: &CStr) {
        let api = self.reports.api;
        let create = api.LLVMOrcCreateDynamicLibrarySearchGeneratorForPath;
        let mut generator = null_mut();
        // SAFETY: the JIT is alive and takes ownership of the generator; a null filter passes all.
        unsafe {
            let prefix = (api.LLVMOrcLLJITGetGlobalPrefix)(self.jit);
            if api
                .check(create(&mut generator, library.as_ptr(), prefix, null(), null_mut()))
                .is_ok()
            {
                let dylib = (api.LLVMOrcLLJITGetMainJITDylib)(self.jit);
                (api.LLVMOrcJITDylibAddGenerator)(dylib, generator);
            }
        }
    }
}

impl Drop for LoadedObject {
    fn drop(&mut self) {
        let api = self.reports.api;
        // SAFETY: the JIT is ours, and nothing uses it after this.
        let _ = unsafe { api.check((api.LLVMOrcDisposeLLJIT)(self.jit)) };
    }
}

/// Why linking failed. A look-up only says that it did, and ORC would print the cause itself.
struct Reports {
    api: &'static Api,
    messages: Mutex<Vec<String>>,
}

impl Reports {
    unsafe extern "C" fn record(sink: *mut c_void, failure: *mut api::Failure) {
        // SAFETY: ORC passes the pointer that `load_object` registered, and gives up the failure.
        unsafe {
            let reports = &*sink.cast::<Self>();
            reports.messages().extend(reports.api.check(failure).err());
        }
    }

    /// The recorded causes, or `failure` if there are none.
    fn explain(&self, failure: String) -> String {
        let messages = self.messages();
        if messages.is_empty() { failure } else { messages.join("\n") }
    }

    fn messages(&self) -> MutexGuard<'_, Vec<String>> {
        self.messages.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
