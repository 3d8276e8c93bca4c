//! A kernel's instructions, over as many registers as it likes.

use brilgpu_ir::Type;
use cranelift_entity::{PrimaryMap, entity_impl};
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    Control,
    Single,
    Double,
}

impl Class {
    pub const ALL: [Self; 3] = [Self::Control, Self::Single, Self::Double];

    pub fn of(ty: Type) -> Self {
        match ty.size() {
            _ if ty == Type::BOOL => Self::Control,
            8 => Self::Double,
            _ => Self::Single,
        }
    }

    pub fn bits(self) -> u32 {
        [1, 32, 64][self as usize]
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Register(u32);
entity_impl!(Register, "r");

#[derive(Clone)]
pub(super) enum Operand {
    Register(Register),
    /// The memory that a register points to.
    At(Register),
    /// A number, a label, or a variable's address.
    Text(String),
}

impl Operand {
    pub fn register(&self) -> Option<Register> {
        match *self {
            Self::Register(register) | Self::At(register) => Some(register),
            Self::Text(_) => None,
        }
    }
}

impl From<u64> for Operand {
    fn from(number: u64) -> Self {
        Self::Text(if number < 1 << 16 { number.to_string() } else { format!("{number:#x}") })
    }
}

pub(super) struct Line {
    pub op: String,
    /// Several are written as a vector.
    pub results: SmallVec<[Register; 1]>,
    pub operands: Vec<Operand>,
}

#[derive(Default)]
pub(super) struct Run {
    pub lines: Vec<Line>,
    pub successors: SmallVec<[usize; 2]>,
}

/// Runs of lines, in the order that they are written. Lines are added to the `current` one.
#[derive(Default)]
pub(super) struct Code {
    pub classes: PrimaryMap<Register, Class>,
    pub runs: Vec<Run>,
    pub current: usize,
}

pub(super) fn label(run: usize) -> String {
    format!("@b{run}")
}

impl Code {
    pub fn push(&mut self, op: impl Into<String>, results: &[Register], operands: &[Operand]) {
        let line = Line { op: op.into(), results: results.into(), operands: operands.into() };
        self.runs[self.current].lines.push(line);
    }

    pub fn effect(&mut self, op: impl Into<String>, operands: &[Operand]) {
        self.push(op, &[], operands);
    }

    pub fn compute(
        &mut self,
        op: impl Into<String>,
        class: Class,
        operands: &[Operand],
    ) -> Operand {
        let result = self.classes.push(class);
        self.push(op, &[result], operands);
        Operand::Register(result)
    }

    pub fn copy(&mut self, to: Register, from: Operand) {
        self.push(format!("mov_b{}", self.classes[to].bits()), &[to], &[from]);
    }

    pub fn in_register(&mut self, operand: Operand, class: Class) -> Register {
        operand.register().unwrap_or_else(|| {
            let register = self.classes.push(class);
            self.copy(register, operand);
            register
        })
    }

    /// Goes to a run, if there is no condition or it holds.
    pub fn branch(&mut self, condition: Option<Operand>, to: usize) {
        self.runs[self.current].successors.push(to);
        match condition {
            Some(condition) => self.effect("cbr_b1", &[condition, Operand::Text(label(to))]),
            None if to == self.current + 1 => {}
            None => self.effect("br", &[Operand::Text(label(to))]),
        }
    }
}
