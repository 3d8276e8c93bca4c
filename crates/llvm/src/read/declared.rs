//! Reads the types that a kernel's parameters were declared with, from debug information.

use std::ffi::c_uint;

use super::{Reader, text};
use crate::library::api::{Metadata, Value};

/// The annotation that lists them, spelled as a demangler would. One that we cannot name is empty.
pub const DECLARED_TYPES: &str = "brilgpu-declared-types";

// Values of `LLVMMetadataKind`.
const TUPLE: c_uint = 4;
const BASIC_TYPE: c_uint = 11;
const DERIVED_TYPE: c_uint = 12;
const COMPOSITE_TYPE: c_uint = 13;
const SUBROUTINE_TYPE: c_uint = 14;

// DWARF's tags.
const POINTER: u16 = 0x0f;
const TYPEDEF: u16 = 0x16;
const CONST: u16 = 0x26;
const VOLATILE: u16 = 0x35;
const RESTRICT: u16 = 0x37;

/// How many pointers, qualifiers and typedefs are followed.
const MAX_DEPTH: usize = 32;

type Node = *mut Metadata;

impl Reader<'_> {
    pub(super) fn declared_types(&self, subprogram: Node) -> Option<Vec<String>> {
        let signature = self.first_of(subprogram, 0, &[SUBROUTINE_TYPE])?;
        let types = self.children(self.first_of(signature, 0, &[TUPLE])?);
        let name = |ty: &Option<Node>| {
            let name = self.type_name(*ty, MAX_DEPTH).unwrap_or_default();
            name.trim_end_matches(" volatile").trim_end_matches(" const").to_owned()
        };
        // The first is the result's.
        Some(types.get(1..)?.iter().map(name).collect())
    }

    fn type_name(&self, ty: Option<Node>, depth: usize) -> Option<String> {
        let Some(ty) = ty else { return Some("void".to_owned()) };
        let types = [BASIC_TYPE, DERIVED_TYPE, COMPOSITE_TYPE, SUBROUTINE_TYPE];
        let kind = Some(self.kind(ty)).filter(|kind| types.contains(kind))?;
        // SAFETY: it is a live type.
        let (own, tag) =
            unsafe { (text(self.api.LLVMDITypeGetName, ty), (self.api.LLVMGetDINodeTag)(ty)) };
        // Its scope comes second. Without that, a name from a namespace would pass for another.
        let is_global = self.children(ty).get(1).is_none_or(Option::is_none);
        let own = Some(own).filter(|own| is_global && !own.is_empty());
        if kind != DERIVED_TYPE {
            return own;
        }
        let base = self.type_name(self.first_of(ty, 2, &types), depth.checked_sub(1)?);
        match tag {
            POINTER => Some(base? + "*"),
            CONST => Some(base? + " const"),
            VOLATILE => Some(base? + " volatile"),
            RESTRICT => base,
            TYPEDEF => base.or(own),
            _ => None,
        }
    }

    /// By kind, since the places of a node's fields change between versions of LLVM.
    fn first_of(&self, node: Node, skipped: usize, kinds: &[c_uint]) -> Option<Node> {
        let mut children = self.children(node).into_iter().skip(skipped).flatten();
        children.find(|&child| kinds.contains(&self.kind(child)))
    }

    fn children(&self, node: Node) -> Vec<Option<Node>> {
        // SAFETY: the node is alive, and so is each operand that is not null.
        unsafe {
            let operands = self.raw_operands((self.api.LLVMMetadataAsValue)(self.context, node));
            let child =
                |raw: *mut Value| (!raw.is_null()).then(|| (self.api.LLVMValueAsMetadata)(raw));
            operands.into_iter().map(child).collect()
        }
    }

    fn kind(&self, node: Node) -> c_uint {
        // SAFETY: the node is alive.
        unsafe { (self.api.LLVMGetMetadataKind)(node) }
    }
}
