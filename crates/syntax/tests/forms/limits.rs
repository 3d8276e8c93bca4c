//! Large and deep input is read, or refused, without exhausting the stack or the clock.

use crate::{errors, read, run};
use brilgpu_syntax::Form;

fn nested(open: &str, middle: &str, close: &str, depth: usize) -> String {
    format!("{}{middle}{}", open.repeat(depth), close.repeat(depth))
}

#[test]
fn deep_nesting_is_refused() {
    let json_type = nested("{\"ptr\":", "\"int\"", "}", 10_000);
    for (form, source) in [
        (Form::Text, format!("@f: {} {{}}", nested("ptr<", "int", ">", 100_000))),
        (
            Form::Json,
            format!(r#"{{"functions": [{{"name": "f", "instrs": [], "type": {json_type}}}]}}"#),
        ),
        (Form::Sexp, format!("(flat f () -> {})", nested("(ptr ", "int", ")", 100))),
        (Form::Sexp, "(".repeat(100_000)),
        (Form::Sexp, format!("(each X ({0}) (function f () {0}))", nested("(- ", "X", ")", 100))),
    ] {
        let errors = errors(form, &source);
        assert!(errors.len() == 1 && errors[0].contains("may nest at most"), "{errors:?}");
    }
}

#[test]
fn the_deepest_nesting_allowed_fits_the_stack() {
    for (open, close, depth) in [
        ("(+ 0 ", ")", 126),
        ("(smax 0 ", ")", 126),
        ("(if true ", " 0)", 126),
        ("(same ", ")", 126),
        ("(let ((x ", ")) x)", 42),
    ] {
        let value = nested(open, "7", close, depth);
        let source =
            format!("(function same ((n int)) -> int n) (function main () (print {value}))");
        assert_eq!(run(&read(Form::Sexp, &source)), "7\n");
    }
}

#[test]
fn long_tokens_and_lines_are_read() {
    let long = "a.1".repeat(300_000);
    let text = format!("# é{long}\n@{long} {{ {} }}", "c = const 'é';".repeat(30_000));
    assert_eq!(read(Form::Text, &text).functions[0].body.len(), 30_000);
    let bindings = "(x (+ x 1))".repeat(20_000);
    let sexp = format!("(function main () (let ((x 0) {bindings}) (print x)))");
    assert_eq!(run(&read(Form::Sexp, &sexp)), "20000\n");
}

#[test]
fn errors_are_capped() {
    for (form, source) in [
        (Form::Text, format!("@f {{ {} }}", "1;".repeat(10_000))),
        (Form::Json, format!("{{\"functions\": [{}1]}}", "1,".repeat(10_000))),
        (Form::Sexp, format!("(function f () {})", "(nonsense)".repeat(10_000))),
    ] {
        let errors = errors(form, &source);
        assert_eq!(errors[100..], ["stopped after 100 errors"]);
    }
}

#[test]
fn expansion_is_bounded() {
    let many_rows = nested("(each X (a b c d e f g h) ", "", ")", 20);
    let long_names = format!("(each X (aaaa) {})", nested("(each X (X.X.X.X) ", "", ")", 30));
    for source in [many_rows, long_names] {
        let errors = errors(Form::Sexp, &source);
        assert!(errors.len() == 1 && errors[0].contains("`each` may copy at most"), "{errors:?}");
    }
}
