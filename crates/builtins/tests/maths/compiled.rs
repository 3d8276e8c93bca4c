//! The same functions, vectorised on the CPU.
//!
//! `BRILGPU_MATHS_STRIDE=1` sweeps every `f32`, and `BRILGPU_MATHS_ONLY` names the functions to
//! sweep, with commas between.

use crate::Evaluator;
use crate::accuracy::{error, operands_of};
use crate::cases::{self, Case};
use crate::samples::Operands;
use brilgpu_ir::Scalar;

/// A prime, so that a short sweep meets every exponent and unrelated fractions.
const USUAL_STRIDE: u64 = 262_147;
const BATCH: u64 = 1 << 14;

fn agree(ty: Scalar, cases: impl Iterator<Item = Case>) {
    for case in cases {
        let operands = operands_of(&case, ty);
        let [reference, compiled] = ["interp", "cpu"]
            .map(|device| Evaluator::new(device, ty, &case.expression).run(&operands));
        for ((pair, wanted), found) in operands.iter().zip(reference).zip(compiled) {
            let same = wanted.to_bits() == found.to_bits() || wanted.is_nan() && found.is_nan();
            assert!(
                same,
                "{} {ty:?} at {pair:?}: {found:e} on `cpu`, {wanted:e} on `interp`",
                case.name
            );
        }
    }
}

#[test]
fn cpu_and_interp_agree_at_f32() {
    agree(Scalar::F32, cases::accurate().into_iter());
}

#[test]
fn cpu_and_interp_agree_at_float() {
    agree(Scalar::Float, cases::accurate().into_iter());
}

/// These only wrap the `f32` functions, so some will do.
#[test]
fn cpu_and_interp_agree_at_16_bits() {
    agree(Scalar::F16, cases::accurate().into_iter().step_by(5));
    agree(Scalar::Bf16, cases::accurate().into_iter().skip(2).step_by(5));
}

/// The worst error, and its operand, among the floats whose bits are these multiples of `stride`.
fn worst_in(
    case: &Case,
    evaluator: &Evaluator,
    steps: std::ops::Range<u64>,
    stride: u64,
) -> (f64, f64) {
    let operands: Vec<_> =
        steps.map(|step| [f32::from_bits((step * stride) as u32).into(), 0.0]).collect();
    let errors = operands.iter().zip(evaluator.run(&operands));
    errors
        .map(|(&pair, actual)| (error(case, Scalar::F32, pair, actual), pair[0]))
        .fold((0.0, 0.0), worse)
}

fn worse(a: (f64, f64), b: (f64, f64)) -> (f64, f64) {
    if b.0 > a.0 || b.0.is_nan() { b } else { a }
}

#[test]
fn a_sweep_of_f32_keeps_the_bounds() {
    let stride =
        std::env::var("BRILGPU_MATHS_STRIDE").map_or(USUAL_STRIDE, |word| word.parse().unwrap());
    let only = std::env::var("BRILGPU_MATHS_ONLY");
    let mut swept = cases::accurate();
    swept.retain(|case| matches!(case.operands, Operands::Single(_)));
    swept.retain(|case| {
        only.as_ref().ok().is_none_or(|names| names.split(',').any(|name| name == case.name))
    });
    assert!(!swept.is_empty(), "no function of one operand has such a name");
    let (steps, threads) =
        ((1u64 << 32).div_ceil(stride), std::thread::available_parallelism().unwrap().get());
    let mut failures = Vec::new();
    for case in &swept {
        let evaluator = Evaluator::new("cpu", Scalar::F32, &case.expression);
        let share = |thread: usize| {
            let firsts = (0..steps).step_by(BATCH as usize).skip(thread).step_by(threads);
            firsts
                .map(|first| worst_in(case, &evaluator, first..steps.min(first + BATCH), stride))
                .fold((0.0, 0.0), worse)
        };
        let (worst, x) = std::thread::scope(|scope| {
            let shares: Vec<_> =
                (0..threads).map(|thread| scope.spawn(move || share(thread))).collect();
            shares.into_iter().map(|share| share.join().unwrap()).fold((0.0, 0.0), worse)
        });
        println!("{}: {worst:.2} ULP at {x:e}", case.name);
        failures.extend((worst > case.bound || worst.is_nan()).then_some(case.name));
    }
    assert!(failures.is_empty(), "out of bounds: {failures:?}");
}
