//! Reads types, with their layout.

use std::rc::Rc;

use super::{Reader, Type, TypeKind};
use crate::FloatType;
use crate::library::api::{self, copy_string};

/// Bounds the recursion of whatever walks a type.
const MAX_NESTING: u32 = 64;

/// LLVM counts sizes in bits, and lets them wrap.
const MAX_SIZE: u64 = 1 << 40;

impl Reader<'_> {
    pub(super) fn ty(&mut self, raw: *mut api::Type) -> Rc<Type> {
        self.nested_type(raw, 0)
    }

    fn nested_type(&mut self, raw: *mut api::Type, depth: u32) -> Rc<Type> {
        if let Some(known) = self.types.get(&raw) {
            return known.clone();
        }
        let api = self.api;
        // SAFETY: the type is alive, and is measured only if it has a fixed size.
        let ty = Rc::new(unsafe {
            match self.type_kind(raw, depth) {
                Some(TypeKind::Void) => Type { kind: TypeKind::Void, size: 0, align: 1 },
                Some(kind) => Type {
                    kind,
                    size: (api.LLVMABISizeOfType)(self.layout, raw),
                    align: (api.LLVMABIAlignmentOfType)(self.layout, raw).into(),
                },
                None => {
                    let spelling = api.take_message((api.LLVMPrintTypeToString)(raw));
                    let name = spelling.split(" = ").next().unwrap_or_default();
                    Type { kind: TypeKind::Unsized(name.to_owned()), size: 0, align: 1 }
                }
            }
        });
        self.types.insert(raw, ty.clone());
        ty
    }

    /// Gives nothing for a type without a fixed size. The numbers are `LLVMTypeKind`'s.
    fn type_kind(&mut self, raw: *mut api::Type, depth: u32) -> Option<TypeKind> {
        let (api, layout) = (self.api, self.layout);
        let mut inner = |raw| {
            let ty = (depth < MAX_NESTING).then(|| self.nested_type(raw, depth + 1))?;
            let is_sized = !matches!(ty.kind, TypeKind::Unsized(_) | TypeKind::Void);
            (is_sized && ty.size < MAX_SIZE).then_some(ty)
        };
        // SAFETY: the type is alive, and each function is given the kind of type that it takes.
        Some(unsafe {
            match (api.LLVMGetTypeKind)(raw) {
                0 | 14 | 16 => TypeKind::Void,
                _ if (api.LLVMTypeIsSized)(raw) == 0 => return None,
                1 => TypeKind::Float(FloatType::Half),
                2 => TypeKind::Float(FloatType::Single),
                3 => TypeKind::Float(FloatType::Double),
                4 => TypeKind::Float(FloatType::X86Extended),
                5 => TypeKind::Float(FloatType::Quad),
                6 => TypeKind::Float(FloatType::PpcDoubleDouble),
                18 => TypeKind::Float(FloatType::BFloat),
                8 => TypeKind::Int((api.LLVMGetIntTypeWidth)(raw)),
                10 => {
                    let indices = 0..(api.LLVMCountStructElementTypes)(raw);
                    let member = |index| inner((api.LLVMStructGetTypeAtIndex)(raw, index));
                    let members: Vec<_> = indices.clone().map(member).collect::<Option<_>>()?;
                    let offsets =
                        indices.map(|index| (api.LLVMOffsetOfElement)(layout, raw, index));
                    TypeKind::Struct(offsets.zip(members).collect())
                }
                11 => {
                    let element = inner((api.LLVMGetElementType)(raw))?;
                    let count = (api.LLVMGetArrayLength2)(raw);
                    element.size.checked_mul(count).filter(|&size| size < MAX_SIZE)?;
                    TypeKind::Array(element, count)
                }
                12 => TypeKind::Pointer { address_space: (api.LLVMGetPointerAddressSpace)(raw) },
                13 => {
                    let lane = inner((api.LLVMGetElementType)(raw))?;
                    TypeKind::Vector(lane, (api.LLVMGetVectorSize)(raw).into())
                }
                20 => {
                    let name = copy_string((api.LLVMGetTargetExtTypeName)(raw));
                    TypeKind::Target(Some(name).filter(|name| name.starts_with("spirv."))?)
                }
                _ => return None,
            }
        })
    }
}
