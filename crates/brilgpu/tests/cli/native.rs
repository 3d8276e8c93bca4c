//! `run --host native`, held to the interpreter wherever the two must agree.

use crate::common::{Folder, Outcome, brilgpu};
use std::process::{Command, Stdio};

fn run(host: &str, flags: &str, source: &str) -> Outcome {
    let form = if source.trim_start().starts_with('@') { "text" } else { "sexp" };
    let run = brilgpu("run - --message-format json --from").arg(form).arg("--host").arg(host);
    run.words(flags).input(source).run()
}

/// Gives the output.
#[track_caller]
fn agrees(flags: &str, source: &str) -> String {
    let [interpreted, native] = ["interp", "native"].map(|host| run(host, flags, source).exits(0));
    assert_eq!(native.stdout, interpreted.stdout);
    native.stdout
}

/// Both ways print the same, then stop at one place with a message that contains `part`.
#[track_caller]
fn faults_alike(flags: &str, source: &str, part: &str) {
    let [interpreted, native] = ["interp", "native"].map(|host| {
        let outcome = run(host, flags, source).exits(2);
        let message = outcome.messages().remove(0);
        assert!(message["message"].as_str().unwrap().contains(part), "{part:?}\n{outcome}");
        (outcome.stdout, message["line"].clone(), message["column"].clone())
    });
    assert_eq!(native, interpreted, "{source}");
}

#[test]
fn main_takes_arguments_of_each_type() {
    let source = "@main(n: int, x: float, b: bool, c: char, h: f16, s: i8) { print n x b c h s; }";
    let output = agrees("-5 -0.5 true é 1.5 255", source);
    assert_eq!(output, "-5 -0.50000000000000000 true é 1.50000000000000000 -1\n");
    faults_alike("1", source, "takes 6 arguments");
}

#[test]
fn both_forms_of_ssa_work() {
    let source = "
        @main(n: int) {
        .entry:
          zero: int = const 0; one: int = const 1; set a zero; set b one;
        .loop:
          i: int = phi n j .entry .loop;
          a: int = get; b: int = get; sum: int = add a b; set a b; set b sum;
          j: int = sub i one; more: bool = gt j zero; br more .loop .end;
        .end:
          unused: int = undef; print sum;
        }";
    assert_eq!(agrees("10", source), "89\n");
}

#[test]
fn recursion_goes_as_deep_as_in_the_interpreter() {
    let source = "
        (function depth ((n int)) -> int
          (let ((own (alloc.private int 2)))
            (set! (at own 1) n)
            (if (= n 0) 0 (+ (depth (- n 1)) (- (at own 1) n) 1))))
        (function main ((n int)) (print (depth n)))";
    assert_eq!(agrees("100000", source), "100000\n");
    assert_eq!(run("native", "2097152", source).exits(0).stdout, "2097152\n");
}

#[test]
fn host_memory_has_blocks_atomics_and_strings() {
    let source = r#"
        (function main ((n int))
          (let ((words (alloc i32 n)) (text (alloc.private.align64 i8 4)) (sums (alloc f16 1))
                (flags (alloc bool 2)) (table (alloc (ptr i32) 1)))
            (mem.fill words 7 n)
            (set! (at words 1) -2)
            (mem.copy (ptradd words 2) words 3)
            (set! (at table) (ptradd (ptradd words 5) (the i8 -2)))
            (print (at (at table)) (at words 4) (at words 5))
            (print (atomic.umax words -1) (atomic.cas words -1 3) (atomic.cas words 9 4) (atomic.load words))
            (atomic.store sums 0.5)
            (print (atomic.fadd sums 0.25) (atomic.exchange sums 2) (at sums))
            (mem.fill flags true 2)
            (mem.fill text 104 3)
            (set! (at text 3) 0)
            (printf "%s %.1s %d %d\n" text text (at flags 1) (% (ptrtoint int text) 64))
            (free (inttoptr (ptr i32) (ptrtoint int words)))
            (free sums) (free flags) (free table)))"#;
    let halves = "0.50000000000000000 0.75000000000000000 2.00000000000000000";
    assert_eq!(agrees("6", source), format!("-2 7 7\n7 -1 3 3\n{halves}\nhhh h 1 0\n"));
}

