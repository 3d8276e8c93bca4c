//! What structured programs mean, by running them.

use crate::{extents, read, run, write};
use brilgpu_syntax::Form;

/// The words that a whole program prints.
fn output(source: &str) -> String {
    run(&read(Form::Sexp, source)).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Runs each body as `main`.
fn expect(rows: &[(&str, &str)]) {
    for (body, printed) in rows {
        assert_eq!(output(&format!("(function main () {body})")), *printed, "{body}");
    }
}

#[test]
fn saxpy_becomes_the_obvious_bril() {
    let source = "(kernel saxpy ((a f32) (x (ptr f32)) (y (ptr f32)) (n int))
      (let ((i (global_id.x)))
        (when (< i n)
          (set! (at y i) (math.fma a (at x i) (at y i))))))";
    let text = "@saxpy(a: f32, x: ptr<f32>, y: ptr<f32>, n: int) {
  kernel;
  i: int = global_id.x;
  %2: bool = lt i n;
  br %2 .then .when.end;
.then:
  %3: ptr<f32> = ptradd y i;
  %4: ptr<f32> = ptradd x i;
  %5: f32 = load %4;
  %6: ptr<f32> = ptradd y i;
  %7: f32 = load %6;
  %8: f32 = math.fma a %5 %7;
  store %3 %8;
.when.end:
}
";
    assert_eq!(write(Form::Text, &read(Form::Sexp, source)), text);
}

#[test]
fn an_instruction_has_the_position_of_its_form() {
    let program = read(Form::Sexp, "(function f ((n int))\n  (print (+ n 1)))");
    assert_eq!(extents(program), ["1:1-1:12", "2:15-2:16", "2:10-2:17", "2:3-2:18"]);
}

