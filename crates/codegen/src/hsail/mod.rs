//! HSAIL 1.0, in the full profile and the large model, written straight from our SSA.
//!
//! Every pointer is a flat address, and an access converts it to the segment that we know. Integers
//! narrower than 32 bits are held zero-extended, and `f16` and `bf16` as `i16`.

mod arithmetic;
mod code;
mod data;
mod kernel;
mod memory;
mod parameters;
mod registers;

use crate::Symbols;
use crate::info::Info;
use brilgpu_ir::opcode::Rounding;
use brilgpu_ir::{Diagnostic, Limits, Module, Op, Opcode, Position, Primitive, Type};
use brilgpu_passes::gpu::ItemProgram;
use data::ModuleData;
use std::fmt::Write;

/// The most that `align` takes.
const MAX_ALIGN: u64 = 256;

/// HSAIL leaves a wavefront's size to the finalizer, and our subgroups depend on it.
#[derive(Clone, Copy, Debug)]
pub struct Arch {
    pub wave: u64,
}

impl Arch {
    pub const USUAL: Self = Self { wave: 64 };

    pub fn parse(name: &str) -> Result<Self, String> {
        let wave = name.strip_prefix("wave").and_then(|lanes| lanes.parse().ok());
        let wave =
            wave.filter(|&wave: &u64| wave.is_power_of_two() && wave <= Limits::MAX_SUBGROUP_SIZE);
        wave.map(|wave| Self { wave }).ok_or_else(|| {
            format!("`{name}` is not one of wave1, wave2, wave4 and so on to wave64")
        })
    }
}

/// HSAIL has rounding modes and `f16` arithmetic, but GCC's finalizer gets both wrong.
pub(crate) fn lacks(Primitive { op, operand, result }: Primitive) -> bool {
    use Opcode::*;
    let is_small_float = |ty: Type| ty.is_float() && ty.bits() == 16;
    match op.code {
        Select | Bitcast | Load | Store => false,
        Atomic | AtomicCas | AtomicLoad | AtomicStore => operand.is_float() || operand.bits() < 32,
        MemCopy | MemFill | Bswap | FptosiSat | FptouiSat => true,
        // GCC crashes on `mulhi_u32` by a power of two.
        SmulHi | UmulHi => operand.bits() <= 32,
        _ => {
            op.rounding != Rounding::NearestEven
                || is_small_float(operand)
                || result.is_some_and(is_small_float)
        }
    }
}

pub(crate) fn computes(op: Op, ty: Type) -> bool {
    ty == Type::F32 && arithmetic::approximation(op.code).is_some()
}

pub(crate) fn write(
    module: &Module,
    symbols: &Symbols,
    kernels: &[ItemProgram],
    mut info: Info,
) -> Result<(String, Info), Diagnostic> {
    let data = ModuleData::new(module, symbols, kernels);
    let mut text = format!("module &{}:1:0:$full:$large:$default;\n", crate::symbols::OURS);
    data.define(&mut text)?;
    for (program, info) in kernels.iter().zip(&mut info.kernels) {
        kernel::write(&mut text, &data, program, info)?;
    }
    Ok((text, info))
}

fn quoted(text: &str) -> String {
    let mut literal = String::from('"');
    for byte in text.bytes() {
        _ = match byte {
            b'"' | b'\\' => write!(literal, "\\{}", byte as char),
            b' '..=b'~' => literal.write_char(byte as char),
            _ => write!(literal, "\\{byte:03o}"),
        };
    }
    literal + "\""
}

fn admit_align(align: u64, position: &Option<Position>) -> Result<u64, Diagnostic> {
    if align > MAX_ALIGN {
        return Err(Diagnostic::at(
            position,
            format!("HSAIL cannot align to {align} bytes: its limit is {MAX_ALIGN}"),
        ));
    }
    Ok(align)
}
