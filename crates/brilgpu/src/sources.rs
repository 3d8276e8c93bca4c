//! From files to a checked module. The texts are kept, so that messages can quote them.

use brilgpu_cache::Cache;
use brilgpu_import::clang::{self, Language};
use brilgpu_import::spirv::{self, SpecConstants};
use brilgpu_ir::ast::{Import, Program};
use brilgpu_ir::{Diagnostic, Loader, Module};
use brilgpu_llvm::Llvm;
use brilgpu_runtime::LastWords;
use brilgpu_syntax::{Form, Positions};
use clap::ValueEnum;
use std::borrow::Cow;
use std::collections::HashMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

const MAX_FILE_BYTES: u64 = 256 << 20;
const STANDARD_INPUT: &str = "<stdin>";

type Errors = Vec<Diagnostic>;

/// What a file can be. Each also goes by its extension.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Input {
    #[value(alias = "bril")]
    Text,
    Json,
    Sexp,
    #[value(alias = "cl")]
    Opencl,
    #[value(alias = "cu")]
    Cuda,
    Hip,
    #[value(aliases = ["ll", "bc"])]
    Llvm,
    Ptx,
    #[value(alias = "spv")]
    Spirv,
}

#[derive(Default)]
pub struct Settings {
    /// The form of the files that the user names, instead of what their extensions tell.
    pub from: Option<Input>,
    pub libs: Vec<PathBuf>,
    pub device_lib: Vec<PathBuf>,
    pub clang_options: Vec<String>,
    pub spec_const: Vec<(u32, String)>,
    pub warn: Option<fn(&str)>,
}

pub struct Sources {
    pub settings: Settings,
    pub cache: Cache,
    spec_constants: SpecConstants,
    /// If it is there, each stage on the way to a module is added: a file name, and its text.
    pub stages: Option<Vec<(String, String)>>,
    in_memory: HashMap<PathBuf, (Input, Vec<u8>)>,
    /// By the name that positions use.
    texts: HashMap<String, String>,
    /// The path by which each file was first reached, by its real path.
    first_paths: HashMap<PathBuf, String>,
    /// Clang's options for some files, by identity, in place of those in the settings.
    own_options: HashMap<String, Vec<String>>,
}

impl Sources {
    pub fn new(settings: Settings) -> Self {
        let (stages, in_memory, texts, first_paths, own_options) = Default::default();
        let (cache, spec_constants) =
            (Cache::from_environment(), SpecConstants::new(settings.spec_const.clone()));
        Self { settings, cache, spec_constants, stages, in_memory, texts, first_paths, own_options }
    }

    /// From now on that path leads to these bytes.
    pub fn add_in_memory(&mut self, path: PathBuf, input: Input, bytes: Vec<u8>) {
        self.in_memory.insert(path, (input, bytes));
    }

    /// They are also for the files that it is the first to import.
    pub fn set_options(&mut self, path: &Path, clang_options: Vec<String>) {
        let file = self.identity(path);
        self.own_options.insert(file, clang_options);
    }

    fn read(&self, path: &Path) -> Result<Vec<u8>, Diagnostic> {
        self.in_memory.get(path).map_or_else(|| read(path), |(_, bytes)| Ok(bytes.clone()))
    }

