//! Programs that go wrong end with a clear message and status 1 or 2, never with a crash.

use crate::common::brilgpu;

#[track_caller]
fn faults_on_both_devices(source: &str, part: &str) {
    for device in ["interp", "cpu"] {
        brilgpu("run - --from sexp --device").arg(device).input(source).fails(2, part);
    }
}

#[test]
fn malformed_files_are_refused_with_a_position() {
    for (form, source) in [
        ("text", "@main {\n  x: int = const;;\n"),
        ("text", "@main {\n  \u{0}\u{7f}"),
        ("json", "{\"functions\":\n [{\"name\": "),
        ("sexp", "\n(function main ("),
        ("sexp", "\n(function main ()))"),
    ] {
        for command in ["run", "check", "info", "explain", "convert --to json"] {
            brilgpu(command).words("- --from").arg(form).input(source).fails(1, "<stdin>:2:");
        }
    }
}

#[test]
fn deep_nesting_is_refused() {
    for (form, opening) in [("json", "["), ("sexp", "("), ("text", "@f(x: ptr<")] {
        brilgpu("check - --from").arg(form).input(&opening.repeat(100_000)).fails(1, "error");
    }
}

#[test]
fn an_ill_formed_program_is_a_fault_only_for_run() {
    let source = "@main { x: int = const 1; print x; y: bool = add x x; }";
    let outcome = brilgpu("run - --from text").input(source).fails(2, "`y`");
    assert_eq!(outcome.stdout, "");
    brilgpu("check - --from text").input(source).fails(1, "`y`");
}

#[test]
fn a_module_without_main_cannot_run() {
    brilgpu("run - --from text").input("@other {}").fails(2, "@main");
}

#[test]
fn output_before_a_fault_is_kept() {
    let source = "@main {\n  zero: int = const 0;\n  print zero;\n  x: int = div zero zero;\n}";
    let run = brilgpu("run - --from text --message-format json");
    let outcome = run.input(source).fails(2, "zero");
    assert_eq!(outcome.stdout, "0\n");
    assert_eq!(outcome.messages()[0]["line"], 4);
}

#[test]
fn impossible_allocations_are_faults() {
    for op in ["alloc", "alloc.device"] {
        for count in ["-1", "0x1000000000000", "0x7fffffffffffffff"] {
            faults_on_both_devices(
                &format!("(function main () (free ({op} int {count})))"),
                "alloc",
            );
        }
    }
}

#[test]
fn endless_recursion_is_a_fault() {
    brilgpu("run - --from text").input("@main { call @main; }").fails(2, "stack overflow");
}

#[test]
fn impossible_launches_are_faults() {
    for (body, launch, part) in [
        ("", "launch k 1 0", "empty"),
        ("", "launch k 1 1025", "limit of 1024"),
        ("", "launch.3d k 1 1 1 16 16 16", "limit of 1024"),
        ("", "launch.2d k 1 1 0x100000000 0x100000000", "limit of 1024"),
        ("", "launch k -1 1", "-1"),
        ("", "launch k 1 -1", "-1"),
        ("", "launch k 0x80000000 1", "too many"),
        ("", "launch.3d k 0x7fffffff 0x7fffffff 0x7fffffff 1 1 1", "too many"),
        ("", "launch.dynamic k 1 1 0x200000", "shared memory"),
        ("", "launch.dynamic k 1 1 -1", "-1"),
        ("(group.require 8 8 1)", "launch k 1 64", "requires groups of 8×8×1"),
        ("(group.limit 32)", "launch k 1 64", "32"),
        ("(print (at (alloc.shared int 0x100000) (local_id.x)))", "launch k 1 1", "shared memory"),
        (
            "(print (at (alloc.private int 0x100000) (group_id.x)))",
            "launch k 1 1",
            "private memory",
        ),
        ("(print (at (alloc.shared int 0x4000000000000000)))", "launch k 1 1", "memory"),
    ] {
        faults_on_both_devices(
            &format!("(kernel k () {body}) (function main () ({launch}))"),
            part,
        );
    }
}

#[test]
fn impossible_sizes_from_arguments_are_faults() {
    let shared = "(kernel k ((cells (ptr.shared int))) (set! (at cells) 1))";
    let specialized = "(kernel k ((n int)) (store.volatile (alloc.shared int (specialize n)) 1))";
    for kernel in [shared, specialized] {
        for (count, part) in [("-3", "-3"), ("0x2000000000000001", "memory")] {
            faults_on_both_devices(
                &format!("{kernel} (function main () (launch k 1 1 {count}))"),
                part,
            );
        }
    }
}

#[test]
fn the_host_may_not_misuse_device_memory() {
    for (body, part) in [
        ("(print (at device))", "device's memory"),
        ("(set! (at device) 1)", "device's memory"),
        ("(launch k 1 1 host)", "host memory"),
        ("(launch k 1 1 (ptradd device 5))", "bounds"),
        ("(copy (ptradd device 1) host 4)", "bounds"),
        ("(copy host (ptradd device -1) 2)", "bounds"),
        ("(free device) (copy device host 1)", "free"),
        ("(free device) (launch k 1 1 device)", "free"),
        ("(free device) (free device)", "free"),
    ] {
        let source = format!(
            "(kernel k ((p (ptr int))) (set! (at p) 1))
             (function main ()
               (let ((host (alloc int 4)) (device (alloc.device int 4)))
                 (mem.fill host 0 4)
                 {body}))"
        );
        faults_on_both_devices(&source, part);
    }
}

#[test]
fn a_kernel_that_calls_what_nobody_defines_is_a_fault() {
    let source = "(extern absent ()) (kernel k () (absent)) (function main () (launch k 1 1))";
    faults_on_both_devices(source, "`@absent`");
}

#[test]
fn division_by_zero_in_a_kernel_stops_only_the_interpreter() {
    let source = "
        (kernel k ((out (ptr int))) (set! (at out (local_id.x)) (/ 7 (local_id.x))))
        (function main ()
          (let ((out (alloc.device int 9))) (launch k 1 9 out) (free out) (print 1)))";
    brilgpu("run - --from sexp --device interp").input(source).fails(2, "zero");
    for width in ["1", "8"] {
        assert_eq!(brilgpu("run - --from sexp --width").arg(width).input(source).succeeds(), "1\n");
    }
}
