//! Runs the library on the interpreter, and compares it with references written in Rust.

mod collective;
mod examples;
mod float;
mod integer;
mod linking;

use brilgpu_interp::{ReferenceDevice, run_main};
use brilgpu_ir::{Limits, Module, Scalar};
use brilgpu_syntax::Form;
use std::sync::Arc;

const INTEGERS: [Scalar; 4] = [Scalar::I8, Scalar::I16, Scalar::I32, Scalar::Int];
const FLOATS: [Scalar; 4] = [Scalar::F16, Scalar::Bf16, Scalar::F32, Scalar::Float];

fn linked(source: &str) -> Module {
    let checked =
        brilgpu_syntax::read(Form::Sexp, source, None).and_then(|p| brilgpu_ir::check(&p));
    brilgpu_builtins::link(checked.unwrap_or_else(|errors| panic!("{}\n{source}", errors[0])))
}

fn run(source: &str, subgroup_size: u64) -> String {
    let module = Arc::new(linked(source));
    let mut device = ReferenceDevice::new(module.clone(), Limits::host(1, subgroup_size)).unwrap();
    let mut out = Vec::new();
    run_main(&module, &[], &mut device, &mut out).unwrap_or_else(|fault| panic!("{fault}"));
    String::from_utf8(out).unwrap()
}

/// The bits of each integer that a program prints.
fn numbers(output: &str) -> Vec<u64> {
    output.split_whitespace().map(|word| word.parse::<i64>().unwrap() as u64).collect()
}

fn same_width_integer(ty: Scalar) -> &'static str {
    INTEGERS.into_iter().find(|integer| integer.bits() == ty.bits()).unwrap().name()
}

/// Evaluates an expression of `a`, `b` and `c`, or of the first `arity` of them, for every
/// combination of `samples`. It gives each combination with the bits of the integer result.
fn tabulate(ty: Scalar, samples: &[u64], arity: u32, expression: &str) -> Vec<([u64; 3], u64)> {
    let (t, bits, count) = (ty.name(), same_width_integer(ty), samples.len());
    let values: String = samples.iter().map(|sample| format!(" {sample}")).collect();
    let source = format!(
        "(data samples (ptr.constant {bits}) () {values})
         (function sample ((n int)) -> {t} (bitcast (at samples (% n {count}))))
         (kernel table ()
           (for (n 0 {})
             (let ((a (sample n)) (b (sample (/ n {count}))) (c (sample (/ n {count} {count}))))
               (print {expression}))))
         (function main () (launch table 1 1))",
        count.pow(arity)
    );
    let results = numbers(&run(&source, 1));
    assert_eq!(results.len(), count.pow(arity));
    let operands = |n: usize| [n, n / count, n / count / count].map(|index| samples[index % count]);
    results.into_iter().enumerate().map(|(n, result)| (operands(n), result)).collect()
}

/// Well-mixed bits, the same on every run.
fn scramble(seed: u64) -> u64 {
    let mixed = (seed + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9).rotate_left(23)
}
