//! What a module is made from.

use super::Error;
use crate::sources::{Input, Settings, Sources, spec_constant};
use brilgpu_ir::Diagnostic;
use clap::ValueEnum;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::str::FromStr;

/// How much of a source in memory a message quotes.
const EXCERPT_CHARS: usize = 60;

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

    /// A module that was built in memory. What has no `pos` is placed by its function and its number
    /// there, so the third instruction or label of `@main` is at `@main:3:1`.
    pub fn json(module: &Value) -> Self {
        let mut module = module.clone();
        for function in list(&mut module, "functions") {
            let name = format!("@{}", function["name"].as_str().unwrap_or_default());
            let place = |item: &mut Value, row: u32| {
                if let Some(keys) = item.as_object_mut().filter(|keys| !keys.contains_key("pos")) {
                    keys.insert("pos".to_owned(), json!({ "row": row, "col": 1 }));
                    keys.insert("src".to_owned(), json!(name));
                }
            };
            place(function, 0);
            list(function, "instrs").zip(1..).for_each(|(item, row)| place(item, row));
        }
        Self::memory(Format::Json, module.to_string())
    }

    /// Adds options, a word to an entry: Clang's, such as `-DTILE=16` and `--fast-math`, and SPIR-V's
    /// `--spec-const=ID=VALUE`. They also apply to the files that it imports.
    #[must_use]
    pub fn options(mut self, words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.options.extend(words.into_iter().map(Into::into));
        self
    }
}

fn list<'a>(object: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> {
    object.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
}

/// Also gives the path by which the reader knows each.
pub(super) fn reader_of(
    sources: impl IntoIterator<Item = Source>,
) -> Result<(Sources, Vec<PathBuf>), Error> {
    let (mut sources, mut settings) = (Vec::from_iter(sources), Settings::default());
    for Source { options, .. } in &mut sources {
        for word in std::mem::take(options) {
            match word.strip_prefix("--spec-const=").map(spec_constant) {
                Some(Ok(constant)) => settings.spec_const.push(constant),
                Some(Err(why)) => return Err(Error::new(format!("in `{word}`, {why}"))),
                None => options.push(word),
            }
        }
        brilgpu_import::clang::check_options(options).map_err(Error::of)?;
    }
    let (mut reader, mut paths) = (Sources::new(settings), Vec::new());
    for (number, Source { mut path, contents, options }) in (1..).zip(sources) {
        if let Some((format, bytes)) = contents {
            path = format!("<source {number}>").into();
            let (_, input) =
                FORMATS.into_iter().find(|&(own, _)| own == format).expect("all are listed");
            reader.add_in_memory(path.clone(), input, bytes);
        }
        reader.set_options(&path, options);
        paths.push(path);
    }
    Ok((reader, paths))
}

/// Nobody can open a source in memory to see what a position means.
pub(super) fn with_excerpts(errors: Vec<Diagnostic>, reader: &Sources) -> Vec<Diagnostic> {
    let excerpt = |error: &Diagnostic| {
        let at = error.position.as_ref()?;
        let text = reader.text(at.file.as_deref().filter(|file| file.starts_with("<source "))?);
        let line = text.lines().nth((at.start.row as usize).checked_sub(1)?)?;
        let before = (at.start.col as usize).saturating_sub(EXCERPT_CHARS / 2);
        Some(line.chars().skip(before).take(EXCERPT_CHARS).collect::<String>())
    };
    let noted = errors.into_iter().map(|error| match excerpt(&error) {
        Some(text) => error.note(format!("near `{}`", text.trim())),
        None => error,
    });
    noted.collect()
}
