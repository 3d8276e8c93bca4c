//! SPIR-V's Kernel model, to a program.
//!
//! SPIR-V is nearly LLVM IR, so it is translated to that, with each builtin under its canonical
//! name, and [`llvm`] does the rest. LLVM's verifier then stands guard for both.
//!
//! An instruction that cannot be translated ends its block with a call that is refused by name.
//! Start reading at `symbols` and `function`.

mod arithmetic;
mod binary;
mod builtin;
mod composite;
mod constants;
mod definitions;
mod function;
mod heading;
mod kernel;
mod memory;
mod specialise;
mod symbols;
mod types;

pub use specialise::SpecConstants;

use crate::llvm::{self, KernelNames};
use crate::{Refusable, unsupported};
use binary::Binary;
use brilgpu_ir::{Diagnostic, ast};
use brilgpu_llvm::{Error, Llvm};
use heading::Heading;
use symbols::Translator;

/// Imports one module, and notes in `constants` which of them it has.
pub fn import(
    bytes: &[u8],
    file_name: &str,
    constants: &mut SpecConstants,
) -> Result<ast::Program, Vec<Diagnostic>> {
    let refuse = |why: String| vec![Diagnostic::new(format!("{file_name}: {why}"))];
    let text = to_llvm(bytes, constants).map_err(refuse)?;
    let module = Llvm::get().and_then(|llvm| llvm.read(text.as_bytes()));
    let module = module.map_err(|error| match error {
        Error::Parse(why) | Error::Verify(why) => {
            let first = why.lines().next().unwrap_or_default();
            refuse(invalid(first.rsplit("error: ").next().unwrap_or(first)))
        }
        other => refuse(other.to_string()),
    })?;
    llvm::translate(&module, file_name, KernelNames::AsTheirSymbols)
}

pub fn to_llvm(bytes: &[u8], constants: &mut SpecConstants) -> Result<String, String> {
    let binary = Binary::read(bytes)?;
    let instructions = binary.instructions()?;
    let heading = Heading::read(&instructions)?;
    Ok(Translator::new(&heading, bytes.len()).translate(&instructions, constants)?.to_string())
}

fn invalid(why: impl std::fmt::Display) -> String {
    format!("the SPIR-V is not valid: {why}")
}