#[test]
fn operators_choose_by_type() {
    expect(&[
        (
            "(let ((n -7)) (print (/ n 2) (% n 2) (>> n 1) (<< n 1) (- n) (- n 1 2)))",
            "-3 -1 -4 -14 7 -10",
        ),
        (r#"(let ((x 7.0)) (printf "%g %g %g" (/ x 2) (* 2 x x) (- (- x x))))"#, "3.5 98 -0"),
        ("(let ((x nan)) (print (= x x) (!= x x) (< x inf) (< -inf 0)))", "false true false true"),
        ("(print (< 'a' 'b') (!= 'a' 'b') (!= 'a' 'a') (= true false))", "true true false false"),
        ("(let ((p (alloc int 2))) (print (= p p) (!= p (ptradd p 1))) (free p))", "true true"),
        ("(print (and 12 10) (or 1 2 4) (not 0) (not true))", "8 7 -1 false"),
    ]);
}

#[test]
fn untyped_values_take_the_type_of_their_use() {
    expect(&[
        (
            "(let ((b i8 127)) (print (+ 1 b) (+ (if true 1 2) b) (+ (zext true) b)))",
            "-128 -128 -128",
        ),
        (
            r#"(let ((x f32 1)) (printf "%.9f %g" (* 0.1 x) (* (- (select true 0 1)) x)))"#,
            "0.100000001 -0",
        ),
        (r#"(printf "%g %g %g" (math.sqrt 16) (+ (if false 1 2) 0.5) 0x1.8p1)"#, "4 2.5 3"),
        ("(print (the i16 0xffff) (flt 1 2) (< (if true 1 2) 1.5) (const 3))", "-1 true true 3"),
        ("(let ((v any 1)) (print (add v 1)) (set! v true) (print (the bool v)))", "2 true"),
    ]);
}

#[test]
fn arithmetic_on_literals_has_one_value_in_any_context() {
    let source = r#"(constant n 100) (constant blocks (/ n 16)) (constant top (- (<< 1 64) 1))
        (function main ()
          (printf "%g %g %d %d" (* (f32 1) blocks) (/ n 16.0) top (i8 (/ 1000 10))))"#;
    assert_eq!(output(source), "6 6.25 -1 100");
}

#[test]
fn conversions_are_signed_and_casts_are_explicit() {
    expect(&[
        ("(let ((b i8 -1)) (print (int b) (zext int b) (i8 (int 257)) (i32 true)))", "-1 255 1 1"),
        ("(print (int -2.9) (i32 'A') (char 66) (char (i8 0xe9)))", "-2 65 B é"),
        (r#"(printf "%g %g %g" (bf16 (f16 1.5)) (float (f32 (i8 -3))) (f16 true))"#, "1.5 -3 1"),
        ("(print (bitcast i32 (f32 1)))", "1065353216"),
    ]);
}

#[test]
fn a_later_operand_cannot_change_an_earlier_one() {
    expect(&[
        ("(let ((x 1)) (print x (begin (set! x 2) x) (begin (+= x 1) x) x))", "1 2 3 3"),
        ("(let ((x 1)) (print (+ x (begin (for (i 0 3) (*= x 2)) x))))", "9"),
        ("(let ((x 1)) (print (the int x) (int x) (let () (when true (set! x 5)) x)))", "1 1 5"),
        ("(let ((x 1)) (+= x (begin (set! x 10) 1)) (print x))", "2"),
        ("(let ((n 0)) (for (i n (begin (set! n 2) n)) (print i)))", "0 1"),
        (
            "(let ((a (alloc.private int 2)) (p a) (i 0))
               (set! (at p i) (begin (set! i 1) 7))
               (+= (at p) (begin (set! (at a) 0) (set! p (ptradd p 1)) 1))
               (print (at a 0)))",
            "8",
        ),
    ]);
}

#[test]
fn bindings_are_sequential_and_scoped() {
    expect(&[
        (
            "(let ((x 1) (y (+ x 1)) (x (* y 10))) (let ((x true)) (print x)) (print x y))",
            "true 20 2",
        ),
        ("(let ((a 1) (b a)) (set! a 2) (print a b))", "2 1"),
        ("(let ((%1 5) (%2 (+ %1 1)) (|1| 7) (int 8)) (print %1 %2 |1| (int int)))", "5 6 7 8"),
    ]);
}

#[test]
fn conditionals_run_one_arm() {
    expect(&[
        (
            "(for (i 0 3) (print (cond ((= i 0) 'a') ((= i 1) (print i) 'b') (else 'c'))))",
            "a 1 b c",
        ),
        ("(when false (print 1)) (unless false (print 2) (print 3)) (if true (print 4))", "2 3 4"),
        ("(cond (false (print 1)) (false (print 2))) (print 3)", "3"),
        (
            "(let ((z 0)) (print (and (!= z 0) (> (/ 1 z) 0)) (or false (= z 0) (> (/ 1 z) 0))))",
            "false true",
        ),
        ("(print (if true 1 (trap)))", "1"),
    ]);
}

#[test]
fn loops_count_break_and_continue() {
    expect(&[
        (
            "(for (i 0 7 3) (print i)) (for (i 2 -1 -1) (print i)) (for (i 1 1) (print i))",
            "0 3 6 2 1 0",
        ),
        ("(for (step -2 3 4) (for (i 0 (* step 2) step) (print i)))", "0 -2 0 2"),
        ("(let ((n 2)) (for (i 0 n) (+= n 1)) (print n))", "4"),
        ("(for (i 0 9) (when (= i 1) (continue)) (when (= i 3) (break)) (print i))", "0 2"),
        ("(for (i 0 2) (while true (break)) (print i))", "0 1"),
        ("(let ((n 0)) (while (< n 4) (+= n 1) (when (= n 2) (continue)) (print n)))", "1 3 4"),
    ]);
}

#[test]
fn functions_give_their_last_value_or_return() {
    let source = "(function main () (print (root 17) (fib 10) (sign -3) (abs 1))
          (fib 1) (return) (print 0))
        (function root ((n int)) -> int
          (let ((r 0)) (while true (when (> (* r r) n) (return (- r 1))) (+= r 1))))
        (function fib ((n int)) -> int (if (< n 2) n (+ (fib (- n 1)) (call fib (- n 2)))))
        (function sign ((n int)) -> int (if (< n 0) (return -1) (return 1)))
        (function abs ((n int)) -> int 99)";
    assert_eq!(output(source), "4 55 -1 99");
}

#[test]
fn arrays_are_indexed_row_by_row() {
    expect(&[
        (
            "(let ((a (alloc int 2 3 4)) (all (view a 24)))
               (for (i 0 24) (set! (at all i) i))
               (print (at a 1 2 3) (at (view a 4 6) 2 1) (at (address (at a 1 0 0)) 1))
               (free a))",
            "23 13 13",
        ),
        (
            "(let ((n i8 100) (a (alloc int n n)) (i i8 99))
               (set! n 1) (set! (at a i i) 5) (print (at (view a 10000) 9999)) (free a))",
            "5",
        ),
    ]);
}

