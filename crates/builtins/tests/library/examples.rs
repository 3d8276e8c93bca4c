//! The project's examples, which need the library to run.

use crate::run;
use brilgpu_syntax::{Form, Positions, read, write};

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples");

fn convert(source: &str, from: Form, to: Form) -> String {
    write(to, &read(from, source, None).unwrap(), Positions::Stated).unwrap()
}

#[test]
fn the_examples_pass_their_own_checks_once_renamed_for_text() {
    for (name, form, part) in [
        ("saxpy.bril", Form::Text, "249998.5"),
        ("reduce.sexp", Form::Sexp, "is 252002936"),
        ("matmul.sexp", Form::Sexp, "is 17.453125"),
        ("histogram.sexp", Form::Sexp, "240   1479 ##"),
        ("mandelbrot.sexp", Form::Sexp, "@@@*::..."),
    ] {
        let source = std::fs::read_to_string(format!("{EXAMPLES}/{name}")).unwrap();
        let printed =
            run(&convert(&convert(&source, form, Form::Text), Form::Text, Form::Sexp), 32);
        assert!(printed.contains(part), "{name} printed {printed}");
    }
}
