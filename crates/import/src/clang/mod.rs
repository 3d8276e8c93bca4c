//! OpenCL C, CUDA and HIP to LLVM bitcode, by running Clang.
//!
//! The bitcode is not optimised, so that it keeps the source's names, lines and barriers. CUDA and
//! HIP are compiled against our own headers, under `include/`, and need no vendor's toolkit.

mod headers;
mod language;
mod options;

pub use language::Language;

use brilgpu_ir::Diagnostic;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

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
) -> Result<Compiled, Diagnostic> {
    let user_flags = options::translate(options, language)?;
    let unwritable = |error| Diagnostic::new(format!("cannot write Clang's headers: {error}"));
    let folder = tempfile::Builder::new().prefix("brilgpu-").tempdir().map_err(unwritable)?;
    headers::write(language, folder.path()).map_err(unwritable)?;

    let mut arguments = language.flags(folder.path(), &user_flags);
    arguments.extend(COMMON_FLAGS.split_whitespace().map(OsString::from));
    arguments.extend(user_flags.iter().map(OsString::from));
    let unreadable = |error| Diagnostic::new(format!("cannot read {}: {error}", path.display()));
    arguments.push(input(path, folder.path()).map_err(unreadable)?.into());

    let output = run(&arguments, path == Path::new("-"))?;
    let messages = String::from_utf8_lossy(&output.stderr)
        .replace(&folder.path().display().to_string(), "<brilgpu>")
        .trim_end()
        .to_owned();
    if output.status.success() {
        return Ok(Compiled { bitcode: output.stdout, warnings: messages });
    }
    let why = if messages.is_empty() { output.status.to_string() } else { messages };
    Err(Diagnostic::new(format!("Clang could not compile {}:\n{why}", path.display())))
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

fn run(arguments: &[OsString], reads_input: bool) -> Result<Output, Diagnostic> {
    let start = |program: &std::ffi::OsStr| {
        let input = if reads_input { Stdio::inherit() } else { Stdio::null() };
        Command::new(program).args(arguments).stdin(input).output()
    };
    if let Some(chosen) = std::env::var_os("BRILGPU_CLANG").filter(|name| !name.is_empty()) {
        return start(&chosen).map_err(|error| {
            Diagnostic::new(format!("cannot run Clang as {}: {error}", chosen.display()))
                .note("that name comes from BRILGPU_CLANG")
        });
    }
    for name in NAMES {
        match start(name.as_ref()) {
            Ok(output) => return Ok(output),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => return Err(Diagnostic::new(format!("cannot run {name}: {error}"))),
        }
    }
    Err(Diagnostic::new("OpenCL C, CUDA and HIP sources need Clang, and none is on the path")
        .note("install Clang 22 (`apt install clang-22`), or name one in BRILGPU_CLANG"))
}
