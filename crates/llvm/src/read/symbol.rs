//! Reads globals and functions, with their attributes and annotations.

use std::collections::BTreeMap;
use std::ffi::{c_int, c_uint};
use std::ptr::null_mut;

use super::value::ALLOWANCE;
use super::{Block, DECLARED_TYPES, Function, Global, Linkage, Param, Passing, Reader, list, text};
use crate::library::api::{self, Owned};

// Values of `LLVMLinkage`.
pub(super) const EXTERNAL: c_int = 0;
const AVAILABLE_EXTERNALLY: c_int = 1;
const LINK_ONCE: c_int = 2;
pub(super) const LINK_ONCE_ODR: c_int = 3;
const WEAK: c_int = 5;
pub(super) const WEAK_ODR: c_int = 6;
pub(super) const INTERNAL: c_int = 8;
const PRIVATE: c_int = 9;

const KERNEL_METADATA: [&str; 7] = [
    "kernel_arg_type",
    "kernel_arg_type_qual",
    "max_linear_work_group_size",
    "kernel_arg_base_type",
    "kernel_arg_name",
    "reqd_work_group_size",
    "intel_reqd_sub_group_size",
];

pub(super) fn is_kernel(calling_convention: c_uint) -> bool {
    const PTX_KERNEL: c_uint = 71;
    const SPIR_KERNEL: c_uint = 76;
    const AMDGPU_KERNEL: c_uint = 91;
    matches!(calling_convention, PTX_KERNEL | SPIR_KERNEL | AMDGPU_KERNEL)
}

fn linkage(raw: c_int) -> Linkage {
    match raw {
        AVAILABLE_EXTERNALLY | LINK_ONCE | LINK_ONCE_ODR | INTERNAL | PRIVATE => Linkage::Local,
        WEAK | WEAK_ODR => Linkage::Weak,
        _ => Linkage::Exported,
    }
}

