//! The host's half of `print`, `printf`, `assert` and `trap` in compiled kernels.

use crate::{Fault, Launch, Output};
use brilgpu_ir::{Diagnostic, FaultKind, Module, Opcode, format};
use brilgpu_passes::gpu::Report;

/// `read_string` fetches the string that an operand stands for, up to some length. It is asked for
/// each in order.
pub(crate) fn print(
    module: &Module,
    report: &Report,
    operands: &[u64],
    out: Output,
    read_string: impl FnMut(usize, usize) -> Result<Vec<u8>, Fault>,
) -> Result<(), Fault> {
    let values = report.operands.iter().copied().zip(operands.iter().copied());
    let written = match report.op.code {
        Opcode::Print => format::print(out, values),
        _ => out.write_all(&report.format(module).render(&Vec::from_iter(values), read_string)?),
    };
    written.map_err(Fault::Output)
}

pub(crate) fn null_string() -> Fault {
    Fault::new("`%s` was given a null pointer")
}

/// The group and the item are numbered in x-then-y-then-z order.
pub(crate) fn stop(
    module: &Module,
    launch: &Launch,
    report: &Report,
    group: u64,
    item: u64,
) -> Fault {
    let why = format::stop_message(report.op.code, report.text(module));
    let place = launch.geometry.describe_place(&module[launch.kernel].name, group, item);
    Diagnostic::at(&report.position, why).note(place).of_kind(FaultKind::Assertion).into()
}
