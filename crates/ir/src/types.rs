//! Types. Every value fits 64 bits, and is held zero-extended in a `u64` wherever we compute.

use crate::ast::TypeName;
use std::fmt;

/// A type that is not a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scalar {
    Bool,
    Char,
    I8,
    I16,
    I32,
    Int,
    F16,
    Bf16,
    F32,
    Float,
    Any,
}

impl Scalar {
    pub const ALL: [Self; 11] = {
        use Scalar::*;
        [Bool, Char, I8, I16, I32, Int, F16, Bf16, F32, Float, Any]
    };

    pub const fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::Char => "char",
            Self::I8 => "i8",
            Self::I16 => "i16",
            Self::I32 => "i32",
            Self::Int => "int",
            Self::F16 => "f16",
            Self::Bf16 => "bf16",
            Self::F32 => "f32",
            Self::Float => "float",
            Self::Any => "any",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        match name {
            "i64" => Some(Self::Int),
            "f64" => Some(Self::Float),
            _ => Self::ALL.into_iter().find(|scalar| scalar.name() == name),
        }
    }

    /// The bits that a value uses: 1 for `bool`, though it takes a byte in memory.
    #[inline]
    pub const fn bits(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::I8 => 8,
            Self::I16 | Self::F16 | Self::Bf16 => 16,
            Self::Char | Self::I32 | Self::F32 => 32,
            Self::Int | Self::Float | Self::Any => 64,
        }
    }

    pub const fn is_int(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::Int)
    }

    pub const fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::Bf16 | Self::F32 | Self::Float)
    }

    /// Keeps the low bits that this type has.
    #[inline]
    pub const fn wrap(self, value: u64) -> u64 {
        value & (u64::MAX >> (64 - self.bits()))
    }

    /// Reads a value of this type as a signed number.
    #[inline]
    pub const fn signed(self, value: u64) -> i64 {
        let unused = 64 - self.bits();
        ((value << unused) as i64) >> unused
    }
}

/// The memory that a pointer is known to point into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Space {
    Generic,
    Global,
    Shared,
    Constant,
    Private,
}

impl Space {
    pub const ALL: [Self; 5] =
        [Self::Generic, Self::Global, Self::Shared, Self::Constant, Self::Private];

    /// What `in_space` answers of this memory.
    pub fn counts_as(self, asked: Self) -> bool {
        self == asked || (self, asked) == (Self::Constant, Self::Global)
    }

    /// The name of the pointer type for this space.
    pub const fn pointer_name(self) -> &'static str {
        match self {
            Self::Generic => "ptr",
            Self::Global => "ptr.global",
            Self::Shared => "ptr.shared",
            Self::Constant => "ptr.constant",
            Self::Private => "ptr.private",
        }
    }
}

/// A scalar, or pointers nested around one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Type {
    innermost: Scalar,
    /// A stack of spaces, each stored plus one, with the outermost pointer in the low bits.
    pointers: u64,
}

const SPACE_BITS: u32 = 3;

impl Type {
    pub const BOOL: Self = Self::of(Scalar::Bool);
    pub const CHAR: Self = Self::of(Scalar::Char);
    pub const I8: Self = Self::of(Scalar::I8);
    pub const I16: Self = Self::of(Scalar::I16);
    pub const I32: Self = Self::of(Scalar::I32);
    pub const INT: Self = Self::of(Scalar::Int);
    pub const F16: Self = Self::of(Scalar::F16);
    pub const BF16: Self = Self::of(Scalar::Bf16);
    pub const F32: Self = Self::of(Scalar::F32);
    pub const FLOAT: Self = Self::of(Scalar::Float);
    pub const ANY: Self = Self::of(Scalar::Any);

    /// How deep a program may nest pointer types. Passes may add a few more.
    pub const MAX_NESTING: u32 = 16;

    pub const fn of(scalar: Scalar) -> Self {
        Self { innermost: scalar, pointers: 0 }
    }

    /// A pointer to this type.
    #[must_use]
    pub const fn pointer(self, space: Space) -> Self {
        assert!(self.pointers.leading_zeros() >= SPACE_BITS, "pointer types nest too deep");
        Self { pointers: self.pointers << SPACE_BITS | (space as u64 + 1), ..self }
    }

    /// How many pointers surround the innermost type.
    pub const fn nesting(self) -> u32 {
        (u64::BITS - self.pointers.leading_zeros()).div_ceil(SPACE_BITS)
    }

    #[inline]
    pub const fn is_pointer(self) -> bool {
        self.pointers != 0
    }

    pub fn pointee(self) -> Option<Self> {
        self.is_pointer().then_some(Self { pointers: self.pointers >> SPACE_BITS, ..self })
    }

    pub fn space(self) -> Option<Space> {
        let stored = self.pointers as usize & ((1 << SPACE_BITS) - 1);
        stored.checked_sub(1).map(|index| Space::ALL[index])
    }

