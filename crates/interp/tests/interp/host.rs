//! `@main`'s arguments and output, and the host's checks of what it asks of a device.

use crate::*;
use std::io;

#[test]
fn arguments_are_read_by_type() {
    let source = "@main(a: int, b: i8, c: bool, d: char, e: f16, f: float) { print a b c d e f; }";
    let args = ["-9007199254740993", "255", "true", "é", "0.1", "-Infinity"];
    let (output, _) = run(module(source), &args).unwrap();
    assert_eq!(output, "-9007199254740993 -1 true é 0.09997558593750000 -Infinity\n");
}

#[test]
fn bad_arguments_are_refused() {
    for (ty, word, expected) in [
        ("int", "1.5", "takes an integer"),
        ("int", "9223372036854775808", "takes an integer"),
        ("i8", "256", "from -128 to 255, not `256`"),
        ("bool", "1", "`true` or `false`"),
        ("char", "ab", "one character"),
        ("f32", "", "a number"),
        ("ptr<int>", "0", "nothing that a command line can give"),
    ] {
        assert_fault(run(module(&format!("@main(x: {ty}) {{}}")), &[word]), expected);
    }
    assert_fault(run(module("@main {}"), &["1"]), "takes 0 arguments, not 1");
}

#[test]
fn main_must_be_host_code() {
    faults("@f {}", "there is no `@main`");
    faults("@main { kernel; }", "must be a host function");
    faults("@main { extern; }", "must be a host function");
}

#[test]
fn an_output_error_is_told_apart() {
    for source in [host("print one;"), kernel(1, 1, "print one;")] {
        let module = Arc::new(module(&source));
        let mut device = ReferenceDevice::new(module.clone(), LIMITS).unwrap();
        let mut full: &mut [u8] = &mut [];
        let outcome = run_main(&module, &[], &mut device, &mut full);
        assert!(matches!(outcome, Err(Fault::Output(e)) if e.kind() == io::ErrorKind::WriteZero));
    }
}

#[test]
fn the_host_may_ask_about_the_device_and_the_time() {
    let body = "a: int = device.max_group_size; b: i32 = device.subgroup_size;
        c: int = device.compute_units; d: int = device.max_shared_bytes;
        e: int = device.max_private_bytes; t: float = clock; u: float = clock; f: bool = fle t u;
        print a b c d e f;";
    prints(&host(body), "1024 4 1 1048576 1048576 true");
}

/// A program in which `h` and `d` are two `int`s on each side, and `@k` stores through a pointer.
fn with_arrays(body: &str) -> String {
    let arrays = "h: ptr<int> = alloc two; d: ptr<int> = alloc.device two;";
    host(&format!("{arrays} {body} free h; free d;"))
        + "@k(p: ptr<int>) { kernel; x: int = const 7; store p x; }"
}

#[test]
fn a_moved_device_pointer_may_be_launched_and_copied() {
    let body = "p: ptr<int> = ptradd d one; launch @k one one p; sync; copy h p one;
        x: int = load h; print x;";
    prints(&with_arrays(body), "7");
}

#[test]
fn each_side_keeps_to_its_own_memory() {
    faults(&with_arrays("store d one;"), "host code can only `copy`");
    faults(&with_arrays("x: int = load d;"), "host code can only `copy`");
    faults(&with_arrays("mem.copy h d one;"), "host code can only `copy`");
    faults(&with_arrays("launch @k one one h;"), "`h` points to host memory");
    let smuggle = "@s(a: int) { kernel; p: ptr<int> = inttoptr a; store p a; }";
    faults(&(with_arrays("a: int = ptrtoint h; launch @s one one a;") + smuggle), "to host memory");
}

#[test]
fn copies_and_launches_are_checked() {
    faults(&with_arrays("copy d h four;"), "`d` is out of bounds");
    faults(&with_arrays("p: ptr<int> = ptradd h one; copy p d two;"), "`p` is out of bounds");
    faults(&with_arrays("free d; copy h d one;"), "`d` points to memory that was freed");
    faults(&with_arrays("free d; launch @k one one d;"), "`d` points to memory that was freed");
    faults(&with_arrays("p: ptr<int> = ptradd d four; launch @k one one p;"), "out of bounds");
    faults(&with_arrays("n: i32 = const -1; copy d h n;"), "`n` is -1");
    faults(&with_arrays("n: i32 = const -1; launch @k n one d;"), "`n` is -1");
    faults(&with_arrays("launch @k one zero d;"), "cannot launch `@k`: a group of 0");
    faults(&with_arrays("a: any = const 1; launch @k one one a;"), "type `int`");
    faults(&host("d: ptr<int> = alloc.device one;"), "this device memory is never freed");
}

#[test]
fn a_promised_alignment_is_checked() {
    let a = "@a(p: ptr<int>) { kernel; n: int = const 16; param.aligned p n; }";
    faults(&(with_arrays("p: ptr<int> = ptradd d one; launch @a one one p;") + a), "misaligned");
}

#[test]
fn null_may_be_passed_and_nothing_may_be_done() {
    let null = "null: ptr<int> = inttoptr zero;";
    let nothing = "copy null null zero; launch @k zero one null; print one;";
    prints(&with_arrays(&format!("{null} {nothing}")), "1");
    faults(&with_arrays(&format!("{null} launch @k one one null;")), "`p` is null");
}

#[test]
fn device_pointers_may_travel_in_memory() {
    let body = "cell: ptr<ptr<int>> = alloc.private one; store cell d;
        table: ptr<ptr<int>> = alloc.device one; copy table cell one; launch @step one one table;
        copy cell table one; free table; p: ptr<int> = load cell; copy h p one;
        x: int = load h; print x;";
    let step = "@step(table: ptr<ptr<int>>) { kernel; one: int = const 1; p: ptr<int> = load table;
        p: ptr<int> = ptradd p one; store p one; store table p; }";
    prints(&(with_arrays(body) + step), "1");
}