#[test]
fn the_host_prints_strings_that_are_on_the_device() {
    let source = r#"(function main () (printf "%s %.2s|" "one" "two"))"#;
    for device in ["--device interp", "--device cpu"] {
        assert_eq!(agrees(device, source), "one tw|");
        let unended = r#"(data s (ptr.constant i8) () 65 66) (data t (ptr.constant i8) () 0)
                         (function main () (printf "%.2s" s) (printf "%s" s))"#;
        faults_alike(device, unended, "no zero");
    }
}

#[test]
fn the_device_library_gives_the_same_bits() {
    let source = "
        (function main ((x float))
          (let ((whole (alloc.private float 1)))
            (print (math.sin (* x 1e300)) (math.cos (f32 (* x 1e30))) (math.pow x x) (math.modf x whole))
            (print (fdiv.rtp 1.0 x) (fptrunc f16 x) (math.mad x x (- (* x x))) (finf f32) (fnan bf16))))";
    assert_eq!(agrees("3.3", source).lines().count(), 2);
}

const POINTERS_ON_THE_DEVICE: &str = r#"
    (data primes (ptr.constant int) () 2 3 5)
    (data tables (ptr.constant (ptr.constant int)) () primes)
    (kernel follow ((table (ptr (ptr int))) (add int)) (+= (at (at table) (local_id.x)) add))
    (function main ()
      (let ((found (alloc (ptr.constant int) 1)) (host (alloc int 3)) (other (alloc int 3))
            (first (alloc.device int 3)) (second (alloc.device int 3))
            (staged (alloc (ptr int) 1)) (table (alloc.device (ptr int) 1)) (start (clock)))
        (copy found tables 1)
        (copy host (at found) 3)
        (copy first host 3)
        (copy second first 3)
        (set! (at staged) (ptradd second 1))
        (copy table staged 1)
        (launch follow 1 2 table 10)
        (sync)
        (copy host second 3)
        (copy other host 3)
        (print (at other 0) (at other 1) (at other 2) (>= (clock) start))
        (print (target.is.cpu) (device.max_group_size) (device.subgroup_size))
        (free found) (free host) (free other) (free first) (free second) (free staged) (free table)))"#;

#[test]
fn copies_go_every_way_and_device_pointers_survive_them() {
    for device in ["--device interp", "--device cpu"] {
        assert_eq!(agrees(device, POINTERS_ON_THE_DEVICE), "2 13 15 true\ntrue 1024 32\n");
    }
}

#[test]
#[ignore = "needs an OpenCL runtime that takes SPIR-V"]
fn so_they_do_on_opencl() {
    assert!(agrees("--device opencl", POINTERS_ON_THE_DEVICE).starts_with("2 13 15 true\n"));
}

#[test]
fn what_cannot_be_compiled_is_refused_before_anything_runs() {
    let source = "@main {
          t: bool = const true; print t;
          x: any = id t;
          speculate;
          guard t .end;
          commit;
        .end: call @f t; }
        @f(y: any) {}
        @never_called { speculate; }";
    let outcome = run("native", "", source).exits(1);
    assert_eq!(outcome.stdout, "");
    let summary = |message: &serde_json::Value| {
        format!(
            "{} {}",
            message["line"],
            message["message"].as_str().unwrap().split(',').next().unwrap()
        )
    };
    assert_eq!(
        Vec::from_iter(outcome.messages().iter().map(summary)),
        [
            "3 `x` uses `any`",
            "4 `speculate` is speculation",
            "5 `guard` is speculation",
            "6 `commit` is speculation",
            "8 `y` uses `any`"
        ]
    );
    brilgpu("run examples/saxpy.bril --host native -p").fails(1, "`-p`");
}