#[test]
fn kernels_use_data_shared_memory_and_positions() {
    let source = r#"(data.align16 table (ptr.constant f32) (2 2) 1 2.5 -inf)
        (data names (ptr.constant (ptr.constant i8)) () "zero" "one")
        (data count (ptr.global i32) (1))
        (data format (ptr.constant i8) () "%s %g %g\n")
        (kernel k ((scratch (ptr.shared i32)) (width i32))
          (let ((me (local_id.x i32))
                (own (alloc.private i32 (specialize width)))
                (either (if (< (local_id.x) width) scratch own)))
            (set! (at either 0) me)
            (atomic.add count 1)
            (barrier)
            (when (= me 1)
              (printf format (at names (at either)) (at table 0 1) (at table 1 0))
              (print (at count) (at table 1 1)))))
        (function main () (launch k 1 2 4 1))"#;
    assert_eq!(output(source), "one 2.5 -inf 2 0.00000000000000000");
}

#[test]
fn each_copies_definitions_for_types_and_words() {
    let source = "(each (T BITS) ((i8 8) (i32 32))
          (constant width.T BITS)
          (each OP (add mul) (function twice.OP.BITS ((x T)) -> T (OP x x))))
        (function main () (print (twice.add.8 100) (twice.mul.32 100) width.i32))";
    assert_eq!(output(source), "-56 10000 32");
}

#[test]
fn imports_and_declarations_state_their_types() {
    let source = r#"(import "lib.bril" (gcd as g ((a i32) (b i32)) -> i32)
          (table -> (ptr.global i8)))
        (extern hook ((x f32)))
        (kernel k () (hook (f32 (g 4 6))) (print (at table)))"#;
    let text = write(Form::Text, &read(Form::Sexp, source));
    for line in [
        "from \"lib.bril\" import @gcd as @g, @table;\n@hook(x: f32) {\n  extern;\n}",
        "%3: i32 = call @g %1 %2;",
        "ptr.global<i8> = address @table;",
    ] {
        assert!(text.contains(line), "{line} is not in {text}");
    }
}

#[test]
fn a_string_becomes_data_under_a_free_name() {
    let source =
        r#"(function main.text ()) (function main () (printf "é") (printf "é") (assert true "b"))"#;
    let program = read(Form::Sexp, source);
    let names: Vec<_> = program.functions.iter().map(|function| function.name.as_str()).collect();
    assert_eq!(names, ["main.text", "main.text.1", "main.text.2", "main"]);
    assert_eq!(run(&program), "éé");
}

#[test]
fn a_library_elaborates_only_what_is_needed() {
    let files = [
        ("a", "(function top () (helper) (nop)) (function faulty () (1x \")\" ')' |)| ; )\n))"),
        ("b", "(function helper ()) (function implied ())"),
    ];
    let implied = |function: &brilgpu_ir::ast::Function| {
        function.instrs().filter(|instr| instr.op == "nop").map(|_| "implied".into()).collect()
    };
    let program = brilgpu_syntax::read_needed(&files, vec!["top".into(), "absent".into()], implied);
    let names: Vec<_> =
        program.unwrap().functions.into_iter().map(|function| function.name).collect();
    assert_eq!(names, ["top", "implied", "helper"]);
}
