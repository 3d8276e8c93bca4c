//! Parses foreign IR, and tidies what a front end leaves for the optimiser.

use std::borrow::Cow;

use super::symbol::{EXTERNAL, INTERNAL, LINK_ONCE_ODR, WEAK_ODR, is_kernel};
use super::{list, text};
use crate::Error;
use crate::library::api::{self, Api, c_string, copy_string};
use crate::parsed::ParsedModule;

/// None of these moves an access past a call, or changes the shape of a loop. Small functions are
/// inlined so that `sroa` can split the structs that C++ copies between them.
const PASSES: &str = "always-inline,globaldce,function(lower-expect,sroa),\
    cgscc(inline,function(sroa,early-cse)),function(lower-constant-intrinsics,dce),globaldce";

/// The attribute of a function that we exported. It is tidy already, and is read as it stands.
pub const CANONICAL: &str = "brilgpu-canonical";

/// Clang gives each OpenCL kernel a twin with this prefix, for other kernels to call.
const KERNEL_TWIN: &str = "__clang_ocl_kern_imp_";

pub(super) fn parse<'a>(api: &'a Api, bytes: &[u8]) -> Result<ParsedModule<'a>, Error> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    // The parser ends the process if a module with debug information is invalid, so look first.
    if let Cow::Owned(plain) = without_debug_information(bytes) {
        ParsedModule::parse(api, &plain)?.verify()?;
    }
    let parsed = ParsedModule::parse(api, bytes)?;
    parsed.verify()?;
    complete_layout(&parsed)?;
    Ok(parsed)
}

/// Misspells the flag without which the parser drops an assembly file's debug information.
fn without_debug_information(bytes: &[u8]) -> Cow<'_, [u8]> {
    const FLAG: &[u8] = b"!\"Debug Info Version\"";
    let mut plain = Cow::Borrowed(bytes);
    if !bytes.starts_with(b"BC\xc0\xde") {
        for (start, _) in bytes.windows(FLAG.len()).enumerate().filter(|(_, text)| *text == FLAG) {
            plain.to_mut()[start + 2] = b'_';
        }
    }
    plain
}

/// Without a layout LLVM aligns `i64` to four bytes, which no GPU does.
fn complete_layout(parsed: &ParsedModule) -> Result<(), Error> {
    let (api, module) = (parsed.api, parsed.module.raw());
    // SAFETY: the module is alive, and a valid layout stays valid with one more entry.
    unsafe {
        let layout = copy_string((api.LLVMGetDataLayoutStr)(module));
        if !layout.contains("i64:") {
            let layout = c_string(format!("{layout}-i64:64").trim_start_matches('-'))?;
            (api.LLVMSetDataLayout)(module, layout.as_ptr());
        }
    }
    Ok(())
}

pub(super) fn clean_up(parsed: &ParsedModule) -> Result<(), Error> {
    const NO_BUILTINS: &str = "no-builtins";
    let api = parsed.api;
    // SAFETY: the module and its context are alive, and no function is removed meanwhile.
    unsafe {
        // Or a call of the user's own `sin` would be folded as if it were the C library's.
        let (key, length) = (NO_BUILTINS.as_ptr().cast(), NO_BUILTINS.len() as u32);
        let no_builtins =
            (api.LLVMCreateStringAttribute)(parsed.context.raw(), key, length, key, 0);
        let optnone = api.attribute_kind("optnone");
        let first = (api.LLVMGetFirstFunction)(parsed.module.raw());
        for function in list(first, api.LLVMGetNextFunction) {
            if (api.LLVMIsDeclaration)(function) != 0 {
                continue;
            }
            (api.LLVMAddAttributeAtIndex)(function, api::ON_FUNCTION, no_builtins);
            (api.LLVMRemoveEnumAttributeAtIndex)(function, api::ON_FUNCTION, optnone);
            let (key, length) = (CANONICAL.as_ptr().cast(), CANONICAL.len() as u32);
            if !(api.LLVMGetStringAttributeAtIndex)(function, api::ON_FUNCTION, key, length)
                .is_null()
            {
                let untouched = (api.LLVMCreateEnumAttribute)(parsed.context.raw(), optnone, 0);
                (api.LLVMAddAttributeAtIndex)(function, api::ON_FUNCTION, untouched);
            }
            if is_kernel((api.LLVMGetFunctionCallConv)(function)) {
                (api.LLVMSetLinkage)(function, EXTERNAL);
            } else if text(api.LLVMGetValueName2, function).starts_with(KERNEL_TWIN) {
                (api.LLVMSetLinkage)(function, INTERNAL);
            }
        }
    }
    run_passes_keeping_a_library(parsed)
}

/// A module without kernels is a library, and vendors mark all of theirs as inline functions,
/// which the passes would drop as unused.
fn run_passes_keeping_a_library(parsed: &ParsedModule) -> Result<(), Error> {
    let api = parsed.api;
    // SAFETY: the module is alive, and the passes remove no function whose linkage is weak.
    unsafe {
        let first = (api.LLVMGetFirstFunction)(parsed.module.raw());
        let all = || list(first, api.LLVMGetNextFunction).into_iter();
        let is_library = !all().any(|function| is_kernel((api.LLVMGetFunctionCallConv)(function)));
        let kept: Vec<_> = all()
            .filter(|&function| is_library && (api.LLVMGetLinkage)(function) == LINK_ONCE_ODR)
            .collect();
        kept.iter().for_each(|&function| (api.LLVMSetLinkage)(function, WEAK_ODR));
        parsed.run_passes(None, PASSES, false)?;
        kept.iter().for_each(|&function| (api.LLVMSetLinkage)(function, LINK_ONCE_ODR));
    }
    Ok(())
}
