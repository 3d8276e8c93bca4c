//! Where results go: standard output, or files that appear whole or not at all.

use crate::failure::Failure;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;

/// Standard output, line by line only where a person is watching.
pub fn program_output() -> Box<dyn Write + Send> {
    let out = io::stdout();
    if out.is_terminal() { Box::new(out) } else { Box::new(BufWriter::new(out)) }
}

/// One line that is written over, where a person is watching.
pub fn progress_line() -> Option<brilgpu_runtime::Progress> {
    io::stderr().is_terminal().then_some(|progress| {
        let line = progress.map(|(kernel, done, all)| {
            format!("interpreting `@{kernel}`: group {} of {all}", done + 1)
        });
        _ = write!(io::stderr(), "\r\x1b[K{}\r", line.unwrap_or_default());
    })
}

pub fn print(text: &str) -> Result<(), Failure> {
    let mut out = io::stdout();
    out.write_all(text.as_bytes())?;
    Ok(out.flush()?)
}

pub fn print_json(value: &serde_json::Value) -> Result<(), Failure> {
    print(&format!("{value:#}\n"))
}

/// `-` is standard output.
pub fn write_text(path: &Path, text: &str) -> Result<(), Failure> {
    if path == Path::new("-") { print(text) } else { write_file(path, text.as_bytes()) }
}

/// `-` is standard output, unless that is a terminal.
pub fn write_binary(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    let mut out = io::stdout();
    match path == Path::new("-") {
        true if out.is_terminal() => {
            Err(Failure::refusal("the output is binary: name a file with `-o`"))
        }
        true => Ok(out.write_all(bytes).and_then(|()| out.flush())?),
        false => write_file(path, bytes),
    }
}

pub fn make_folder(path: &Path) -> Result<(), Failure> {
    std::fs::create_dir_all(path)
        .map_err(|cause| Failure::refusal(format!("cannot make {}: {cause}", path.display())))
}

pub fn write_file(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    let write = || {
        // Something like /dev/null is written to, not replaced.
        if path.exists() && !path.is_file() {
            return std::fs::write(path, bytes);
        }
        let folder = path.parent().unwrap_or(path);
        let mut draft =
            tempfile::Builder::new().make_in(folder, |draft| std::fs::File::create_new(draft))?;
        draft.write_all(bytes)?;
        draft.persist(path).map(drop).map_err(io::Error::from)
    };
    write().map_err(|cause| Failure::refusal(format!("cannot write {}: {cause}", path.display())))
}

/// Lines up the cells of each column.
pub fn table<const COLUMNS: usize>(indent: &str, rows: &[[String; COLUMNS]]) -> String {
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: [usize; COLUMNS] = std::array::from_fn(width);
    let line = |row: &[String; COLUMNS]| {
        let padded = row
            .iter()
            .zip(widths)
            .map(|(cell, width)| cell.clone() + &" ".repeat(width - cell.chars().count()));
        format!("{indent}{}\n", padded.collect::<Vec<_>>().join("  ").trim_end())
    };
    rows.iter().map(line).collect()
}
