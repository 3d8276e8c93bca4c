//! Why something failed: its diagnostics, and the command line's exit status for it.

use brilgpu_ir::{Diagnostic, Position};
use brilgpu_runtime::Fault;
use serde_json::json;
use std::io;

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
