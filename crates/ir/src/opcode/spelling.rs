//! An opcode with its suffixes, and its spelling in both directions.

use super::{Class, Combine, Info, Opcode, Order, Rounding, Scope, Signature, Suffix, Variant};
use crate::Space;
use rustc_hash::FxHashMap;
use std::fmt;
use std::sync::LazyLock;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Op {
    pub code: Opcode,
    pub variant: Variant,
    pub rounding: Rounding,
    pub order: Order,
    pub scope: Scope,
    pub volatile: bool,
    /// In bytes, where it is not the element's size.
    pub align: Option<u16>,
    /// A launch gives a global offset.
    pub offset: bool,
    /// A launch gives a size of dynamic shared memory.
    pub dynamic: bool,
}

impl From<Opcode> for Op {
    fn from(code: Opcode) -> Self {
        Self::new(code, Variant::Only)
    }
}

static BY_NAME: LazyLock<FxHashMap<String, Op>> =
    LazyLock::new(|| Op::all().map(|op| (op.name(), op)).collect());

impl Op {
    pub const MAX_ALIGN: u16 = 4096;

    pub fn new(code: Opcode, variant: Variant) -> Self {
        Self {
            code,
            variant,
            rounding: Rounding::NearestEven,
            order: if code == Opcode::Fence { Order::AcqRel } else { Order::Relaxed },
            scope: Scope::Device,
            volatile: false,
            align: None,
            offset: false,
            dynamic: false,
        }
    }

    /// Every opcode in every variant, without optional suffixes.
    pub fn all() -> impl Iterator<Item = Self> {
        Opcode::ALL.iter().flat_map(|&code| {
            code.info().variants.members().into_iter().map(move |variant| Self::new(code, variant))
        })
    }

