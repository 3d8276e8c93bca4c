//! How a command fails: its messages, and its exit status.

use crate::cli::options::MessageFormat;
use crate::sources::Sources;
use brilgpu_ir::{Diagnostic, FaultKind, Position, RowCol};
use brilgpu_runtime::Fault;
use codespan_reporting::diagnostic::{self as snippet, Label};
use codespan_reporting::files::{Files, SimpleFile};
use codespan_reporting::term::termcolor::{ColorChoice, StandardStream};
use codespan_reporting::term::{Config, emit_to_write_style};
use serde_json::json;
use std::collections::HashMap;
use std::io::{self, IsTerminal, Write};
use std::ops::Range;

/// A longer line is machine-written, and quoting it would bury the message.
const MAX_QUOTED_LINE: usize = 500;

#[derive(Clone, Copy)]
pub enum Status {
    Refused = 1,
    Faulted = 2,
}

pub struct Failure {
    pub status: Status,
    pub diagnostics: Vec<Diagnostic>,
}

impl Failure {
    pub fn refusal(message: impl Into<String>) -> Self {
        Diagnostic::new(message).into()
    }

    #[must_use]
    pub fn with_status(self, status: Status) -> Self {
        Self { status, ..self }
    }

    /// For a fault met before anything ran.
    pub fn refused(fault: Fault) -> Self {
        Self::from(fault).with_status(Status::Refused)
    }
}

impl From<Vec<Diagnostic>> for Failure {
    fn from(diagnostics: Vec<Diagnostic>) -> Self {
        Self { status: Status::Refused, diagnostics }
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        vec![diagnostic].into()
    }
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Program(diagnostic) => Self::from(*diagnostic),
            Fault::Several(all) => all.into(),
            Fault::Output(error) => error.into(),
        }
        .with_status(Status::Faulted)
    }
}

/// For errors on standard output.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            // The reader has seen enough, as `head` does, and wants no message.
            io::ErrorKind::BrokenPipe => Vec::new().into(),
            _ => Self::refusal(format!("cannot write the output: {error}")),
        }
    }
}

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

fn position_json(at: &Option<Position>) -> serde_json::Value {
    let at = at.as_ref();
    json!({ "file": at.and_then(|at| at.file.as_deref()), "line": at.map(|at| at.start.row), "column": at.map(|at| at.start.col) })
}

pub fn as_json(severity: &str, diagnostic: &Diagnostic) -> serde_json::Value {
    let with = |mut object: serde_json::Value, more: serde_json::Value| {
        object
            .as_object_mut()
            .into_iter()
            .zip(more.as_object())
            .for_each(|(object, more)| object.extend(more.clone()));
        object
    };
    let plain = with(
        position_json(&diagnostic.position),
        json!({ "severity": severity, "message": diagnostic.message, "notes": diagnostic.notes }),
    );
    let Some(details) = &diagnostic.details else { return plain };
    let sites = details.sites.iter().map(|site| {
        with(
            position_json(&site.position),
            json!({ "action": site.action, "group": site.group, "item": site.item }),
        )
    });
    with(
        plain,
        json!({
            "kind": details.kind.name(), "kernel": details.kernel, "buffer": details.buffer, "index": details.index,
            "sites": sites.collect::<Vec<_>>(),
        }),
    )
}
