//! Reads source positions from debug information.

use std::path::Path;
use std::sync::Arc;

use super::{Location, Reader, text};
use crate::library::api;

/// How many inlined calls are followed outward.
const MAX_INLINING: usize = 256;

impl Reader<'_> {
    pub(super) fn function_location(&mut self, function: *mut api::Value) -> Option<Location> {
        // SAFETY: the function is alive, and a subprogram is a scope.
        unsafe {
            let subprogram = Some((self.api.LLVMGetSubprogram)(function)).filter(present)?;
            let line = (self.api.LLVMDISubprogramGetLine)(subprogram);
            Some(Location { file: self.file(subprogram)?, line, column: 0 })
                .filter(|location| location.line > 0)
        }
    }

    /// The innermost position that is in the same file as the outermost: the user's own line,
    /// rather than a header's or that of a wrapper around the whole kernel.
    pub(super) fn location(&mut self, instruction: *mut api::Value) -> Option<Location> {
        let api = self.api;
        // SAFETY: the instruction is alive, and each link of its chain is a `DILocation`.
        let chain: Vec<Location> = unsafe {
            let innermost = Some((api.LLVMInstructionGetDebugLoc)(instruction)).filter(present);
            let caller = |&raw: &_| Some((api.LLVMDILocationGetInlinedAt)(raw)).filter(present);
            let read = |raw| {
                Some(Location {
                    file: self.file((api.LLVMDILocationGetScope)(raw))?,
                    line: (api.LLVMDILocationGetLine)(raw),
                    column: (api.LLVMDILocationGetColumn)(raw),
                })
            };
            std::iter::successors(innermost, caller).take(MAX_INLINING).filter_map(read).collect()
        };
        let file = chain.iter().rfind(|location| location.line > 0)?.file.clone();
        chain.into_iter().find(|location| location.file == file && location.line > 0)
    }

    /// A scope's file, by a path that is good from the current directory.
    fn file(&mut self, scope: *mut api::Metadata) -> Option<Arc<str>> {
        let api = self.api;
        // SAFETY: the scope is alive.
        let file = Some(unsafe { (api.LLVMDIScopeGetFile)(scope) }).filter(present)?;
        let path = self.files.entry(file).or_insert_with(|| {
            // SAFETY: `file` is a live `DIFile`.
            let (directory, name) = unsafe {
                (text(api.LLVMDIFileGetDirectory, file), text(api.LLVMDIFileGetFilename, file))
            };
            let is_here = std::env::current_dir().is_ok_and(|here| here == Path::new(&directory));
            Path::new(if is_here { "" } else { &directory }).join(name).to_string_lossy().into()
        });
        Some(path.clone())
    }
}

fn present(raw: &*mut api::Metadata) -> bool {
    !raw.is_null()
}
