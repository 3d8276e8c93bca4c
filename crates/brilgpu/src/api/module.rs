//! Sources, and the checked module that they make.

use super::Error;
use crate::cli::{build_in_memory, unsupported_in};
use crate::sources::{Input, Settings, Sources};
use brilgpu_codegen::info::Info;
use brilgpu_ir::ast;
use brilgpu_syntax::{Form, Positions};
use clap::ValueEnum;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, str::FromStr};

/// A language that a source can be in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Bril text.
    Text,
    /// Bril JSON.
    Json,
    /// S-expressions.
    Sexp,
    /// OpenCL C, which needs Clang.
    OpenCl,
    /// CUDA, which needs Clang.
    Cuda,
    /// HIP, which needs Clang.
    Hip,
    /// LLVM IR. Damaged bitcode can crash LLVM's reader.
    Llvm,
    /// NVIDIA's PTX.
    Ptx,
    /// Binary SPIR-V.
    Spirv,
}

const FORMATS: [(Format, Input); 9] = [
    (Format::Text, Input::Text),
    (Format::Json, Input::Json),
    (Format::Sexp, Input::Sexp),
    (Format::OpenCl, Input::Opencl),
    (Format::Cuda, Input::Cuda),
    (Format::Hip, Input::Hip),
    (Format::Llvm, Input::Llvm),
    (Format::Ptx, Input::Ptx),
    (Format::Spirv, Input::Spirv),
];

/// Takes the names that `--from` does.
impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let input = Input::from_str(name, true).ok();
        let found =
            FORMATS.into_iter().find(|&(_, own)| Some(own) == input).map(|(format, _)| format);
        found.ok_or_else(|| {
            Error::new(format!(
                "`{name}` is not text, json, sexp, opencl, cuda, hip, llvm, ptx or spirv"
            ))
        })
    }
}

/// A file, or bytes in memory, to make a module of.
#[derive(Clone, Debug)]
pub struct Source {
    path: PathBuf,
    contents: Option<(Format, Vec<u8>)>,
    options: Vec<String>,
}

impl Source {
    /// Its extension tells its format.
    pub fn file(path: impl AsRef<Path>) -> Self {
        Self { path: path.as_ref().into(), contents: None, options: Vec::new() }
    }

    /// What it imports is looked for in the current folder.
    pub fn memory(format: Format, contents: impl Into<Vec<u8>>) -> Self {
        Self { contents: Some((format, contents.into())), ..Self::file("") }
    }

    /// Adds options for Clang, a word to an entry: `["-DTILE=16", "--fast-math"]`.
    #[must_use]
    pub fn options(mut self, words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.options.extend(words.into_iter().map(Into::into));
        self
    }
}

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

    /// Takes a module that was built in memory.
    pub fn from_json(module: &Value) -> Result<Self, Error> {
        Self::parse(Format::Json, module.to_string())
    }

    /// The sources share one namespace, in which a definition replaces an `extern`.
    pub fn link(sources: impl IntoIterator<Item = Source>) -> Result<Self, Error> {
        let (mut reader, mut programs) = (Sources::new(Settings::default()), Vec::new());
        for (number, Source { mut path, contents, options }) in (1..).zip(sources) {
            if let Some((format, bytes)) = contents {
                path = format!("<source {number}>").into();
                let (_, input) =
                    FORMATS.into_iter().find(|&(own, _)| own == format).expect("all are listed");
                reader.add_in_memory(path.clone(), input, bytes);
            }
            reader.settings.clang_options = options;
            programs.extend(reader.read_all(&[path]).map_err(Error::of)?);
        }
        let program = reader.link(programs).map_err(Error::of)?;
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
