//! Operands: locals, symbols and constants. Each carries its type, and cloning never allocates.

use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use super::text::{commas, each, quoted};
use super::types::struct_brackets;
use super::{BinaryOp, Block, CastOp, Flags, FloatType, InlineAsm, Metadata, Name, Type};

/// An operand. It prints with its type first, as in `i32 7`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Value {
    pub ty: Type,
    pub kind: ValueKind,
}

/// A parameter or an instruction's result. A function's parameters take the first numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Local(pub u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ValueKind {
    Local(Local),
    /// The address of a function, global or alias.
    Symbol(Name),
    /// An integer, sign-extended or truncated to its type.
    Int(i64),
    /// The bits of a float of up to 64 bits.
    Float(u64),
    /// The bits of a wider integer or float, least significant word first.
    Wide(Arc<[u64]>),
    /// All bits clear, in any type: null for a pointer and `none` for a token.
    Zero,
    Undef,
    Poison,
    /// One constant in every lane.
    Splat(Arc<Value>),
    /// The constant members of a vector, array or struct.
    Aggregate(Arc<[Value]>),
    /// An array of `i8`.
    Bytes(Arc<[u8]>),
    Expr(Arc<ConstantExpr>),
    /// The address of a block in the named function.
    BlockAddress(Name, Block),
    DsoLocalEquivalent(Name),
    NoCfi(Name),
    /// Valid only as a callee.
    InlineAsm(Arc<InlineAsm>),
    /// Valid only as an argument of an intrinsic.
    Metadata(Arc<Metadata>),
}

/// The operations that LLVM accepts in a constant.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConstantExpr {
    /// `trunc` and the casts that keep the bits, to the type of the enclosing value.
    Cast(CastOp, Value),
    /// `add`, `sub` or `xor`.
    Binary(BinaryOp, Flags, Value, Value),
    Gep {
        flags: Flags,
        element: Type,
        base: Value,
        indices: Vec<Value>,
    },
    ExtractElement {
        vector: Value,
        index: Value,
    },
    InsertElement {
        vector: Value,
        element: Value,
        index: Value,
    },
    Shuffle {
        first: Value,
        second: Value,
        mask: Value,
    },
    /// A signed pointer. `schema` is its key, then any discriminators.
    PtrAuth {
        pointer: Value,
        schema: Vec<Value>,
    },
}

impl Value {
    pub fn new(ty: &Type, kind: ValueKind) -> Self {
        Self { ty: ty.clone(), kind }
    }

    /// `value` wrapped to an integer type, or in every lane of a vector of integers.
    pub fn int(ty: &Type, value: i64) -> Self {
        let Type::Int(bits) = *ty.scalar() else { panic!("{ty} is not an integer type") };
        let spare = 64u32.saturating_sub(bits);
        Self::in_every_lane(ty, ValueKind::Int(value << spare >> spare))
    }

    /// The float with exactly these bits, or that float in every lane of a vector.
    pub fn float_bits(ty: &Type, bits: u64) -> Self {
        assert!(matches!(ty.scalar(), Type::Float(_)), "{ty} is not a float type");
        Self::in_every_lane(ty, ValueKind::Float(bits))
    }

    fn in_every_lane(ty: &Type, kind: ValueKind) -> Self {
        let scalar = Self::new(ty.scalar(), kind);
        match ty {
            Type::Vector(_) => Self::new(ty, ValueKind::Splat(Arc::new(scalar))),
            _ => scalar,
        }
    }

    pub fn bool(value: bool) -> Self {
        Self::int(&Type::I1, value.into())
    }

    pub fn i32(value: i32) -> Self {
        Self::int(&Type::I32, value.into())
    }

    pub fn i64(value: i64) -> Self {
        Self::int(&Type::I64, value)
    }

    pub fn f32(value: f32) -> Self {
        Self::float_bits(&Type::F32, value.to_bits().into())
    }

    pub fn zero(ty: &Type) -> Self {
        Self::new(ty, ValueKind::Zero)
    }

    pub fn undef(ty: &Type) -> Self {
        Self::new(ty, ValueKind::Undef)
    }

    pub fn poison(ty: &Type) -> Self {
        Self::new(ty, ValueKind::Poison)
    }

    /// A vector of these constants, of which there must be at least one.
    pub fn vector(lanes: impl IntoIterator<Item = Value>) -> Self {
        let lanes: Arc<[Value]> = lanes.into_iter().collect();
        Self { ty: lanes[0].ty.vector(lanes.len() as u32), kind: ValueKind::Aggregate(lanes) }
    }

    /// An array or struct of these constants.
    pub fn aggregate(ty: &Type, members: impl IntoIterator<Item = Value>) -> Self {
        Self::new(ty, ValueKind::Aggregate(members.into_iter().collect()))
    }

    /// An array of exactly these bytes, with no NUL added.
    pub fn bytes(bytes: &[u8]) -> Self {
        Self { ty: Type::I8.array(bytes.len() as u64), kind: ValueKind::Bytes(bytes.into()) }
    }

    pub fn expr(ty: &Type, expr: ConstantExpr) -> Self {
        Self::new(ty, ValueKind::Expr(Arc::new(expr)))
    }

