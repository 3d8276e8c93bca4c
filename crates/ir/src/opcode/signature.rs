//! Operand and result types, with up to two type variables: `T`, and `U` for a result that is
//! declared rather than derived.

use crate::{Scalar, Space, Type};
use std::fmt;

/// A set of types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Class {
    scalars: u16,
    pointers: bool,
}

impl Class {
    pub const NONE: Self = Self::of(&[]);
    pub const INT: Self = Self::of(&[Scalar::I8, Scalar::I16, Scalar::I32, Scalar::Int]);
    pub const FLOAT: Self = Self::of(&[Scalar::F16, Scalar::Bf16, Scalar::F32, Scalar::Float]);
    pub const POINTER: Self = Self { scalars: 0, pointers: true };
    /// What a position may be declared as.
    pub const POSITION: Self = Self::of(&[Scalar::I32, Scalar::Int]);
    pub const BITS: Self = Self::INT.or(Self::of(&[Scalar::Bool]));
    pub const NUMBER: Self = Self::INT.or(Self::FLOAT);
    pub const EQUATABLE: Self = Self::BITS.or(Self::POINTER);
    pub const ATOM: Self = Self::NUMBER.or(Self::POINTER);
    /// Everything but `any`.
    pub const STATIC: Self = Self::ATOM.or(Self::of(&[Scalar::Bool, Scalar::Char]));
    pub const ALL: Self = Self::STATIC.or(Self::of(&[Scalar::Any]));

    const fn of(mut members: &[Scalar]) -> Self {
        let mut scalars = 0;
        while let [first, rest @ ..] = members {
            scalars |= 1 << *first as u16;
            members = rest;
        }
        Self { scalars, pointers: false }
    }

    const fn or(self, other: Self) -> Self {
        Self { scalars: self.scalars | other.scalars, pointers: self.pointers || other.pointers }
    }

    pub fn contains(self, ty: Type) -> bool {
        if ty.is_pointer() { self.pointers } else { self.scalars >> ty.repr() as u16 & 1 == 1 }
    }

    /// The member that stock Bril would mean, for when nothing else decides.
    pub fn default_member(self) -> Option<Type> {
        let preferred = if self == Self::BITS { Type::BOOL } else { Type::INT };
        [preferred, Type::FLOAT].into_iter().find(|&ty| self.contains(ty))
    }

    /// The names of its members, with `ptr` for all pointers.
    pub fn member_names(self) -> Vec<&'static str> {
        let scalars = Scalar::ALL.into_iter().filter(|&scalar| self.contains(Type::of(scalar)));
        scalars.map(Scalar::name).chain(self.pointers.then_some("ptr")).collect()
    }
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match *self {
            Self::INT => "an integer",
            Self::FLOAT => "a float",
            Self::POINTER => "a pointer",
            Self::POSITION => "`int` or `i32`",
            Self::BITS => "an integer or `bool`",
            Self::NUMBER => "an integer or a float",
            Self::EQUATABLE => "an integer, `bool` or a pointer",
            Self::ATOM => "an integer, a float or a pointer",
            Self::STATIC => "any type but `any`",
            _ => "any type",
        })
    }
}

/// The type of one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    T,
    Is(Type),
    /// An integer of any width, read as signed.
    Index,
    /// A pointer to `T`, in any space.
    Source,
    /// A pointer to `T`, in a space that can be written.
    Place,
    /// A pointer to `i32`, in a space that can be written.
    I32Place,
    /// A value of any type.
    Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    Nothing,
    T,
    /// A `T`, or nothing if the instruction has no destination.
    OptionalT,
    U,
    Is(Type),
    /// The type of the first operand.
    First,
    /// A pointer to `T` in this space.
    Pointer(Space),
}

