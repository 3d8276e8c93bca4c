//! What the NVIDIA and AMD back ends share: one item's program as an LLVM kernel.
//!
//! Every pointer is generic, as Clang writes CUDA and HIP, so that null is 0 everywhere. An access
//! casts its pointer to the space that we know, and LLVM carries that back to where it came from.

mod approximate;
mod body;
mod memory;
mod storage;

pub(crate) use approximate::computes;
pub(crate) use memory::Atomic;
pub(crate) use storage::{declare_dynamic_shared, pieces};

use crate::Symbols;
use brilgpu_ir::opcode::Scope;
use brilgpu_ir::{Module, Op, Opcode, Type};
use brilgpu_llvm::{self as llvm, CompileOptions, FunctionBuilder, SyncScope, Value, Vectorizers};
use brilgpu_passes::Level;
use brilgpu_passes::gpu::ItemProgram;

/// NVPTX and AMDGPU number these alike.
pub(crate) mod space {
    pub const GLOBAL: u32 = 1;
    pub const SHARED: u32 = 3;
}

pub fn options(level: Level) -> CompileOptions<'static> {
    let passes = match level {
        Level::O0 => "function(infer-address-spaces)",
        Level::O1 => "function(infer-address-spaces),default<O1>",
        Level::O2 => "function(infer-address-spaces),default<O2>",
        Level::O3 => "function(infer-address-spaces),default<O3>",
    };
    CompileOptions { passes, verify: true, vectorizers: Vectorizers::Pipeline, unroll_loops: true }
}

/// What differs between the vendors.
pub(crate) trait Isa {
    fn target(&self) -> llvm::Target;

    /// The address space of private arrays.
    fn stack_space(&self) -> u32;

    fn mark_module(&self, _: &mut llvm::Module) {}

    /// Makes the function a kernel, with the sizes that the program requires.
    fn mark_kernel(
        &self,
        module: &mut llvm::Module,
        kernel: &mut llvm::Function,
        program: &ItemProgram,
    );

    /// Is called in the entry block of a kernel that has private arrays.
    fn keep_arrays_private(&self, _: &mut FunctionBuilder) {}

    /// A parameter that is the address of a struct or vector passed by value.
    fn aggregate(&self, ty: llvm::Type) -> llvm::Parameter;

    /// `local_id` and its kin, or `shared.dynamic_bytes`, as an `i32`.
    fn position(&self, b: &mut FunctionBuilder, op: Op) -> Value;

    fn barrier(&self, b: &mut FunctionBuilder, is_divergent: bool);

    /// Gives a value unless it is a barrier. A mask is an `i64`.
    fn subgroup(&self, b: &mut FunctionBuilder, code: Opcode, args: &[Value], wave: u64) -> Value;

    fn scope(&self, scope: Scope) -> SyncScope;

    /// Reads, combines and writes, and gives what was there.
    fn atomic(&self, b: &mut FunctionBuilder, atomic: &Atomic) -> Value;

    /// `fast.recip`, `sqrt`, `rsqrt`, `exp2`, `log2`, `sin` or `cos` of an `f32`.
    fn approximate(&self, b: &mut FunctionBuilder, code: Opcode, x: &Value) -> Value;

    /// Arithmetic that rounds in one direction, if the target has said that it does not lack it.
    fn directed(&self, _: &mut FunctionBuilder, op: Op, _: Type, _: Type, _: &[Value]) -> Value {
        unreachable!("the device library has stood in for `{op}`")
    }

    /// `fmul` of two `f16`s or `fptrunc` to one, if the usual code for it would be wrong.
    fn round_to_f16(&self, _: &mut FunctionBuilder, _: Opcode, _: &[Value]) -> Option<Value> {
        None
    }

    fn trap(&self, b: &mut FunctionBuilder);

    fn printf(&self, b: &mut FunctionBuilder, args: &[Value]);
}

pub(crate) fn emit(
    module: &Module,
    symbols: &Symbols,
    kernels: &[ItemProgram],
    isa: &dyn Isa,
) -> llvm::Module {
    let mut output = llvm::Module::new();
    isa.mark_module(&mut output);
    storage::define_data(&mut output, module, symbols, kernels);
    for program in kernels {
        body::emit(&mut output, symbols, program, isa);
    }
    output
}

/// Calls an intrinsic that is not overloaded.
pub(crate) fn call(
    b: &mut FunctionBuilder,
    name: &str,
    result: &llvm::Type,
    args: &[Value],
) -> Value {
    b.intrinsic(name, [], result, args)
}
