//! The integer family, against arithmetic in 128 bits.

use crate::{INTEGERS, scramble, tabulate};
use brilgpu_ir::Scalar;

/// Operands read as signed or as unsigned, with the range of that reading.
struct Case {
    a: i128,
    b: i128,
    c: i128,
    width: u32,
    least: i128,
    greatest: i128,
}

impl Case {
    fn new(ty: Scalar, operands: [u64; 3], signed: bool) -> Self {
        let [a, b, c] =
            operands.map(|bits| if signed { ty.signed(bits).into() } else { bits.into() });
        let width = ty.bits();
        let least = if signed { -1 << (width - 1) } else { 0 };
        Self { a, b, c, width, least, greatest: least + (1 << width) - 1 }
    }

    fn saturate(&self, exact: i128) -> i128 {
        exact.clamp(self.least, self.greatest)
    }
}

type Reference = fn(&Case) -> i128;

fn samples(ty: Scalar, arity: u32) -> Vec<u64> {
    if ty == Scalar::I8 && arity == 2 {
        return (0..256).collect();
    }
    let (sign, root) = (1u64 << (ty.bits() - 1), 1u64 << (ty.bits() / 2));
    let edges = [0, 1, 2, root - 1, root, root / 2, sign - 1, sign];
    let signed = edges.into_iter().flat_map(|edge| [edge, edge.wrapping_neg()]);
    signed.chain((0..6).map(scramble)).map(|bits| ty.wrap(bits)).collect()
}

fn compare(op: &str, ty: Scalar, result: Scalar, arity: u32, signed: bool, reference: Reference) {
    let call =
        format!("(the {} ({op} {}))", result.name(), ["a", "b", "c"][..arity as usize].join(" "));
    for (operands, actual) in tabulate(ty, &samples(ty, arity), arity, &call) {
        let expected = reference(&Case::new(ty, operands, signed)) as u64;
        assert_eq!(result.wrap(actual), result.wrap(expected), "{op} {ty:?} {operands:x?}");
    }
}

#[test]
fn signed_and_unsigned_pairs() {
    let rows: [(&str, u32, Reference); 8] = [
        ("mad_hi", 3, |x| (x.a.wrapping_mul(x.b) >> x.width) + x.c),
        ("add_sat", 2, |x| x.saturate(x.a + x.b)),
        ("sub_sat", 2, |x| x.saturate(x.a - x.b)),
        ("mad_sat", 3, |x| x.saturate(x.a.saturating_mul(x.b).saturating_add(x.c))),
        ("hadd", 2, |x| (x.a + x.b) >> 1),
        ("rhadd", 2, |x| (x.a + x.b + 1) >> 1),
        ("abs_diff", 2, |x| (x.a - x.b).abs()),
        ("clamp", 3, |x| x.a.max(x.b).min(x.c)),
    ];
    for (name, arity, reference) in rows {
        for ty in INTEGERS {
            compare(&format!("s{name}"), ty, ty, arity, true, reference);
            compare(&format!("u{name}"), ty, ty, arity, false, reference);
        }
    }
}

#[test]
fn bit_movers() {
    for ty in INTEGERS {
        compare("bitselect", ty, ty, 3, false, |x| x.b & x.c | x.a & !x.c);
        compare("rotate", ty, ty, 2, false, |x| {
            let shifted = x.a << (x.b % i128::from(x.width));
            shifted | shifted >> x.width
        });
    }
    for pair in INTEGERS.windows(2) {
        compare("upsample", pair[0], pair[1], 2, false, |x| x.a << x.width | x.b);
    }
}

#[test]
fn products_of_24_bits() {
    fn unsigned(value: i128) -> i128 {
        value.rem_euclid(1 << 24)
    }
    fn signed(value: i128) -> i128 {
        unsigned(value + (1 << 23)) - (1 << 23)
    }
    let rows: [(&str, u32, Reference); 4] = [
        ("smul24", 2, |x| signed(x.a) * signed(x.b)),
        ("umul24", 2, |x| unsigned(x.a) * unsigned(x.b)),
        ("smad24", 3, |x| signed(x.a) * signed(x.b) + x.c),
        ("umad24", 3, |x| unsigned(x.a) * unsigned(x.b) + x.c),
    ];
    for (op, arity, reference) in rows {
        compare(op, Scalar::I32, Scalar::I32, arity, false, reference);
    }
}
