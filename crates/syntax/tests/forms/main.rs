//! The three forms, through `read` and `write`.

mod examples;
mod flat;
mod grammar;
mod json;
mod limits;
mod mistakes;
mod round_trip;
mod structured;
mod text;

use brilgpu_interp::{ReferenceDevice, run_main};
use brilgpu_ir::ast::{Item, Program};
use brilgpu_ir::{Limits, Position};
use brilgpu_syntax::{Form, Positions};
use std::sync::Arc;

fn read(form: Form, source: &str) -> Program {
    let read = brilgpu_syntax::read(form, source, Some("input".into()));
    read.unwrap_or_else(|errors| panic!("{}\n{source}", errors[0]))
}

fn write(form: Form, program: &Program) -> String {
    brilgpu_syntax::write(form, program, Positions::Stated).unwrap()
}

/// Each error as `row:col: message`.
fn errors(form: Form, source: &str) -> Vec<String> {
    let errors = brilgpu_syntax::read(form, source, None).expect_err(source);
    errors.iter().map(|error| error.to_string().lines().next().unwrap().to_owned()).collect()
}

fn run(program: &Program) -> String {
    let module =
        Arc::new(brilgpu_ir::check(program).unwrap_or_else(|errors| panic!("{}", errors[0])));
    let mut device = ReferenceDevice::new(module.clone(), Limits::host(1, 32)).unwrap();
    let mut out = Vec::new();
    run_main(&module, &[], &mut device, &mut out).unwrap_or_else(|fault| panic!("{fault}"));
    String::from_utf8(out).unwrap()
}

fn positions(program: &mut Program) -> Vec<&mut Option<Position>> {
    let mut all: Vec<_> = program.imports.iter_mut().map(|import| &mut import.position).collect();
    for function in &mut program.functions {
        all.push(&mut function.position);
        all.extend(function.body.iter_mut().map(|item| match item {
            Item::Label { position, .. } => position,
            Item::Instr(instr) => &mut instr.position,
        }));
    }
    all
}

/// Each position as `row:col-row:col`.
fn extents(mut program: Program) -> Vec<String> {
    let extent = |position: &mut Option<Position>| {
        let Position { start, end, .. } = position.take().unwrap();
        format!("{}:{}-{}:{}", start.row, start.col, end.unwrap().row, end.unwrap().col)
    };
    positions(&mut program).into_iter().map(extent).collect()
}
