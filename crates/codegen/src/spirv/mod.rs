//! SPIR-V as OpenCL takes it, written straight from our SSA.
//!
//! A module asks for only the capabilities that it uses, in the lowest version that has them.
//! `f16` and `bf16` are held as `i16`. Constant memory is global memory, since OpenCL's own
//! constant space has no generic pointers.

mod arithmetic;
mod assembler;
mod atomics;
mod builtins;
mod data;
mod disguises;
mod features;
mod items;
mod kernel;
mod memory;
mod parameters;
mod printf;
mod small_floats;
mod types;

pub use features::Features;

use crate::Symbols;
use assembler::Assembler;
use brilgpu_ir::{Diagnostic, Module};
use brilgpu_passes::gpu::ItemProgram;
use data::ModuleData;
use kernel::KernelWriter;

/// The most that any of Intel's GPUs has.
pub(crate) const MAX_SHARED_BYTES: u64 = 128 << 10;
/// OpenCL has no query for this.
pub const MAX_PRIVATE_BYTES: u64 = 128 << 10;

pub fn write(
    module: &Module,
    symbols: &Symbols,
    kernels: &[ItemProgram],
    features: &Features,
) -> Result<Vec<u8>, Diagnostic> {
    let mut asm = Assembler::default();
    let mut data = ModuleData::new(module);
    for program in kernels {
        KernelWriter::new(&mut asm, &mut data, features, program)
            .write(symbols.kernel(program.kernel))?;
    }
    Ok(asm.finish())
}
