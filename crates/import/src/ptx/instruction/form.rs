//! An instruction, with the modifiers that have not yet been accounted for.

use crate::Refusable;
use crate::ptx::syntax::{Arg, Instruction, StateSpace};
use crate::ptx::types::Ty;
use brilgpu_builtins::nvidia::float::rounding;
use brilgpu_ir::opcode::Rounding;

pub const INTEGERS: &str = "u16 u32 u64 s16 s32 s64";
pub const WORDS: &str = "b16 b32 b64 u16 u32 u64 s16 s32 s64";
pub const SCALARS: &str =
    "b8 b16 b32 b64 u8 u16 u32 u64 s8 s16 s32 s64 f16 f32 f64 bf16 f16x2 bf16x2";

pub struct Form<'a> {
    pub name: &'a str,
    pub args: &'a [Arg<'a>],
    modifiers: Vec<&'a str>,
}

impl<'a> Form<'a> {
    pub fn new(instruction: &'a Instruction<'a>) -> Self {
        Self {
            name: instruction.name,
            args: &instruction.args,
            modifiers: instruction.modifiers.clone(),
        }
    }

    /// Takes the first modifier that has a meaning.
    pub fn take<T>(&mut self, meaning: impl Fn(&'a str) -> Option<T>) -> Option<T> {
        let mut words = self.modifiers.iter().enumerate();
        let (index, found) = words.find_map(|(index, word)| Some((index, meaning(word)?)))?;
        self.modifiers.remove(index);
        Some(found)
    }

    /// Takes the first modifier that is among these, which have spaces between them.
    pub fn one_of(&mut self, choices: &str) -> Option<&'a str> {
        self.take(|word| choices.split(' ').any(|choice| choice == word).then_some(word))
    }

    pub fn require(&mut self, choices: &str) -> Refusable<&'a str> {
        self.one_of(choices).ok_or_else(|| {
            format!("only forms with .{} are supported", choices.replace(' ', " or ."))
        })
    }

    pub fn has(&mut self, word: &str) -> bool {
        self.one_of(word).is_some()
    }

    pub fn ty(&mut self, choices: &str) -> Refusable<Ty> {
        Ok(Ty::named(self.require(choices)?).expect("the choices are types"))
    }

    pub fn rounding(&mut self) -> Option<Rounding> {
        self.one_of("rn rz rm rp").and_then(rounding)
    }

    pub fn space(&mut self) -> Option<StateSpace> {
        self.take(StateSpace::named)
    }

    /// Whether it has this modifier, which is left in place.
    pub fn mentions(&self, word: &str) -> bool {
        self.modifiers.contains(&word)
    }

    pub fn has_float_type(&self) -> bool {
        self.modifiers.iter().filter_map(|word| Ty::named(word)).any(Ty::is_float)
    }

    pub fn operands<const N: usize>(&self) -> Refusable<[&'a Arg<'a>; N]> {
        let all: &[Arg; N] = self.args.try_into().map_err(|_| self.miscounted(N))?;
        Ok(all.each_ref())
    }

    /// The destination, and this many sources.
    pub fn with_sources(&self, count: usize) -> Refusable<(&'a Arg<'a>, &'a [Arg<'a>])> {
        let split = self.args.split_first().filter(|(_, sources)| sources.len() == count);
        split.ok_or_else(|| self.miscounted(count + 1))
    }

    /// Takes the last operand away, if the condition holds.
    pub fn last_if(&mut self, condition: bool) -> Option<&'a Arg<'a>> {
        let last;
        (last, self.args) = self.args.split_last().filter(|_| condition)?;
        Some(last)
    }

    fn miscounted(&self, wanted: usize) -> String {
        format!("it has {} operands where {wanted} are expected", self.args.len())
    }

    pub fn finish(self) -> Refusable<()> {
        self.modifiers
            .first()
            .map_or(Ok(()), |word| Err(format!("`.{word}` is not supported here")))
    }
}

/// The parts of an operand that must have this many.
pub fn parts<'a>(arg: &'a Arg<'a>, count: usize) -> Refusable<&'a [Arg<'a>]> {
    match arg {
        Arg::Vector(parts) if parts.len() == count => Ok(parts),
        _ if count == 1 => Ok(std::slice::from_ref(arg)),
        _ => Err(format!("a vector of {count} is needed")),
    }
}
