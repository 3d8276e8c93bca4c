//! Reads assembly or bitcode through libLLVM, into a form made for translating from.
//!
//! Unlike the types that we print, it has sizes, offsets and source lines, and leaves out whatever
//! only matters to an optimiser. LLVM's reader brings old files up to date, so pointers are opaque.
//!
//! Every raw pointer in this folder belongs to the one module being read, which outlives the
//! reader and does not change under it.

mod declared;
mod form;
mod instruction;
mod location;
mod prepare;
mod symbol;
mod types;
mod value;

pub use declared::DECLARED_TYPES;
pub use form::*;
pub use prepare::CANONICAL;

use std::collections::HashMap;
use std::ffi::{c_char, c_uint};
use std::rc::Rc;
use std::sync::Arc;

use crate::library::api::{self, Api, copy_string};
use crate::parsed::ParsedModule;
use crate::{Error, Llvm};

impl Llvm {
    /// Parses and verifies a module, promotes its variables to values, and reads it.
    pub fn read(&self, bytes: &[u8]) -> Result<Module, Error> {
        let parsed = prepare::parse(&self.api, bytes)?;
        prepare::clean_up(&parsed)?;
        Ok(Reader::new(&parsed).module(parsed.module.raw()))
    }
}

struct Reader<'a> {
    api: &'a Api,
    context: *mut api::Context,
    layout: *mut api::DataLayout,
    types: HashMap<*mut api::Type, Rc<Type>>,
    /// The place of each global, function, block and local among its own kind.
    numbers: HashMap<*mut api::Value, usize>,
    files: HashMap<*mut api::Metadata, Arc<str>>,
    scopes: HashMap<c_uint, Scope>,
}

impl<'a> Reader<'a> {
    fn new(parsed: &'a ParsedModule) -> Self {
        let (api, context) = (parsed.api, parsed.context.raw());
        // SAFETY: the module is alive, and owns its layout.
        let layout = unsafe { (api.LLVMGetModuleDataLayout)(parsed.module.raw()) };
        let (types, numbers, files) = Default::default();
        let scopes = instruction::scopes(parsed);
        Self { api, context, layout, types, numbers, files, scopes }
    }

    fn module(mut self, module: *mut api::Module) -> Module {
        const LITTLE_ENDIAN: i32 = 1;
        let api = self.api;
        // SAFETY: the module is alive, and each list is walked with its own function.
        unsafe {
            let globals = list((api.LLVMGetFirstGlobal)(module), api.LLVMGetNextGlobal);
            let functions = list((api.LLVMGetFirstFunction)(module), api.LLVMGetNextFunction);
            self.numbers.extend(globals.iter().copied().zip(0..));
            self.numbers.extend(functions.iter().copied().zip(0..));
            Module {
                triple: copy_string((api.LLVMGetTarget)(module)),
                little_endian: (api.LLVMByteOrder)(self.layout) == LITTLE_ENDIAN,
                pointer_size: (api.LLVMPointerSize)(self.layout),
                globals: globals.into_iter().map(|global| self.global(global)).collect(),
                functions: functions.into_iter().map(|function| self.function(function)).collect(),
            }
        }
    }
}

/// The members of one of LLVM's linked lists.
///
/// # Safety
///
/// `first` must be null, or be alive and of the kind that `next` takes.
unsafe fn list<T>(first: *mut T, next: unsafe extern "C" fn(*mut T) -> *mut T) -> Vec<*mut T> {
    let present = |member: *mut T| (!member.is_null()).then_some(member);
    // SAFETY: as the caller promises, and each member is of the first one's kind.
    std::iter::successors(present(first), |&member| present(unsafe { next(member) })).collect()
}

/// Copies the text that `get` gives with its length. Null gives the empty string.
///
/// # Safety
///
/// `owner` must be alive and of the kind that `get` takes.
unsafe fn text<T, Length: Default + TryInto<usize>>(
    get: unsafe extern "C" fn(*mut T, *mut Length) -> *const c_char,
    owner: *mut T,
) -> String {
    let mut length = Length::default();
    // SAFETY: as the caller promises, and LLVM's text is valid for the length that it gives.
    unsafe {
        let start = get(owner, &mut length);
        if start.is_null() {
            return String::new();
        }
        let bytes = std::slice::from_raw_parts(start.cast(), length.try_into().unwrap_or(0));
        String::from_utf8_lossy(bytes).into_owned()
    }
}
