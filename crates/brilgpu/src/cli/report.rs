//! Shows diagnostics on standard error.

use crate::cli::options::MessageFormat;
use crate::failure::{Failure, as_json};
use crate::sources::Sources;
use brilgpu_ir::{Diagnostic, FaultKind, Position, RowCol};
use codespan_reporting::diagnostic::{self as snippet, Label};
use codespan_reporting::files::{Files, SimpleFile};
use codespan_reporting::term::termcolor::{ColorChoice, StandardStream};
use codespan_reporting::term::{Config, emit_to_write_style};
use std::collections::HashMap;
use std::io::{self, IsTerminal, Write};
use std::ops::Range;

/// A longer line is machine-written, and quoting it would bury the message.
const MAX_QUOTED_LINE: usize = 500;

pub fn show(failure: &Failure, sources: &Sources, format: MessageFormat) -> io::Result<()> {
    let colour = if io::stderr().is_terminal() { ColorChoice::Auto } else { ColorChoice::Never };
    let mut stream = StandardStream::stderr(colour);
    let mut files = HashMap::new();
    for diagnostic in &failure.diagnostics {
        if let MessageFormat::Json = format {
            writeln!(stream, "{}", as_json("error", diagnostic))?;
            continue;
        }
        let name =
            diagnostic.position.as_ref().and_then(|at| at.file.as_deref()).unwrap_or_default();
        let text = || sources.text(name).trim_start_matches('\u{feff}').to_owned();
        let file = files.entry(name).or_insert_with(|| SimpleFile::new(name, text()));
        let mut shown = snippet::Diagnostic::error().with_message(&diagnostic.message);
        let details = diagnostic.details.as_deref();
        shown.code = details
            .filter(|details| details.kernel.is_some())
            .map(|details| details.kind)
            .filter(|&kind| kind != FaultKind::Other)
            .map(|kind| kind.name().to_owned());
        let other_sites = details
            .into_iter()
            .flat_map(|details| details.sites.iter().skip(1))
            .filter_map(|site| site.position.as_ref());
        let nearby = other_sites.filter(|&at| {
            at.file.as_deref() == Some(name) && Some(at) != diagnostic.position.as_ref()
        });
        shown
            .labels
            .extend(nearby.filter_map(|at| span(file, at)).map(|span| Label::secondary((), span)));
        match diagnostic.position.as_ref().map(|at| (at, span(file, at))) {
            Some((_, Some(span))) => shown.labels.push(Label::primary((), span)),
            Some((at, None)) => shown.notes.push(format!("at {at}")),
            None => {}
        }
        shown.notes.extend(diagnostic.notes.iter().cloned());
        emit_to_write_style(&mut stream, &Config::default(), file, &shown)
            .map_err(io::Error::other)?;
    }
    Ok(())
}

/// Passes on what Clang had to say about a file that it accepted.
pub fn warning(format: MessageFormat) -> fn(&str) {
    // A warning that cannot be written is no reason to stop.
    match format {
        MessageFormat::Human => |text| _ = writeln!(io::stderr(), "{}", text.trim_end()),
        MessageFormat::Json => |text| {
            _ = writeln!(io::stderr(), "{}", as_json("warning", &Diagnostic::new(text.trim_end())))
        },
    }
}

/// The bytes of a position, as far as the end of its first line.
fn span(file: &SimpleFile<&str, String>, at: &Position) -> Option<Range<usize>> {
    let range = file.line_range((), (at.start.row as usize).checked_sub(1)?).ok()?;
    let line = file.source()[range.clone()].trim_end();
    let offset = |RowCol { row, col }| {
        let column = line
            .char_indices()
            .nth((col as usize).saturating_sub(1))
            .filter(|_| row == at.start.row);
        range.start + column.map_or(line.len(), |(offset, _)| offset)
    };
    let quotable = !file.source().is_empty() && line.len() <= MAX_QUOTED_LINE;
    quotable.then(|| offset(at.start)..offset(at.end.unwrap_or(at.start).max(at.start)))
}

/// What the process says if compiled code or LLVM crashes it.
pub fn last_words(format: MessageFormat) -> fn(&Diagnostic) -> String {
    match format {
        MessageFormat::Human => |diagnostic| format!("error: {diagnostic}\n"),
        MessageFormat::Json => |diagnostic| format!("{}\n", as_json("error", diagnostic)),
    }
}
