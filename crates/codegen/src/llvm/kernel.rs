//! A kernel's heading: its parameters as `clSetKernelArg` passes them, and SPIR's metadata.

use super::{Spelling, llvm_type, stored_type};
use brilgpu_builtins::foreign::{address_space, opencl_type};
use brilgpu_ir::{Aggregate, AggregateKind, Function, Kernel, KernelParam, Space, Type};
use brilgpu_llvm::{
    self as llvm, Access, Attachment, Attribute, CallingConvention, FunctionBuilder, IntPredicate,
    Metadata, MetadataKind, Parameter, StructType, Value,
};

/// Where one of our parameters is among LLVM's.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Whole(usize),
    Lane(usize, usize),
    /// At this offset in a struct of this alignment.
    Member(usize, u64, u64),
}

/// A pointer that a launch passes is to device memory, unless it says otherwise.
fn passed(param: &KernelParam) -> Type {
    if param.ty.space() == Some(Space::Generic) {
        param.ty.in_space(Space::Global)
    } else {
        param.ty
    }
}

/// Makes `declared` a kernel with these parameters.
pub(super) fn describe(
    output: &mut llvm::Module,
    declared: &mut llvm::Function,
    (source, signature): (&Function, &Kernel),
    spelling: Spelling,
) -> Vec<Place> {
    let (mut places, mut padding) = (Vec::new(), Vec::new());
    let mut columns: [Vec<Metadata>; 6] = Default::default();
    declared.parameters.clear();
    for (members, aggregate) in signature.arguments() {
        let (index, first) = (declared.parameters.len(), &signature.params[members.start]);
        let (mut attributes, mut type_name) = (Vec::new(), opencl_type(first.ty));
        let ty = match aggregate {
            None => {
                places.push(Place::Whole(index));
                attributes.extend(first.pointee_align.map(Attribute::Align));
                let as_passed =
                    if spelling == Spelling::Canonical { llvm_type } else { stored_type };
                as_passed(passed(first), spelling)
            }
            Some(whole) if whole.kind == AggregateKind::Vector => {
                places.extend((0..members.len()).map(|lane| Place::Lane(index, lane)));
                type_name += &members.len().to_string();
                llvm_type(first.ty, spelling).vector(members.len() as u32)
            }
            Some(whole) => {
                let offsets =
                    signature.params[members.clone()].iter().map(|it| it.offset - whole.offset);
                places.extend(offsets.map(|offset| Place::Member(index, offset, whole.align)));
                let ty = structure(signature, whole, spelling, |start, end| {
                    padding.push(format!("{index}:{start}:{end}"))
                });
                (attributes, type_name) =
                    (vec![Attribute::ByVal(ty), Attribute::Align(whole.align)], "struct".into());
                llvm::Type::PTR
            }
        };
        declared.parameters.push(Parameter { ty, attributes });

        let space = passed(first).space().filter(|_| aggregate.is_none()).map_or(0, address_space);
        let name = source.argument_name(members.start).map_or(format!("hidden{index}"), identifier);
        let qualifier = if first.restrict && aggregate.is_none() { "restrict" } else { "" };
        let written = first.source_type.as_deref().unwrap_or(&type_name);
        let row = [
            Value::i32(space as i32).into(),
            "none".into(),
            written.into(),
            type_name.as_str().into(),
            qualifier.into(),
            name.as_str().into(),
        ];
        columns.iter_mut().zip(row).for_each(|(column, cell)| column.push(cell));
    }
    declared.convention = CallingConvention::SpirKernel;
    declared.attributes.extend(
        (!padding.is_empty()).then(|| Attribute::text("brilgpu-padding", padding.join(","))),
    );

    let headings = ["addr_space", "access_qual", "type", "base_type", "type_qual", "name"];
    let arguments =
        headings.map(|heading| format!("kernel_arg_{heading}")).into_iter().zip(columns);
    let sizes = [
        ("reqd_work_group_size", signature.group_size.map(Vec::from)),
        ("max_linear_work_group_size", signature.group_limit.map(|most| vec![most])),
        ("intel_reqd_sub_group_size", signature.subgroup_size.map(|lanes| vec![lanes])),
    ];
    let word = |size: u64| Value::i32(i32::try_from(size).unwrap_or(i32::MAX)).into();
    let sizes = sizes.into_iter().filter_map(|(kind, sizes)| {
        Some((kind.to_owned(), sizes?.into_iter().map(word).collect()))
    });
    for (kind, words) in arguments.chain(sizes) {
        declared
            .attachments
            .push(Attachment { kind: MetadataKind::Other(kind.into()), node: output.node(words) });
    }
    places
}

fn identifier(name: &str) -> String {
    let own = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    if own.starts_with(|c: char| !c.is_ascii_digit()) { own } else { format!("_{own}") }
}

/// Padding is spelled out, and reported, only where LLVM's own layout would not give it.
fn structure(
    signature: &Kernel,
    whole: &Aggregate,
    spelling: Spelling,
    mut note_padding: impl FnMut(u64, u64),
) -> llvm::Type {
    let members = &signature.params[whole.members.clone()];
    let natural_align = members.iter().map(|member| member.ty.size()).max().unwrap_or(1);
    let packed = whole.align < natural_align;
    let (mut fields, mut end) = (Vec::new(), 0);
    let mut pad = |fields: &mut Vec<_>, end: u64, align: u64, until: u64| {
        if end.next_multiple_of(if packed { 1 } else { align }) != until {
            fields.push(llvm::Type::I8.array(until - end));
            note_padding(end, until);
        }
    };
    for member in members {
        let offset = member.offset - whole.offset;
        pad(&mut fields, end, member.ty.size(), offset);
        fields.push(stored_type(passed(member), spelling));
        end = offset + member.ty.size();
    }
    pad(&mut fields, end, natural_align, whole.size);
    StructType { name: None, fields, packed }.into()
}

pub(super) fn argument(
    b: &mut FunctionBuilder,
    param: &KernelParam,
    place: Place,
    spelling: Spelling,
) -> Value {
    let value = match place {
        Place::Whole(index) => b.parameter(index),
        Place::Lane(index, lane) => {
            b.extract_element(&b.parameter(index), &Value::i32(lane as i32))
        }
        Place::Member(index, offset, align) => {
            let address = b.gep(&llvm::Type::I8, &b.parameter(index), [&Value::i64(offset as i64)]);
            let align = 1 << (align | offset).trailing_zeros();
            b.load(&stored_type(passed(param), spelling), &address, Access::aligned(align))
        }
    };
    let is_byte = param.ty == Type::BOOL && value.ty != llvm::Type::I1;
    if is_byte { b.icmp(IntPredicate::Ne, &value, &Value::int(&value.ty, 0)) } else { value }
}
