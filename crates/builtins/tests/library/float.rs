//! The simple float opcodes, against Rust's `f64`, which holds every value of every type.

use crate::{FLOATS, same_width_integer, scramble, tabulate};
use brilgpu_ir::Scalar;
use brilgpu_ir::eval::{from_f64, to_f64};

fn samples(ty: Scalar) -> Vec<u64> {
    let infinity = from_f64(ty, f64::INFINITY);
    let least_normal = 1 << infinity.trailing_zeros();
    let plain = [0.25, 0.5, 1.0, 1.5, 2.5, 100.3, least_normal as f64].map(|x| from_f64(ty, x));
    let centres = plain.into_iter().chain([1, least_normal, infinity]);
    let magnitudes = centres.flat_map(|bits| [bits - 1, bits, bits + 1]);
    let signed = magnitudes.flat_map(|bits| [bits, bits | 1 << (ty.bits() - 1)]);
    signed.chain((0..10).map(|seed| ty.wrap(scramble(seed)))).collect()
}

fn table(ty: Scalar, samples: &[u64], arity: u32, expression: &str) -> Vec<([f64; 3], f64)> {
    let bits = format!("(bitcast {} {expression})", same_width_integer(ty));
    let value = |bits| to_f64(ty, ty.wrap(bits));
    let rows = tabulate(ty, samples, arity, &bits).into_iter();
    rows.map(|(operands, result)| (operands.map(value), value(result))).collect()
}

/// Asks for the reference, rounded to the type, down to the sign of a zero.
fn exact(ty: Scalar, arity: u32, expression: &str, reference: impl Fn([f64; 3]) -> f64) {
    let samples = if arity == 1 && ty.bits() == 16 { (0..1 << 16).collect() } else { samples(ty) };
    for (operands, actual) in table(ty, &samples, arity, expression) {
        let expected = to_f64(ty, from_f64(ty, reference(operands)));
        let agrees = actual.to_bits() == expected.to_bits() || actual.is_nan() && expected.is_nan();
        assert!(agrees, "{expression} {ty:?} {operands:?}: {actual:e}, not {expected:e}");
    }
}

/// The next value of the type.
fn next_up(ty: Scalar, x: f64) -> f64 {
    match ty {
        Scalar::Float => x.next_up(),
        Scalar::F32 => (x as f32).next_up().into(),
        _ if x == f64::NEG_INFINITY => to_f64(ty, from_f64(ty, x) - 1),
        // Doubles a tiny step until it no longer rounds away.
        _ => (-140..140)
            .map(|exponent| to_f64(ty, from_f64(ty, x + 2f64.powi(exponent))))
            .find(|&rounded| rounded > x)
            .map_or(x, |above| if above == 0.0 { -0.0 } else { above }),
    }
}

#[test]
fn tests_of_class() {
    for (ty, least_normal) in FLOATS.into_iter().zip([-14, -126, -126, -1022]) {
        let rows: [(&str, &dyn Fn(f64) -> bool); 4] = [
            ("isnan", &f64::is_nan),
            ("isinf", &f64::is_infinite),
            ("isfinite", &f64::is_finite),
            ("isnormal", &|x| x.is_finite() && x.abs() >= 2f64.powi(least_normal)),
        ];
        for (name, reference) in rows {
            for ([a, ..], actual) in
                tabulate(ty, &samples(ty), 1, &format!("(int (math.{name} a))"))
            {
                assert_eq!(actual == 1, reference(to_f64(ty, a)), "{name} {ty:?} {a:#x}");
            }
        }
        for ([a, ..], actual) in tabulate(ty, &samples(ty), 1, "(int (math.signbit a))") {
            assert_eq!(actual, a >> (ty.bits() - 1));
        }
    }
}

