//! How a value of any LLVM type is split into scalars, in variables and in memory.

use super::target::Target;
use super::{Refusable, unsupported};
use brilgpu_builtins::foreign::Shape;
use brilgpu_ir::{Space, Type};
use brilgpu_llvm::FloatType;
use brilgpu_llvm::read::{self, TypeKind};

/// The largest value that is split, in bytes and in lanes or elements: a whole parameter block.
const MAX_SIZE: u64 = 4096;
const MAX_INT_WIDTH: u32 = 1024;

/// One scalar of a value: `width` bits, starting `at` that bit of the value's image in memory.
///
/// Where `ty` is wider than `width`, the bits above are always zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Part {
    pub ty: Type,
    pub at: u64,
    pub width: u32,
}

impl Part {
    pub fn whole(ty: Type, at: u64) -> Self {
        Self { ty, at, width: ty.bits() }
    }

    pub fn end(self) -> u64 {
        self.at + u64::from(self.width)
    }

    pub fn offset(self) -> u64 {
        self.at / 8
    }

    /// Whether one load or store of its type reaches exactly its bits.
    pub fn is_addressable(self) -> bool {
        self.width == self.ty.bits() && self.width >= 8 && self.at.is_multiple_of(8)
    }
}

/// The narrowest type that holds an integer of up to 64 bits.
pub(super) fn container(width: u32) -> Type {
    if width == 1 { Type::BOOL } else { Type::holding(width) }
}

/// An integer's parts. One of over 64 bits is a run of `int`s, the lowest first.
pub(super) fn limbs(width: u32) -> Vec<Part> {
    let limb = |at: u32| Part { ty: container(width), at: at.into(), width: (width - at).min(64) };
    (0..width).step_by(64).map(limb).collect()
}

pub(super) fn byte_pointer(space: Space) -> Type {
    Type::I8.pointer(space)
}

/// What to load or store for these parts: each that is addressable, and whole bytes for the rest.
pub(super) fn cells(parts: &[Part]) -> Vec<Part> {
    let packed = |a: &Part, b: &Part| !a.is_addressable() && !b.is_addressable() && a.end() == b.at;
    let mut cells = Vec::new();
    for run in parts.chunk_by(packed) {
        if run[0].is_addressable() {
            cells.push(run[0]);
            continue;
        }
        let (mut at, end) = (run[0].at, run[run.len() - 1].end().next_multiple_of(8));
        while at < end {
            let cell = Part::whole(container(1 << (end - at).min(64).ilog2()), at);
            cells.push(cell);
            at = cell.end();
        }
    }
    cells
}

impl Target {
    /// A value's parts, in order of address.
    pub fn parts(self, ty: &read::Type) -> Refusable<Vec<Part>> {
        if ty.size > MAX_SIZE {
            return Err(unsupported(format!("a value of {} bytes outside memory", ty.size)));
        }
        let mut parts = Vec::new();
        self.add_parts(ty, 0, &mut parts)?;
        Ok(parts)
    }

    fn add_parts(self, ty: &read::Type, at: u64, parts: &mut Vec<Part>) -> Refusable<()> {
        match &ty.kind {
            TypeKind::Unsized(name) => return Err(unsupported(format!("the type `{name}`"))),
            TypeKind::Void => {}
            _ if ty.size == 0 => {}
            &TypeKind::Int(width @ ..=MAX_INT_WIDTH) => {
                parts
                    .extend(limbs(width).into_iter().map(|limb| Part { at: at + limb.at, ..limb }));
            }
            TypeKind::Int(width) => return Err(unsupported(format!("the type `i{width}`"))),
            &TypeKind::Float(float) => parts.push(Part::whole(float_type(float)?, at)),
            &TypeKind::Pointer { address_space } => {
                let pointer = byte_pointer(self.space(address_space)?);
                parts.push(Part { ty: pointer, at, width: ty.size.min(8) as u32 * 8 });
            }
            TypeKind::Target(name) if name == "spirv.Event" => {
                parts.push(Part::whole(byte_pointer(Space::Generic), at));
            }
            TypeKind::Target(name) => return Err(unsupported(opaque_name(name))),
            TypeKind::Vector(_, count) if *count > MAX_SIZE => {
                return Err(unsupported(format!("a vector of {count} lanes")));
            }
            TypeKind::Vector(lane, count) => {
                for index in 0..*count {
                    self.add_parts(lane, at + index * lane_width(lane), parts)?;
                }
            }
            TypeKind::Array(element, count) => {
                for index in 0..*count {
                    self.add_parts(element, at + index * element.size * 8, parts)?;
                }
            }
            TypeKind::Struct(members) => {
                for (offset, member) in members {
                    self.add_parts(member, at + offset * 8, parts)?;
                }
            }
        }
        Ok(())
    }

