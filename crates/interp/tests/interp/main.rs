//! Whole programs in Bril text, with what they must print or the fault that must stop them.

mod arithmetic;
mod control;
mod device;
mod dynamic;
mod host;
mod kernels;
mod library;
mod memory;
mod subgroups;
mod unwritten;

use brilgpu_interp::{Fault, ReferenceDevice, run_main};
use brilgpu_ir::{Limits, Module};
use brilgpu_syntax::Form;
use std::sync::Arc;

const LIMITS: Limits = Limits::host(1, 4);

/// The constants that [`host`] and [`kernel`] define, all on the first line.
const PRELUDE: &str = "zero: int = const 0; one: int = const 1; two: int = const 2; \
    four: int = const 4; yes: bool = const true; no: bool = const false;";

/// A program whose `@main` has this body.
fn host(body: &str) -> String {
    format!("@main {{ {PRELUDE} {body} }}")
}

/// A program that launches this body, with `me` as its `local_id.x` and `buffer` as four
/// unwritten `int`s of device memory.
fn kernel(groups: u64, items: u64, body: &str) -> String {
    let main = host(&format!(
        "groups: int = const {groups}; items: int = const {items};
        buffer: ptr<int> = alloc.device four; launch @k groups items buffer; free buffer;"
    ));
    format!("@k(buffer: ptr<int>) {{ kernel; {PRELUDE} me: int = local_id.x; {body} }}\n{main}")
}

/// Constant data that holds this text and a zero.
fn text(name: &str, text: &str) -> String {
    let bytes = text.bytes().enumerate();
    let constants: String = bytes.map(|(i, byte)| format!("b{i}: i8 = const {byte}; ")).collect();
    let names: String = (0..text.len()).map(|i| format!(" b{i}")).collect();
    let size = text.len() + 1;
    format!("\n@{name}: ptr.constant<i8> {{ n: int = const {size}; {constants} data n{names}; }}")
}

#[track_caller]
fn module(source: &str) -> Module {
    let program = brilgpu_syntax::read(Form::Text, source, None).unwrap();
    brilgpu_ir::check(&program).unwrap()
}

/// What the module prints, and its instruction count.
fn run(module: Module, args: &[&str]) -> Result<(String, u64), Fault> {
    let module = Arc::new(module);
    let mut device = ReferenceDevice::new(module.clone(), LIMITS)?;
    let args: Vec<String> = args.iter().map(|&arg| arg.to_owned()).collect();
    let mut out = Vec::new();
    let count = run_main(&module, &args, &mut device, &mut out)?;
    Ok((String::from_utf8(out).unwrap(), count))
}

/// `expected` has `|` between lines.
#[track_caller]
fn prints(source: &str, expected: &str) {
    let (output, _) = run(module(source), &[]).unwrap_or_else(|fault| panic!("{fault}"));
    assert_eq!(output.lines().collect::<Vec<_>>().join("|"), expected);
}

#[track_caller]
fn faults(source: &str, expected: &str) {
    assert_fault(run(module(source), &[]), expected);
}

#[track_caller]
fn assert_fault<T: std::fmt::Debug>(outcome: Result<T, Fault>, expected: &str) {
    let report = outcome.expect_err("it should have faulted").to_string();
    assert!(report.contains(expected), "expected `{expected}` in: {report}");
}
