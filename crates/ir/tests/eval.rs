//! `eval` against references that share nothing with it: Rust's own arithmetic, error-free
//! transformations, and a search among a format's values.

use brilgpu_ir::eval::{NoValue, eval};
use brilgpu_ir::{Op, Scalar};
use std::cmp::Ordering;

const FLOATS: [Scalar; 4] = [Scalar::F16, Scalar::Bf16, Scalar::F32, Scalar::Float];
const MODES: [&str; 4] = ["rte", "rtz", "rtp", "rtn"];

fn try_apply(name: &str, from: Scalar, to: Scalar, operands: &[u64]) -> Result<u64, NoValue> {
    let args = std::array::from_fn(|index| operands.get(index).copied().unwrap_or(0));
    eval(Op::parse(name).unwrap(), from, to, args)
}

fn apply(name: &str, from: Scalar, to: Scalar, operands: &[u64]) -> u64 {
    try_apply(name, from, to, operands).unwrap()
}

/// SplitMix64.
fn random_bits() -> impl FnMut() -> u64 {
    let mut state = 0u64;
    move || {
        state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (state ^ state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }
}

macro_rules! integers_agree_with_rust {
    ($($test:ident: $ty:ident $signed:ident $unsigned:ident;)*) => {$(
        #[test]
        fn $test() {
            let (ty, width) = (Scalar::$ty, $signed::BITS);
            let mut values = vec![0, 1, -1, 2, -7, 8, 16, 33, 64, $signed::MIN, $signed::MAX];
            values.extend(std::iter::repeat_with(random_bits()).take(20).map(|x| x as $signed));
            for (a, b) in values.iter().flat_map(|&a| values.iter().map(move |&b| (a, b))) {
                let (ua, ub) = (a as $unsigned, b as $unsigned);
                let operands = [ua as u64, ub as u64];
                let check = |name: &str, wanted: Option<$signed>| {
                    let wanted =
                        wanted.map(|x| x as $unsigned as u64).ok_or(NoValue::DivisionByZero);
                    assert_eq!(try_apply(name, ty, ty, &operands), wanted, "{name} {a} {b}");
                };
                check("div", (b != 0).then(|| a.wrapping_div(b)));
                check("rem", (b != 0).then(|| a.wrapping_rem(b)));
                check("udiv", ua.checked_div(ub).map(|x| x as _));
                check("urem", ua.checked_rem(ub).map(|x| x as _));
                for (name, wanted) in [
                    ("add", a.wrapping_add(b)), ("sub", a.wrapping_sub(b)),
                    ("mul", a.wrapping_mul(b)),
                    ("and", a & b), ("or", a | b), ("xor", a ^ b), ("not", !a),
                    ("shl", a.wrapping_shl(ub as u32)), ("ashr", a.wrapping_shr(ub as u32)),
                    ("lshr", ua.wrapping_shr(ub as u32) as _),
                    ("smin", a.min(b)), ("smax", a.max(b)), ("abs", a.wrapping_abs()),
                    ("umin", ua.min(ub) as _), ("umax", ua.max(ub) as _),
                    ("popcount", a.count_ones() as _), ("clz", a.leading_zeros() as _),
                    ("ctz", a.trailing_zeros() as _),
                    ("bitreverse", a.reverse_bits()), ("bswap", a.swap_bytes()),
                    ("smul_hi", (a as i128 * b as i128).div_euclid(1 << width) as _),
                    ("umul_hi", ua.carrying_mul(ub, 0).1 as _),
                ] {
                    check(name, Some(wanted));
                }
                for (name, wanted) in [
                    ("eq", a == b), ("ne", a != b),
                    ("lt", a < b), ("le", a <= b), ("gt", a > b), ("ge", a >= b),
                    ("ult", ua < ub), ("ule", ua <= ub), ("ugt", ua > ub), ("uge", ua >= ub),
                ] {
                    let found = apply(name, ty, Scalar::Bool, &operands);
                    assert_eq!(found, wanted.into(), "{name} {a} {b}");
                }
                assert_eq!(apply("sext", ty, Scalar::Int, &operands), a as u64);
                assert_eq!(apply("zext", ty, Scalar::Int, &operands), ua as u64);
                assert_eq!(apply("trunc", ty, Scalar::I8, &operands), u64::from(a as u8));
            }

            let edge = $signed::MAX as f64 + 1.0;
            for x in [0.0, -0.9, 1.9, -1.0, edge, -edge, 2.0 * edge, f64::INFINITY, f64::NAN] {
                for x in [x, x.next_down(), x - 1.0] {
                    let signed = x as $signed as $unsigned as u64;
                    let unsigned = x as $unsigned as u64;
                    let convert = |name| try_apply(name, Scalar::Float, ty, &[x.to_bits()]);
                    let within = |low, high, bits| {
                        (low..high).contains(&x.trunc()).then_some(bits).ok_or(NoValue::Unspecified)
                    };
                    assert_eq!(convert("fptosi.sat"), Ok(signed), "{x}");
                    assert_eq!(convert("fptoui.sat"), Ok(unsigned), "{x}");
                    assert_eq!(convert("fptosi"), within(-edge, edge, signed), "{x}");
                    assert_eq!(convert("fptoui"), within(0.0, 2.0 * edge, unsigned), "{x}");
                }
            }
        }
    )*};
}

integers_agree_with_rust! {
    i8_agrees_with_rust: I8 i8 u8;
    i16_agrees_with_rust: I16 i16 u16;
    i32_agrees_with_rust: I32 i32 u32;
    int_agrees_with_rust: Int i64 u64;
}

#[test]
fn booleans_and_characters() {
    use Scalar::{Bool, Char, I16, Int};
    assert_eq!([0, 1].map(|a| apply("not", Bool, Bool, &[a])), [1, 0]);
    assert_eq!(["sext", "zext"].map(|name| apply(name, Bool, I16, &[1])), [0xffff, 1]);
    assert_eq!([1, 0].map(|c| apply("select", I16, I16, &[c, 7, 9])), [7, 9]);
    assert_eq!(apply("clt", Char, Bool, &[0xffff, 0x10000]), 1);
    assert_eq!(apply("int2char", Int, Char, &[0x10ffff]), 0x10ffff);
    for code in [0xd800, 0x110000, 1 << 32, u64::MAX] {
        assert_eq!(try_apply("int2char", Int, Char, &[code]), Err(NoValue::NotACharacter));
    }
    assert_eq!(try_apply("load", Int, Int, &[0]), Err(NoValue::NotArithmetic));
}

fn sign_bit(ty: Scalar) -> u64 {
    1 << (ty.bits() - 1)
}

fn infinity(ty: Scalar) -> u64 {
    match ty {
        Scalar::F16 => 0x7c00,
        Scalar::Bf16 => 0x7f80,
        Scalar::F32 => 0x7f80_0000,
        _ => 0x7ff0 << 48,
    }
}

fn value(ty: Scalar, bits: u64) -> f64 {
    match ty {
        Scalar::F16 => half::f16::from_bits(bits as u16).into(),
        Scalar::Bf16 => half::bf16::from_bits(bits as u16).into(),
        Scalar::F32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

/// A real number: the nearest `f64`, and a number with the sign of what that leaves out.
#[derive(Clone, Copy, Debug)]
struct Real(f64, f64);

/// Knuth's two-sum.
fn sum(x: f64, y: f64) -> Real {
    let nearest = x + y;
    let virtual_y = nearest - x;
    Real(nearest, (x - (nearest - virtual_y)) + (y - virtual_y))
}

/// Finds the two values of the format around a number that is not zero, and picks one.
fn round(Real(nearest, rest): Real, ty: Scalar, mode: &str) -> u64 {
    let negative = nearest < 0.0;
    let magnitude = (nearest.abs(), if negative { -rest } else { rest });
    let against = |x: f64| magnitude.partial_cmp(&(x, 0.0)).unwrap();
    let (mut below, mut above) = (0, infinity(ty));
    while above - below > 1 {
        let middle = below.midpoint(above);
        if against(value(ty, middle)).is_lt() { above = middle } else { below = middle }
    }
    let is_exact = against(value(ty, below)).is_eq();
    let outward = match mode {
        "rte" if ty == Scalar::Float => return nearest.to_bits(),
        "rte" => {
            // Infinity counts as one step beyond the largest value.
            let from = below.min(infinity(ty) - 2);
            let tie = value(ty, below) + (value(ty, from + 1) - value(ty, from)) / 2.0;
            against(tie)
                .then(if below % 2 == 1 { Ordering::Greater } else { Ordering::Less })
                .is_gt()
        }
        _ => !is_exact && mode == if negative { "rtn" } else { "rtp" },
    };
    (if outward { above } else { below }) | (u64::from(negative) * sign_bit(ty))
}

#[track_caller]
fn check_rounding(name: &str, from: Scalar, to: Scalar, operands: &[u64], exact: Real) {
    if exact.0 != 0.0 && exact.0.is_finite() {
        for mode in MODES {
            let found = apply(&format!("{name}.{mode}"), from, to, operands);
            assert_eq!(
                found,
                round(exact, to, mode),
                "{name}.{mode} {from:?} {operands:x?} {to:?}"
            );
        }
    }
}

/// Finite values, often with few digits or of like size, so that ties and cancellation occur. A
/// `float` keeps clear of the ends of its range, where the transformations are not error-free.
fn random_floats(ty: Scalar) -> impl FnMut() -> u64 {
    let mut random = random_bits();
    let binade = 1 << infinity(ty).trailing_zeros();
    move || {
        let near_one = infinity(ty) / 2 - 8 * binade + random() % (16 * binade);
        let magnitude = match random() % 4 {
            0 if ty == Scalar::Float => (723 << 52) + random() % (600 << 52),
            0 => random() % infinity(ty),
            1 if ty != Scalar::Float => random() % (2 * binade),
            2 => near_one & !(binade / 8 - 1) | (random() % 2),
            _ => near_one,
        };
        magnitude | (random() & sign_bit(ty))
    }
}

#[test]
fn float_arithmetic_rounds_once_in_each_direction() {
    for ty in FLOATS {
        let mut random = random_floats(ty);
        for _ in 0..3000 {
            let operands = [random(), random(), random()];
            let [x, y, z] = operands.map(|bits| value(ty, bits));
            let check = |name, exact| check_rounding(name, ty, ty, &operands, exact);
            check("fadd", sum(x, y));
            check("fsub", sum(x, -y));
            check("fmul", Real(x * y, x.mul_add(y, -(x * y))));
            check("fdiv", Real(x / y, (x / y).mul_add(-y, x) * y.signum()));
            check("math.sqrt", Real(x.sqrt(), x.sqrt().mul_add(-x.sqrt(), x)));
            // The error of a fused multiply-add, by Boldo and Muller.
            let (fused, product) = (x.mul_add(y, z), x * y);
            let low = sum(z, x.mul_add(y, -product));
            let high = sum(product, low.0);
            check("math.fma", Real(fused, (high.0 - fused) + high.1 + low.1));
        }
    }
}

#[test]
fn conversions_round_once_in_each_direction() {
    let mut random = random_bits();
    for (index, to) in FLOATS.into_iter().enumerate() {
        for from in FLOATS[index + 1..].iter().copied().filter(|from| from.bits() > to.bits()) {
            for bits in std::iter::repeat_with(random_floats(from)).take(2000) {
                // Cutting digits off makes ties of the narrower format, and a step leaves them.
                let cut = random() % u64::from(infinity(from).trailing_zeros());
                let short = bits >> cut << cut;
                for bits in [bits, short, short + 1, short.max(1) - 1] {
                    check_rounding("fptrunc", from, to, &[bits], Real(value(from, bits), 0.0));
                }
            }
        }
        for _ in 0..4000 {
            let bits = (random() >> (random() % 64) << (random() % 64)) ^ (random() % 2);
            for (name, whole) in [("sitofp", i128::from(bits as i64)), ("uitofp", bits.into())] {
                let nearest = whole as f64;
                let exact = Real(nearest, (whole - nearest as i128) as f64);
                check_rounding(name, Scalar::Int, to, &[bits], exact);
            }
        }
    }
}

#[test]
fn zeros_overflow_and_underflow_follow_the_direction() {
    const LEAST: f64 = 5e-324;
    let (max, infinity) = (f64::MAX, f64::INFINITY);
    for (name, [x, y, z], wanted) in [
        ("fsub", [1.0, 1.0, 0.0], [0.0, 0.0, 0.0, -0.0]),
        ("fadd", [0.0, -0.0, 0.0], [0.0, 0.0, 0.0, -0.0]),
        ("fadd", [-0.0, -0.0, 0.0], [-0.0; 4]),
        ("fadd", [max, max, 0.0], [infinity, max, infinity, max]),
        ("fadd", [max, -LEAST, 0.0], [max, max.next_down(), max, max.next_down()]),
        ("fadd", [infinity, 1.0, 0.0], [infinity; 4]),
        ("fmul", [-max, 2.0, 0.0], [-infinity, -max, -max, -infinity]),
        ("fmul", [LEAST, 0.5, 0.0], [0.0, 0.0, LEAST, 0.0]),
        ("fmul", [-LEAST, LEAST, 0.0], [-0.0, -0.0, -0.0, -LEAST]),
        ("fdiv", [-1.0, 0.0, 0.0], [-infinity; 4]),
        ("fdiv", [-0.0, 3.0, 0.0], [-0.0; 4]),
        ("fdiv", [1.0, LEAST, 0.0], [infinity, max, infinity, max]),
        ("math.sqrt", [-0.0, 0.0, 0.0], [-0.0; 4]),
        ("math.fma", [max, 2.0, -max], [max; 4]),
        ("math.fma", [max, max, -infinity], [-infinity; 4]),
        ("math.fma", [2.0, 3.0, -6.0], [0.0, 0.0, 0.0, -0.0]),
    ] {
        let operands = [x, y, z].map(f64::to_bits);
        let found = MODES
            .map(|mode| apply(&format!("{name}.{mode}"), Scalar::Float, Scalar::Float, &operands));
        assert_eq!(found, wanted.map(f64::to_bits), "{name} {x:e} {y:e} {z:e}");
    }
}

#[test]
fn exact_float_opcodes_agree_with_rust() {
    for ty in FLOATS {
        let mut values = vec![0, sign_bit(ty), infinity(ty), infinity(ty) + 1];
        values.extend(std::iter::repeat_with(random_floats(ty)).take(60));
        for (a, b) in values.iter().flat_map(|&a| values.iter().map(move |&b| (a, b))) {
            let (x, y) = (value(ty, a), value(ty, b));
            let mut cases = vec![
                ("fneg", -x),
                ("math.fabs", x.abs()),
                ("math.copysign", x.copysign(y)),
                ("math.floor", x.floor()),
                ("math.ceil", x.ceil()),
                ("math.trunc", x.trunc()),
                ("math.rint", x.round_ties_even()),
                ("finf", f64::INFINITY),
                ("fnan", f64::NAN),
            ];
            match (x.is_nan(), y.is_nan()) {
                (true, _) => cases.extend([("math.fmin", y), ("math.fmax", y), ("fadd.rtz", x)]),
                (_, true) => cases.extend([("math.fmin", x), ("math.fmax", x), ("fmul", y)]),
                _ if x == y => {}
                _ => cases.extend([("math.fmin", x.min(y)), ("math.fmax", x.max(y))]),
            }
            for (name, wanted) in cases {
                let found = value(ty, apply(name, ty, ty, &[a, b]));
                let agree =
                    found.to_bits() == wanted.to_bits() || (found.is_nan() && wanted.is_nan());
                assert!(agree, "{name} {x:e} {y:e} gave {found:e} as {ty:?}");
            }
            let compare = |name| apply(name, ty, Scalar::Bool, &[a, b]) == 1;
            let found = ["feq", "fne", "flt", "fle", "fgt", "fge"].map(compare);
            assert_eq!(found, [x == y, x != y, x < y, x <= y, x > y, x >= y], "{x:e} {y:e}");
        }
    }
}

#[test]
fn every_small_float_widens_exactly_and_narrows_back() {
    for ty in [Scalar::F16, Scalar::Bf16] {
        for bits in (0..=0xffff).filter(|&bits| !value(ty, bits).is_nan()) {
            let wide = apply("fpext", ty, Scalar::F32, &[bits]);
            assert_eq!(value(Scalar::F32, wide).to_bits(), value(ty, bits).to_bits());
            assert_eq!(apply("fptrunc", Scalar::F32, ty, &[wide]), bits);
        }
    }
}
