//! Each of our parsers, with the checking and printing that follow it. Any result will do but a
//! panic, a hang or runaway memory.

use brilgpu_import::spirv::SpecConstants;
use brilgpu_syntax::{Form, Positions};

pub fn parse(parser: &str, bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let program = match parser {
        "text" => brilgpu_syntax::read(Form::Text, &text, None),
        "json" => brilgpu_syntax::read(Form::Json, &text, None),
        "sexp" => brilgpu_syntax::read(Form::Sexp, &text, None),
        "ptx" => brilgpu_import::ptx::import(&text, "input"),
        "spirv" => {
            brilgpu_import::spirv::import(bytes, "input", &mut SpecConstants::new(Vec::new()))
        }
        "launch" => return brilgpu::internal::parse_launch_file(&text),
        other => panic!("there is no parser `{other}`"),
    };
    let Ok(program) = program else { return };
    _ = brilgpu_ir::check(&program);
    if !matches!(parser, "ptx" | "spirv") {
        _ = [Form::Text, Form::Json, Form::Sexp]
            .map(|form| brilgpu_syntax::write(form, &program, Positions::Stated));
    }
}