    /// The same pointer in another space. Other types are unchanged.
    #[must_use]
    pub fn in_space(self, space: Space) -> Self {
        self.pointee().map_or(self, |pointee| pointee.pointer(space))
    }

    /// The scalar that holds this type's values: `int` for a pointer.
    #[inline]
    pub const fn repr(self) -> Scalar {
        if self.is_pointer() { Scalar::Int } else { self.innermost }
    }

    pub const fn is_int(self) -> bool {
        !self.is_pointer() && self.innermost.is_int()
    }

    pub const fn is_float(self) -> bool {
        !self.is_pointer() && self.innermost.is_float()
    }

    /// The narrowest integer that has this many bits, up to 64.
    pub fn holding(bits: u32) -> Self {
        match bits {
            ..=8 => Self::I8,
            9..=16 => Self::I16,
            17..=32 => Self::I32,
            _ => Self::INT,
        }
    }

    /// Whether it may be passed for an untyped parameter of the other type.
    pub fn has_the_room_of(self, other: Self) -> bool {
        self.is_plain_bits() && !self.mentions_any() && self.size() == other.size()
    }

    /// A number, or a pointer that a launch passes as an address: every pattern of bits is one.
    pub fn is_plain_bits(self) -> bool {
        match self.space() {
            Some(space) => !matches!(space, Space::Shared | Space::Private),
            None => self.is_int() || self.is_float(),
        }
    }

    /// Whether this is `any`, or pointers around it.
    pub fn mentions_any(self) -> bool {
        self.innermost == Scalar::Any
    }

    pub const fn bits(self) -> u32 {
        self.repr().bits()
    }

    /// Bytes in memory, which is also the natural alignment.
    pub const fn size(self) -> u64 {
        self.bits().div_ceil(8) as u64
    }

    /// Whether a value of type `given` may stand where this type is wanted. Where `any` is on
    /// either side, the answer is only final at run time.
    pub fn accepts(self, given: Self) -> bool {
        let narrowed = match self.space() {
            Some(Space::Generic) => given.in_space(Space::Generic),
            _ => given,
        };
        self.matches(narrowed)
    }

    /// Whether a value of this type may be passed to, or returned as, a `wanted`. There a pointer
    /// to `i8` converts to and from any other, as C's `void *` does.
    pub fn passes_for(self, wanted: Self) -> bool {
        let ends = [self, wanted];
        let is_untyped = ends.iter().any(|ty| ty.pointee() == Some(Self::I8));
        let are_pointers = ends.iter().all(|ty| ty.is_pointer() && !ty.mentions_any());
        let spaces_fit = self.space() == wanted.space()
            || ends.iter().any(|ty| ty.space() == Some(Space::Generic));
        wanted.accepts(self) || (is_untyped && are_pointers && spaces_fit)
    }

    fn matches(self, other: Self) -> bool {
        match (self.pointee(), other.pointee()) {
            (Some(ours), Some(theirs)) => self.space() == other.space() && ours.matches(theirs),
            _ => self == other || self == Self::ANY || other == Self::ANY,
        }
    }

    /// Reads a written type, or says what is wrong with it.
    pub fn from_name(written: &TypeName) -> Result<Self, String> {
        let space = Space::ALL.into_iter().find(|space| space.pointer_name() == written.name);
        match (&written.inner, space) {
            (Some(inner), Some(space)) => match Self::from_name(inner)? {
                deepest if deepest.nesting() >= Self::MAX_NESTING => {
                    Err(format!("pointer types may nest at most {} deep", Self::MAX_NESTING))
                }
                pointee => Ok(pointee.pointer(space)),
            },
            (None, Some(_)) => Err(format!("`{written}` needs an element type: `{written}<int>`")),
            (Some(_), None) => Err(format!("unknown type `{written}`")),
            (None, None) => Scalar::from_name(&written.name)
                .map(Self::of)
                .ok_or_else(|| format!("unknown type `{written}`")),
        }
    }

    pub fn to_name(self) -> TypeName {
        match self.pointee().zip(self.space()) {
            Some((pointee, space)) => TypeName::wrapping(space.pointer_name(), pointee.to_name()),
            None => TypeName::plain(self.innermost.name()),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_name().fmt(f)
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nested_pointers_keep_each_space() {
        let ty = Type::F32.pointer(Space::Shared).pointer(Space::Private);
        assert_eq!(ty.to_string(), "ptr.private<ptr.shared<f32>>");
        assert_eq!(Type::from_name(&ty.to_name()), Ok(ty));
        assert_eq!(ty.nesting(), 2);
    }

    #[test]
    fn only_the_outer_space_may_be_forgotten() {
        let (shared, generic) = (Type::I8.pointer(Space::Shared), Type::I8.pointer(Space::Generic));
        assert!(generic.accepts(shared));
        assert!(!shared.accepts(generic));
        assert!(!generic.pointer(Space::Generic).accepts(shared.pointer(Space::Generic)));
    }
}