#[test]
fn whole_and_fractional_parts() {
    for ty in FLOATS {
        let with_place = |body| format!("(let ((p (alloc.private {} 1))) {body})", ty.name());
        let or_zero =
            |x: f64, part: f64| if x.is_infinite() || x == 0.0 { 0f64.copysign(x) } else { part };
        let below_one = -next_up(ty, -1.0);
        exact(ty, 1, "(math.round a)", |[x, ..]| x.round());
        exact(ty, 1, &with_place("(math.fract a p) (at p)"), |[x, ..]| x.floor());
        exact(ty, 1, &with_place("(math.modf a p) (at p)"), |[x, ..]| x.trunc());
        exact(ty, 1, &with_place("(math.modf a p)"), |[x, ..]| or_zero(x, x.fract().copysign(x)));
        exact(ty, 1, &with_place("(math.fract a p)"), |[x, ..]| {
            or_zero(x, (x - x.floor()).clamp(0.0, below_one))
        });
    }
}

#[test]
fn comparisons() {
    for ty in FLOATS {
        exact(ty, 1, "(math.sign a)", |[x, ..]| match x {
            _ if x.is_nan() => 0.0,
            0.0 => x,
            _ => x.signum(),
        });
        exact(ty, 2, "(math.step a b)", |[edge, x, _]| if x < edge { 0.0 } else { 1.0 });
        exact(ty, 2, "(math.fdim a b)", |[x, y, _]| match x.partial_cmp(&y) {
            Some(order) if order.is_le() => 0.0,
            _ => x - y,
        });
        exact(ty, 2, "(math.nextafter a b)", |[x, y, _]| match x.partial_cmp(&y) {
            Some(order) if order.is_lt() => next_up(ty, x),
            Some(order) if order.is_gt() => -next_up(ty, -x),
            Some(_) => y,
            None => f64::NAN,
        });
    }
}

/// Adding zero hides the sign of a zero, which the language leaves open here.
#[test]
fn extremes() {
    // Rust leaves `min` and `max` of a signalling NaN open.
    fn pick(x: f64, y: f64, prefers_first: bool) -> f64 {
        (if y.is_nan() || prefers_first { x } else { y }) + 0.0
    }
    for ty in FLOATS {
        exact(ty, 2, "(+ (math.maxmag a b) 0)", |[x, y, _]| {
            pick(x, y, (x.abs(), x) > (y.abs(), y))
        });
        exact(ty, 2, "(+ (math.minmag a b) 0)", |[x, y, _]| {
            pick(x, y, (x.abs(), x) < (y.abs(), y))
        });
        exact(ty, 2, "(+ (math.clamp a b 2) 0)", |[x, low, _]| {
            let raised = pick(x, low, x > low);
            pick(raised, 2.0, raised < 2.0)
        });
    }
}

#[test]
fn formulas_are_within_a_few_roundings() {
    type Reference = fn([f64; 3]) -> f64;
    let rows: [(&str, Reference); 4] = [
        ("(math.degrees a)", |[x, ..]| x.to_degrees()),
        ("(math.radians a)", |[x, ..]| x.to_radians()),
        ("(math.mix a b c)", |[x, y, a]| x * (1.0 - a) + y * a),
        ("(math.smoothstep a (+ a 2) c)", |[low, _, x]| {
            let t = ((x - low) / 2.0).clamp(0.0, 1.0);
            3.0 * t.powi(2) - 2.0 * t.powi(3)
        }),
    ];
    for ty in FLOATS {
        let samples = [-3.0, -0.75, 0.0, 0.125, 0.5, 1.0, 1.75, 90.0].map(|x| from_f64(ty, x));
        let epsilon = next_up(ty, 1.0) - 1.0;
        for (expression, reference) in rows {
            for (operands, actual) in table(ty, &samples, 3, expression) {
                let expected = reference(operands);
                let close = (actual - expected).abs() <= 2.0 * epsilon * expected.abs();
                assert!(close, "{expression} {ty:?} {operands:?}: {actual}, not {expected}");
            }
        }
    }
}
