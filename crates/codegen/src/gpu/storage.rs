//! Where a kernel's pointers start: parameters, arrays and the module's data.

use super::body::Emitter;
use super::{Isa, space};
use crate::Symbols;
use crate::lower::{Build, stored_type};
use crate::symbols::OURS;
use brilgpu_ir::{Data, DataId, KernelParam, Module, Opcode, Relocation, Space};
use brilgpu_llvm::{
    self as llvm, Access, Attribute, CastOp, ConstantExpr, Flags, FunctionBuilder, Global, Linkage,
    Parameter, StructType, Symbol, Value, Visibility,
};
use brilgpu_passes::COUNT_LIMIT;
use brilgpu_passes::gpu::{ItemProgram, padded};
use brilgpu_passes::ssa::{self, Text};
use std::collections::BTreeSet;

fn in_space(mut global: Global, address_space: u32, align: u64) -> Global {
    global.symbol.address_space = address_space;
    Global { align: Some(align), ..global }
}

fn shared_array(name: String, (bytes, align): (u64, u64)) -> Global {
    let mut global = Global::new(name, Value::undef(&llvm::Type::I8.array(bytes)));
    global.symbol.linkage = Linkage::Internal;
    in_space(global, space::SHARED, align)
}

pub(crate) fn declare_dynamic_shared(module: &mut llvm::Module, align: u64) -> Value {
    let declared = Global::declaration(format!("{OURS}_dynamic_{align}"), llvm::Type::I8.array(0));
    let global = in_space(declared, space::SHARED, align);
    let address = global.symbol.address();
    if !module.globals().contains(&global) {
        module.add_global(global);
    }
    address
}

fn generic(address: Value) -> Value {
    Value::expr(&llvm::Type::PTR, ConstantExpr::Cast(CastOp::AddrSpaceCast, address))
}

pub(super) fn data_address(symbols: &Symbols, id: DataId, space: Option<Space>) -> Value {
    let address_space = if space == Some(Space::Shared) { space::SHARED } else { space::GLOBAL };
    generic(Symbol { address_space, ..Symbol::new(symbols.data(id)) }.address())
}

/// Constant data is in global memory too. The host may write it, and finds it by its symbol.
pub(super) fn define_data(
    output: &mut llvm::Module,
    module: &Module,
    symbols: &Symbols,
    kernels: &[ItemProgram],
) {
    for &id in kernels.iter().flat_map(|program| &program.data).collect::<BTreeSet<_>>() {
        let (data, name) = (&module[id], symbols.data(id).to_owned());
        let (size, align) = padded((data.size, data.align));
        if data.ty.space() == Some(Space::Shared) {
            output.add_global(shared_array(name, (size, align)));
            continue;
        }
        let mut global = Global::new(name, contents(data, size, symbols));
        if data.library {
            (global.constant, global.symbol.linkage) = (true, Linkage::Internal);
        } else {
            global.externally_initialized = true;
            global.symbol.visibility = Some(Visibility::Protected);
        }
        output.add_global(in_space(global, space::GLOBAL, align));
    }
}

fn contents(data: &Data, size: u64, symbols: &Symbols) -> Value {
    pieces(data, size, |relocation| data_address(symbols, relocation.target, None))
}

