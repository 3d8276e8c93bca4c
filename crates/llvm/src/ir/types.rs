//! Types. They compare by structure, and cloning one never allocates.

use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use super::Name;
use super::text::{commas, each, in_space, keywords, when};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    /// An integer of this many bits.
    Int(u32),
    Float(FloatType),
    /// A pointer into this address space.
    Pointer(u32),
    Vector(Arc<VectorType>),
    Array(u64, Arc<Type>),
    Struct(Arc<StructType>),
    /// A named struct whose fields are unknown.
    Opaque(Name),
    Function(Arc<FunctionType>),
    Target(Arc<TargetType>),
    Label,
    Token,
    Metadata,
    X86Amx,
}

keywords! {
    pub enum FloatType {
        Half = "half",
        BFloat = "bfloat",
        Single = "float",
        Double = "double",
        X86Extended = "x86_fp80",
        Quad = "fp128",
        PpcDoubleDouble = "ppc_fp128",
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct VectorType {
    pub element: Type,
    pub lanes: u32,
    /// Whether `lanes` is multiplied by the machine's `vscale`.
    pub scalable: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StructType {
    /// A named struct must be given to [`Module::define_type`](super::Module::define_type).
    pub name: Option<Name>,
    pub fields: Vec<Type>,
    pub packed: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FunctionType {
    pub result: Type,
    pub parameters: Vec<Type>,
    pub variadic: bool,
}

/// A type that only one target understands, such as `target("spirv.Event")`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TargetType {
    pub name: Name,
    pub types: Vec<Type>,
    pub integers: Vec<u32>,
}

impl Type {
    pub const I1: Self = Self::Int(1);
    pub const I8: Self = Self::Int(8);
    pub const I16: Self = Self::Int(16);
    pub const I32: Self = Self::Int(32);
    pub const I64: Self = Self::Int(64);
    pub const F16: Self = Self::Float(FloatType::Half);
    pub const BF16: Self = Self::Float(FloatType::BFloat);
    pub const F32: Self = Self::Float(FloatType::Single);
    pub const F64: Self = Self::Float(FloatType::Double);
    pub const PTR: Self = Self::Pointer(0);

    /// `<lanes x self>`
    pub fn vector(&self, lanes: u32) -> Self {
        VectorType { element: self.clone(), lanes, scalable: false }.into()
    }

    /// `<vscale x lanes x self>`
    pub fn scalable_vector(&self, lanes: u32) -> Self {
        VectorType { element: self.clone(), lanes, scalable: true }.into()
    }

    /// `[length x self]`
    pub fn array(&self, length: u64) -> Self {
        Self::Array(length, Arc::new(self.clone()))
    }

    /// A struct with no name and natural padding.
    pub fn structure(fields: impl IntoIterator<Item = Type>) -> Self {
        StructType { name: None, fields: fields.into_iter().collect(), packed: false }.into()
    }

    pub fn as_vector(&self) -> Option<&VectorType> {
        match self {
            Self::Vector(vector) => Some(vector),
            _ => None,
        }
    }

    /// The number of lanes, if this is a vector.
    pub fn lanes(&self) -> Option<u32> {
        self.as_vector().map(|vector| vector.lanes)
    }

    /// The element of a vector, or the type itself.
    pub fn scalar(&self) -> &Self {
        self.as_vector().map_or(self, |vector| &vector.element)
    }

    /// The type of this shape, vector or not, whose scalar is `scalar`.
    pub fn with_scalar(&self, scalar: &Self) -> Self {
        match self.as_vector() {
            Some(shape) => VectorType { element: scalar.clone(), ..*shape }.into(),
            None => scalar.clone(),
        }
    }

    /// The type at `index` in a struct or an array.
    pub fn member(&self, index: u32) -> Option<&Self> {
        match self {
            Self::Struct(structure) => structure.fields.get(index as usize),
            Self::Array(length, element) if u64::from(index) < *length => Some(element),
            _ => None,
        }
    }
}

impl FunctionType {
    pub fn new(result: Type, parameters: impl IntoIterator<Item = Type>) -> Self {
        Self { result, parameters: parameters.into_iter().collect(), variadic: false }
    }
}

impl StructType {
    /// The fields in their brackets, whether or not the struct has a name.
    pub(super) fn body(&self) -> impl Display {
        let (open, close) = struct_brackets(self.packed);
        fmt::from_fn(move |f| write!(f, "{open}{}{close}", commas(&self.fields)))
    }
}

pub(super) fn struct_brackets(packed: bool) -> (&'static str, &'static str) {
    if packed { ("<{ ", " }>") } else { ("{ ", " }") }
}

/// What closes the parameters of a function that has `count` fixed ones.
pub(super) fn ellipsis(variadic: bool, count: usize) -> &'static str {
    when(variadic, if count == 0 { "..." } else { ", ..." })
}

impl From<VectorType> for Type {
    fn from(vector: VectorType) -> Self {
        Self::Vector(Arc::new(vector))
    }
}

impl From<StructType> for Type {
    fn from(structure: StructType) -> Self {
        Self::Struct(Arc::new(structure))
    }
}

impl From<TargetType> for Type {
    fn from(target: TargetType) -> Self {
        Self::Target(Arc::new(target))
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Void => f.write_str("void"),
            Self::Int(bits) => write!(f, "i{bits}"),
            Self::Float(float) => float.fmt(f),
            Self::Pointer(space) => write!(f, "ptr{}", in_space(*space)),
            Self::Vector(vector) => {
                let VectorType { element, lanes, scalable } = &**vector;
                write!(f, "<{}{lanes} x {element}>", when(*scalable, "vscale x "))
            }
            Self::Array(length, element) => write!(f, "[{length} x {element}]"),
            Self::Struct(structure) => match &structure.name {
                Some(name) => write!(f, "%{name}"),
                None => structure.body().fmt(f),
            },
            Self::Opaque(name) => write!(f, "%{name}"),
            Self::Function(function) => function.fmt(f),
            Self::Target(target) => {
                let TargetType { name, types, integers } = &**target;
                write!(f, "target({name}{}{})", each(", ", types), each(", ", integers))
            }
            Self::Label => f.write_str("label"),
            Self::Token => f.write_str("token"),
            Self::Metadata => f.write_str("metadata"),
            Self::X86Amx => f.write_str("x86_amx"),
        }
    }
}

impl Display for FunctionType {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let rest = ellipsis(self.variadic, self.parameters.len());
        write!(f, "{} ({}{rest})", self.result, commas(&self.parameters))
    }
}