impl Reader<'_> {
    pub(super) fn global(&mut self, raw: *mut api::Value) -> Global {
        let api = self.api;
        // SAFETY: `raw` is a live global variable.
        unsafe {
            let ty = self.ty((api.LLVMGlobalGetValueType)(raw));
            let (initial, align) = ((api.LLVMGetInitializer)(raw), (api.LLVMGetAlignment)(raw));
            Global {
                name: text(api.LLVMGetValueName2, raw),
                linkage: linkage((api.LLVMGetLinkage)(raw)),
                address_space: (api.LLVMGetPointerAddressSpace)((api.LLVMTypeOf)(raw)),
                align: ty.align.max(align.into()),
                ty,
                constant: (api.LLVMIsGlobalConstant)(raw) != 0
                    && (api.LLVMIsExternallyInitialized)(raw) == 0,
                initial: (!initial.is_null()).then(|| self.value(initial, ALLOWANCE)),
            }
        }
    }

    pub(super) fn function(&mut self, raw: *mut api::Value) -> Function {
        let api = self.api;
        // SAFETY: `raw` is a live function.
        unsafe {
            let signature = (api.LLVMGlobalGetValueType)(raw);
            let params = list((api.LLVMGetFirstParam)(raw), api.LLVMGetNextParam);
            self.numbers.extend(params.iter().copied().zip(0..));
            let mut annotations = self.string_attributes(raw);
            annotations.extend(self.kernel_metadata(raw));
            let (kernel, subprogram) =
                (is_kernel((api.LLVMGetFunctionCallConv)(raw)), (api.LLVMGetSubprogram)(raw));
            if kernel && !subprogram.is_null() {
                let declared = self.declared_types(subprogram);
                annotations.extend(declared.map(|types| (DECLARED_TYPES.to_owned(), types)));
            }
            Function {
                name: text(api.LLVMGetValueName2, raw),
                linkage: linkage((api.LLVMGetLinkage)(raw)),
                kernel,
                variadic: (api.LLVMIsFunctionVarArg)(signature) != 0,
                result: self.ty((api.LLVMGetReturnType)(signature)),
                annotations,
                blocks: self.blocks(raw, params.len()),
                params: params.into_iter().zip(1..).map(|(p, n)| self.param(raw, p, n)).collect(),
                location: self.function_location(raw),
            }
        }
    }

    /// `place` counts from 1.
    fn param(&mut self, function: *mut api::Value, raw: *mut api::Value, place: c_uint) -> Param {
        let api = self.api;
        // SAFETY: both values are alive, and each attribute has the kind of value asked of it.
        unsafe {
            let attribute = |keyword| {
                let kind = api.attribute_kind(keyword);
                Some((api.LLVMGetEnumAttributeAtIndex)(function, place, kind))
                    .filter(|found| !found.is_null())
            };
            let mut pointee = |keyword| {
                attribute(keyword).map(|found| self.ty((api.LLVMGetTypeAttributeValue)(found)))
            };
            let passing = pointee("byval").map(Passing::Copy);
            let passing = passing.or_else(|| pointee("byref").map(Passing::Reference));
            Param {
                name: text(api.LLVMGetValueName2, raw),
                ty: self.ty((api.LLVMTypeOf)(raw)),
                noalias: attribute("noalias").is_some(),
                align: attribute("align").map(|found| (api.LLVMGetEnumAttributeValue)(found)),
                passing: passing.unwrap_or(Passing::Direct),
            }
        }
    }

    fn blocks(&mut self, function: *mut api::Value, param_count: usize) -> Vec<Block> {
        let api = self.api;
        // SAFETY: the function is alive, and each list is walked with its own function.
        unsafe {
            // Everything is numbered first, since an operand may come later in the text.
            let (mut numbered, mut next_local) = (Vec::new(), param_count);
            for block in list((api.LLVMGetFirstBasicBlock)(function), api.LLVMGetNextBasicBlock) {
                let label = (api.LLVMBasicBlockAsValue)(block);
                let members =
                    list((api.LLVMGetFirstInstruction)(block), api.LLVMGetNextInstruction);
                self.numbers.insert(label, numbered.len());
                self.numbers.extend(members.iter().copied().zip(next_local..));
                let first_local = next_local;
                next_local += members.len();
                numbered.push((label, first_local, members));
            }
            let read = |(label, first_local, members): (_, _, Vec<_>)| Block {
                name: text(api.LLVMGetValueName2, label),
                first_local,
                instructions: members.into_iter().map(|raw| self.instruction(raw)).collect(),
            };
            numbered.into_iter().map(read).collect()
        }
    }

    fn string_attributes(&self, function: *mut api::Value) -> BTreeMap<String, Vec<String>> {
        let api = self.api;
        // SAFETY: the function is alive, the buffer has room, and only strings are read as such.
        unsafe {
            let count = (api.LLVMGetAttributeCountAtIndex)(function, api::ON_FUNCTION);
            let mut attributes = vec![null_mut(); count as usize];
            (api.LLVMGetAttributesAtIndex)(function, api::ON_FUNCTION, attributes.as_mut_ptr());
            attributes.retain(|&attribute| (api.LLVMIsStringAttribute)(attribute) != 0);
            let entry = |attribute| {
                let value = text(api.LLVMGetStringAttributeValue, attribute);
                let words = value.split(',').map(str::to_owned).collect();
                (text(api.LLVMGetStringAttributeKind, attribute), words)
            };
            attributes.into_iter().map(entry).collect()
        }
    }

    fn kernel_metadata(&self, function: *mut api::Value) -> Vec<(String, Vec<String>)> {
        let (api, mut count) = (self.api, 0);
        // SAFETY: the function is alive, the copied list is ours, and every attachment is a node.
        unsafe {
            let attached = (api.LLVMGlobalCopyAllMetadata)(function, &mut count);
            let attached = Owned::new(attached, api.LLVMDisposeValueMetadataEntries);
            let entry = |name: &str| {
                let (start, length) = (name.as_ptr().cast(), name.len() as c_uint);
                let kind = (api.LLVMGetMDKindIDInContext)(self.context, start, length);
                let kind_at = |index| (api.LLVMValueMetadataEntriesGetKind)(attached.raw(), index);
                let index = (0..count as c_uint).find(|&index| kind_at(index) == kind)?;
                let node = (api.LLVMValueMetadataEntriesGetMetadata)(attached.raw(), index);
                let node = (api.LLVMMetadataAsValue)(self.context, node);
                let words = self.raw_operands(node).into_iter().map(|word| self.word(word));
                Some((name.to_owned(), words.collect()))
            };
            KERNEL_METADATA.into_iter().filter_map(entry).collect()
        }
    }

    /// A string or a number in a metadata node. Anything else is empty.
    fn word(&self, operand: *mut api::Value) -> String {
        let api = self.api;
        // SAFETY: the operand is null or alive, and `LLVMGetMDString` takes any value.
        unsafe {
            if operand.is_null() {
                String::new()
            } else if (api.LLVMIsAConstantInt)(operand).is_null() {
                text(api.LLVMGetMDString, operand)
            } else {
                (api.LLVMConstIntGetZExtValue)(operand).to_string()
            }
        }
    }
}
