//! Operands: the edges of each type, and seeded random values drawn to where errors are largest.

use brilgpu_ir::Scalar;
use brilgpu_ir::eval::{from_f64, to_f64};
use std::f64::consts::{FRAC_PI_2, SQRT_2};

#[derive(Clone, Copy)]
pub enum Operands {
    /// One, for a function that is most varied within this distance of zero.
    Single(f64),
    /// Two, often of like size.
    Pair,
    /// A base, and an exponent that mostly keeps the power in range.
    Power,
    /// The same, with an `i32` exponent.
    WholePower,
    /// A value and an `i32` of any size.
    Exponent,
}

pub fn rounded(ty: Scalar, x: f64) -> f64 {
    to_f64(ty, from_f64(ty, x))
}

pub fn greatest(ty: Scalar) -> f64 {
    to_f64(ty, from_f64(ty, f64::INFINITY) - 1)
}

/// Values with prescribed results, the ends of the type's range, and what lies beside them.
fn edges(ty: Scalar) -> Vec<f64> {
    let least_normal = 1 << from_f64(ty, f64::INFINITY).trailing_zeros();
    let centres = [1, least_normal, from_f64(ty, 1.0), from_f64(ty, greatest(ty))];
    let beside = centres.into_iter().flat_map(|bits| [bits - 1, bits, bits + 1]);
    let plain = [0.5, 1.5, 2.0, 2.5, 3.0, f64::NAN];
    beside.map(|bits| to_f64(ty, bits)).chain(plain).flat_map(|x| [x, -x]).collect()
}

/// Where a method changes or a result overflows, and angles very near a multiple of π/2.
fn thresholds(ty: Scalar) -> Vec<f64> {
    let overflow = greatest(ty).ln();
    let methods = [8.0, 20.0, 2f64.powi(17), 2f64.powi(40), 2f64.powi(60)];
    let angles = [16367173.0 * 2f64.powi(72), 6381956970095103.0 * 2f64.powi(797)];
    let centres = [overflow, overflow + 2f64.ln()].into_iter().chain(methods).chain(angles);
    let bits = centres.map(|x| from_f64(ty, x)).flat_map(|bits| [bits - 1, bits, bits + 1]);
    bits.map(|bits| to_f64(ty, bits)).flat_map(|x| [x, -x]).collect()
}

struct Random {
    state: u64,
    ty: Scalar,
}

impl Random {
    /// SplitMix64.
    fn bits(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.state ^ self.state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    fn within(&mut self, reach: f64) -> f64 {
        self.bits() as i64 as f64 / 2f64.powi(63) * reach
    }

    /// Spread evenly over the exponents from `low` to `high`.
    fn scaled(&mut self, low: i32, high: i32) -> f64 {
        let exponent = low + (self.bits() % (high - low + 1) as u64) as i32;
        self.within(2f64.powi(exponent))
    }

    fn value(&mut self, reach: f64) -> f64 {
        let width = self.ty.bits() as i32;
        let x = match self.bits() % 10 {
            0 | 1 => to_f64(self.ty, self.ty.wrap(self.bits())),
            2 | 3 => self.within(reach),
            4 => self.within(reach / 6.0),
            5 => self.within(2.0),
            6 => self.scaled(-width, width),
            7 => 1.0 + self.scaled(-width, 0),
            8 => self.within(2.0 * reach).round() / 2.0 + self.scaled(-width, 0),
            _ => self.scaled(0, width * 2 / 3).round() * FRAC_PI_2,
        };
        rounded(self.ty, x)
    }

    fn power(&mut self) -> [f64; 2] {
        // The logarithm is least accurate near √2 and √½.
        let x = match self.bits() % 4 {
            0 => SQRT_2 + self.within(0.05),
            1 => SQRT_2 / 2.0 + self.within(0.03),
            _ => self.value(4.0),
        };
        let x = rounded(self.ty, x);
        let y = self.within(1.2 * greatest(self.ty).log2()) / x.abs().log2();
        [x, if self.bits().is_multiple_of(4) { y.round() } else { y }]
    }

    fn operands(&mut self, kind: Operands) -> [f64; 2] {
        match kind {
            Operands::Single(reach) => [self.value(reach), 0.0],
            Operands::Pair => {
                let x = self.value(8.0);
                [
                    x,
                    if self.bits().is_multiple_of(2) {
                        self.value(8.0)
                    } else {
                        x * self.within(4.0)
                    },
                ]
            }
            Operands::Power | Operands::WholePower => self.power(),
            Operands::Exponent => {
                let bits = if self.bits().is_multiple_of(4) { 31 } else { 11 };
                [self.value(8.0), self.scaled(2, bits)]
            }
        }
    }
}

/// Every combination of edges, then `count` random operands.
pub fn samples(ty: Scalar, kind: Operands, count: usize) -> Vec<[f64; 2]> {
    let is_whole = matches!(kind, Operands::WholePower | Operands::Exponent);
    let (firsts, seconds) = match kind {
        Operands::Single(_) => ([edges(ty), thresholds(ty)].concat(), vec![0.0]),
        _ => (edges(ty), edges(ty)),
    };
    let mut random = Random { state: 0, ty };
    let combinations = firsts.iter().flat_map(|&x| seconds.iter().map(move |&y| [x, y]));
    let all = combinations.chain((0..count).map(|_| random.operands(kind)));
    all.map(|[x, y]| [x, if is_whole { (y as i32).into() } else { rounded(ty, y) }]).collect()
}
