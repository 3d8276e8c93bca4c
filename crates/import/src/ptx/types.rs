//! PTX's fundamental types.

use brilgpu_ir::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Predicate,
    Bits,
    Unsigned,
    Signed,
    Float,
    BrainFloat,
}

/// Such as `s32`, or `f16x2`, which has two lanes in one register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ty {
    pub kind: Kind,
    /// Of one lane.
    pub bits: u32,
    pub lanes: u32,
}

impl Ty {
    pub const PREDICATE: Self = Self { kind: Kind::Predicate, bits: 1, lanes: 1 };

    pub fn named(word: &str) -> Option<Self> {
        let (scalar, lanes) = match word {
            "u8x4" | "s8x4" => (&word[..2], 4),
            _ => word.strip_suffix("x2").map_or((word, 1), |scalar| (scalar, 2)),
        };
        let (kind, bits) = match (scalar.split_at_checked(1)?, lanes) {
            (("p", "red"), 1) => return Some(Self::PREDICATE),
            (("b", "f16"), _) => (Kind::BrainFloat, "16"),
            (("b", bits), 1) => (Kind::Bits, bits),
            (("u", bits), _) => (Kind::Unsigned, bits),
            (("s", bits), _) => (Kind::Signed, bits),
            (("f", bits), _) if bits != "8" => (Kind::Float, bits),
            _ => return None,
        };
        let bits = bits.parse().ok().filter(|bits| matches!(bits, 8 | 16 | 32 | 64))?;
        (bits * lanes <= 64).then_some(Self { kind, bits, lanes })
    }

    pub fn untyped(bits: u32) -> Self {
        Self { kind: Kind::Bits, bits, lanes: 1 }
    }

    pub fn is_signed(self) -> bool {
        self.kind == Kind::Signed
    }

    pub fn is_float(self) -> bool {
        matches!(self.kind, Kind::Float | Kind::BrainFloat)
    }

    pub fn lane(self) -> Type {
        match (self.kind, self.bits) {
            (Kind::Predicate, _) => Type::BOOL,
            (Kind::BrainFloat, _) => Type::BF16,
            (Kind::Float, 16) => Type::F16,
            (Kind::Float, 32) => Type::F32,
            (Kind::Float, _) => Type::FLOAT,
            (_, bits) => Type::holding(bits),
        }
    }

    /// What holds a value of this type. Not every device can copy a narrow float unchanged.
    pub fn whole(self) -> Type {
        let is_packed = self.lanes > 1 || self.bits == 16;
        if is_packed { Type::holding(self.bits * self.lanes) } else { self.lane() }
    }

    pub fn size(self) -> u64 {
        self.whole().size()
    }
}
