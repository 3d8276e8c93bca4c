//! OpenCL C, CUDA and HIP to LLVM bitcode, by running Clang.
//!
//! The bitcode is not optimised, so that it keeps the source's names, lines and barriers. CUDA and
//! HIP are compiled against our own headers, under `include/`, and need no vendor's toolkit.

mod cached;
mod headers;
mod language;
mod options;
mod scan;
mod trace;
mod watch;

pub use language::Language;
pub use options::check_options;

use brilgpu_cache::Cache;
use brilgpu_ir::Diagnostic;
use cached::Slot;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::SystemTime;
use trace::Trace;

/// What Clang is called on the path, best first.
const NAMES: &[&str] = &["clang-22", "clang22", "clang", "clang-21", "clang-20"];

/// `-O2` with no passes gives IR that is ready to be optimised, where `-O0` forbids it.
const COMMON_FLAGS: &str = "-c -emit-llvm -o - -O2 -Xclang -disable-llvm-passes \
    -gline-tables-only -fno-discard-value-names -fno-color-diagnostics -fno-crash-diagnostics";

pub struct Compiled {
    pub bitcode: Vec<u8>,
    /// As Clang printed them. Empty if there are none.
    pub warnings: String,
}

/// Compiles the device code of a source file, or of standard input if the path is `-`.
///
/// `options` are words as a user gives them, such as `-D`, `N=4` and `--fast-math`.
pub fn compile(
    path: &Path,
    language: Language,
    options: &[String],
    cache: &Cache,
) -> Result<Compiled, Diagnostic> {
    let user_flags = options::translate(options, language)?;
    let job = Job { clang: find()?, path, language, user_flags };
    let slot = Slot::of(&job, cache);
    if let Some(compiled) = slot.as_ref().and_then(Slot::get) {
        return Ok(compiled);
    }

    let unwritable = |error| Diagnostic::new(format!("cannot write Clang's headers: {error}"));
    let temporary = tempfile::Builder::new().prefix("brilgpu-").tempdir().map_err(unwritable)?;
    let folder = temporary.path();
    headers::write(language, folder).map_err(unwritable)?;

    if let Some(slot) = slot {
        let started = SystemTime::now();
        let mut output = job.run(folder, &trace::flags(folder))?;
        if let Some(trace) = Trace::take(&mut output, folder) {
            let compiled = job.result(output, folder)?;
            slot.put(&compiled, &trace, started);
            return Ok(compiled);
        }
    }
    job.result(job.run(folder, &[])?, folder)
}

/// As [`compile`], for a source in memory, which positions call `name`.
pub fn compile_text(
    name: &str,
    text: &[u8],
    language: Language,
    options: &[String],
) -> Result<Compiled, Diagnostic> {
    let text = [
        format!("#line 1 {name:?}\n").as_bytes(),
        text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text),
    ]
    .concat();
    let file =
        tempfile::NamedTempFile::new().and_then(|file| std::fs::write(&file, text).map(|()| file));
    let file =
        file.map_err(|error| Diagnostic::new(format!("cannot write {name} for Clang: {error}")))?;
    let options = [options, &["-I".to_owned(), ".".to_owned()]].concat();
    compile(file.path(), language, &options, &Cache::off()).map_err(|error| Diagnostic {
        message: error.message.replace(&file.path().display().to_string(), name),
        ..error
    })
}

/// One run of Clang, but for the temporary folder that holds our headers.
struct Job<'a> {
    clang: PathBuf,
    path: &'a Path,
    language: Language,
    user_flags: Vec<String>,
}

impl Job<'_> {
    fn flags(&self, folder: &Path) -> Vec<OsString> {
        let mut flags = self.language.flags(folder, &self.user_flags);
        flags.extend(COMMON_FLAGS.split_whitespace().map(OsString::from));
        flags.extend(self.user_flags.iter().map(OsString::from));
        flags
    }

    fn run(&self, folder: &Path, more_flags: &[OsString]) -> Result<Output, Diagnostic> {
        let Self { clang, path, .. } = self;
        let source = input(path, folder)
            .map_err(|error| Diagnostic::new(format!("cannot read {}: {error}", path.display())))?;
        Command::new(clang)
            .args(self.flags(folder))
            .args(more_flags)
            .arg(source)
            .stdin(if *path == Path::new("-") { Stdio::inherit() } else { Stdio::null() })
            .output()
            .map_err(|error| Diagnostic::new(format!("cannot run {}: {error}", clang.display())))
    }

    fn result(&self, output: Output, folder: &Path) -> Result<Compiled, Diagnostic> {
        let messages = String::from_utf8_lossy(&output.stderr)
            .replace(&folder.display().to_string(), "<brilgpu>")
            .trim_end()
            .to_owned();
        if output.status.success() {
            return Ok(Compiled { bitcode: output.stdout, warnings: messages });
        }
        let why = if messages.is_empty() { output.status.to_string() } else { messages };
        Err(Diagnostic::new(format!("Clang could not compile {}:\n{why}", self.path.display())))
    }
}

/// A name for the source that Clang cannot take for an option or a file of options.
fn input(path: &Path, folder: &Path) -> io::Result<PathBuf> {
    if path == Path::new("-") {
        return Ok(path.into());
    }
    std::fs::metadata(path)?;
    if !path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"@")) {
        return Ok(options::plain_path(path));
    }
    // Clang hands the bare file name to its second stage, which would expand it.
    let (wrapper, path) = (folder.join("source"), std::path::absolute(path)?);
    std::fs::write(&wrapper, format!("#include \"{}\"\n", path.display()))?;
    Ok(wrapper)
}

fn find() -> Result<PathBuf, Diagnostic> {
    if let Some(chosen) = std::env::var_os("BRILGPU_CLANG").filter(|name| !name.is_empty()) {
        return which::which(&chosen).map_err(|_| {
            Diagnostic::new(format!("cannot run Clang as {}: no such program", chosen.display()))
                .note("that name comes from BRILGPU_CLANG")
        });
    }
    NAMES.iter().find_map(|name| which::which(name).ok()).ok_or_else(|| {
        Diagnostic::new("OpenCL C, CUDA and HIP sources need Clang, and none is on the path")
            .note("install Clang 22 (`apt install clang-22`), or name one in BRILGPU_CLANG")
    })
}
