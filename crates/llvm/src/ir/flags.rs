//! The promises that can follow an opcode: no wrapping, in bounds, fast maths and the like.

use std::fmt::{self, Display, Formatter};
use std::ops::BitOr;

use super::text::{each, keywords};

keywords! {
    pub enum Flag {
        InBounds = "inbounds",
        NoUnsignedSignedWrap = "nusw",
        NoUnsignedWrap = "nuw",
        NoSignedWrap = "nsw",
        Exact = "exact",
        Disjoint = "disjoint",
        NonNegative = "nneg",
        SameSign = "samesign",
        Reassociate = "reassoc",
        NoNans = "nnan",
        NoInfinities = "ninf",
        NoSignedZeros = "nsz",
        AllowReciprocal = "arcp",
        Contract = "contract",
        ApproximateFunctions = "afn",
        Fast = "fast",
    }
}

/// A set of [`Flag`]s, made with `|`. Each prints after a space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags(u32);

impl Flags {
    pub const NONE: Self = Self(0);

    pub fn contains(self, flag: Flag) -> bool {
        self.0 & Self::from(flag).0 != 0
    }
}

impl From<Flag> for Flags {
    fn from(flag: Flag) -> Self {
        Self(1 << flag as u32)
    }
}

impl<T: Into<Flags>> BitOr<T> for Flags {
    type Output = Self;

    fn bitor(self, other: T) -> Self {
        Self(self.0 | other.into().0)
    }
}

impl<T: Into<Flags>> BitOr<T> for Flag {
    type Output = Flags;

    fn bitor(self, other: T) -> Flags {
        Flags::from(self) | other
    }
}

impl Display for Flags {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        each(" ", Flag::ALL.iter().filter(|&&flag| self.contains(flag))).fmt(f)
    }
}