    pub fn metadata(metadata: Metadata) -> Self {
        Self { ty: Type::Metadata, kind: ValueKind::Metadata(Arc::new(metadata)) }
    }

    pub fn is_constant(&self) -> bool {
        !matches!(self.kind, ValueKind::Local(_) | ValueKind::InlineAsm(_) | ValueKind::Metadata(_))
    }

    /// The operand without its type.
    pub(super) fn bare(&self) -> impl Display {
        fmt::from_fn(|f| match &self.kind {
            ValueKind::Local(local) => local.fmt(f),
            ValueKind::Symbol(name) => name.as_symbol().fmt(f),
            ValueKind::Int(value) if self.ty == Type::I1 => (value & 1 == 1).fmt(f),
            ValueKind::Int(value) => value.fmt(f),
            ValueKind::Float(bits) => write_bits(f, &self.ty, &[*bits]),
            ValueKind::Wide(words) => write_bits(f, &self.ty, words),
            ValueKind::Zero => f.write_str(match self.ty {
                Type::Pointer(_) => "null",
                Type::Token => "none",
                _ => "zeroinitializer",
            }),
            ValueKind::Undef => f.write_str("undef"),
            ValueKind::Poison => f.write_str("poison"),
            ValueKind::Splat(lane) => write!(f, "splat ({lane})"),
            ValueKind::Aggregate(members) => {
                let (open, close) = match &self.ty {
                    Type::Vector(_) => ("<", ">"),
                    Type::Struct(structure) => struct_brackets(structure.packed),
                    _ => ("[", "]"),
                };
                write!(f, "{open}{}{close}", commas(&**members))
            }
            ValueKind::Bytes(bytes) => write!(f, "c{}", quoted(bytes)),
            ValueKind::Expr(expr) => write_expr(f, &self.ty, expr),
            ValueKind::BlockAddress(function, block) => {
                write!(f, "blockaddress(@{function}, {block})")
            }
            ValueKind::DsoLocalEquivalent(name) => write!(f, "dso_local_equivalent @{name}"),
            ValueKind::NoCfi(name) => write!(f, "no_cfi @{name}"),
            ValueKind::InlineAsm(asm) => asm.fmt(f),
            ValueKind::Metadata(metadata) => metadata.fmt(f),
        })
    }
}

/// Writes a number in hexadecimal, which unlike decimal keeps every bit of a NaN.
fn write_bits(f: &mut Formatter, ty: &Type, words: &[u64]) -> fmt::Result {
    let Type::Float(float) = ty else {
        f.write_str("u0x0")?;
        return words.iter().rev().try_for_each(|word| write!(f, "{word:016X}"));
    };
    let [low, high] = [0, 1].map(|index| words.get(index).copied().unwrap_or(0));
    match float {
        FloatType::Half => write!(f, "0xH{:04X}", low as u16),
        FloatType::BFloat => write!(f, "0xR{:04X}", low as u16),
        FloatType::Single => write!(f, "0x{:016X}", single_as_double(low as u32)),
        FloatType::Double => write!(f, "0x{low:016X}"),
        FloatType::X86Extended => write!(f, "0xK{:04X}{low:016X}", high as u16),
        FloatType::Quad => write!(f, "0xL{low:016X}{high:016X}"),
        FloatType::PpcDoubleDouble => write!(f, "0xM{low:016X}{high:016X}"),
    }
}

/// LLVM spells a `float` as the `double` of the same value.
fn single_as_double(bits: u32) -> u64 {
    let value = f32::from_bits(bits);
    if !value.is_nan() {
        return f64::from(value).to_bits();
    }
    // The hardware's conversion would make a signalling NaN quiet.
    let (sign, payload) = (u64::from(bits >> 31), u64::from(bits & 0x7F_FFFF));
    (sign << 63) | f64::INFINITY.to_bits() | (payload << 29)
}

fn write_expr(f: &mut Formatter, ty: &Type, expr: &ConstantExpr) -> fmt::Result {
    match expr {
        ConstantExpr::Cast(op, value) => write!(f, "{op} ({value} to {ty})"),
        ConstantExpr::Binary(op, flags, left, right) => write!(f, "{op}{flags} ({left}, {right})"),
        ConstantExpr::Gep { flags, element, base, indices } => {
            write!(f, "getelementptr{flags} ({element}, {base}{})", each(", ", indices))
        }
        ConstantExpr::ExtractElement { vector, index } => {
            write!(f, "extractelement ({vector}, {index})")
        }
        ConstantExpr::InsertElement { vector, element, index } => {
            write!(f, "insertelement ({vector}, {element}, {index})")
        }
        ConstantExpr::Shuffle { first, second, mask } => {
            write!(f, "shufflevector ({first}, {second}, {mask})")
        }
        ConstantExpr::PtrAuth { pointer, schema } => {
            write!(f, "ptrauth ({pointer}{})", each(", ", schema))
        }
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{} {}", self.ty, self.bare())
    }
}

impl Display for Local {
    // Bare numbers would have to rise through the text, and blocks are filled in any order.
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "%v{}", self.0)
    }
}
