//! The fast loop has its own arithmetic, which must agree with the one evaluator.

use crate::*;
use brilgpu_ir::eval::{eval, from_f64};
use brilgpu_ir::opcode::Effect;
use brilgpu_ir::{Op, Opcode, Scalar, Type, format};

fn samples(ty: Scalar) -> Vec<u64> {
    let floats = [0.0, -0.0, 1.0, -2.5, 0.1, 1e-40, 6e4, 3e38, f64::INFINITY, f64::NAN];
    let top = 1 << (ty.bits() - 1);
    match ty {
        Scalar::Bool => vec![0, 1],
        Scalar::Char => vec!['a'.into(), 'b'.into(), '\u{1F600}'.into()],
        _ if ty.is_float() => floats.map(|value| from_f64(ty, value)).into(),
        _ => [0, 1, 7, 33, 0x0100_0001, top, top - 1, top + 9, u64::MAX].map(|n| ty.wrap(n)).into(),
    }
}

/// What `print` shows, which is also what `@main` reads.
fn spelled(ty: Scalar, bits: u64) -> String {
    let mut out = Vec::new();
    format::print(&mut out, [(Type::of(ty), bits)]).unwrap();
    String::from_utf8(out).unwrap().trim_end_matches('\n').to_owned()
}

/// A program that applies `op` to its arguments, if these types suit it.
fn applying(op: Op, operand: Scalar, result: Scalar) -> Option<Module> {
    let names = &["a", "b", "c"][..op.signature().operands.len()];
    let params: Vec<_> = names.iter().map(|name| format!("{name}: {}", operand.name())).collect();
    let (params, result, names) = (params.join(", "), result.name(), names.join(" "));
    let source = format!("@main({params}) {{ r: {result} = {op} {names}; print r; }}");
    brilgpu_ir::check(&brilgpu_syntax::read(Form::Text, &source, None).unwrap()).ok()
}

/// Compares the program with the evaluator on every pair of samples, and counts the comparisons.
fn compare(module: &Module, op: Op, operand: Scalar, result: Scalar) -> usize {
    let (values, arity) = (samples(operand), op.signature().operands.len());
    let seconds = &values[..if arity == 1 { 1 } else { values.len() }];
    let mut compared = 0;
    for bits in values.iter().flat_map(|&a| seconds.iter().map(move |&b| [a, b, a])) {
        let words = bits.map(|bits| match operand.is_float() {
            true => brilgpu_ir::eval::to_f64(operand, bits).to_string(),
            false => spelled(operand, bits),
        });
        let words: Vec<&str> = words[..arity].iter().map(String::as_str).collect();
        let expected = eval(op, operand, result, bits).ok().map(|r| spelled(result, r) + "\n");
        // A NaN's payload is not defined, but `print` would show it through a cast.
        if !words.contains(&"NaN") || !matches!(op.code, Opcode::Bitcast | Opcode::Float2bits) {
            let printed = run(module.clone(), &words).ok().map(|(output, _)| output);
            assert_eq!(printed, expected, "{op} on {} {words:?}", operand.name());
            compared += 1;
        }
    }
    compared
}

#[test]
fn every_primitive_agrees_with_the_evaluator() {
    let is_arithmetic = |op: &Op| {
        let info = op.info();
        matches!(info.effect, Effect::Pure | Effect::Partial)
            && !info.library
            && !info.signature.operands.is_empty()
    };
    let directed = ["fadd.rtp", "fmul.rtz", "math.fma.rtn", "sitofp.rtz"];
    let directed = directed.map(|text| Op::parse(text).unwrap());
    let scalars = || Scalar::ALL.into_iter().filter(|&ty| ty != Scalar::Any);
    let mut compared = 0;
    for op in Op::all().filter(is_arithmetic).chain(directed) {
        for (operand, result) in scalars().flat_map(|a| scalars().map(move |b| (a, b))) {
            if let Some(module) = applying(op, operand, result) {
                compared += compare(&module, op, operand, result);
            }
        }
    }
    assert!(compared > 15_000, "only {compared} cases were valid programs");
}

#[test]
fn narrow_integers_wrap() {
    let body = "a: i8 = const 127; b: i8 = const 1; c: i8 = add a b; d: int = sext c; print c d;";
    prints(&host(body), "-128 -128");
}

#[test]
fn infinity_and_nan_have_opcodes() {
    prints(&host("a: f32 = finf; b: float = fnan; print a b;"), "Infinity NaN");
}

#[test]
fn partial_operations_fault() {
    faults(&host("x: int = div one zero;"), "division by zero");
    faults(&host("x: int = urem one zero;"), "division by zero");
    faults(&kernel(1, 1, "x: int = div one me;"), "division by zero");
    faults(&host("n: int = const 55296; c: char = int2char n;"), "55296 is not the code point");
}
