//! PTX text to a tree, with every register and variable resolved to its declaration.
//!
//! The grammar of an instruction is the same for all, so one that we do not know still parses, and
//! refuses only its own function.

mod body;
mod declaration;
mod expression;
mod module;
mod parser;
mod scope;
mod token;

pub use module::{parse, parse_fragment};

use super::types::Ty;
use brilgpu_ir::RowCol;
use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reg(u32);
entity_impl!(Reg);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Var(u32);
entity_impl!(Var);

#[derive(Default)]
pub struct Module<'a> {
    /// 90 for `sm_90`.
    pub architecture: Option<u32>,
    /// `.address_size 64`. Old files may have such addresses without saying so.
    pub has_wide_addresses: bool,
    /// Old targets can ask for `f64` to be computed as `f32`.
    pub maps_f64_to_f32: bool,
    /// Those of functions too.
    pub variables: PrimaryMap<Var, Variable<'a>>,
    pub functions: Vec<Function<'a>>,
    /// Each function by its name, and by its aliases.
    pub function_names: FxHashMap<&'a str, usize>,
    /// The source files that `.loc` refers to.
    pub files: FxHashMap<u64, std::sync::Arc<str>>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Linkage {
    #[default]
    Unstated,
    Visible,
    Weak,
    Extern,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StateSpace {
    Global,
    Const,
    Shared,
    Local,
    Param,
}

impl StateSpace {
    pub fn named(word: &str) -> Option<Self> {
        Some(match word {
            "global" => Self::Global,
            "const" => Self::Const,
            "shared" | "shared::cta" => Self::Shared,
            "local" => Self::Local,
            "param" | "param::entry" | "param::func" => Self::Param,
            _ => return None,
        })
    }
}

pub struct Variable<'a> {
    pub name: &'a str,
    pub space: StateSpace,
    pub linkage: Linkage,
    pub is_in_function: bool,
    /// Or the word for a type that we lack, such as `texref`.
    pub ty: Result<Ty, &'a str>,
    /// Nothing for a scalar, and 0 for an array whose size is left out.
    pub elements: Option<u64>,
    pub align: u64,
    /// A parameter declared with `.ptr`.
    pub is_pointer: bool,
    /// Elements with their indices, in order. The others are zero.
    pub initial: Vec<(u64, Arg<'a>)>,
}

impl Variable<'_> {
    pub fn size(&self) -> u64 {
        self.ty.map_or(0, Ty::size).saturating_mul(self.elements.unwrap_or(1))
    }
}

pub struct Register {
    pub name: String,
    pub ty: Ty,
}

pub struct Function<'a> {
    pub name: &'a str,
    pub at: RowCol,
    pub linkage: Linkage,
    pub is_kernel: bool,
    /// Registers and variables.
    pub results: Vec<Arg<'a>>,
    pub params: Vec<Arg<'a>>,
    /// Such as `.maxntid`, with its numbers.
    pub directives: Vec<(&'a str, Vec<u64>)>,
    pub registers: PrimaryMap<Reg, Register>,
    /// Nothing for a declaration.
    pub body: Option<Vec<Statement<'a>>>,
}

impl<'a> Function<'a> {
    pub fn statements(&self) -> &[Statement<'a>] {
        self.body.as_deref().unwrap_or_default()
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Instruction<'a>> {
        self.statements().iter().filter_map(|statement| match statement {
            Statement::Instruction(instruction) => Some(instruction),
            Statement::Label(..) => None,
        })
    }
}

pub enum Statement<'a> {
    /// Numbered within its function.
    Label(usize, &'a str),
    Instruction(Instruction<'a>),
}

#[derive(Clone)]
pub struct Instruction<'a> {
    pub guard: Option<Arg<'a>>,
    pub name: &'a str,
    pub modifiers: Vec<&'a str>,
    pub args: Vec<Arg<'a>>,
    pub at: RowCol,
    pub source: Option<Location>,
}

impl<'a> Instruction<'a> {
    pub fn spelling(&self) -> String {
        self.modifiers.iter().fold(self.name.to_owned(), |text, word| text + "." + word)
    }

    /// The operand that it writes, if any, and those that it reads.
    pub fn dest_and_sources(&self) -> (Option<&Arg<'a>>, &[Arg<'a>]) {
        let only_reads = match self.name {
            "bar" | "barrier" => !self.modifiers.contains(&"red"),
            "brx" | "nanosleep" => true,
            _ => matches!(self.args.first(), Some(Arg::Memory(_))),
        };
        match self.args.split_first() {
            Some((dest, sources)) if !only_reads => (Some(dest), sources),
            _ => (None, &self.args),
        }
    }
}

/// A place in the source that the PTX was compiled from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Location {
    pub file: u64,
    pub at: RowCol,
}

#[derive(Clone)]
pub enum Arg<'a> {
    Register(Reg),
    /// Some bits of a register, from this one up. It stands for part of a parameter.
    Field(Reg, u32),
    Variable(Var),
    Label(usize, &'a str),
    /// A function, a special register, or something that was never declared.
    Name(&'a str),
    /// `%tid.x`.
    Component(Box<Self>, &'a str),
    Int(u64),
    Double(f64),
    /// The bits of an `f32`.
    Single(u32),
    /// `_`.
    Sink,
    Not(Box<Self>),
    Negative(Box<Self>),
    Plus(Box<Self>, i64),
    /// `0xff00(address)`: one byte of an address.
    Masked(u64, Box<Self>),
    /// `[address]`.
    Memory(Box<Self>),
    /// `a|b`.
    Pair(Box<[Self; 2]>),
    /// `{a, b}`, or a register that has several parts.
    Vector(Vec<Self>),
    /// A call's `(a, b)`, a texture's coordinates, or the targets of `brx`.
    List(Vec<Self>),
}

impl<'a> Arg<'a> {
    /// What is left without any `+ constant`, and that constant.
    pub fn split_offset(&self) -> (&Self, i64) {
        match self {
            Self::Plus(base, offset) => (base, *offset),
            _ => (self, 0),
        }
    }

    /// Calls `visit` with each register, variable, name and literal in it.
    pub fn each_leaf(&self, visit: &mut impl FnMut(&Self)) {
        match self {
            Self::Component(inner, _) | Self::Plus(inner, _) | Self::Masked(_, inner) => {
                inner.each_leaf(visit);
            }
            Self::Not(inner) | Self::Negative(inner) | Self::Memory(inner) => {
                inner.each_leaf(visit)
            }
            Self::Pair(both) => both.iter().for_each(|arg| arg.each_leaf(visit)),
            Self::Vector(all) | Self::List(all) => all.iter().for_each(|arg| arg.each_leaf(visit)),
            leaf => visit(leaf),
        }
    }

    pub fn each_register(&self, mut visit: impl FnMut(Reg)) {
        self.each_leaf(&mut |leaf| {
            if let Self::Register(register) | Self::Field(register, _) = *leaf {
                visit(register);
            }
        });
    }
}
