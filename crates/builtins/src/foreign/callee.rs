//! A declaration as the expansions see it: a name taken apart, and a signature of plain values.

use super::itanium::{self, Base, Param};
use super::name::{Language, Name};
use super::{Builtin, Declaration, Shape};
use brilgpu_ir::{Space, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    Signed,
    Unsigned,
}

/// A scalar or a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lanes {
    pub ty: Type,
    pub count: usize,
}

impl Lanes {
    pub const I32: Self = Self::one(Type::I32);

    pub const fn one(ty: Type) -> Self {
        Self { ty, count: 1 }
    }

    /// Nothing for a length that OpenCL's vectors cannot have.
    pub fn vector(ty: Type, count: usize) -> Option<Self> {
        matches!(count, 2 | 3 | 4 | 8 | 16).then_some(Self { ty, count })
    }

    pub fn of(shape: &Shape) -> Option<Self> {
        match *shape {
            Shape::Scalar(ty) => Some(Self::one(ty)),
            Shape::Vector(ty, count) => Self::vector(ty, count),
            _ => None,
        }
    }

    /// As many lanes of another type.
    pub fn with(self, ty: Type) -> Self {
        Self { ty, ..self }
    }

    /// As many integers of the same width.
    pub fn as_integers(self) -> Self {
        self.with(integer_of(self.ty.bits()).unwrap_or(Type::BOOL))
    }

    /// How many lanes' room it takes in memory.
    pub fn room(self) -> usize {
        self.count.next_power_of_two()
    }

    pub fn is_number(self) -> bool {
        self.ty.is_int() || self.ty.is_float()
    }

    pub fn is_integer(self) -> bool {
        self.count == 1 && self.ty.is_int()
    }

    /// Whether it can be a `size_t`, which has 32 bits on some targets.
    pub fn is_size(self) -> bool {
        self.is_integer() && self.ty.bits() >= 32
    }

    pub fn is_pointer(self) -> bool {
        self.count == 1 && self.ty.is_pointer()
    }

    pub fn is_writable(self) -> bool {
        self.is_pointer() && self.ty.space() != Some(Space::Constant)
    }
}

pub fn integer_of(bits: u32) -> Option<Type> {
    [Type::I8, Type::I16, Type::I32, Type::INT].into_iter().find(|ty| ty.bits() == bits)
}

/// Lets `?` give up on a signature.
pub fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}

pub struct Callee<'a> {
    pub name: &'a Name<'a>,
    pub params: Vec<Lanes>,
    /// Nothing for `void`.
    pub result: Option<Lanes>,
    pub variadic: bool,
    /// One for each parameter, or none if the symbol does not say.
    mangled: Vec<Param<'a>>,
}

impl<'a> Callee<'a> {
    /// Nothing if no builtin has such a signature, or if the name describes another one.
    pub fn new(name: &'a Name<'a>, declaration: &Declaration<'a>) -> Option<Self> {
        let params: Vec<_> = declaration.params.iter().map(Lanes::of).collect::<Option<_>>()?;
        let result = match declaration.result {
            Shape::Void => None,
            shape => Some(Lanes::of(shape)?),
        };
        let mangled = itanium::demangle(declaration.name).and_then(|symbol| symbol.params);
        let mangled = mangled.filter(|mangled| mangled.len() == params.len());
        if name.may_be_overloaded {
            require(mangled.as_ref()?.iter().zip(&params).all(is_opencl_type))?;
        }
        let is_in_signature = |ty: &Lanes| params.contains(ty) || result == Some(*ty);
        let has_pointer = params.iter().any(|param| param.is_pointer());
        require(has_pointer || name.types.iter().all(is_in_signature))?;
        let (variadic, mangled) = (declaration.variadic, mangled.unwrap_or_default());
        Some(Self { name, params, result, variadic, mangled })
    }

    pub fn is_spirv(&self) -> bool {
        self.name.language == Language::Spirv
    }

    /// The sign of a parameter, or of what it points to.
    pub fn sign(&self, index: usize) -> Option<Sign> {
        match self.mangled.get(index)?.base {
            Base::Number(_, sign) => sign,
            _ => None,
        }
    }

    pub fn pointee(&self, index: usize) -> Option<Lanes> {
        match *self.mangled.get(index)? {
            Param { is_pointer: true, base: Base::Number(lanes, _) } => Some(lanes),
            _ => None,
        }
    }

    /// Whether a parameter is a pointer, and not known to point to anything else. That tells
    /// a builtin from a user's overload, which a SPIR-V name cannot have.
    pub fn points_to(&self, index: usize, element: Lanes) -> bool {
        self.params.get(index).is_some_and(|param| param.is_pointer())
            && (self.is_spirv() || self.pointee(index).is_none_or(|known| known == element))
    }

    /// Whether a parameter or result is a truth value: an `int`, or in SPIR-V a `bool` as well.
    pub fn is_truth(&self, lanes: Lanes) -> bool {
        lanes == Lanes::I32 || self.is_spirv() && lanes == Lanes::one(Type::BOOL)
    }

    pub fn refuse_for_unknown_sign(&self) -> Builtin {
        Builtin::refused(format!(
            "`{}` depends on whether its integers are signed, and its symbol does not say: \
             mangle the symbol, or use the SPIR-V name, which has the sign",
            self.name.written
        ))
    }
}

/// A C++ overload for a class or enum can have the same LLVM signature as a builtin.
fn is_opencl_type((mangled, lanes): (&Param, &Lanes)) -> bool {
    match mangled.base {
        Base::Named(name) => matches!(name, "memory_order" | "memory_scope" | "ocl_event"),
        Base::Number(..) | Base::Void if mangled.is_pointer => lanes.is_pointer(),
        Base::Number(number, _) => number == *lanes,
        Base::Void | Base::Other => false,
    }
}
