//! Each function with its bound, its reference and the operands that suit it.

use crate::reference;
use crate::samples::Operands::{self, Exponent, Pair, Power, Single, WholePower};
use libm::*;
use std::f64::consts::PI;

#[derive(Clone)]
pub struct Case {
    pub name: &'static str,
    pub expression: String,
    /// In ULP, at `f32` and `float`. 0 asks for the correctly rounded result.
    pub bound: f64,
    pub operands: Operands,
    pub reference: fn(f64, f64) -> f64,
    /// Whether the result is an `i32`, so that the reference is not rounded to the type.
    pub is_integer: bool,
}

fn case(name: &'static str, bound: u32, operands: Operands, f: fn(f64, f64) -> f64) -> Case {
    let arguments = match operands {
        Single(_) => "x",
        Pair | Power => "x y",
        Exponent | WholePower => "x n",
    };
    let family = if name.contains('.') { "" } else { "math." };
    let expression = format!("({family}{name} {arguments})");
    Case { name, expression, bound: bound.into(), operands, reference: f, is_integer: false }
}

impl Case {
    fn given(self, place: &str) -> Self {
        Self { expression: self.expression.replace(')', &format!(" {place})")), ..self }
    }

    /// For what the function stores, rather than for what it returns.
    fn stored(self, place: &str, name: &'static str) -> Self {
        let call = self.given(place);
        let expression = format!("(begin {} (at {place}))", call.expression);
        Self { name, expression, is_integer: place == "i32-place", ..call }
    }
}

/// The bounds are those of OpenCL's full profile, but for `lgamma`, to which it gives none.
pub fn accurate() -> Vec<Case> {
    vec![
        case("fmod", 0, Pair, fmod),
        case("remainder", 0, Pair, remainder),
        case("remquo", 0, Pair, remainder).given("i32-place"),
        case("remquo", 0, Pair, reference::low_quotient_bits).stored("i32-place", "remquo bits"),
        case("frexp", 0, Single(4.0), |x, _| frexp(x).0).given("i32-place"),
        case("frexp", 0, Single(4.0), |x, _| frexp(x).1.into()).stored("i32-place", "frexp power"),
        case("ldexp", 0, Exponent, |x, n| ldexp(x, n as i32)),
        Case { is_integer: true, ..case("ilogb", 0, Single(4.0), |x, _| reference::ilogb(x)) },
        case("logb", 0, Single(4.0), |x, _| reference::logb(x)),
        case("rsqrt", 2, Single(4.0), |x, _| 1.0 / sqrt(x)),
        case("cbrt", 2, Single(8.0), |x, _| cbrt(x)),
        case("hypot", 4, Pair, hypot),
        case("exp", 3, Single(750.0), |x, _| exp(x)),
        case("exp2", 3, Single(1100.0), |x, _| exp2(x)),
        case("exp10", 3, Single(330.0), |x, _| pow(10.0, x)),
        case("expm1", 3, Single(750.0), |x, _| expm1(x)),
        case("log", 3, Single(4.0), |x, _| log(x)),
        case("log2", 3, Single(4.0), |x, _| log2(x)),
        case("log10", 3, Single(4.0), |x, _| log10(x)),
        case("log1p", 2, Single(4.0), |x, _| log1p(x)),
        // The `libm` crate's `pow` is hundreds of ULP out for exponents above 2³¹.
        case("pow", 16, Power, f64::powf),
        case("powr", 16, Power, reference::powr),
        case("pown", 16, WholePower, f64::powf),
        case("rootn", 16, Exponent, reference::rootn),
        case("sin", 4, Single(1000.0), |x, _| sin(x)),
        case("cos", 4, Single(1000.0), |x, _| cos(x)),
        case("tan", 5, Single(1000.0), |x, _| tan(x)),
        case("sincos", 4, Single(1000.0), |x, _| sin(x)).given("place"),
        case("sincos", 4, Single(1000.0), |x, _| cos(x)).stored("place", "sincos cosine"),
        case("sinpi", 4, Single(8.0), |x, _| reference::sinpi(x)),
        case("cospi", 4, Single(8.0), |x, _| reference::cospi(x)),
        case("tanpi", 6, Single(8.0), |x, _| reference::tanpi(x)),
        case("asin", 4, Single(1.0), |x, _| asin(x)),
        case("acos", 4, Single(1.0), |x, _| acos(x)),
        case("atan", 5, Single(8.0), |x, _| atan(x)),
        case("atan2", 6, Pair, atan2),
        case("asinpi", 5, Single(1.0), |x, _| asin(x) / PI),
        case("acospi", 5, Single(1.0), |x, _| acos(x) / PI),
        case("atanpi", 5, Single(8.0), |x, _| atan(x) / PI),
        case("atan2pi", 6, Pair, |y, x| atan2(y, x) / PI),
        case("sinh", 4, Single(750.0), |x, _| sinh(x)),
        case("cosh", 4, Single(750.0), |x, _| cosh(x)),
        case("tanh", 5, Single(25.0), |x, _| tanh(x)),
        case("asinh", 4, Single(8.0), |x, _| asinh(x)),
        case("acosh", 4, Single(8.0), |x, _| if x < 1.0 { f64::NAN } else { acosh(x) }),
        case("atanh", 5, Single(1.0), |x, _| atanh(x)),
        case("erf", 16, Single(7.0), |x, _| erf(x)),
        case("erfc", 16, Single(30.0), |x, _| erfc(x)),
        case("tgamma", 16, Single(200.0), |x, _| tgamma(x)),
        case("lgamma", 16, Single(30.0), |x, _| lgamma(x)),
        case("lgamma_r", 16, Single(30.0), |x, _| lgamma(x)).given("i32-place"),
        case("lgamma_r", 0, Single(30.0), |x, _| reference::gamma_sign(x))
            .stored("i32-place", "lgamma_r sign"),
    ]
}

/// OpenCL's `half_` functions may become these, so they keep that bound.
pub fn approximate() -> Vec<Case> {
    let fast = |name, operands, reference| case(name, 8192, operands, reference);
    vec![
        fast("fast.divide", Pair, |x, y| x / y),
        fast("fast.recip", Single(4.0), |x, _| 1.0 / x),
        fast("fast.sqrt", Single(4.0), |x, _| sqrt(x)),
        fast("fast.rsqrt", Single(4.0), |x, _| 1.0 / sqrt(x)),
        fast("fast.exp", Single(750.0), |x, _| exp(x)),
        fast("fast.exp2", Single(1100.0), |x, _| exp2(x)),
        fast("fast.exp10", Single(330.0), |x, _| pow(10.0, x)),
        fast("fast.log", Single(4.0), |x, _| log(x)),
        fast("fast.log2", Single(4.0), |x, _| log2(x)),
        fast("fast.log10", Single(4.0), |x, _| log10(x)),
        fast("fast.powr", Power, reference::powr),
        fast("fast.sin", Single(1000.0), |x, _| sin(x)),
        fast("fast.cos", Single(1000.0), |x, _| cos(x)),
        fast("fast.tan", Single(1000.0), |x, _| tan(x)),
    ]
}
