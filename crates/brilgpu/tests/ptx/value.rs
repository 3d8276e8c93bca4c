//! The types of a table's columns, and how their values are written. This shares no code with
//! brilgpu's own arithmetic.

/// A register's contents: one number, or several side by side.
#[derive(Clone)]
pub struct Type {
    pub name: String,
    kind: Kind,
    lane_bits: u32,
    lanes: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Unsigned,
    Signed,
    Float { fraction_bits: u32 },
}

fn ones(count: u32) -> u64 {
    u64::MAX >> (64 - count)
}

impl Type {
    pub fn named(name: &str) -> Option<Self> {
        let (lane, lanes) = name.split_once('x').unwrap_or((name, "1"));
        let (kind, lane_bits) = match lane {
            "pred" => (Kind::Unsigned, 1),
            "bf16" => (Kind::Float { fraction_bits: 7 }, 16),
            "f16" => (Kind::Float { fraction_bits: 10 }, 16),
            "f32" | "tf32" => (Kind::Float { fraction_bits: 23 }, 32),
            "f64" => (Kind::Float { fraction_bits: 52 }, 64),
            _ => match lane.split_at_checked(1)? {
                ("s", bits) => (Kind::Signed, bits.parse().ok()?),
                ("u" | "b", bits) => (Kind::Unsigned, bits.parse().ok()?),
                _ => return None,
            },
        };
        Some(Self { name: name.to_owned(), kind, lane_bits, lanes: lanes.parse().ok()? })
    }

    pub fn bits(&self) -> u32 {
        self.lane_bits * self.lanes
    }

    /// The bytes that it is given in memory.
    pub fn size(&self) -> usize {
        if self.bits() == 1 { 4 } else { self.bits() as usize / 8 }
    }

    /// How PTX writes these bits as an operand, if it has constants of this type.
    pub fn immediate(&self, bits: u64) -> Option<String> {
        let spare = 64 - self.lane_bits;
        match (self.kind, self.lane_bits, self.lanes) {
            (Kind::Float { .. }, 32, 1) => Some(format!("0f{bits:08X}")),
            (Kind::Float { .. }, 64, 1) => Some(format!("0d{bits:016X}")),
            (Kind::Signed, 16.., 1) => Some(((bits << spare) as i64 >> spare).to_string()),
            (Kind::Unsigned, 16.., 1) => Some(format!("{bits:#x}")),
            _ => None,
        }
    }

    /// The bits of an input.
    pub fn bits_of(&self, text: &str) -> u64 {
        self.lanes_of(text).map(|(lane, shift)| self.lane(lane) << shift).sum()
    }

    /// Whether these bits are a result that the text allows.
    pub fn allows(&self, text: &str, bits: u64) -> bool {
        let allows = |(lane, shift)| self.lane_allows(lane, bits >> shift & ones(self.lane_bits));
        self.lanes_of(text).all(allows)
    }

    fn lanes_of<'a>(&self, text: &'a str) -> impl Iterator<Item = (&'a str, u32)> {
        assert!(text.split(':').count() == self.lanes as usize, "{text} is no {}", self.name);
        text.rsplit(':').zip((0..).step_by(self.lane_bits as usize))
    }

    fn lane_allows(&self, text: &str, bits: u64) -> bool {
        match text.split_once('±') {
            Some((middle, error)) => (self.decode(bits) - real(middle)).abs() <= real(error),
            None if text == "nan" => self.decode(bits).is_nan(),
            None => text == "_" || self.lane(text) == bits,
        }
    }

    fn lane(&self, text: &str) -> u64 {
        let (all, sign) = (ones(self.lane_bits), 1 << (self.lane_bits - 1));
        if let Some(Ok(bits)) = text.strip_prefix("0x").map(|hex| u64::from_str_radix(hex, 16)) {
            assert!(bits <= all, "{text} is no {}", self.name);
            return bits;
        }
        match (self.kind, text) {
            (Kind::Unsigned, "max") => all,
            (Kind::Signed, "max") => sign - 1,
            (Kind::Signed, "min") => sign,
            (Kind::Float { fraction_bits }, _) => match text.strip_prefix('-') {
                Some(magnitude) => sign | self.magnitude(magnitude, fraction_bits),
                None => self.magnitude(text, fraction_bits),
            },
            (kind, _) => {
                let least = if kind == Kind::Signed { -i128::from(sign) } else { 0 };
                let fits = |number: &i128| (least..=least + i128::from(all)).contains(number);
                let number = text.parse().ok().filter(fits);
                number.unwrap_or_else(|| panic!("{text} is no {}", self.name)) as u64 & all
            }
        }
    }

    fn magnitude(&self, text: &str, fraction_bits: u32) -> u64 {
        let infinity = ones(self.lane_bits - 1) - ones(fraction_bits);
        match text {
            "nan" => infinity | 1 << (fraction_bits - 1),
            "inf" => infinity,
            "max" => infinity - 1,
            "least" => 1 << fraction_bits,
            "tiny" => 1,
            _ => {
                // Floats are in the order of their bits, so the highest bit is found first.
                let value = real(text);
                let with = |bits: u64, bit: u32| {
                    if self.decode(bits | 1 << bit) <= value { bits | 1 << bit } else { bits }
                };
                let bits = (0..self.lane_bits - 1).rev().fold(0, with);
                assert!(self.decode(bits) == value, "{text} is not exact as {}", self.name);
                bits
            }
        }
    }

    fn decode(&self, bits: u64) -> f64 {
        let Kind::Float { fraction_bits } = self.kind else { panic!("{} is no float", self.name) };
        let highest = ones(self.lane_bits - 1 - fraction_bits);
        let (exponent, fraction) = (bits >> fraction_bits & highest, bits & ones(fraction_bits));
        let scale = exponent.max(1) as i32 - (highest / 2) as i32 - fraction_bits as i32;
        let magnitude = match exponent {
            0 => scaled(fraction, scale),
            _ if exponent < highest => scaled(fraction | 1 << fraction_bits, scale),
            _ if fraction == 0 => f64::INFINITY,
            _ => f64::NAN,
        };
        if bits >> (self.lane_bits - 1) == 1 { -magnitude } else { magnitude }
    }
}

/// A decimal number, or a hexadecimal one as C writes it.
fn real(text: &str) -> f64 {
    let hexadecimal = || {
        let (sign, text) = text.strip_prefix('-').map_or((1.0, text), |rest| (-1.0, rest));
        let (digits, exponent) = text.strip_prefix("0x")?.split_once('p')?;
        let places = digits.split_once('.').map_or(0, |(_, fraction)| fraction.len() as i32);
        let digits = u64::from_str_radix(&digits.replace('.', ""), 16).ok()?;
        Some(sign * scaled(digits, exponent.parse::<i32>().ok()? - 4 * places))
    };
    text.parse().ok().or_else(hexadecimal).unwrap_or_else(|| panic!("{text} is no number"))
}

/// In two steps, since the power of two alone may be out of range.
fn scaled(digits: u64, exponent: i32) -> f64 {
    digits as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2)
}