    /// The text of a file that a position names. It may be one that only Clang has read.
    pub fn text(&self, file: &str) -> Cow<'_, str> {
        let from_disk =
            || Path::new(file).is_file().then(|| std::fs::read_to_string(file).ok()).flatten();
        self.texts.get(file).map_or_else(|| from_disk().unwrap_or_default().into(), Cow::from)
    }

    /// Reads a file, or standard input for `-`, and returns the name that messages call it by.
    pub fn read_text(&mut self, path: &Path) -> Result<(String, &str), Diagnostic> {
        let (name, text) = (name_of(path), decode(path, self.read(path)?)?);
        Ok((name.clone(), self.texts.entry(name).insert_entry(text).into_mut()))
    }

    fn parse(&mut self, path: &Path, input: Option<Input>) -> Result<Program, Errors> {
        let input = self.in_memory.get(path).map(|(own, _)| *own).or(input);
        match input.map_or_else(|| input_of(path), Ok).map_err(|error| vec![error])? {
            Input::Text => self.parse_bril(path, Form::Text),
            Input::Json => self.parse_bril(path, Form::Json),
            Input::Sexp => self.parse_bril(path, Form::Sexp),
            Input::Opencl => self.compile(path, Language::OpenCl),
            Input::Cuda => self.compile(path, Language::Cuda),
            Input::Hip => self.compile(path, Language::Hip),
            Input::Llvm => {
                let bytes = self.read(path).map_err(|error| vec![error])?;
                let last_words =
                    LastWords::new(1, || unreadable(path, "it is too damaged for LLVM"));
                LastWords::cover(&last_words, || {
                    brilgpu_import::llvm::import(&bytes, &name_of(path))
                })
            }
            Input::Spirv => {
                let bytes = self.read(path).map_err(|error| vec![error])?;
                if let Some(stages) = &mut self.stages {
                    stages.extend(
                        spirv::to_llvm(&bytes, &mut self.spec_constants)
                            .ok()
                            .map(|text| (stage_of(path), text)),
                    );
                }
                spirv::import(&bytes, &name_of(path), &mut self.spec_constants)
            }
            Input::Ptx => {
                let (name, text) = self.read_text(path).map_err(|error| vec![error])?;
                brilgpu_import::ptx::import(text, &name)
            }
        }
    }

    fn parse_bril(&mut self, path: &Path, form: Form) -> Result<Program, Errors> {
        let (name, text) = self.read_text(path).map_err(|error| vec![error])?;
        brilgpu_syntax::read(form, text, Some(name.into()))
    }

    fn compile(&mut self, path: &Path, language: Language) -> Result<Program, Errors> {
        let file = self.identity(path);
        let options = self.own_options.get(&file).unwrap_or(&self.settings.clang_options);
        let compiled = match self.in_memory.get(path) {
            Some((_, text)) => clang::compile_text(&name_of(path), text, language, options),
            None => clang::compile(path, language, options, &self.cache),
        };
        let compiled = compiled.map_err(|error| vec![error])?;
        if !compiled.warnings.is_empty() {
            self.settings.warn.inspect(|warn| warn(&compiled.warnings));
        }
        if let Some(stages) = &mut self.stages {
            let text = Llvm::get().and_then(|llvm| llvm.disassemble(&compiled.bitcode));
            stages.extend(text.ok().map(|text| (stage_of(path), text)));
        }
        brilgpu_import::llvm::import(&compiled.bitcode, &name_of(path))
    }

    /// Reads each file that the user named, with its identity for linking.
    pub fn read_all(&mut self, paths: &[PathBuf]) -> Result<Vec<(String, Program)>, Errors> {
        self.read_as(paths, self.settings.from)
    }

    fn read_as(
        &mut self,
        paths: &[PathBuf],
        input: Option<Input>,
    ) -> Result<Vec<(String, Program)>, Errors> {
        let (mut programs, mut errors) = (Vec::new(), Vec::new());
        for path in paths {
            match self.parse(path, input) {
                Ok(program) => programs.push((self.identity(path), program)),
                Err(found) => errors.extend(found),
            }
        }
        if errors.is_empty() { Ok(programs) } else { Err(errors) }
    }

    pub fn link(&mut self, programs: Vec<(String, Program)>) -> Result<Program, Errors> {
        let program = brilgpu_ir::link(programs, self)?;
        match self.spec_constants.unused() {
            Some(id) => Err(vec![Diagnostic::new(format!(
                "no SPIR-V module has the specialisation constant {id}"
            ))]),
            None => Ok(program),
        }
    }

    /// Links, checks, and adds what the module uses of the device library.
    pub fn finish(&mut self, programs: Vec<(String, Program)>) -> Result<Module, Errors> {
        let program = self.link(programs)?;
        if let Some(stages) = &mut self.stages {
            let text = brilgpu_syntax::write(Form::Text, &program, Positions::Stated);
            stages.extend(text.ok().map(|text| ("module.bril".to_owned(), text)));
        }
        let mut module = brilgpu_ir::check(&program)?;
        if !self.settings.device_lib.is_empty() {
            let libraries = self.read_as(&self.settings.device_lib.clone(), None)?;
            for warning in brilgpu_builtins::replace(&mut module, libraries, self)? {
                self.settings.warn.inspect(|warn| warn(&warning));
            }
        }
        Ok(brilgpu_builtins::link(module))
    }

    pub fn module(&mut self, paths: &[PathBuf]) -> Result<Module, Errors> {
        let programs = self.read_all(paths)?;
        self.finish(programs)
    }

    /// Also gives the files of `--device-lib` as a module, which may then define only builtins that
    /// no other command replaces.
    pub fn module_and_library(
        &mut self,
        paths: &[PathBuf],
    ) -> Result<(Module, Option<Module>), Errors> {
        let libraries = self.read_as(&self.settings.device_lib.clone(), None)?;
        let mut library = None;
        if !libraries.is_empty() {
            let linked = brilgpu_ir::link(libraries.clone(), self)?;
            library = Some(brilgpu_builtins::link(brilgpu_ir::check(&linked)?));
        }
        if !libraries.iter().any(|(_, file)| brilgpu_builtins::replaces_any(file)) {
            self.settings.device_lib.clear();
        }
        Ok((self.module(paths)?, library))
    }

    /// One name for a file, however many paths lead to it.
    fn identity(&mut self, path: &Path) -> String {
        let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        self.first_paths.entry(real).or_insert_with(|| path.display().to_string()).clone()
    }
}

