//! A checked module.

use super::source::{reader_of, with_excerpts};
use super::{Error, Format, Source};
use crate::cli::build_in_memory;
use crate::symbols::unsupported_in;
use brilgpu_codegen::info::Info;
use brilgpu_ir::ast;
use brilgpu_syntax::{Form, Positions};
use serde_json::{Value, json};
use std::fmt;
use std::path::Path;
use std::sync::Arc;

/// Host code and kernels, linked and checked. It belongs to no device, and is cheap to clone.
#[derive(Clone)]
pub struct Module {
    program: Arc<ast::Program>,
    pub(super) checked: Arc<brilgpu_ir::Module>,
}

/// Kernels compiled ahead of time.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Built {
    /// Text or binary, as the target has it. LLVM IR is text.
    pub code: Vec<u8>,
    /// The run-time information for that code.
    pub info: Value,
}

impl Module {
    /// Reads one file of any format.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::link([Source::file(path)])
    }

    /// Reads one source from memory.
    pub fn parse(format: Format, contents: impl Into<Vec<u8>>) -> Result<Self, Error> {
        Self::link([Source::memory(format, contents)])
    }

    /// Takes a module that was built in memory, as [`Source::json`] does.
    pub fn from_json(module: &Value) -> Result<Self, Error> {
        Self::link([Source::json(module)])
    }

    /// The sources share one namespace, in which a definition replaces an `extern`.
    pub fn link(sources: impl IntoIterator<Item = Source>) -> Result<Self, Error> {
        let (mut reader, paths) = reader_of(sources)?;
        let linked = reader.read_all(&paths).and_then(|programs| reader.link(programs));
        let program = linked.map_err(|errors| Error::of(with_excerpts(errors, &reader)))?;
        let checked = brilgpu_builtins::link(brilgpu_ir::check(&program).map_err(Error::of)?);
        Ok(Self { program: Arc::new(program), checked: Arc::new(checked) })
    }

    /// A module loads even if some of its kernels could not be imported. This fails for those.
    pub fn check(&self) -> Result<(), Error> {
        unsupported_in(&self.checked).map_err(Error::of)
    }

    /// The module as Bril JSON, with its source positions.
    pub fn to_json(&self) -> Value {
        self.json_text().parse().expect("we write JSON")
    }

    fn json_text(&self) -> String {
        brilgpu_syntax::write(Form::Json, &self.program, Positions::Full)
            .expect("JSON can spell anything")
    }

    /// Runs a pass of your own over the module's JSON, and checks the result.
    ///
    /// ```
    /// # use brilgpu::{Format, Module};
    /// let module = Module::parse(Format::Text, "@k(n: int) { kernel; print n; }")?;
    /// let quiet = module.transform(|module| {
    ///     for function in module["functions"].as_array_mut().unwrap() {
    ///         function["instrs"].as_array_mut().unwrap().retain(|instr| instr["op"] != "print");
    ///     }
    /// })?;
    /// assert_eq!(quiet.info()["kernels"][0]["uses"].as_array().unwrap().len(), 0);
    /// # Ok::<(), brilgpu::Error>(())
    /// ```
    pub fn transform(&self, pass: impl FnOnce(&mut Value)) -> Result<Self, Error> {
        let mut module = self.to_json();
        pass(&mut module);
        Self::from_json(&module)
    }

    /// Each kernel's parameters and needs, as `brilgpu info --json` prints them.
    pub fn info(&self) -> Value {
        json!(Info::declared(&self.checked, self.checked.kernels().map(|(id, ..)| id)))
    }

    /// Compiles the kernels as `brilgpu build --target TARGET OPTIONS…` does.
    ///
    /// ```
    /// # use brilgpu::{Format, Module};
    /// let module = Module::parse(Format::Sexp, "(kernel k ((p (ptr i32))) (set! (at p) 1))")?;
    /// let built = module.build("ptx", &["--arch", "sm_90"])?;
    /// assert!(String::from_utf8_lossy(&built.code).contains(".entry k"));
    /// # Ok::<(), brilgpu::Error>(())
    /// ```
    pub fn build(&self, target: &str, options: &[&str]) -> Result<Built, Error> {
        let built = build_in_memory(self.json_text(), target, options).map_err(Error::of)?;
        Ok(Built { code: built.code, info: json!(built.info) })
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let kernels: Vec<_> =
            self.checked.kernels().map(|(_, function, _)| &function.name).collect();
        f.debug_struct("Module").field("kernels", &kernels).finish_non_exhaustive()
    }
}