    /// The one addressable scalar that the type is, if it is.
    pub fn scalar(self, ty: &read::Type) -> Option<Type> {
        match ty.kind {
            TypeKind::Int(width @ (8 | 16 | 32 | 64)) => Some(container(width)),
            TypeKind::Float(float) => float_type(float).ok(),
            TypeKind::Pointer { address_space } if ty.size == 8 => {
                self.space(address_space).ok().map(byte_pointer)
            }
            _ => None,
        }
    }

    /// The scalar that the type is an array or vector of, however deeply, or else `i8`.
    pub fn element(self, ty: &read::Type) -> Type {
        match &ty.kind {
            TypeKind::Array(inner, _) | TypeKind::Vector(inner, _) => self.element(inner),
            _ => self.scalar(ty).unwrap_or(Type::I8),
        }
    }

    /// The type as builtins see it.
    pub fn shape(self, ty: &read::Type) -> Shape {
        let scalar = |ty: &read::Type| match ty.kind {
            TypeKind::Int(1) => Some(Type::BOOL),
            TypeKind::Pointer { .. } | TypeKind::Target(_) => {
                Some(self.parts(ty).ok()?.first()?.ty)
            }
            _ => self.scalar(ty),
        };
        let shape = match &ty.kind {
            TypeKind::Void => Some(Shape::Void),
            TypeKind::Vector(lane, count) => {
                scalar(lane).map(|t| Shape::Vector(t, *count as usize))
            }
            TypeKind::Struct(members) => {
                members.iter().map(|(_, ty)| scalar(ty)).collect::<Option<_>>().map(Shape::Struct)
            }
            _ => scalar(ty).map(Shape::Scalar),
        };
        shape.unwrap_or_else(|| {
            Shape::Other(match &ty.kind {
                TypeKind::Target(name) => opaque_name(name),
                TypeKind::Int(width) => format!("i{width}"),
                TypeKind::Float(float) => float.to_string(),
                _ => "an aggregate".to_owned(),
            })
        })
    }
}

/// In bits. A vector's lanes are packed, unlike an array's elements.
pub(super) fn lane_width(lane: &read::Type) -> u64 {
    match lane.kind {
        TypeKind::Int(width) => width.into(),
        _ => lane.size * 8,
    }
}

fn float_type(float: FloatType) -> Refusable<Type> {
    match float {
        FloatType::Half => Ok(Type::F16),
        FloatType::BFloat => Ok(Type::BF16),
        FloatType::Single => Ok(Type::F32),
        FloatType::Double => Ok(Type::FLOAT),
        _ => Err(unsupported(format!("the type `{float}`"))),
    }
}

fn opaque_name(name: &str) -> String {
    match name {
        _ if name.contains("Image") => "an image".to_owned(),
        "spirv.Sampler" => "a sampler".to_owned(),
        "spirv.Pipe" | "spirv.ReserveId" => "a pipe".to_owned(),
        "spirv.Queue" | "spirv.DeviceEvent" => "a device-side launch".to_owned(),
        _ => format!("the type `{name}`"),
    }
}
