//! From assembly text to machine code: parse, verify, run passes, emit.
//!
//! Each compilation has a context of its own, so threads share nothing. Whatever LLVM reports
//! comes back as an error. What it cannot report ends the process, above all an intrinsic that the
//! target lacks, so callers check a target's features before they use them.

use crate::library::api::{self, Owned};
use crate::parsed::{ParsedModule, take_bytes};
use crate::{Error, Llvm, Name, TargetMachine};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CompileOptions<'a> {
    /// A pipeline as `opt -passes` takes it. An empty one runs nothing.
    pub passes: &'a str,
    /// Without this the module must be valid, for LLVM may crash on one that is not.
    pub verify: bool,
    pub vectorizers: Vectorizers,
    /// Whether a `default<…>` pipeline unrolls loops that carry no request to.
    pub unroll_loops: bool,
}

/// Which of LLVM's vectorisers may run.
///
/// They are held off with the attribute `noimplicitfloat`, so unless this is
/// [`Pipeline`](Self::Pipeline), no function has that attribute after the passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vectorizers {
    Off,
    /// Those in the pipeline. `default<O2>` has both the loop and the SLP vectoriser.
    Pipeline,
}

impl Default for CompileOptions<'_> {
    fn default() -> Self {
        Self {
            passes: "default<O2>",
            verify: true,
            vectorizers: Vectorizers::Off,
            unroll_loops: true,
        }
    }
}

impl Llvm {
    /// Parses and verifies a module, for no particular target.
    pub fn verify(&self, text: &str) -> Result<(), Error> {
        ParsedModule::parse(&self.api, text.as_bytes())?.verify()
    }

    pub fn disassemble(&self, bitcode: &[u8]) -> Result<String, Error> {
        Ok(ParsedModule::parse(&self.api, bitcode)?.print())
    }

    pub fn bitcode(&self, text: &str) -> Result<Vec<u8>, Error> {
        let (api, parsed) = (&self.api, ParsedModule::parse(&self.api, text.as_bytes())?);
        parsed.verify()?;
        // SAFETY: the module is alive, and the buffer is ours.
        Ok(unsafe { take_bytes(api, (api.LLVMWriteBitcodeToMemoryBuffer)(parsed.module.raw())) })
    }
}

impl TargetMachine {
    /// Compiles a module to a relocatable object file.
    pub fn object(&self, text: &str, options: &CompileOptions) -> Result<Vec<u8>, Error> {
        // LLVM would refuse as well, but by writing to standard error.
        if self.target().triple.starts_with("nvptx") {
            return Err(Error::Codegen("PTX has no object format; ask for assembly".into()));
        }
        self.with_instance(|machine| {
            self.optimize(machine, text, options)?.emit(machine, api::FILE_OBJECT)
        })
    }

    /// Compiles a module to the target's assembly language.
    pub fn assembly(&self, text: &str, options: &CompileOptions) -> Result<String, Error> {
        let bytes = self.with_instance(|machine| {
            self.optimize(machine, text, options)?.emit(machine, api::FILE_ASSEMBLY)
        })?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// The module as LLVM prints it after the passes.
    pub fn optimized_ir(&self, text: &str, options: &CompileOptions) -> Result<String, Error> {
        self.with_instance(|machine| Ok(self.optimize(machine, text, options)?.print()))
    }

    fn optimize(
        &self,
        machine: &Owned<api::Machine>,
        text: &str,
        options: &CompileOptions,
    ) -> Result<ParsedModule<'_>, Error> {
        // The parser takes default alignments from the layout, so it must see the layout first.
        // Sharing the first line keeps the line numbers in messages right.
        let text = format!("target datalayout = {} {text}", Name::from(self.data_layout()));
        let module = ParsedModule::parse(&self.llvm.api, text.as_bytes())?;
        module.set_target(self);
        if options.verify {
            module.verify()?;
        }
        let run = |passes| module.run_passes(Some(machine), passes, options.unroll_loops);
        if options.vectorizers == Vectorizers::Pipeline {
            run(options.passes)?;
        } else {
            module.hold_off_vectorizers(true);
            run(options.passes)?;
            module.hold_off_vectorizers(false);
        }
        // A faulty pass would otherwise crash the code generator, or the code.
        if options.verify {
            module.verify()?;
        }
        Ok(module)
    }
}
