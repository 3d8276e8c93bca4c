//! The binary form: a header, and then instructions of 32-bit words.

use super::{Refusable, invalid, unsupported};
use spirv::{MAGIC_NUMBER, Op, Word};

pub(super) type Id = Word;

const HEADER_WORDS: usize = 5;
const NEWEST_MINOR_VERSION: u8 = 6;

pub(super) struct Binary(Vec<Word>);

/// An opcode, and those of its operands that have not been taken yet.
#[derive(Clone, Copy)]
pub(super) struct Instruction<'a> {
    number: Word,
    pub rest: &'a [Word],
}

impl Binary {
    pub fn read(bytes: &[u8]) -> Refusable<Self> {
        let (words, extra) = bytes.as_chunks();
        let mut orders = [Word::from_le_bytes, Word::from_be_bytes].into_iter();
        let order = orders.find(|order| words.first().map(|&it| order(it)) == Some(MAGIC_NUMBER));
        let order = order.ok_or("it is not a SPIR-V binary; `spirv-as` makes one from text")?;
        if words.len() < HEADER_WORDS || !extra.is_empty() {
            return Err(invalid("the file is cut short"));
        }
        match order(words[1]).to_be_bytes() {
            [0, 1, ..=NEWEST_MINOR_VERSION, 0] => {}
            [_, major, minor, _] => return Err(unsupported(format!("SPIR-V {major}.{minor}"))),
        }
        Ok(Self(words[HEADER_WORDS..].iter().copied().map(order).collect()))
    }

    pub fn instructions(&self) -> Refusable<Vec<Instruction<'_>>> {
        let (mut words, mut instructions) = (&self.0[..], Vec::new());
        while let Some(first) = words.first() {
            let whole = words.split_off(..(first >> 16) as usize).filter(|all| !all.is_empty());
            let whole = whole.ok_or_else(|| invalid("an instruction is cut short"))?;
            instructions.push(Instruction { number: first & 0xffff, rest: &whole[1..] });
        }
        Ok(instructions)
    }
}

impl Instruction<'_> {
    /// One that is newer than we are is `Nop`, and only [`Self::is_nop`] tells them apart.
    pub fn op(self) -> Op {
        Op::from_u32(self.number).unwrap_or(Op::Nop)
    }

    pub fn is_nop(self) -> bool {
        self.number == Op::Nop as Word
    }

    pub fn name(self) -> String {
        Op::from_u32(self.number).map_or(format!("Op{}", self.number), |op| format!("Op{op:?}"))
    }

    pub fn refusal(self) -> String {
        unsupported(format!("`{}`", self.name()))
    }

    /// The instruction that an `OpSpecConstantOp` holds.
    pub fn nested(&mut self) -> Refusable<Self> {
        Ok(Self { number: self.word()?, rest: self.rest })
    }

    pub fn optional(&mut self) -> Option<Word> {
        self.rest.split_off_first().copied()
    }

    pub fn word(&mut self) -> Refusable<Word> {
        self.optional().ok_or_else(|| invalid(format!("an `{}` lacks an operand", self.name())))
    }

    pub fn words<const COUNT: usize>(&mut self) -> Refusable<[Word; COUNT]> {
        let mut words = [0; COUNT];
        words.iter_mut().try_for_each(|word| self.word().map(|next| *word = next))?;
        Ok(words)
    }

    /// A literal of this many bits.
    pub fn number(&mut self, bits: u32) -> Refusable<u64> {
        match bits {
            ..=32 => self.word().map(u64::from),
            33..=64 => self.words().map(|[low, high]| u64::from(high) << 32 | u64::from(low)),
            _ => Err(unsupported(format!("a literal of {bits} bits"))),
        }
    }

    pub fn string(&mut self) -> Refusable<String> {
        let mut bytes = Vec::new();
        loop {
            let word = self.word()?.to_le_bytes();
            bytes.extend(word.iter().take_while(|&&byte| byte != 0));
            if word.contains(&0) {
                return Ok(String::from_utf8_lossy(&bytes).into_owned());
            }
        }
    }
}
