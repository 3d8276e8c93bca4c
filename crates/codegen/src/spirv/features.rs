//! What an OpenCL device has, beyond what all of them have.

use super::arithmetic::is_native;
use super::builtins::is_builtin;
use super::small_floats::is_small_float;
use brilgpu_ir::opcode::Rounding;
use brilgpu_ir::{Op, Opcode, Primitive, Type};
use spirv::Capability;

/// The size of OpenCL's largest type, and so the most that a shared parameter can ask for.
pub(super) const MAX_SHARED_ALIGN: u64 = 128;

#[derive(Clone, Debug)]
pub struct Features {
    pub float64: bool,
    pub atomics64: bool,
    pub generic_pointers: bool,
    /// Atomics and fences take every order and scope.
    pub memory_orders: bool,
    /// The program will be built so that `f32` quotients and roots are correctly rounded.
    pub exact_division: bool,
    /// A runtime for a CPU needs more care.
    pub is_cpu: bool,
    /// OpenCL's own library does the arithmetic that it has, to its own accuracy.
    pub keeps_builtins: bool,
    /// The sizes that a kernel may require, from the least. With any, the device has ballots,
    /// shuffles and SPIR-V 1.3. With none, each item is a subgroup by itself.
    pub subgroup_sizes: Vec<u64>,
}

impl Features {
    /// Intel's recent GPUs, for a host program that passes no build options.
    pub fn intel() -> Self {
        Self {
            float64: true,
            atomics64: true,
            generic_pointers: true,
            memory_orders: true,
            exact_division: false,
            is_cpu: false,
            keeps_builtins: false,
            subgroup_sizes: vec![16, 32],
        }
    }

    /// Whether the device library must stand in for this.
    pub fn lacks(&self, Primitive { op, operand, result }: Primitive) -> bool {
        use Opcode::*;
        let is_directed = op.rounding != Rounding::NearestEven;
        match op.code {
            _ if self.keeps_builtins && is_builtin(op, operand) => false,
            Select | Bitcast | Load | Store | Fpext => false,
            Fptrunc if operand == Type::F32 && result == Some(Type::F16) => is_directed,
            Atomic | AtomicCas | AtomicLoad | AtomicStore => {
                operand.is_float() || operand.bits() < 32
            }
            MemCopy | MemFill | Bitreverse | Bswap | FptosiSat | FptouiSat => true,
            Fdiv | Sqrt if operand == Type::FLOAT && !self.float64 => true,
            Fdiv | Sqrt if operand == Type::F32 && !self.exact_division => true,
            _ => is_directed || is_small_float(operand) || result.is_some_and(is_small_float),
        }
    }

    /// The library's opcodes that are left to the device. A CPU's approximations are too rough.
    pub fn computes(&self) -> fn(Op, Type) -> bool {
        match (self.keeps_builtins, self.is_cpu) {
            (true, _) => is_builtin,
            (_, true) => |_, _| false,
            _ => is_native,
        }
    }

    /// The hardware's subgroup to run subgroups of this size in.
    pub fn wave_for(&self, subgroup_size: u64) -> Result<u64, String> {
        let sizes = self.waves();
        sizes.iter().copied().find(|&size| size >= subgroup_size).ok_or_else(|| {
            let most = sizes[sizes.len() - 1];
            format!("it needs subgroups of {subgroup_size}, and the device's have at most {most}")
        })
    }

    pub fn default_subgroup_size(&self) -> u64 {
        self.waves()[self.waves().len() - 1].min(32)
    }

    /// The most alignment that the runtime gives to an array. The kernel sees to any more.
    pub(super) fn given_align(&self) -> u64 {
        if self.is_cpu { 16 } else { MAX_SHARED_ALIGN }
    }

    /// The bytes that a launch must add to each shared parameter, for the kernel to align it.
    pub fn shared_slack(&self) -> u64 {
        MAX_SHARED_ALIGN - self.given_align()
    }

    fn waves(&self) -> &[u64] {
        if self.subgroup_sizes.is_empty() { &[1] } else { &self.subgroup_sizes }
    }

    /// What the device would need for this capability, if it does not have it.
    pub(super) fn missing(&self, capability: Capability) -> Option<&'static str> {
        match capability {
            Capability::Float64 if !self.float64 => Some("64-bit floats"),
            Capability::Int64Atomics if !self.atomics64 => Some("64-bit atomics"),
            Capability::GenericPointer if !self.generic_pointers => {
                Some("pointers whose space is not known")
            }
            _ => None,
        }
    }
}
