//! The functions of OpenCL C that the `libm` crate lacks or defines otherwise, in `f64`.

use std::f64::consts::PI;

pub fn sinpi(x: f64) -> f64 {
    let a = x.abs() % 2.0;
    let sign = if a > 1.0 { -1.0 } else { 1.0 };
    let from_whole = (a - a.round()).abs();
    let magnitude = match from_whole {
        ..=0.25 => libm::sin(PI * from_whole),
        _ => libm::cos(PI * (0.5 - from_whole)),
    };
    sign * magnitude * x.signum()
}

pub fn cospi(x: f64) -> f64 {
    let a = x.abs() % 2.0;
    let from_even = a.min(2.0 - a);
    if from_even < 0.25 { libm::cos(PI * from_even) } else { sinpi(0.5 - from_even) }
}

pub fn tanpi(x: f64) -> f64 {
    sinpi(x) / cospi(x)
}

pub fn powr(x: f64, y: f64) -> f64 {
    let indeterminate = y == 0.0 && (x == 0.0 || x.is_infinite()) || x == 1.0 && y.is_infinite();
    let undefined = x < 0.0 || x.is_nan() || y.is_nan() || indeterminate;
    if undefined { f64::NAN } else { x.abs().powf(y) }
}

pub fn rootn(x: f64, n: f64) -> f64 {
    let odd = n % 2.0 != 0.0;
    if n == 0.0 || x < 0.0 && !odd {
        return f64::NAN;
    }
    let mut root = libm::pow(x.abs(), 1.0 / n);
    if root.is_normal() {
        let lost_from_exponent = libm::fma(-1.0 / n, n, 1.0) / n;
        root += root * (lost_from_exponent * libm::log(x.abs()));
    }
    if odd { root.copysign(x) } else { root }
}

pub fn gamma_sign(x: f64) -> f64 {
    if x <= 0.0 && x == x.floor() { 0.0 } else { libm::lgamma_r(x).1.into() }
}

pub fn low_quotient_bits(x: f64, y: f64) -> f64 {
    (libm::remquo(x, y).1 % 128).into()
}

pub fn ilogb(x: f64) -> f64 {
    if x.is_nan() { i32::MAX } else { libm::ilogb(x) }.into()
}

pub fn logb(x: f64) -> f64 {
    if x == 0.0 || !x.is_finite() { libm::log(x.abs()) } else { ilogb(x) }
}
