//! Arithmetic with enough digits to round once, to any format and in any direction.

use crate::Scalar;
use crate::opcode::Rounding;

/// `digits * 2^exponent`. Where digits had to be dropped, the lowest kept one is set: it lies far
/// below any format's last place, so it only tells rounding that something was there.
#[derive(Clone, Copy)]
pub(super) struct Exact {
    negative: bool,
    digits: u128,
    exponent: i32,
}

impl Exact {
    pub(super) fn from_int(value: i128) -> Self {
        Self { negative: value < 0, digits: value.unsigned_abs(), exponent: 0 }
    }

    fn from_finite(value: f64) -> Option<Self> {
        let bits = value.to_bits();
        let (biased, fraction) = ((bits >> 52) as i32 & 0x7ff, bits & ((1 << 52) - 1));
        value.is_finite().then(|| Self {
            negative: value.is_sign_negative(),
            digits: u128::from(fraction | u64::from(biased != 0) << 52),
            exponent: biased.max(1) - 1075,
        })
    }

    fn length(self) -> i32 {
        (u128::BITS - self.digits.leading_zeros()) as i32
    }

    fn with_length(self, length: i32) -> Self {
        let shift = length - self.length();
        Self { digits: self.digits << shift, exponent: self.exponent - shift, ..self }
    }
}

fn shift_right_sticky(digits: u128, count: i32) -> u128 {
    match digits.checked_shr(count as u32) {
        Some(kept) => kept | u128::from(kept << count != digits),
        None => u128::from(digits != 0),
    }
}

pub(super) fn product(x: f64, y: f64) -> Option<Exact> {
    let (x, y) = (Exact::from_finite(x)?, Exact::from_finite(y)?);
    Some(Exact {
        negative: x.negative != y.negative,
        digits: x.digits * y.digits,
        exponent: x.exponent + y.exponent,
    })
}

pub(super) fn fma(x: f64, y: f64, z: f64, rounding: Rounding) -> Option<Exact> {
    let mut terms = [product(x, y)?, Exact::from_finite(z)?].map(|term| term.with_length(126));
    terms.sort_by_key(|term| (term.digits != 0, term.exponent, term.digits));
    let [small, large] = terms;
    let aligned = shift_right_sticky(small.digits, (large.exponent - small.exponent).max(0));
    if small.negative == large.negative {
        return Some(Exact { digits: large.digits + aligned, ..large });
    }
    let digits = large.digits - aligned;
    let negative = if digits == 0 { rounding == Rounding::Down } else { large.negative };
    Some(Exact { negative, digits, ..large })
}

pub(super) fn quotient(x: f64, y: f64) -> Option<Exact> {
    let (x, y) = (Exact::from_finite(x)?.with_length(126), Exact::from_finite(y)?);
    Some(Exact {
        negative: x.negative != y.negative,
        digits: x.digits.checked_div(y.digits)? | u128::from(x.digits % y.digits != 0),
        exponent: x.exponent - y.exponent,
    })
}

pub(super) fn root(x: f64) -> Option<Exact> {
    let x = Exact::from_finite(x).filter(|_| x > 0.0)?.with_length(125);
    let x = x.with_length(125 + (x.exponent & 1));
    let root = x.digits.isqrt();
    Some(Exact {
        digits: root | u128::from(root * root != x.digits),
        exponent: x.exponent / 2,
        ..x
    })
}

/// An IEEE binary format.
#[derive(Clone, Copy)]
pub(super) struct Format {
    width: i32,
    fraction_bits: i32,
}

impl Format {
    pub(super) fn of(ty: Scalar) -> Self {
        let fraction_bits = match ty {
            Scalar::Bf16 => 7,
            Scalar::F16 => 10,
            Scalar::F32 => 23,
            _ => 52,
        };
        Self { width: ty.bits() as i32, fraction_bits }
    }

    pub(super) fn infinity(self) -> u64 {
        (1 << (self.width - 1)) - (1 << self.fraction_bits)
    }

    pub(super) fn nan(self) -> u64 {
        self.infinity() | 1 << (self.fraction_bits - 1)
    }

    fn sign(self, negative: bool) -> u64 {
        u64::from(negative) << (self.width - 1)
    }

    pub(super) fn round_f64(self, value: f64, rounding: Rounding) -> u64 {
        match Exact::from_finite(value) {
            Some(exact) => self.round(exact, rounding),
            None if value.is_nan() => self.nan(),
            None => self.infinity() | self.sign(value < 0.0),
        }
    }

    pub(super) fn round(self, value: Exact, rounding: Rounding) -> u64 {
        let sign = self.sign(value.negative);
        if value.digits == 0 {
            return sign;
        }
        let value = value.with_length(127);
        let bias = (1 << (self.width - self.fraction_bits - 2)) - 1;
        let denormal_place = 1 - bias - self.fraction_bits;
        let last_place = (value.exponent + 126 - self.fraction_bits).max(denormal_place);
        // Two more digits are kept: the half, and whether anything lies below it.
        let extended = shift_right_sticky(value.digits, last_place - value.exponent - 2);
        let (kept, dropped) = (extended >> 2, extended & 3);
        let outward = rounding == if value.negative { Rounding::Down } else { Rounding::Up };
        let nearest = rounding == Rounding::NearestEven;
        let up = if nearest { dropped + (kept & 1) > 2 } else { outward && dropped != 0 };
        // The leading digit, and any carry out of it, add themselves to the exponent field.
        let exponent_field = ((last_place - denormal_place) as u128) << self.fraction_bits;
        let largest = self.infinity() - u64::from(!nearest && !outward);
        sign | (exponent_field + kept + u128::from(up)).min(largest.into()) as u64
    }
}
