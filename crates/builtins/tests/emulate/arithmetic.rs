//! Each emulated opcode gives the bits that `eval` does.

use crate::{emulated, linked, primitives, run, samples};
use brilgpu_ir::eval::{eval, to_f64};
use brilgpu_ir::opcode::{Class, Effect, Output, Rounding, Suffix};
use brilgpu_ir::{Op, Opcode, Primitive, Scalar, Type};

const RANDOM_OPERANDS: usize = 1500;

fn is_narrow(ty: Type) -> bool {
    ty == Type::F16 || ty == Type::BF16
}

/// The arithmetic that `emulate` promises to take away.
fn is_covered(Primitive { op, operand, result }: Primitive) -> bool {
    use Opcode::*;
    let computes = op.signature().t == Class::FLOAT || op.signature().u == Class::FLOAT;
    op.rounding != Rounding::NearestEven
        || matches!(op.code, Bitreverse | Bswap | FptosiSat | FptouiSat | SmulHi | UmulHi)
        || (matches!(op.code, Fdiv | Sqrt) && operand == Type::F32)
        || (computes && (is_narrow(operand) || result.is_some_and(is_narrow)))
}

fn results(op: Op, from: Type) -> Vec<Type> {
    let signature = op.signature();
    let is_allowed = |to: &Type| match op.code {
        Opcode::Fptrunc => to.bits() < from.bits(),
        Opcode::Fpext => to.bits() > from.bits(),
        _ => true,
    };
    let types = Scalar::ALL.into_iter().map(Type::of);
    match signature.output {
        Output::Is(ty) => vec![ty],
        Output::U => types.filter(|&to| signature.u.contains(to)).filter(is_allowed).collect(),
        _ => vec![from],
    }
}

fn covered_at(operand: Type) -> Vec<Primitive> {
    let is_arithmetic = |op: &Op| op.info().effect == Effect::Pure && !op.info().library;
    let ops = Op::all().filter(is_arithmetic).filter(|op| op.class().contains(operand));
    let ops = ops.flat_map(|op| {
        let rounds = op.info().suffixes.contains(&Suffix::Rounding);
        let modes = if rounds { Rounding::ALL } else { &[Rounding::NearestEven] };
        modes.iter().map(move |&rounding| Op { rounding, ..op })
    });
    let at_results = |op| {
        results(op, operand).into_iter().map(move |to| Primitive { op, operand, result: Some(to) })
    };
    ops.flat_map(at_results).filter(|&primitive| is_covered(primitive)).collect()
}

/// Each row of the buffer has three operands, and then room for each result.
fn program(ty: Type, wanted: &[Primitive], rows: usize) -> String {
    let store = |(column, primitive): (usize, &Primitive)| {
        let (op, result) = (primitive.op, primitive.result.unwrap());
        let operands = ["a", "b", "c"][..op.signature().operands.len()].join(" ");
        format!("(store (ptrcast (ptr {result}) (ptradd row {column})) ({op} {operands}))\n")
    };
    format!(
        "(function operand ((p (ptr int))) -> {ty} (load (ptrcast (ptr {ty}) p)))
         (kernel k ((buffer (ptr int)))
           (for (n 0 {rows})
             (let ((row (ptradd buffer (* n {})))
                   (a (operand row)) (b (operand (ptradd row 1))) (c (operand (ptradd row 2))))
               {})))",
        3 + wanted.len(),
        (3..).zip(wanted).map(store).collect::<String>()
    )
}

fn compare(ty: Type, wanted: &[Primitive], lacks: impl Fn(Primitive) -> bool) {
    assert!(!wanted.is_empty());
    let samples = samples::operands(ty.repr(), RANDOM_OPERANDS);
    let module = emulated(&linked(&program(ty, wanted, samples.len())), &lacks);
    let left = primitives(&module).into_iter().find(|&one| lacks(one) && is_covered(one));
    assert_eq!(left, None);
    let row = |operands: &[u64; 3]| operands.iter().copied().chain(vec![0; wanted.len()]).collect();
    let rows: Vec<Vec<u64>> = samples.iter().map(row).collect();
    let rows = run(module, 1, &rows.concat());
    for (&operands, row) in samples.iter().zip(rows.chunks(3 + wanted.len())) {
        for (primitive, &found) in wanted.iter().zip(&row[3..]) {
            let (op, result) = (primitive.op, primitive.result.unwrap().repr());
            let Ok(expected) = eval(op, ty.repr(), result, operands) else { continue };
            let keeps_nans = matches!(op.code, Opcode::Fneg | Opcode::Fabs | Opcode::Copysign);
            let is_nan = |bits| result.is_float() && !keeps_nans && to_f64(result, bits).is_nan();
            assert!(
                found.is_some_and(|found| found == expected || is_nan(found) && is_nan(expected)),
                "{primitive:?} of {operands:x?} gave {found:x?}, not {expected:x}"
            );
        }
    }
}

fn compare_all(ty: Type) {
    compare(ty, &covered_at(ty), |_| true);
}

#[test]
fn integers() {
    [Type::I8, Type::I16, Type::I32, Type::INT].into_iter().for_each(compare_all);
}

#[test]
fn f16() {
    compare_all(Type::F16);
}

#[test]
fn bf16() {
    compare_all(Type::BF16);
}

#[test]
fn f32() {
    compare_all(Type::F32);
}

#[test]
fn float() {
    compare_all(Type::FLOAT);
}

#[test]
fn f32_quotients_and_roots_by_float() {
    let at_f32 =
        |code: Opcode| Primitive { op: code.into(), operand: Type::F32, result: Some(Type::F32) };
    let wanted = [Opcode::Fdiv, Opcode::Sqrt].map(at_f32);
    compare(Type::F32, &wanted, |primitive| wanted.contains(&primitive));
}

#[test]
fn f32_directed_sums_and_products_by_float() {
    use Opcode::*;
    let mut wanted = covered_at(Type::F32);
    wanted.retain(|one| matches!(one.op.code, Fadd | Fsub | Fmul | Fma));
    compare(Type::F32, &wanted, |primitive| wanted.contains(&primitive));
}

#[test]
fn only_what_has_a_float_needs_one() {
    let has_float = |one: Primitive| one.operand == Type::FLOAT || one.result == Some(Type::FLOAT);
    for ty in [Type::I32, Type::INT, Type::F16, Type::BF16, Type::F32] {
        let wanted: Vec<_> = covered_at(ty).into_iter().filter(|&one| !has_float(one)).collect();
        let module = emulated(&linked(&program(ty, &wanted, 1)), |_| true);
        let used = primitives(&module);
        assert_eq!(used.iter().find(|&&one| has_float(one) || one.op.info().library), None);
    }
}
