//! To the user, a call into the device library is one instruction.

use crate::*;
use brilgpu_ir::Opcode;

/// Stands in for `rotate`: it adds a number from a table, and refuses a count of 0.
const LIBRARY: &str = "
    @table: ptr.constant<int> { n: int = const 1; x: int = const 100; data n x; }
    @rotate(x: int, n: int): int {
        zero: int = const 0; bad: bool = eq n zero; br bad .bad .good;
        .bad: trap;
        .good: t: ptr<int> = address @table; y: int = load t; y: int = add x y; ret y; }";

fn with_library(source: &str) -> Module {
    let (mut user, library) = (module(source), module(LIBRARY));
    let entry = library.find("rotate");
    user.absorb_library(library, |instr, _| entry.filter(|_| instr.op.code == Opcode::Rotate));
    user
}

#[test]
fn it_counts_one_and_reads_its_data_on_either_side() {
    let body = "x: int = rotate two one; print x;";
    assert_eq!(run(with_library(&host(body)), &[]).unwrap(), ("102\n".to_owned(), 8));
    assert_eq!(run(with_library(&kernel(1, 1, body)), &[]).unwrap().0, "102\n");
}

#[test]
fn its_fault_is_at_the_users_instruction() {
    let outcome = run(with_library(&host("\nx: int = rotate two zero;")), &[]);
    assert_fault(outcome, "2:1: the program reached a `trap`\n  note: inside the device library's");
}

#[test]
fn its_arithmetic_passes_on_an_unwritten_value() {
    let body = "u: int = load buffer; x: int = rotate two u; print one;";
    assert_eq!(run(with_library(&kernel(1, 1, body)), &[]).unwrap().0, "1\n");
    let outcome = run(with_library(&kernel(1, 1, &format!("{body} print x;"))), &[]);
    assert_fault(outcome, "`x` is unwritten");
}

#[test]
fn a_missing_entry_is_named() {
    let source = host("call @f;") + "@f { x: f32 = const 1; y: f32 = math.exp x; }";
    let message = "the device library has no `math.exp` for `f32`";
    faults(&source, message);
}
