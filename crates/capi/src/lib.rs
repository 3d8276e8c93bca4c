//! The C API, a thin binding of the Rust one. `include/brilgpu.h` is generated from it, and starts
//! with the rules that every function here relies on for its safety.

mod boundary;
mod device;
mod kernel;
mod module;

/// The library's, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn brilgpu_version() -> *const std::ffi::c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
