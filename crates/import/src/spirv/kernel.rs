//! An entry point, as a kernel that calls its function. A function may serve several, or be called.

use super::binary::Id;
use super::symbols::{Parts, Translator};
use super::{Refusable, unsupported};
use crate::llvm::{PADDING, REFUSAL};
use brilgpu_llvm::{
    Attachment, Attribute, CallingConvention, Function, FunctionBuilder, Metadata, MetadataKind,
    SimpleAttribute, Symbol, Type, Value,
};
use spirv::ExecutionMode;

pub(super) fn write(t: &mut Translator, name: &str, parts: &Parts) -> Refusable<()> {
    let heading = t.defined.heading;
    let mut kernel = Function {
        symbol: Symbol::new(name),
        convention: CallingConvention::SpirKernel,
        attributes: Vec::new(),
        ..parts.declaration.clone()
    };
    let (mut names, mut types, mut padding) = (Vec::new(), Vec::new(), Vec::new());
    for (index, (&[ty, id], parameter)) in
        parts.params.iter().zip(&mut kernel.parameters).enumerate()
    {
        let (decorations, pointee) = (heading.decorations(id), t.defined.pointee(ty).ok());
        match &pointee {
            Some(copied) if decorations.is_by_value => {
                padding.extend(
                    copied.padding.iter().map(|[start, end]| format!("{index}:{start}:{end}")),
                );
            }
            Some(_) if decorations.is_restrict => {
                parameter.attributes.push(SimpleAttribute::NoAlias.into())
            }
            _ => {}
        }
        let pointee = pointee.filter(|_| !decorations.is_by_value);
        let source = pointee.and_then(|pointee| opencl_name(&pointee.llvm)).map(|name| name + "*");
        types.push(Metadata::from(source.unwrap_or_default().as_str()));
        names.push(Metadata::from(heading.names.get(&id).map_or("", String::as_str)));
    }
    kernel.attributes.push(Attribute::text(PADDING, padding.join(",")));

    let mut described = vec![("kernel_arg_name", names), ("kernel_arg_base_type", types)];
    match requirements(t, parts.id) {
        Ok(required) => described.extend(required),
        Err(why) => kernel.attributes.push(Attribute::text(REFUSAL, why)),
    }
    for (kind, words) in described {
        let (kind, node) = (MetadataKind::Other(kind.into()), t.output.node(words));
        kernel.attachments.push(Attachment { kind, node });
    }

    let place = super::function::first_line(&t.defined, parts);
    let scope = t.debug.as_mut().map(|debug| debug.describe(&mut t.output, &mut kernel, place));
    let mut b = FunctionBuilder::new(&mut t.output, kernel);
    let args: Vec<Value> = (0..parts.params.len()).map(|index| b.parameter(index)).collect();
    b.locate(t.debug.as_mut().zip(scope), place);
    b.call(&parts.declaration.callee(), &args);
    b.ret_void();
    b.finish();
    Ok(())
}

fn requirements(t: &Translator, function: Id) -> Refusable<Vec<(&'static str, Vec<Metadata>)>> {
    use ExecutionMode::*;
    let mut required = Vec::new();
    for &(mode, it) in t.defined.heading.modes.get(&function).into_iter().flatten() {
        let literals = || it.rest.iter().map(|&word| u64::from(word)).collect();
        let (kind, sizes): (_, Vec<u64>) = match mode {
            LocalSize => ("reqd_work_group_size", literals()),
            LocalSizeId => {
                let sizes = it.rest.iter().map(|&id| t.defined.number(id));
                ("reqd_work_group_size", sizes.collect::<Refusable<_>>()?)
            }
            SubgroupSize => ("intel_reqd_sub_group_size", literals()),
            Initializer
            | Finalizer
            | DenormFlushToZero
            | RoundingModeRTZ
            | RoundingModeRTPINTEL
            | RoundingModeRTNINTEL
            | FloatingPointModeALTINTEL
            | SubgroupsPerWorkgroup
            | SubgroupsPerWorkgroupId => {
                return Err(unsupported(format!("the execution mode `{mode:?}`")));
            }
            _ => continue,
        };
        required
            .push((kind, sizes.into_iter().map(|size| Value::i64(size as i64).into()).collect()));
    }
    Ok(required)
}

/// A kernel's integers have no sign in SPIR-V.
fn opencl_name(ty: &Type) -> Option<String> {
    let scalar = match *ty.scalar() {
        Type::I8 => "char",
        Type::I16 => "short",
        Type::I32 => "int",
        Type::I64 => "long",
        Type::F16 => "half",
        Type::F32 => "float",
        Type::F64 => "double",
        _ => return None,
    };
    Some(ty.lanes().map_or(scalar.to_owned(), |lanes| format!("{scalar}{lanes}")))
}
