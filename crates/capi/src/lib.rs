//! The C API, a thin binding of the Rust one. `include/brilgpu.h` is generated from it, and starts
//! with the rules that every function here relies on for its safety.

mod boundary;
mod device;
mod kernel;
mod module;
