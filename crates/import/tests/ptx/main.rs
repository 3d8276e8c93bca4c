//! What the importer makes of PTX's structure. What each instruction computes is tested by
//! `tests/ptx` and `tests/foreign/ptx`.

mod bad_input;
mod expressions;
mod pointers;
mod signatures;

use brilgpu_ir::{Diagnostic, Module, ast};
use std::collections::HashSet;
use std::fs;
use std::path::Path;

const HEADER: &str = ".version 8.0\n.target sm_80\n.address_size 64\n";
const REGISTERS: &str = ".reg .pred %p<4>; .reg .b32 %r<9>; .reg .b64 %rd<9>; .reg .f32 %f<9>;";

fn try_import(text: &str) -> Result<ast::Program, Diagnostic> {
    brilgpu_import::ptx::import(text, "test.ptx").map_err(|mut errors| errors.remove(0))
}

fn import(definitions: &str) -> ast::Program {
    try_import(&format!("{HEADER}{definitions}")).unwrap_or_else(|error| panic!("{error}"))
}

fn check(program: &ast::Program) -> Module {
    brilgpu_ir::check(program).unwrap_or_else(|errors| panic!("{}", errors[0]))
}

/// A kernel `k` whose body starts on line 5.
fn kernel(params: &str, body: &str) -> String {
    format!(".visible .entry k({params}) {{ {REGISTERS}\n{body}\n}}")
}

fn refusal(program: &ast::Program) -> Option<Diagnostic> {
    let module = check(program);
    module.require_supported(module.find("k").unwrap()).err()
}

fn function<'p>(program: &'p ast::Program, name: &str) -> &'p ast::Function {
    program.functions.iter().find(|function| function.name == name).expect(name)
}

fn param_types(program: &ast::Program, name: &str) -> String {
    let types = function(program, name).params.iter().map(|param| param.ty.to_string());
    types.collect::<Vec<_>>().join(" ")
}

#[test]
fn the_manual_lists_every_instruction() {
    let manual = include_str!("../../../../docs/ptx.md");
    let is_missing = |name: &&str| !manual.contains(&format!("`{name}`"));
    assert_eq!(brilgpu_import::ptx::mnemonics().filter(is_missing).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn every_instruction_has_a_test_of_its_results() {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests");
    let files = ["ptx", "foreign/ptx"].map(|folder| fs::read_dir(tests.join(folder)).unwrap());
    let texts: Vec<String> = (files.into_iter().flatten().map(|entry| entry.unwrap().path()))
        .filter(|path| path.extension().is_some_and(|ending| ending == "txt" || ending == "ptx"))
        .map(|path| fs::read_to_string(path).unwrap())
        .collect();
    let statements = texts.iter().flat_map(|text| text.lines()).flat_map(|line| {
        line.split("//")
            .next()
            .unwrap()
            .split_inclusive(';')
            .filter(|part| part.contains(';') || part.contains(".sync"))
    });
    let tested: HashSet<String> = statements.flat_map(names_in).collect();
    let is_missing = |name: &&str| !tested.contains(*name);
    assert_eq!(brilgpu_import::ptx::mnemonics().filter(is_missing).collect::<Vec<_>>(), [""; 0]);
}

/// The instructions that a statement such as `@p v{add,sub}2.u32 …` stands for.
fn names_in(statement: &str) -> Vec<String> {
    let is_name = |word: &&str| !word.starts_with('@') && !word.ends_with(':') && *word != "{";
    let word = statement.split_whitespace().find(is_name).unwrap_or_default();
    let Some((before, rest)) = word.split_once('{') else {
        return vec![word.split(['.', ';']).next().unwrap().to_owned()];
    };
    let (choices, after) = rest.split_once('}').unwrap_or_default();
    choices.split(',').flat_map(|choice| names_in(&format!("{before}{choice}{after}"))).collect()
}
