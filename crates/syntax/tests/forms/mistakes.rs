//! What the structured layer refuses, and what it says.

use crate::errors;
use brilgpu_syntax::Form;

/// Each source has one error, which starts where the `^` stands.
fn expect(wrap: impl Fn(&str) -> String, rows: &[(&str, &str)]) {
    for (marked, message) in rows {
        let source = wrap(marked);
        let column = source.find('^').unwrap() + 1;
        assert_eq!(
            errors(Form::Sexp, &source.replace('^', "")),
            [format!("1:{column}: {message}")]
        );
    }
}

fn in_function(body: &str) -> String {
    format!("(function f ((n int) (x f32) (p (ptr f32))) {body})")
}

#[test]
fn types() {
    expect(
        in_function,
        &[
            ("(print (+ x ^n))", "expected `f32`, but this has type `int`"),
            ("(print (+ n ^1.5))", "expected `int`, but this is a float"),
            ("(when ^1)", "expected `bool`, but this is a number"),
            ("(print (i8 ^256))", "this number does not fit in `i8`"),
            ("(print (f16 ^1e5))", "this number does not fit in `f16`"),
            ("(print (* x ^(global_id.x)))", "expected `f32`, but this is `int` or `i32`"),
            ("(print ^(sitofp n))", "nothing says what type this `sitofp` gives"),
            ("(print ^(<< x 1))", "`<<` cannot take type `f32`"),
            ("(print ^(math.sqrt n))", "`math.sqrt` works on a float, not on `int`"),
            ("(print ^(bool n))", "there is no conversion from `int` to `bool`"),
            ("(print (if true n ^x))", "expected `int`, but this has type `f32`"),
            ("(print (at ^n 0))", "expected a pointer, but this has type `int`"),
            ("(print (at p ^x))", "expected an integer, but this has type `f32`"),
            (
                "(for ^(i 0 x) (print i))",
                "expected bounds that are integers, but this has type `f32`",
            ),
        ],
    );
}

#[test]
fn forms() {
    expect(
        in_function,
        &[
            ("(print ^m)", "`m` is not defined"),
            ("(print (^sqrt x))", "unknown function or opcode `sqrt`"),
            ("(print (^p 0))", "`p` is not a function"),
            ("^(= n 1)", "this value is not used"),
            ("(print ^(when true 1))", "a value is needed here, and this form gives none"),
            ("(print ^(smin n))", "`smin` takes 2 operands, not 1"),
            ("(print ^(< 1 2 3))", "`<` takes 2 operands, not 3"),
            ("^(f 1)", "`f` takes 3 operands, not 1"),
            ("(print ^(at p 1 2))", "this array takes 1 index, not 2"),
            ("(print ^(/ 1 0))", "division by zero"),
            ("(for (i 0 n ^0))", "the step cannot be 0"),
            ("^(break)", "this `break` is not inside a loop"),
            ("^(return 1)", "`f` has no result to return"),
            ("^(jmp .l)", "`jmp` can be used only in a `flat` function"),
            ("(set! ^1 2)", "expected a variable or `(at POINTER INDEX...)`, found `1`"),
            ("(set! ^(at \"a\") 2)", "constant memory cannot be written"),
            ("(print (address ^n))", "a variable has no address"),
            ("(print ^\"a\")", "`print` cannot print a string"),
            ("(print ^(alloc n))", "this form is written `(alloc TYPE SIZE...)`"),
        ],
    );
}

#[test]
fn definitions() {
    expect(
        str::to_owned,
        &[
            ("^(print 1)", "expected a definition, found `(print 1)`"),
            ("(function f () -> int ^(nop))", "`f` must end with a value of type `int`"),
            ("(function f ((a ^i33)))", "unknown type `i33`"),
            ("(constant a 1) (constant ^a 2)", "the constant `a` is defined twice"),
            ("(constant a 1) ^(data a (ptr.global int) (1))", "`a` names both data and a constant"),
            (
                "(constant a ^a) (function f () (print a))",
                "expected a literal, an earlier constant or arithmetic on those, found `a`",
            ),
            (
                "(import \"a\" ^g) (function f () (g))",
                "structured code uses this import, so its types must be stated",
            ),
            (
                "(each (A B) (^(1)))",
                "expected a list with a word for each placeholder, found `(1)`",
            ),
            (
                "(each T (i8 i16) (function f.T ((x T)) -> bool ^x))",
                "expected `bool`, but this has type `i8`",
            ),
        ],
    );
}

#[test]
fn one_run_reports_each_mistake_once() {
    let source = "(function f ()
  (let ((a (+ one two)))
    (print a a)
    (while three (print four))))
(function g () (for (i 0 five) (print i six)))";
    let places = [
        "2:15: `one`",
        "2:19: `two`",
        "4:12: `three`",
        "4:25: `four`",
        "5:26: `five`",
        "5:41: `six`",
    ];
    assert_eq!(errors(Form::Sexp, source), places.map(|place| format!("{place} is not defined")));
}
