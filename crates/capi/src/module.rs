//! Modules: reading them, and building them ahead of time.

use crate::boundary::{Bytes, Error, give, given, guard, list, release, text, texts};
use brilgpu::Source;
use std::ffi::{c_char, c_void};

/// Host code and kernels, linked and checked.
pub struct Module(pub(crate) brilgpu::Module);

/// Links a list of files, each in the format that its extension tells. The options are
/// Clang's, and `--spec-const=ID=VALUE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn brilgpu_module_load(
    paths: *const *const c_char,
    options: *const *const c_char,
    out: Option<&mut *mut Module>,
) -> Option<Box<Error>> {
    give(out, || {
        // SAFETY: by the header's rules.
        let (paths, options) = unsafe { (texts(paths)?, texts(options)?) };
        Ok(Module(brilgpu::Module::link(
            paths.iter().map(|path| Source::file(path).options(options.clone())),
        )?))
    })
}

/// Reads a source in memory. The format is "json", "text", "sexp", "opencl", "cuda", "hip", "llvm",
/// "ptx" or "spirv".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn brilgpu_module_parse(
    format: *const c_char,
    source: *const c_void,
    bytes: usize,
    options: *const *const c_char,
    out: Option<&mut *mut Module>,
) -> Option<Box<Error>> {
    give(out, || {
        // SAFETY: by the header's rules.
        let (format, source, options) =
            unsafe { (text(format)?, list(source.cast::<u8>(), bytes)?, texts(options)?) };
        Ok(Module(brilgpu::Module::link([
            Source::memory(format.parse()?, source).options(options)
        ])?))
    })
}

/// A module loads even if some of its kernels could not be imported. This fails for those.
#[unsafe(no_mangle)]
pub extern "C" fn brilgpu_module_check(module: Option<&Module>) -> Option<Box<Error>> {
    guard(|| Ok(given(module)?.0.check()?))
}

/// The module as Bril JSON.
#[unsafe(no_mangle)]
pub extern "C" fn brilgpu_module_json(
    module: Option<&Module>,
    out: Option<&mut *mut Bytes>,
) -> Option<Box<Error>> {
    give(out, || Ok(Bytes::new(given(module)?.0.to_json().to_string())))
}

/// Its kernels' run-time information, as JSON.
#[unsafe(no_mangle)]
pub extern "C" fn brilgpu_module_info(
    module: Option<&Module>,
    out: Option<&mut *mut Bytes>,
) -> Option<Box<Error>> {
    give(out, || Ok(Bytes::new(given(module)?.0.info().to_string())))
}

/// Compiles as `brilgpu build --target TARGET OPTIONS...` does. `info` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn brilgpu_module_build(
    module: Option<&Module>,
    target: *const c_char,
    options: *const *const c_char,
    code: Option<&mut *mut Bytes>,
    info: Option<&mut *mut Bytes>,
) -> Option<Box<Error>> {
    let mut unwanted = std::ptr::null_mut();
    let (is_wanted, info) = (info.is_some(), info.unwrap_or(&mut unwanted));
    *info = std::ptr::null_mut();
    give(code, || {
        // SAFETY: by the header's rules.
        let built = unsafe { given(module)?.0.build(text(target)?, &texts(options)?)? };
        if is_wanted {
            *info = Box::into_raw(Box::new(Bytes::new(built.info.to_string())));
        }
        Ok(Bytes::new(built.code))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn brilgpu_module_free(module: Option<Box<Module>>) {
    release(module);
}
