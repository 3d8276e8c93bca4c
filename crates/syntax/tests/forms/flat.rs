use crate::{errors, extents, read, run, write};
use brilgpu_syntax::Form;

#[test]
fn a_program_prints_one_instruction_to_a_form() {
    let text = "from \"lib.bril\" import @f, @g as @h; struct P = { x: int; }
        @k(p: ptr<f32>): int { .top: c: char = const '''; true = call @f c; br true .top .top; }";
    let flat = r#"(import "lib.bril" f (g as h))

(struct P (x int))

(flat k ((p (ptr f32))) -> int
 .top
  (def c char (const '\''))
  (def |true| (call @f c))
  (br |true| .top .top))
"#;
    assert_eq!(write(Form::Sexp, &read(Form::Text, text)), flat);
}

#[test]
fn the_words_of_the_layer_are_not_reserved() {
    let program = read(Form::Sexp, "(flat flat () (def a b) (the) (pos 1) (def def the (def)))");
    let ops: Vec<_> = program.functions[0].instrs().map(|instr| instr.op.as_str()).collect();
    assert_eq!(ops, ["def", "the", "pos", "def"]);
}

#[test]
fn a_stated_position_replaces_the_forms_own() {
    let program = read(Form::Sexp, "(flat f ()\n  (pos (7 8) (7 9) \"a.c\" (nop))\n .l)");
    assert_eq!(extents(program), ["1:1-3:5", "7:8-7:9", "3:2-3:4"]);
}

#[test]
fn the_layers_call_each_other() {
    let source = "(flat twice ((n int)) -> int (def m int (call @sum n n)) (ret m))
        (flat one () -> (ptr.constant int) (def n int (const 1)) (data n n))
        (function sum ((a int) (b int)) -> int (+ a b))
        (kernel show () (print (twice 21) (at one)))
        (function main () (launch show 1 1))";
    assert_eq!(run(&read(Form::Sexp, source)), "42 1\n");
}

#[test]
fn one_run_reports_each_bad_atom() {
    assert_eq!(
        errors(Form::Sexp, "(f 1x 'ab' \"\\q\"))\n(g \"open\n"),
        [
            "1:4: `1x` is not a number",
            "1:7: single quotes hold one character; a string takes double quotes",
            "1:12: `\\q` is not an escape",
            "1:17: this `)` closes nothing",
            "2:1: this `(` is never closed",
            "2:4: this `\"` is not closed on its line",
        ]
    );
}