    pub fn info(self) -> &'static Info {
        self.code.info()
    }

    /// The name without optional suffixes.
    pub fn name(self) -> String {
        format!("{}{}", self.info().name, self.variant.spelling())
    }

    pub fn signature(self) -> Signature {
        let row = self.info().signature;
        Signature { t: self.combine().map_or(row.t, Combine::class), ..row }
    }

    pub fn class(self) -> Class {
        self.signature().t
    }

    pub fn combine(self) -> Option<Combine> {
        match self.variant {
            Variant::Combine(combine) => Some(combine),
            _ => None,
        }
    }

    /// The axis of a position, from 0.
    pub fn axis(self) -> usize {
        match self.variant {
            Variant::Axis(axis) => axis.into(),
            _ => 0,
        }
    }

    /// The memory that an `in_space` asks about.
    pub fn space(self) -> Space {
        match self.variant {
            Variant::Space(space) => space,
            _ => Space::Generic,
        }
    }

    /// How many axes a launch gives sizes for.
    pub fn axes(self) -> usize {
        match self.variant {
            Variant::Axes(axes) => axes.into(),
            _ => 1,
        }
    }

    /// How many operands of a launch come before the kernel's own.
    pub fn launch_sizes(self) -> usize {
        self.axes() * (2 + usize::from(self.offset)) + usize::from(self.dynamic)
    }

    /// Reads an opcode, or says what is wrong with it.
    pub fn parse(text: &str) -> Result<Self, String> {
        let dots = text.rmatch_indices('.').map(|(index, _)| index);
        let (mut op, rest) = std::iter::once(text.len())
            .chain(dots)
            .find_map(|end| Some((*BY_NAME.get(&text[..end])?, &text[end..])))
            .ok_or_else(|| format!("unknown opcode `{text}`"))?;
        let mut allowed = op.info().suffixes.iter();
        for word in rest.split('.').skip(1) {
            if !allowed.any(|&suffix| op.take(suffix, word).is_some()) {
                return Err(format!("unknown opcode `{text}`: the form is `{}`", op.pattern()));
            }
        }
        let meaningless = match op.code {
            Opcode::AtomicLoad => matches!(op.order, Order::Release | Order::AcqRel),
            Opcode::AtomicStore => matches!(op.order, Order::Acquire | Order::AcqRel),
            _ => false,
        };
        if meaningless {
            return Err(format!("`{}` cannot have the order `{}`", op.name(), op.order.word()));
        }
        Ok(op)
    }

    fn take(&mut self, suffix: Suffix, word: &str) -> Option<()> {
        let flag = || (word == suffix.word()).then_some(true);
        match suffix {
            Suffix::Rounding => self.rounding = Rounding::from_word(word)?,
            Suffix::Order => self.order = Order::from_word(word)?,
            Suffix::Scope => self.scope = Scope::from_word(word)?,
            Suffix::Volatile => self.volatile = flag()?,
            Suffix::Offset => self.offset = flag()?,
            Suffix::Dynamic => self.dynamic = flag()?,
            Suffix::Align => {
                let bytes = word.strip_prefix("align")?.parse::<u16>().ok();
                self.align = Some(bytes.filter(|&n| n.is_power_of_two() && n <= Self::MAX_ALIGN)?);
            }
        }
        Some(())
    }

    /// The name with its optional suffixes, as in `load[.volatile][.alignN]`.
    pub fn pattern(self) -> String {
        let suffixes = self.info().suffixes.iter().map(|suffix| format!("[.{}]", suffix.word()));
        self.name() + &suffixes.collect::<String>()
    }

    /// A known opcode that `text` is probably a slip for.
    pub fn resembling(text: &str) -> Option<String> {
        let names = || Self::all().map(Self::name);
        let lacks_prefix = |name: &String| name.rsplit('.').next() == Some(text);
        let lacks_suffix = |name: &String| name.rsplit_once('.').is_some_and(|(a, _)| a == text);
        names().find(lacks_prefix).or_else(|| names().find(lacks_suffix)).or_else(|| {
            let distance = |name: &String| strsim::damerau_levenshtein(name, text);
            let short_enough = names().filter(|name| text.len() <= 2 * name.len());
            short_enough
                .min_by_key(distance)
                .filter(|name| distance(name) <= text.len().div_ceil(4))
        })
    }
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plain = Self::new(self.code, self.variant);
        let scoped = self.scope != plain.scope;
        let words = [
            (self.rounding != plain.rounding, self.rounding.word()),
            (self.order != plain.order || scoped, self.order.word()),
            (scoped, self.scope.word()),
            (self.volatile, Suffix::Volatile.word()),
            (self.offset, Suffix::Offset.word()),
            (self.dynamic, Suffix::Dynamic.word()),
        ];
        f.write_str(&self.name())?;
        words.iter().filter(|(shown, _)| *shown).try_for_each(|(_, word)| write!(f, ".{word}"))?;
        self.align.map_or(Ok(()), |bytes| write!(f, ".align{bytes}"))
    }
}

impl fmt::Debug for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_reads_back_as_itself() {
        for op in Op::all() {
            assert_eq!(Op::parse(&op.to_string()), Ok(op));
        }
    }

    #[test]
    fn suffixes_read_back() {
        for text in [
            "atomic.add.acq_rel.group",
            "atomic.cas.relaxed.system",
            "fence.seq_cst",
            "load.volatile.align16",
            "math.fma.rtz",
            "launch.2d.offset.dynamic",
        ] {
            assert_eq!(Op::parse(text).unwrap().to_string(), text);
        }
    }

    #[test]
    fn misplaced_suffixes_are_refused() {
        for text in
            ["load.align3", "add.rtz", "atomic.add.group.acquire", "atomic.load.release", "load."]
        {
            assert!(Op::parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn slips_get_a_suggestion() {
        assert_eq!(Op::resembling("sqrt").as_deref(), Some("math.sqrt"));
        assert_eq!(Op::resembling("global_id").as_deref(), Some("global_id.x"));
        assert_eq!(Op::resembling("barier").as_deref(), Some("barrier"));
        assert_eq!(Op::resembling("getmbr"), None);
    }
}
