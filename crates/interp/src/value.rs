//! What a variable holds: its bits, and a tag with all that the checks need to know about them.

/// Which array a pointer came from. A slot's generation changes when its array ends, so a stale
/// pointer never matches a newer array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    /// From 1.
    pub slot: usize,
    pub generation: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value {
    /// Zero-extended from the type's width.
    pub bits: u64,
    /// Zero for an ordinary number.
    pub tag: u64,
}

/// A run of bits in a tag.
#[derive(Clone, Copy)]
struct Field {
    shift: u32,
    width: u32,
}

impl Field {
    const fn then(self, width: u32) -> Self {
        Self { shift: self.shift + self.width, width }
    }

    const fn mask(self) -> u64 {
        ((1 << self.width) - 1) << self.shift
    }
}

/// A bit for each byte that is unwritten or unspecified.
const UNKNOWN: Field = Field { shift: 0, width: 8 };
const UNASSIGNED: Field = UNKNOWN.then(1);
const UNDEF: Field = UNASSIGNED.then(1);
/// Where `any` lets a value's type differ from its variable's, the index of that type plus one.
const DYNAMIC_TYPE: Field = UNDEF.then(10);
/// How often `ptradd` has wrapped around the address space, so that element 2^61 of an array of
/// `int` is not taken for element 0.
const LAPS: Field = DYNAMIC_TYPE.then(4);
const SLOT: Field = LAPS.then(24);
const GENERATION: Field = SLOT.then(16);

const ABSENT: u64 = UNASSIGNED.mask() | UNDEF.mask();
const UNUSUAL: u64 = ABSENT | UNKNOWN.mask() | DYNAMIC_TYPE.mask();

impl Value {
    pub const UNASSIGNED: Self = Self { bits: 0, tag: UNASSIGNED.mask() };
    /// Stock Bril's `undef`.
    pub const UNDEF: Self = Self { bits: 0, tag: UNDEF.mask() };

    #[inline]
    pub const fn of(bits: u64) -> Self {
        Self { bits, tag: 0 }
    }

    /// A value of `size` bytes, none of them known.
    pub fn unknown(size: u64) -> Self {
        Self::of(0).with_unknown_bytes(byte_flags(size))
    }

    pub fn pointer(address: u64, origin: Origin) -> Self {
        Self::of(address).with(SLOT, origin.slot as u64).with(GENERATION, origin.generation.into())
    }

    #[inline]
    fn get(self, field: Field) -> u64 {
        (self.tag & field.mask()) >> field.shift
    }

    #[inline]
    fn with(self, field: Field, content: u64) -> Self {
        Self { tag: self.tag & !field.mask() | content << field.shift & field.mask(), ..self }
    }

    /// Whether it is assigned, fully known and of its variable's type.
    #[inline]
    pub fn is_ordinary(self) -> bool {
        self.tag & UNUSUAL == 0
    }

    #[inline]
    pub fn is_unassigned(self) -> bool {
        self.get(UNASSIGNED) != 0
    }

    pub fn is_undef(self) -> bool {
        self.get(UNDEF) != 0
    }

    #[inline]
    pub fn is_known(self) -> bool {
        self.unknown_bytes() == 0
    }

    #[inline]
    pub fn unknown_bytes(self) -> u8 {
        self.get(UNKNOWN) as u8
    }

    #[inline]
    pub fn with_unknown_bytes(self, flags: u8) -> Self {
        self.with(UNKNOWN, flags.into())
    }

    pub fn dynamic_type(self) -> Option<usize> {
        (self.get(DYNAMIC_TYPE) as usize).checked_sub(1)
    }

    pub fn with_dynamic_type(self, index: Option<usize>) -> Self {
        self.with(DYNAMIC_TYPE, index.map_or(0, |index| index as u64 + 1))
    }

    #[inline]
    pub fn origin(self) -> Option<Origin> {
        let slot = self.get(SLOT) as usize;
        (slot != 0).then_some(Origin { slot, generation: self.get(GENERATION) as u16 })
    }

    #[inline]
    pub fn has_wrapped(self) -> bool {
        self.get(LAPS) != 0
    }

    /// The pointer moved by that many bytes.
    pub fn moved(self, bytes: i128) -> Self {
        let sum = (i128::from(self.get(LAPS)) << 64 | i128::from(self.bits)) + bytes;
        // Without an origin a pointer is only its address, which wraps as integers do.
        let laps = if self.origin().is_some() { (sum >> 64) as u64 } else { 0 };
        Self { bits: sum as u64, ..self.with(LAPS, laps) }
    }
}

/// A set bit for each of `size` bytes, which is from 1 to 8.
#[inline]
pub fn byte_flags(size: u64) -> u8 {
    ((1u32 << size) - 1) as u8
}
