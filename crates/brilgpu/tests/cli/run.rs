//! `run`, its flags, and the choice of device.

use crate::common::{Folder, brilgpu};

const ECHO: &str = "@main(n: int, x: float, b: bool, c: char) { print n x b c; }";
const SAXPY_OUTPUT: &str = "249998.50000000000000000\n";

const SHOW_DEVICE: &str = "
(kernel show () (print (subgroup.size)))
(function main ()
  (print (device.compute_units) (device.subgroup_size))
  (launch show 1 1))";

#[test]
fn main_takes_arguments_of_each_type() {
    let output = brilgpu("run - --from text -5 -0.5 true é").input(ECHO).succeeds();
    assert_eq!(output, "-5 -0.50000000000000000 true é\n");
}

#[test]
fn wrong_arguments_are_a_fault() {
    for (arguments, part) in [("1", "4"), ("x 1 true c", "`x`"), ("1 1 yes c", "`yes`")] {
        brilgpu("run - --from text").words(arguments).input(ECHO).fails(2, part);
    }
}

#[test]
fn standard_input_is_json() {
    let json = r#"{"functions": [{"name": "main", "instrs": [
        {"op": "const", "dest": "x", "type": "int", "value": 7},
        {"op": "print", "args": ["x"]}]}]}"#;
    assert_eq!(brilgpu("run -").input(json).succeeds(), "7\n");
}

#[test]
fn profile_counts_instructions_but_not_labels() {
    let source = "@main { x: int = const 1; jmp .end; print x; .end: call @f; } @f { nop; ret; }";
    let outcome = brilgpu("run -p - --from text").input(source).run().exits(0);
    assert_eq!((&*outcome.stdout, &*outcome.stderr), ("", "total_dyn_inst: 5\n"));
}

#[test]
fn time_lists_each_kernel_with_its_launches() {
    let source = "(kernel twice ()) (kernel once ()) (kernel never ())
        (function main () (launch twice 1 1) (launch once 1 1) (launch twice 2 1))";
    let outcome = brilgpu("run - --from sexp --time").input(source).run().exits(0);
    let rows = outcome.stderr.lines().map(|row| row.split_whitespace().take(2).collect());
    let rows: Vec<Vec<&str>> = rows.collect();
    assert_eq!(rows, [["kernel", "launches"], ["twice", "2"], ["once", "1"]]);
}

#[test]
fn threads_and_subgroup_size_reach_the_device() {
    let run = brilgpu("run - --from sexp --threads 3 --subgroup-size 8");
    assert_eq!(run.input(SHOW_DEVICE).succeeds(), "3 8\n8\n");
}

#[test]
fn the_environment_chooses_the_device_unless_a_flag_does() {
    let run = |flags| {
        let run = brilgpu("run - --from sexp --threads 3").words(flags);
        run.env("BRILGPU_DEVICE", "interp").input(SHOW_DEVICE).succeeds()
    };
    assert_eq!(run(""), "1 32\n32\n");
    assert_eq!(run("--device cpu"), "3 32\n32\n");
}

#[test]
fn bad_flags_are_refused() {
    for (flags, part) in [
        ("--device abacus", "interp"),
        ("--width 3", "power of two"),
        ("--subgroup-size 128", "up to 64"),
        ("--threads 0", "--threads"),
        ("--fast", "--fast"),
    ] {
        brilgpu("run examples/saxpy.bril").words(flags).fails(1, part);
    }
    brilgpu("").fails(1, "Usage");
    brilgpu("frobnicate").fails(1, "frobnicate");
}

#[test]
fn help_and_version_go_to_standard_output() {
    let help = brilgpu("--help").succeeds();
    for command in
        ["run", "launch", "build", "convert", "check", "info", "explain", "devices", "ops"]
    {
        assert!(help.contains(&format!("\n  {command} ")), "{help}");
        assert!(brilgpu(command).arg("--help").succeeds().contains("Usage"));
    }
    assert_eq!(
        brilgpu("--version").succeeds(),
        concat!("brilgpu ", env!("CARGO_PKG_VERSION"), "\n")
    );
}

#[test]
fn without_llvm_only_what_needs_it_fails() {
    let missing = Folder::with(&[]).path("libLLVM-missing.so");
    let without = |words| brilgpu(words).env("BRILGPU_LLVM", &missing);
    let outcome = without("run examples/saxpy.bril --device cpu").fails(2, "libLLVM-missing.so");
    assert!(outcome.stderr.contains("--device interp"), "{outcome}");
    without("build examples/saxpy.bril --target cpu").fails(1, "libLLVM-missing.so");

    assert_eq!(without("run examples/saxpy.bril --device interp").succeeds(), SAXPY_OUTPUT);
    let plain = without("run - --from sexp").input("(function main () (print 7))");
    assert_eq!(plain.succeeds(), "7\n");
    assert_eq!(without("check examples/saxpy.bril").succeeds(), "");
    assert!(without("explain examples/saxpy.bril").succeeds().contains("contiguous load"));
    assert!(without("devices").succeeds().contains("not available"));
}
