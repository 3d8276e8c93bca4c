//! Turns global variables into data.

use super::constant::{self, Address, Image};
use super::layout::{Part, byte_pointer};
use super::target::Target;
use super::{Refusable, bits, unsupported};
use crate::storage::{aligned, check_storage};
use brilgpu_builtins::foreign::{self, Builtin};
use brilgpu_ir::build::{Builder, Operand, ProgramBuilder};
use brilgpu_ir::{Opcode, Space, Type};
use brilgpu_llvm::read::{self, Linkage, Module, Value};

/// What a global's name stands for.
pub(super) enum Global {
    Data { ty: Type, image: Image },
    DynamicShared,
    Builtin(Builtin),
    Refused(String),
}

/// Sorts the module's globals, and writes those that are data.
pub(super) fn define(
    module: &Module,
    target: Target,
    names: &[String],
    program: &mut ProgramBuilder,
) -> Vec<Global> {
    let sort = |global| classify(global, target).unwrap_or_else(Global::Refused);
    let mut globals: Vec<Global> = module.globals.iter().map(sort).collect();
    refuse_bad_addresses(&mut globals);
    for ((source, global), name) in module.globals.iter().zip(&globals).zip(names) {
        let &Global::Data { ty, ref image } = global else { continue };
        let mut b = program.function(name, Some(ty), None);
        let element = ty.pointee().unwrap_or(Type::I8);
        let mut values =
            vec![b.constant(Type::INT, source.ty.size.div_ceil(element.size()).max(1))];
        values.extend(initial_values(&mut b, image, element, &globals, names));
        // Equal copies of a weak constant cannot be told apart, and would clash.
        if source.linkage == Linkage::Local || (source.linkage == Linkage::Weak && source.constant)
        {
            b.effect(Opcode::Internal, []);
        }
        b.effect(aligned(Opcode::Data, element, source.align.max(element.size())), &values);
        b.finish();
    }
    globals
}

fn classify(global: &read::Global, target: Target) -> Refusable<Global> {
    let name = &global.name;
    if name.starts_with("llvm.") || name.starts_with("__hip_cuid_") {
        return Err(unsupported(format!("using the compiler's own `{name}`")));
    }
    let Some(initial) = &global.initial else {
        if let Some(builtin) = foreign::recognise_variable(name, &target.shape(&global.ty)) {
            return Ok(Global::Builtin(builtin));
        }
        return match target.space(global.address_space)? {
            Space::Shared => Ok(Global::DynamicShared),
            _ => Err(unsupported(format!("`{name}`, a variable that this file does not define,"))),
        };
    };
    check_storage(global.ty.size, global.align)?;
    let image = Image::of(initial)?;
    let space = match target.space(global.address_space)? {
        Space::Private => return Err(unsupported(format!("`{name}`, a private global,"))),
        Space::Shared if !image.bytes.is_empty() => {
            return Err(unsupported(format!("an initialiser for the shared `{name}`")));
        }
        // AMD's constant memory is part of global memory, and LLVM's optimiser relies on that.
        Space::Constant
            if matches!(target, Target::Amdgcn(_)) && global.linkage == Linkage::Local =>
        {
            Space::Global
        }
        Space::Generic => Space::Global,
        space => space,
    };
    let element = Some(target.element(&global.ty));
    let element = element.filter(|element| !element.is_pointer() && image.relocations.is_empty());
    Ok(Global::Data { ty: element.unwrap_or(Type::I8).pointer(space), image })
}

/// Refuses data that holds, however indirectly, an address that data cannot.
fn refuse_bad_addresses(globals: &mut [Global]) {
    let mut holders = vec![Vec::new(); globals.len()];
    for (holder, global) in globals.iter().enumerate() {
        if let Global::Data { image, .. } = global {
            let held = image.relocations.iter().filter_map(|(_, address)| address.global);
            held.for_each(|held| holders[held].push(holder));
        }
    }
    let mut pending: Vec<usize> = (0..globals.len()).collect();
    while let Some(held) = pending.pop() {
        let why = match &globals[held] {
            Global::Data { ty, .. } if ty.space() != Some(Space::Shared) => continue,
            Global::Refused(why) => why.clone(),
            _ => unsupported("the address of shared memory or of a builtin in an initialiser"),
        };
        for holder in std::mem::take(&mut holders[held]) {
            globals[holder] = Global::Refused(why.clone());
            pending.push(holder);
        }
    }
}

fn initial_values(
    b: &mut Builder,
    image: &Image,
    element: Type,
    globals: &[Global],
    names: &[String],
) -> Vec<Operand> {
    let mut relocations = image.relocations.iter().peekable();
    let (mut values, mut offset) = (Vec::new(), 0);
    while offset < image.bytes.len() as u64 {
        let value = if let Some(&(_, address)) = relocations.next_if(|&&(at, _)| at == offset)
            && let Address { global: Some(index), offset: addend } = address
            && let Global::Data { ty, .. } = globals[index]
        {
            let (start, addend) = (b.address(&names[index], ty), b.constant(Type::INT, addend));
            let start = b.reinterpret(&start, byte_pointer(Space::Generic));
            b.element(&start, Type::I8, &addend)
        } else {
            b.constant(element, bits::read(&image.bytes, Part::whole(element, offset * 8)))
        };
        offset += value.ty.size();
        values.push(value);
    }
    values
}

/// The text that a constant pointer points at, if nothing can change it.
pub(super) fn text_at(pointer: &Value, module: &Module, globals: &[Global]) -> Option<Vec<u8>> {
    let Address { global, offset } = constant::address(pointer).ok()?;
    let (source, Global::Data { image, .. }) = (&module.globals[global?], &globals[global?]) else {
        return None;
    };
    if !source.constant || !image.relocations.is_empty() {
        return None;
    }
    let rest = image.bytes.get(offset as usize..).unwrap_or_default();
    let text: Vec<u8> = rest.iter().copied().take_while(|&byte| byte != 0).collect();
    (offset.saturating_add(text.len() as u64) < source.ty.size).then_some(text)
}

/// The initialiser of the constant that `pointer` starts, if that cannot be data. Clang moves a
/// local array's initialiser to such a constant, even one with the addresses of shared arrays.
pub(super) fn refused_constant<'m>(
    pointer: &Value,
    module: &'m Module,
    globals: &[Global],
) -> Option<&'m Value> {
    let Address { global, offset } = constant::address(pointer).ok()?;
    let (source, is_refused) =
        (&module.globals[global?], matches!(globals[global?], Global::Refused(_)));
    source.initial.as_ref().filter(|_| offset == 0 && source.constant && is_refused)
}