#[test]
fn faults_keep_their_message_and_place() {
    for (body, argument, part) in [
        ("(print (/ 1 n))", "0", "division by zero"),
        ("(urem 1 (i8 n))", "256", "division by zero"),
        ("(print (char n))", "55296", "55296 is not the code point"),
        ("(print (char n))", "-1", "-1 is not the code point"),
        ("(keep (alloc int n))", "0", "`n` is 0, but `alloc` needs at least 1"),
        ("(keep (alloc int n))", "9223372036854775807", "out of memory"),
        ("(keep (alloc int n))", "281474976710656", "out of memory"),
        ("(keep (alloc.private int n))", "-1", "needs at least 1"),
        ("(keep (alloc.private int n))", "281474976710656", "stack overflow"),
        ("(for (i 1 n) (keep (alloc.private int i)))", "3", "was 8 bytes and is now 16"),
        ("(mem.fill (alloc.private int 1) 0 n)", "-2", "`n` is -2"),
        ("(assert (= n 1) \"one\")", "2", "assertion failed: one"),
        ("(trap)", "0", "`trap`"),
        ("(absent)", "0", "`@absent` is declared"),
        ("(keep (alloc int n))", "1", "host memory is never freed"),
        ("(let ((p (alloc int n))) (free p) (free p))", "1", "`p` "),
        ("(printf \"%s\" (inttoptr (ptr i8) n))", "0", "is null"),
    ] {
        let source = format!(
            "(extern absent ()) (function keep ((p (ptr int))))
             (function inner ((n int)) (print n)\n{body})
             (function main ((n int)) (inner n))"
        );
        faults_alike(argument, &source, part);
    }
    let falls_off = "@main { x: int = call @f; print x; }\n@f: int { x: int = const 1; jmp .end; ret x; .end: }";
    faults_alike("", falls_off, "`@f` ended without returning its `int`");
    faults_alike("", "@main { call @main; }", "stack overflow");
    faults_alike("", "@other {}", "no `@main`");
}

#[test]
fn a_device_is_asked_only_what_it_can_do() {
    for (body, part) in [
        ("(print 1)", "device memory is never freed"),
        ("(launch k 1 1025 device)", "limit of 1024"),
        ("(launch k -1 1 device)", "-1"),
        ("(launch k 1 1 device)", "`trap`"),
        ("(launch k 1 1 host)", "host memory"),
        ("(launch k 1 1 (ptradd device 5))", "bounds"),
        ("(copy (ptradd device 1) host 4)", "bounds"),
        ("(copy host device -1)", "-1"),
        ("(free device) (copy device host 1)", "freed"),
        ("(free device) (free device)", "`device` "),
    ] {
        let source = format!(
            "(kernel k ((p (ptr int))) (trap))
             (function main ()
               (let ((device (alloc.device int 4)) (host (alloc int 4)))
                 (mem.fill host 0 4)
                 {body}))"
        );
        for device in ["--device interp", "--device cpu"] {
            faults_alike(device, &source, part);
        }
    }
}

#[test]
fn a_closed_pipe_stops_the_program() {
    let folder = Folder::with(&[("yes.sexp", "(function main () (while true (print 1)))")]);
    let mut command = Command::new(env!("CARGO_BIN_EXE_brilgpu"));
    command.args(["run", "--host", "native"]).arg(folder.path("yes.sexp"));
    let mut child = command.env("BRILGPU_CACHE_DIR", "").stdout(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    assert_eq!(child.wait().unwrap().code(), Some(2));
}

#[test]
fn without_llvm_it_points_to_the_interpreter() {
    let run = brilgpu("run examples/saxpy.bril --host native --device interp");
    run.env("BRILGPU_LLVM", Folder::with(&[]).path("libLLVM.so")).fails(2, "`--host interp`");
}
