//! The dotted words that follow an opcode's name.

use super::Class;
use crate::{Space, Vendor};

/// Declares an enum together with the word that spells each of its values.
macro_rules! words {
    ($(#[$meta:meta])* $name:ident { $($(#[$case_meta:meta])* $case:ident $word:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name { $($(#[$case_meta])* $case,)* }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$case,)*];

            pub const fn word(self) -> &'static str {
                match self { $(Self::$case => $word,)* }
            }

            pub fn from_word(word: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|case| case.word() == word)
            }
        }
    };
}

words! {
    /// How an atomic, a reduction or a scan combines two values.
    Combine {
        Add "add", Sub "sub", Mul "mul", Smin "smin", Smax "smax", Umin "umin", Umax "umax",
        And "and", Or "or", Xor "xor", Exchange "exchange",
        Fadd "fadd", Fmul "fmul", Fmin "fmin", Fmax "fmax",
    }
}

words! {
    Order {
        Relaxed "relaxed", Acquire "acquire", Release "release", AcqRel "acq_rel", SeqCst "seq_cst",
    }
}

words! {
    Scope { Subgroup "subgroup", Group "group", Device "device", System "system", }
}

words! {
    Rounding { NearestEven "rte", TowardZero "rtz", Up "rtp", Down "rtn", }
}

impl Combine {
    /// The types that it combines.
    pub fn class(self) -> Class {
        match self {
            Self::Fadd | Self::Fmul | Self::Fmin | Self::Fmax => Class::FLOAT,
            Self::Exchange => Class::ATOM,
            _ => Class::INT,
        }
    }

    /// The opcode that does the combining. `exchange` has none: it keeps the second value.
    pub fn opcode(self) -> Option<super::Opcode> {
        use super::Opcode;
        Some(match self {
            Self::Add => Opcode::Add,
            Self::Sub => Opcode::Sub,
            Self::Mul => Opcode::Mul,
            Self::Smin => Opcode::Smin,
            Self::Smax => Opcode::Smax,
            Self::Umin => Opcode::Umin,
            Self::Umax => Opcode::Umax,
            Self::And => Opcode::And,
            Self::Or => Opcode::Or,
            Self::Xor => Opcode::Xor,
            Self::Fadd => Opcode::Fadd,
            Self::Fmul => Opcode::Fmul,
            Self::Fmin => Opcode::Fmin,
            Self::Fmax => Opcode::Fmax,
            Self::Exchange => return None,
        })
    }
}

/// The required suffix that picks one member of a row of the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Variant {
    Only,
    /// 0, 1 or 2.
    Axis(u8),
    Combine(Combine),
    Vendor(Vendor),
    /// Global, shared or private.
    Space(Space),
    /// How many axes a launch gives sizes for.
    Axes(u8),
}

impl Variant {
    /// The suffix, with its dot.
    pub(super) fn spelling(self) -> String {
        let word = match self {
            Self::Only | Self::Axes(1) => return String::new(),
            Self::Axes(axes) => return format!(".{axes}d"),
            Self::Axis(axis) => ["x", "y", "z"][usize::from(axis)],
            Self::Combine(combine) => combine.word(),
            Self::Vendor(Vendor::Cpu) => "cpu",
            Self::Vendor(Vendor::Nvidia) => "nvidia",
            Self::Vendor(Vendor::Amd) => "amd",
            Self::Vendor(Vendor::Intel) => "intel",
            Self::Space(space) => &space.pointer_name()["ptr.".len()..],
        };
        format!(".{word}")
    }
}

/// The set of variants that a row has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variants {
    Only,
    Axis,
    Atomic,
    Reduction,
    Vendor,
    Space,
    Axes,
}

impl Variants {
    pub fn members(self) -> Vec<Variant> {
        let combining_without = |excluded: [Combine; 2]| {
            let kept = Combine::ALL.iter().filter(|combine| !excluded.contains(combine));
            kept.map(|&combine| Variant::Combine(combine)).collect()
        };
        match self {
            Self::Only => vec![Variant::Only],
            Self::Axis => (0..3).map(Variant::Axis).collect(),
            Self::Atomic => combining_without([Combine::Mul, Combine::Fmul]),
            Self::Reduction => combining_without([Combine::Sub, Combine::Exchange]),
            Self::Vendor => [Vendor::Cpu, Vendor::Nvidia, Vendor::Amd, Vendor::Intel]
                .map(Variant::Vendor)
                .into(),
            Self::Space => {
                [Space::Global, Space::Shared, Space::Private].map(Variant::Space).into()
            }
            Self::Axes => (1..=3).map(Variant::Axes).collect(),
        }
    }
}

words! {
    /// A kind of optional suffix, and how the reference writes it.
    Suffix {
        Rounding "ROUNDING", Order "ORDER", Scope "SCOPE", Volatile "volatile", Align "alignN",
        Offset "offset", Dynamic "dynamic",
    }
}