impl Loader for Sources {
    fn locate(&mut self, import: &Import, importer: &str) -> Result<String, Diagnostic> {
        let folders = Path::new(importer)
            .parent()
            .into_iter()
            .chain(self.settings.libs.iter().map(PathBuf::as_path));
        let found = folders.map(|folder| folder.join(&import.path)).find(|path| path.is_file());
        let file = found.map(|path| self.identity(&path)).ok_or_else(|| {
            Diagnostic::at(&import.position, format!("cannot find \"{}\"", import.path))
                .note("it is looked for beside the importing file, then in each `--libs DIR`")
        })?;
        if let Some(options) = self.own_options.get(importer).cloned() {
            self.own_options.entry(file.clone()).or_insert(options);
        }
        Ok(file)
    }

    fn load(&mut self, file: &str) -> Result<Program, Errors> {
        self.parse(Path::new(file), None)
    }
}

pub fn spec_constant(text: &str) -> Result<(u32, String), String> {
    let parsed =
        text.split_once('=').and_then(|(id, value)| Some((id.parse().ok()?, value.to_owned())));
    parsed.ok_or_else(|| "it must be a number, `=` and a value".to_owned())
}

fn stage_of(path: &Path) -> String {
    format!("{}.ll", path.file_name().unwrap_or_default().display())
}

fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

fn name_of(path: &Path) -> String {
    if is_standard_input(path) { STANDARD_INPUT.to_owned() } else { path.display().to_string() }
}

fn input_of(path: &Path) -> Result<Input, Diagnostic> {
    let by_extension =
        path.extension().and_then(|extension| Input::from_str(extension.to_str()?, true).ok());
    by_extension.or(is_standard_input(path).then_some(Input::Json)).ok_or_else(|| {
        Diagnostic::new(format!(
            "{} does not end in .bril, .json, .sexp, .cl, .cu, .hip, .ll, .bc, .ptx or .spv",
            path.display()
        ))
        .note("if it is in one of those forms, say which: on the command line, with `--from`")
    })
}

fn unreadable(path: &Path, cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(format!("cannot read {}: {cause}", name_of(path)))
}

fn read(path: &Path) -> Result<Vec<u8>, Diagnostic> {
    let reader: Box<dyn Read> = match is_standard_input(path) {
        true => Box::new(io::stdin()),
        false => Box::new(std::fs::File::open(path).map_err(|cause| unreadable(path, cause))?),
    };
    let mut bytes = Vec::new();
    reader
        .take(MAX_FILE_BYTES + 1)
        .read_to_end(&mut bytes)
        .map_err(|cause| unreadable(path, cause))?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(unreadable(
            path,
            format!("it is over the limit of {} MiB", MAX_FILE_BYTES >> 20),
        ));
    }
    Ok(bytes)
}

fn decode(path: &Path, bytes: Vec<u8>) -> Result<String, Diagnostic> {
    String::from_utf8(bytes).map_err(|cause| unreadable(path, format!("it is not UTF-8: {cause}")))
}
