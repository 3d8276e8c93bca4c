//! Measures each case against its reference.

use crate::cases::{self, Case};
use crate::samples::{Operands, greatest, rounded, samples};
use crate::{FLOATS, evaluate};
use brilgpu_ir::Scalar;
use brilgpu_ir::eval::{from_f64, to_f64};

/// At `float` the reference is no more precise than what it checks.
const REFERENCE_ULP: f64 = 1.0;
/// OpenCL's tightest bound for a 16-bit function that rounds.
const NARROW_BOUND: f64 = 1.0;

fn sample_count(ty: Scalar) -> usize {
    let usual = if ty.bits() == 16 { 300 } else { 3000 };
    std::env::var("BRILGPU_MATHS_SAMPLES").map_or(usual, |count| count.parse().unwrap())
}

/// The gap between the values of the type on either side of `x`.
fn ulp(ty: Scalar, x: f64) -> f64 {
    let magnitude = x.abs().min(greatest(ty));
    let nearest = from_f64(ty, magnitude);
    let above = (nearest + u64::from(to_f64(ty, nearest) < magnitude)).max(1);
    to_f64(ty, above) - to_f64(ty, above - 1)
}

/// In ULP. It is infinite where a prescribed result is missed, even by the sign of a zero.
pub fn error(case: &Case, ty: Scalar, [x, y]: [f64; 2], actual: f64) -> f64 {
    let exact = (case.reference)(x, y);
    let expected = if case.is_integer { exact } else { rounded(ty, exact) };
    let is_special = |value: f64| value == 0.0 || !value.is_finite();
    let has_second = !matches!(case.operands, Operands::Single(_));
    // A zero or an infinity from the reference may be only its own underflow or overflow.
    let is_edge = is_special(exact) && x % 0.5 == 0.0;
    if case.bound == 0.0 || is_special(x) || has_second && is_special(y) || is_edge {
        let agrees = actual.to_bits() == expected.to_bits() || actual.is_nan() && exact.is_nan();
        return if agrees { 0.0 } else { f64::INFINITY };
    }
    if actual.is_nan() && exact.is_nan() || actual == expected && actual.is_infinite() {
        return 0.0;
    }
    if actual.is_nan() || exact.is_nan() || actual.signum() != exact.signum() {
        return f64::INFINITY;
    }
    // Below zero `lgamma` has roots, near which only its absolute error is small.
    let scale =
        if case.name.starts_with("lgamma") && x < 0.0 { exact.abs().max(16.0) } else { exact };
    // An overflow counts as one step past the greatest value.
    let finite = |value: f64| value.clamp(-greatest(ty), greatest(ty));
    let steps_past = f64::from(actual.is_infinite());
    let exact = if ty == Scalar::Float { finite(exact) } else { exact };
    (finite(actual) - exact).abs() / ulp(ty, scale) + steps_past
}

pub fn operands_of(case: &Case, ty: Scalar) -> Vec<[f64; 2]> {
    let mut operands = samples(ty, case.operands, sample_count(ty));
    if ["fast.sin", "fast.cos", "fast.tan"].contains(&case.name) {
        operands.retain(|[x, _]| x.abs() <= 65536.0);
    }
    operands
}

fn check(cases: &[Case], ty: Scalar) {
    let mut failures = Vec::new();
    for case in cases {
        let operands = operands_of(case, ty);
        let results = operands.iter().zip(evaluate(ty, &case.expression, &operands));
        let errors = results.map(|(&pair, actual)| (error(case, ty, pair, actual), pair, actual));
        let (worst, [x, y], actual) = errors.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
        let (name, t, exact) = (case.name, ty.name(), (case.reference)(x, y));
        let report = format!("{name} {t}: {worst:.2} ULP at {x:e} {y:e}: {actual:e} for {exact:e}");
        println!("{report}");
        let bound = match ty {
            Scalar::Float => case.bound + REFERENCE_ULP,
            Scalar::F32 => case.bound,
            _ => NARROW_BOUND,
        };
        if worst > bound || worst.is_nan() {
            failures.push(report);
        }
    }
    assert!(failures.is_empty(), "out of bounds:\n{}", failures.join("\n"));
}

#[test]
fn f32_keeps_its_bounds() {
    check(&cases::accurate(), Scalar::F32);
}

#[test]
fn float_keeps_its_bounds() {
    check(&cases::accurate(), Scalar::Float);
}

#[test]
fn narrow_types_keep_their_bounds() {
    check(&cases::accurate(), Scalar::F16);
    check(&cases::accurate(), Scalar::Bf16);
}

#[test]
fn approximations_keep_their_bounds() {
    FLOATS.into_iter().for_each(|ty| check(&cases::approximate(), ty));
}

/// OpenCL does not ask for these, but people rely on them.
#[test]
fn familiar_results_are_exact() {
    let whole = |range: std::ops::RangeInclusive<i32>| range.map(f64::from);
    let rows: [(&str, Vec<(f64, f64)>); 6] = [
        ("(math.exp2 x)", whole(-149..=127).map(|n| (n, n.exp2())).collect()),
        ("(math.log2 x)", whole(-149..=127).map(|n| (n.exp2(), n)).collect()),
        ("(math.pow 2 x)", whole(-149..=127).map(|n| (n, n.exp2())).collect()),
        ("(math.cbrt x)", whole(-100..=100).map(|n| (n * n * n, n)).collect()),
        ("(math.tgamma x)", whole(1..=7).map(|n| (n, whole(1..=n as i32 - 1).product())).collect()),
        ("(math.sinpi x)", vec![(0.5, 1.0), (1.5, -1.0)]),
    ];
    for ty in [Scalar::F32, Scalar::Float] {
        for (expression, pairs) in &rows {
            let (operands, expected): (Vec<_>, Vec<_>) =
                pairs.iter().map(|&(x, result)| ([x, 0.0], result)).unzip();
            assert_eq!(evaluate(ty, expression, &operands), expected, "{expression} {ty:?}");
        }
    }
}

#[test]
#[ignore = "prints rows for tools/maths_errors.py"]
fn print_float_results() {
    for case in cases::accurate().iter().filter(|case| case.bound > 0.0) {
        let operands = operands_of(case, Scalar::Float);
        let results = evaluate(Scalar::Float, &case.expression, &operands);
        for ([x, y], result) in operands.into_iter().zip(results) {
            println!("result,{},{x:e},{y:e},{result:e}", case.name);
        }
    }
}