/// Data as a packed struct of bytes, zeros and pointers. `start_of` gives each pointer's target.
pub(crate) fn pieces(
    data: &Data,
    size: u64,
    mut start_of: impl FnMut(Relocation) -> Value,
) -> Value {
    let (mut members, mut done) = (Vec::new(), 0);
    let mut relocations = data.relocations.clone();
    relocations.sort_by_key(|relocation| relocation.offset);
    let mut bytes_until = |members: &mut Vec<Value>, end: u64| {
        let given = data.bytes.get(done as usize..data.bytes.len().min(end as usize));
        let given = given.unwrap_or_default();
        let given = &given[..given.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
        let zeros = llvm::Type::I8.array(end - done - given.len() as u64);
        members.extend([Value::bytes(given), Value::zero(&zeros)]);
        done = end + 8;
    };
    for relocation in relocations {
        bytes_until(&mut members, relocation.offset);
        let (base, indices) = (start_of(relocation), vec![Value::i64(relocation.addend)]);
        let (ty, element) = (base.ty.clone(), llvm::Type::I8);
        members.push(Value::expr(
            &ty,
            ConstantExpr::Gep { flags: Flags::NONE, element, base, indices },
        ));
    }
    bytes_until(&mut members, size);
    members.retain(|member| !matches!(member.ty, llvm::Type::Array(0, _)));
    let fields = members.iter().map(|member| member.ty.clone()).collect();
    Value::aggregate(&StructType { name: None, fields, packed: true }.into(), members)
}

fn param_type(param: &KernelParam) -> llvm::Type {
    if param.ty.is_pointer() { llvm::Type::Pointer(space::GLOBAL) } else { stored_type(param.ty) }
}

/// The kernel's parameters in LLVM, and for each of ours, which it is in and at what offset if
/// that is an aggregate.
pub(super) fn parameters(
    program: &ItemProgram,
    isa: &dyn Isa,
) -> (Vec<Parameter>, Vec<(usize, Option<u64>)>) {
    let (signature, mut declared, mut places) = (&program.signature, Vec::new(), Vec::new());
    let mut aggregates = signature.aggregates.iter().peekable();
    while let Some(param) = signature.params.get(places.len()) {
        let index = declared.len();
        let Some(aggregate) = aggregates.next_if(|next| next.members.start == places.len()) else {
            let is_count = program.known.counts.contains(&places.len());
            let range =
                is_count.then(|| Attribute::Range(param_type(param), 0..COUNT_LIMIT as i64));
            let attributes =
                param.pointee_align.map(Attribute::Align).into_iter().chain(range).collect();
            declared.push(Parameter { ty: param_type(param), attributes });
            places.push((index, None));
            continue;
        };
        let mut parameter = isa.aggregate(llvm::Type::I8.array(aggregate.size));
        parameter.attributes.push(Attribute::Align(aggregate.align));
        declared.push(parameter);
        let members = &signature.params[aggregate.members.clone()];
        places.extend(members.iter().map(|member| (index, Some(member.offset - aggregate.offset))));
    }
    (declared, places)
}

pub(super) fn argument(
    b: &mut FunctionBuilder,
    param: &KernelParam,
    (index, offset): (usize, Option<u64>),
) -> Value {
    let mut stored = b.parameter(index);
    if let Some(offset) = offset {
        let address = b.gep(&llvm::Type::I8, &stored, [&Value::i64(offset as i64)]);
        b.flag(llvm::Flag::InBounds);
        stored = b.load(&param_type(param), &address, Access::aligned(1));
    }
    if param.ty.is_pointer() {
        return b.cast(CastOp::AddrSpaceCast, &stored, &llvm::Type::PTR);
    }
    b.unpack(param.ty, &stored)
}

impl Emitter<'_> {
    /// Adds a global that only this kernel uses.
    fn add_own(&mut self, make: impl FnOnce(String) -> Global) -> Value {
        let module = self.b.module();
        let global = make(format!("{OURS}_{}", module.globals().len()));
        generic(module.add_global(global))
    }

    pub fn array(&mut self, value: ssa::Value, code: Opcode) -> Value {
        let (bytes, align) = padded(self.program.function.array_layout(value));
        if code == Opcode::AllocShared {
            return self.add_own(|name| shared_array(name, (bytes, align)));
        }
        let start = self.b.alloca_in(&llvm::Type::I8.array(bytes), align, self.isa.stack_space());
        self.b.convert(CastOp::AddrSpaceCast, &start, &llvm::Type::PTR)
    }

    pub fn dynamic_shared(&mut self) -> Value {
        generic(declare_dynamic_shared(self.b.module(), self.program.dynamic_shared_align))
    }

    pub fn text(&mut self, text: Text) -> Value {
        let bytes = Value::bytes(&[&self.program.texts[text][..], &[0]].concat());
        self.add_own(|name| {
            let mut global = Global { constant: true, ..Global::new(name, bytes) };
            global.symbol.linkage = Linkage::Internal;
            in_space(global, space::GLOBAL, 1)
        })
    }
}
