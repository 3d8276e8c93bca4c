use crate::{errors, extents, read, write};
use brilgpu_ir::ast::Literal;
use brilgpu_syntax::{Form, Positions};

fn reprinted(source: &str) -> String {
    write(Form::Text, &read(Form::Text, source))
}

#[test]
fn both_stock_grammars_are_read() {
    let source = "from \"a b.bril\" import @f, @g as @ h, ;
        struct P = { x: int; }  # a comment
        @main(const: ptr<ptr<P>>, from: int,) { true = const nullptr; op . l a @f b; .l: }
        @empty(): int {}";
    let printed = "from \"a b.bril\" import @f, @g as @h;\nstruct P = {\n  x: int;\n}\n\
        @main(const: ptr<ptr<P>>, from: int) {\n  true = const 0;\n  op @f a b .l;\n.l:\n}\n\
        @empty: int {\n}\n";
    assert_eq!(reprinted(source), printed);
    assert_eq!(reprinted(" # nothing"), "");
}

#[test]
fn literals_keep_their_class_and_every_digit() {
    for (text, literal) in [
        ("18446744073709551615", Literal::Int(u64::MAX.into())),
        ("-9223372036854775807", Literal::Int(-i128::from(i64::MAX))),
        ("+007", Literal::Int(7)),
        ("1.", Literal::Float(1.0)),
        ("-.5E1", Literal::Float(-5.0)),
        ("'''", Literal::Char('\'')),
        (r"'\'", Literal::Char('\\')),
        (r"'\a'", Literal::Char('\x07')),
        ("'a'", Literal::Char('a')),
        ("'#'", Literal::Char('#')),
        ("'😀'", Literal::Char('😀')),
    ] {
        let program = read(Form::Text, &format!("@f {{ x: t = const {text}; }}"));
        assert_eq!(program.functions[0].instrs().next().unwrap().value, Some(literal), "{text}");
    }
    assert_eq!(reprinted("@f { x = const5; }"), "@f {\n  x = const5;\n}\n");
}

#[test]
fn positions_ignore_a_byte_order_mark_and_carriage_returns() {
    let source = "\u{feff}@f(a: int) {\r\n.l:\r\n\tc: char = const 'é'; nop;\r\n}\r\n";
    assert_eq!(extents(read(Form::Text, source)), ["1:1-1:11", "2:1-2:4", "3:2-3:22", "3:23-3:27"]);
}

#[test]
fn one_run_reports_each_mistake_once() {
    let source = "@f(a) { nop; }
@g {
  x: int = add a 1;
  y: int = id x
  z: float = const 1e999;
  c: char = const 'ab';
@h { ; }";
    assert_eq!(
        errors(Form::Text, source),
        [
            "1:5: expected `:`, found `)`",
            "3:18: expected an operand or `;`, found `1`",
            "4:3: this instruction needs a `;` at its end",
            "5:20: `1e999` is too large for a float",
            "6:19: expected a literal, found `'a`",
            "7:1: expected `}` to end `@g`, found `@h`",
            "7:6: expected an operation, found `;`",
        ]
    );
}

#[test]
fn illegal_names_are_replaced_without_collisions() {
    let source = "(flat a-b ((x-y int) (x_y int)) .|1| (op @a-b @a_b x-y x+y x_y || .|1|))";
    assert_eq!(
        write(Form::Text, &read(Form::Sexp, source)),
        "@a_b.1(x_y.1: int, x_y: int) {\n._1:\n  op @a_b.1 @a_b x_y.1 x_y.2 x_y _ ._1;\n}\n"
    );
}

#[test]
fn what_text_cannot_spell_is_refused_by_name() {
    for (source, named) in [
        ("(flat f () (thread-id))", "opcode `thread-id`"),
        ("(flat f ((v (vec |4|))))", "type `4`"),
        (r#"(import "a\"b" f)"#, "path `a\"b`"),
        (r#"(import "a" f-g)"#, "imported name `f-g`"),
        ("(flat f () (def x int (const |true|)))", "`const`"),
        ("(flat f () (const 1))", "`const`"),
    ] {
        let written =
            brilgpu_syntax::write(Form::Text, &read(Form::Sexp, source), Positions::Stated);
        let error = written.unwrap_err();
        assert!(error.message.contains(named) && error.position.is_some(), "{error}");
    }
}
