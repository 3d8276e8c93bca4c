//! From files to a checked module. The texts are kept, so that messages can quote them.

use crate::options::InputOptions;
use brilgpu_ir::ast::{Import, Program};
use brilgpu_ir::{Diagnostic, Loader, Module};
use brilgpu_syntax::Form;
use std::collections::HashMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

const MAX_FILE_BYTES: u64 = 256 << 20;
const STANDARD_INPUT: &str = "<stdin>";

type Errors = Vec<Diagnostic>;

pub struct Sources {
    options: InputOptions,
    /// By the name that positions use.
    texts: HashMap<String, String>,
    /// The path by which each file was first reached, by its real path.
    first_paths: HashMap<PathBuf, String>,
}

impl Sources {
    pub fn new(options: InputOptions) -> Self {
        Self { options, texts: HashMap::new(), first_paths: HashMap::new() }
    }

    pub fn text(&self, file: &str) -> Option<&str> {
        self.texts.get(file).map(String::as_str)
    }

    /// Reads a file, or standard input for `-`, and returns the name that messages call it by.
    pub fn read_text(&mut self, path: &Path) -> Result<(String, &str), Diagnostic> {
        let name = if is_standard_input(path) {
            STANDARD_INPUT.to_owned()
        } else {
            path.display().to_string()
        };
        let text = read_limited(path)
            .map_err(|cause| Diagnostic::new(format!("cannot read {name}: {cause}")))?;
        Ok((name.clone(), self.texts.entry(name).insert_entry(text).into_mut()))
    }

    fn parse(&mut self, path: &Path, form: Option<Form>) -> Result<Program, Errors> {
        let form = form.map_or_else(|| form_of(path), Ok).map_err(|error| vec![error])?;
        let (name, text) = self.read_text(path).map_err(|error| vec![error])?;
        brilgpu_syntax::read(form, text, Some(name.into()))
    }

    /// Reads each file that the user named, with its identity for linking.
    pub fn read_all(&mut self, paths: &[PathBuf]) -> Result<Vec<(String, Program)>, Errors> {
        let (mut programs, mut errors) = (Vec::new(), Vec::new());
        for path in paths {
            match self.parse(path, self.options.from.map(Form::from)) {
                Ok(program) => programs.push((self.identity(path), program)),
                Err(found) => errors.extend(found),
            }
        }
        if errors.is_empty() { Ok(programs) } else { Err(errors) }
    }

    pub fn link(&mut self, programs: Vec<(String, Program)>) -> Result<Program, Errors> {
        brilgpu_ir::link(programs, self)
    }

    /// Links, checks, and adds what the module uses of the device library.
    pub fn finish(&mut self, programs: Vec<(String, Program)>) -> Result<Module, Errors> {
        brilgpu_ir::check(&self.link(programs)?).map(brilgpu_builtins::link)
    }

    pub fn module(&mut self, paths: &[PathBuf]) -> Result<Module, Errors> {
        let programs = self.read_all(paths)?;
        self.finish(programs)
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
            .chain(self.options.libs.iter().map(PathBuf::as_path));
        let found = folders.map(|folder| folder.join(&import.path)).find(|path| path.is_file());
        found.map(|path| self.identity(&path)).ok_or_else(|| {
            Diagnostic::at(&import.position, format!("cannot find \"{}\"", import.path))
                .note("it is looked for beside the importing file, then in each `--libs DIR`")
        })
    }

    fn load(&mut self, file: &str) -> Result<Program, Errors> {
        self.parse(Path::new(file), None)
    }
}

fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

fn form_of(path: &Path) -> Result<Form, Diagnostic> {
    match path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
        Some("bril") => Ok(Form::Text),
        Some("sexp") => Ok(Form::Sexp),
        Some("json") => Ok(Form::Json),
        _ if is_standard_input(path) => Ok(Form::Json),
        _ => Err(Diagnostic::new(format!(
            "{} does not end in .bril, .json or .sexp",
            path.display()
        ))
        .note("if it is in one of those forms, `--from` says which")),
    }
}

fn read_limited(path: &Path) -> io::Result<String> {
    let reader: Box<dyn Read> = if is_standard_input(path) {
        Box::new(io::stdin())
    } else {
        Box::new(std::fs::File::open(path)?)
    };
    let text = io::read_to_string(reader.take(MAX_FILE_BYTES + 1))?;
    if text.len() as u64 > MAX_FILE_BYTES {
        return Err(io::Error::other(format!(
            "it is over the limit of {} MiB",
            MAX_FILE_BYTES >> 20
        )));
    }
    Ok(text)
}
