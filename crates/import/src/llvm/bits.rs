//! Cuts the same bits into other parts. Bitcasts, extensions, wide shifts and accesses of odd
//! widths are all this.

use super::layout::{Part, container};
use super::{Refusable, unsupported};
use brilgpu_ir::build::{Builder, Operand};
use brilgpu_ir::{Opcode, Space, Type};

/// Gives the `wanted` parts of the bits that `values` hold as `given`. Bits that nothing gives are
/// zero. Both lists are in order of position.
pub(super) fn regroup(
    b: &mut Builder,
    given: &[Part],
    values: &[Operand],
    wanted: &[Part],
) -> Vec<Operand> {
    let make = |&part: &Part| {
        let first = given.partition_point(|source| source.end() <= part.at);
        if given.get(first) == Some(&part) {
            return values[first].clone();
        }
        let sources = given[first..].iter().zip(&values[first..]);
        assemble(b, sources.take_while(|(source, _)| source.at < part.end()), part)
    };
    wanted.iter().map(make).collect()
}

/// [`regroup`], where a wanted part may be a pointer.
pub(super) fn regroup_any(
    b: &mut Builder,
    given: &[Part],
    values: &[Operand],
    wanted: &[Part],
) -> Refusable<Vec<Operand>> {
    wanted.iter().try_for_each(|&part| check_pointer_width(part))?;
    Ok(regroup(b, given, values, wanted))
}

/// AMD's private pointers have 32 bits, and only our shared pointers can be made from so few.
pub(super) fn check_pointer_width(part: Part) -> Refusable<()> {
    if part.width < 64 && part.ty.space().is_some_and(|space| space != Space::Shared) {
        return Err(unsupported("a 32-bit private pointer kept in memory or in an integer"));
    }
    Ok(())
}

fn assemble<'a>(
    b: &mut Builder,
    sources: impl Iterator<Item = (&'a Part, &'a Operand)>,
    part: Part,
) -> Operand {
    let integer = container(part.ty.bits());
    let (mut whole, mut overhangs) = (None, false);
    for (source, value) in sources {
        let mut piece = b.reinterpret(value, container(source.width.max(width_in(value))));
        if source.at < part.at {
            piece = b.with(Opcode::Lshr, &piece, (part.at - source.at) as i64);
        }
        piece = b.resize(&piece, integer, false);
        if source.at > part.at {
            piece = b.with(Opcode::Shl, &piece, (source.at - part.at) as i64);
        }
        overhangs = source.end() > part.end();
        whole = Some(match whole {
            Some(lower) => b.op(Opcode::Or, [&lower, &piece]),
            None => piece,
        });
    }
    let whole = whole.unwrap_or_else(|| b.constant(integer, 0));
    let whole = if overhangs { mask(b, &whole, part.width) } else { whole };
    b.reinterpret(&whole, part.ty)
}

/// The bits that a variable has. A pointer has only as many as its part says.
fn width_in(value: &Operand) -> u32 {
    if value.ty.is_pointer() { 0 } else { value.ty.bits() }
}

/// Clears the bits from `width` up.
pub(super) fn mask(b: &mut Builder, value: &Operand, width: u32) -> Operand {
    if width >= value.ty.bits() {
        return value.clone();
    }
    b.with(Opcode::And, value, (u64::MAX >> (64 - width)) as i64)
}

/// Copies bit `width - 1` into the bits above it.
pub(super) fn spread_sign(b: &mut Builder, value: &Operand, width: u32) -> Operand {
    let spare = i64::from(value.ty.bits() - width);
    if spare == 0 {
        return value.clone();
    }
    let raised = b.with(Opcode::Shl, value, spare);
    b.with(Opcode::Ashr, &raised, spare)
}

/// A part of a constant, from the constant's bytes.
pub(super) fn read(bytes: &[u8], part: Part) -> u64 {
    let own = bytes.iter().skip(part.offset() as usize).take(9);
    let window = own.rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte));
    (window >> (part.at % 8)) as u64 & u64::MAX >> (64 - part.width)
}

/// A value as exactly this type, from which it may differ in a pointer's element or space.
pub(super) fn fit(b: &mut Builder, value: &Operand, ty: Type) -> Refusable<Operand> {
    if let Some((from, to)) = value.ty.space().zip(ty.space())
        && value.bits.is_none()
        && from != to
        && ![from, to].contains(&Space::Generic)
        && ![from, to].iter().all(|space| matches!(space, Space::Global | Space::Constant))
    {
        let (from, to) = (from.pointer_name(), to.pointer_name());
        return Err(unsupported(format!("turning a `{from}` into a `{to}`")));
    }
    Ok(b.reinterpret(value, ty))
}