#[derive(Clone, Copy, Debug)]
pub struct Signature {
    pub operands: &'static [Slot],
    /// One more operand, which may be left out.
    pub optional: Option<Slot>,
    /// Any number of further operands.
    pub rest: Option<Slot>,
    pub labels: usize,
    pub output: Output,
    pub t: Class,
    pub u: Class,
    /// Where the fields above cannot say it all, how the reference writes the operands. The
    /// checker then has a rule of its own for the opcode.
    pub irregular: Option<&'static str>,
}

/// What the types around one instruction say about its signature's variables.
#[derive(Clone, Copy, Debug)]
pub struct Binding {
    pub t: Option<Type>,
    pub result: Option<Type>,
}

impl Signature {
    pub fn slot(&self, index: usize) -> Option<Slot> {
        let optional = self.optional.filter(|_| index == self.operands.len());
        self.operands.get(index).copied().or(optional).or(self.rest)
    }

    /// What `T` and `U` may be, in words.
    pub fn variables(&self) -> String {
        let used =
            [("T", self.t), ("U", self.u)].into_iter().filter(|&(_, class)| class != Class::NONE);
        used.map(|(name, class)| format!("{name} is {class}")).collect::<Vec<_>>().join("; ")
    }

    /// Works out `T` and the result from the operand types that are known and from the type
    /// that is declared or hoped for. It checks nothing.
    pub fn bind(&self, operands: &[Option<Type>], declared: Option<Type>) -> Binding {
        let known = |wanted: fn(Slot) -> bool| {
            let slots = operands.iter().enumerate();
            slots
                .filter_map(move |(index, &ty)| ty.filter(|_| self.slot(index).is_some_and(wanted)))
        };
        let from_pointer =
            known(|slot| matches!(slot, Slot::Source | Slot::Place)).find_map(Type::pointee);
        let from_values = known(|slot| slot == Slot::T)
            .filter(|&ty| ty != Type::ANY || self.t.contains(ty))
            .reduce(|first, other| match other {
                Type::ANY => other,
                _ if first.space() == other.space() => first,
                _ => first.in_space(Space::Generic),
            });
        let from_result = match self.output {
            Output::T | Output::OptionalT => declared,
            Output::Pointer(_) => declared.and_then(Type::pointee),
            _ => None,
        };
        let t = from_pointer.or(from_values).or(from_result.filter(|&ty| self.t.contains(ty)));
        let result = match self.output {
            Output::Nothing => None,
            Output::T | Output::OptionalT => t,
            Output::U => declared.filter(|&ty| self.u.contains(ty)),
            Output::Is(ty) => Some(ty),
            Output::First => operands.first().copied().flatten(),
            Output::Pointer(space) => t.map(|element| element.pointer(space)),
        };
        Binding { t, result }
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::T => f.write_str("T"),
            Self::Is(ty) => ty.fmt(f),
            Self::Index => f.write_str("index"),
            Self::Source | Self::Place => f.write_str("ptr<T>"),
            Self::I32Place => f.write_str("ptr<i32>"),
            Self::Value => f.write_str("value"),
        }
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nothing => Ok(()),
            Self::T => f.write_str("T"),
            Self::OptionalT => f.write_str("[T]"),
            Self::U => f.write_str("U"),
            Self::Is(ty) => ty.fmt(f),
            Self::First => f.write_str("ptr<T>"),
            Self::Pointer(space) => write!(f, "{}<T>", space.pointer_name()),
        }
    }
}

/// Writes the operands and the result: `ptr<T> T -> [T]`.
impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(written) = self.irregular {
            return f.write_str(written);
        }
        let mut words: Vec<String> = self.operands.iter().map(Slot::to_string).collect();
        words.extend(self.optional.map(|slot| format!("[{slot}]")));
        words.extend(self.rest.map(|slot| format!("{slot}...")));
        words.extend((0..self.labels).map(|_| ".label".to_owned()));
        if self.output != Output::Nothing {
            words.push(format!("-> {}", self.output));
        }
        f.write_str(&words.join(" "))
    }
}
