//! Turns global, constant and shared variables into data.

use super::operands::literal;
use super::symbols::Symbols;
use super::syntax::{Arg, Linkage, Module, StateSpace, Var, Variable};
use crate::storage::{aligned, check_storage};
use crate::{Refusable, unsupported};
use brilgpu_ir::build::{Builder, Operand, ProgramBuilder};
use brilgpu_ir::{Opcode, Space, Type};
use rustc_hash::FxHashMap;

/// The zeros between a variable's initial values are written out.
const MAX_INITIALISED_ELEMENTS: u64 = 1 << 24;

/// What a variable's name stands for.
pub enum Global {
    /// With the type of its address.
    Data(Type),
    DynamicShared,
    Refused(String),
}

/// A value of an initialiser.
enum Initial {
    Bits(u64),
    Address(Var, i64),
}

impl Variable<'_> {
    pub fn is_data(&self) -> bool {
        matches!(self.space, StateSpace::Global | StateSpace::Const | StateSpace::Shared)
    }

    /// The text that it starts with, from byte `start` up to a zero.
    pub fn text(&self, start: u64) -> Option<Vec<u8>> {
        if self.ty.ok()?.bits != 8 || self.initial.is_empty() {
            return None;
        }
        let rest = &self.initial[self.initial.partition_point(|&(index, _)| index < start)..];
        let byte = |(expected, (index, value)): (u64, &(u64, Arg))| {
            literal(value, Type::I8).filter(|&byte| *index == expected && byte != 0)
        };
        Some((start..).zip(rest).map_while(byte).map(|byte| byte as u8).collect())
    }
}

pub fn define(
    module: &Module,
    symbols: &Symbols,
    program: &mut ProgramBuilder,
) -> FxHashMap<Var, Global> {
    let variables = || module.variables.iter().filter(|(_, variable)| variable.is_data());
    let (mut globals, mut images) = (FxHashMap::default(), FxHashMap::default());
    // PTX declares a name before any use of it, so what an initialiser points at is sorted first.
    for (id, variable) in variables() {
        let sorted = classify(variable, |held| match globals.get(&held) {
            _ if held == id => true,
            Some(Global::Data(ty)) => ty.space() != Some(Space::Shared),
            _ => false,
        });
        let (global, image) = sorted.unwrap_or_else(|why| (Global::Refused(why), Vec::new()));
        globals.insert(id, global);
        images.insert(id, image);
    }
    for (id, variable) in variables() {
        let (&Global::Data(ty), Ok(declared)) = (&globals[&id], variable.ty) else { continue };
        let mut b = program.function(&symbols.variables[&id], Some(ty), None);
        if variable.linkage == Linkage::Extern {
            b.effect(Opcode::Extern, []);
            b.finish();
            continue;
        }
        let element = ty.pointee().unwrap_or(Type::I8);
        let mut values = vec![b.constant(Type::INT, (variable.size() / element.size()).max(1))];
        values.extend(images[&id].iter().map(|initial| match *initial {
            Initial::Bits(bits) => b.constant(declared.whole(), bits),
            Initial::Address(held, offset) => {
                let Global::Data(ty) = globals[&held] else { unreachable!("it was checked") };
                address(&mut b, &symbols.variables[&held], ty, offset)
            }
        }));
        if !variable.is_public() || variable.space == StateSpace::Shared {
            b.effect(Opcode::Internal, []);
        }
        b.effect(aligned(Opcode::Data, element, variable.align.max(element.size())), &values);
        b.finish();
    }
    globals
}

fn address(b: &mut Builder, name: &str, ty: Type, offset: i64) -> Operand {
    let (start, offset) = (b.address(name, ty), b.int(Type::INT, offset));
    let start = b.reinterpret(&start, Type::I8.pointer(Space::Generic));
    b.element(&start, Type::I8, &offset)
}

fn classify(
    variable: &Variable,
    can_point_at: impl Fn(Var) -> bool,
) -> Refusable<(Global, Vec<Initial>)> {
    let name = variable.name;
    let ty = variable.ty.map_err(|word| unsupported(format!("`{name}`, a `.{word}`,")))?.whole();
    check_storage(variable.size(), variable.align)?;
    let space = match variable.space {
        StateSpace::Shared if variable.linkage == Linkage::Extern => {
            return match variable.elements {
                Some(0) => Ok((Global::DynamicShared, Vec::new())),
                _ => Err(unsupported(format!("`{name}`, shared memory of another file,"))),
            };
        }
        StateSpace::Shared if !variable.initial.is_empty() => {
            return Err(unsupported(format!("an initialiser for the shared `{name}`")));
        }
        StateSpace::Shared => Space::Shared,
        StateSpace::Const => Space::Constant,
        _ => Space::Global,
    };
    let image = image(variable, ty, can_point_at)
        .map_err(|what| unsupported(format!("`{name}`, whose initialiser has {what},")))?;
    let holds_addresses = image.iter().any(|value| matches!(value, Initial::Address(..)));
    Ok((Global::Data(if holds_addresses { Type::I8 } else { ty }.pointer(space)), image))
}

/// The initial values, end to end.
fn image(
    variable: &Variable,
    ty: Type,
    can_point_at: impl Fn(Var) -> bool,
) -> Refusable<Vec<Initial>> {
    let address = |arg: &Arg| match arg.split_offset() {
        (&Arg::Variable(held), offset) if can_point_at(held) => Ok(Initial::Address(held, offset)),
        (Arg::Name(name), _) => Err(format!("the address of `{name}`")),
        _ => Err("an address that data cannot hold".to_owned()),
    };
    let (mut image, mut next, mut rest) = (Vec::new(), 0, &variable.initial[..]);
    while let Some((index, value)) = rest.first() {
        if *index >= MAX_INITIALISED_ELEMENTS {
            return Err(format!("more than {MAX_INITIALISED_ELEMENTS} elements"));
        }
        image.extend((next..*index).map(|_| Initial::Bits(0)));
        let (initial, count) = match (literal(value, ty), value) {
            (Some(bits), _) => (Initial::Bits(bits), 1),
            (None, Arg::Masked(_, whole)) if ty == Type::I8 && starts_with_address_bytes(rest) => {
                (address(whole)?, 8)
            }
            (None, _) if ty == Type::INT => (address(value)?, 1),
            _ => return Err("part of an address".to_owned()),
        };
        image.push(initial);
        (next, rest) = (index + count as u64, &rest[count..]);
    }
    Ok(image)
}

/// An array of bytes spells an address as its eight bytes, each under a mask.
fn starts_with_address_bytes(values: &[(u64, Arg)]) -> bool {
    let byte_of = |place: usize| match values.get(place)? {
        (_, Arg::Masked(mask, whole)) if *mask == 0xff << (8 * place) => match whole.split_offset()
        {
            (&Arg::Variable(held), offset) => Some((Some(held), offset)),
            _ => Some((None, 0)),
        },
        _ => None,
    };
    byte_of(0).is_some() && (1..8).all(|place| byte_of(place) == byte_of(0))
}
