//! As an integer, a shared address must fit 32 bits, and 0 is null. On a GPU it may be 0, and
//! under OpenCL it may have 64 bits. So it is counted from a page of the group's shared memory,
//! which is given the number [`WINDOW`].

use super::{Family, Gpu, Hidden, Interface, Launcher, Storage};
use crate::analysis::{Cfg, Origins};
use crate::ssa::{Cursor, Function, Rewrite, Value, expand};
use brilgpu_ir::{Op, Opcode, Space, Type};

/// No other memory is this low, and all of a group's shared memory is far nearer together.
const WINDOW: u64 = 1 << 28;
const MOST_SHARED_BYTES: u64 = 1 << 20;

/// Afterwards `ptrtoint` and `inttoptr` deal in whole generic addresses, and no `in_space` is left.
pub(crate) fn number_shared_addresses(
    function: &mut Function,
    storage: &Storage,
    interface: &mut Interface,
    gpu: &Gpu,
) {
    let cfg = Cfg::new(function);
    let origins = Origins::new(function, &cfg);
    let has_dynamic =
        cfg.insts(function).any(|(_, value)| function[value].is(Opcode::SharedDynamic));
    expand(function, |cursor, op, value| {
        let (pointer, operand) = match (op.code, cursor.function[value].args.first()) {
            (Opcode::Ptrtoint, Some(&pointer)) => (pointer, pointer),
            (Opcode::Inttoptr, Some(&number)) => (value, number),
            (Opcode::InSpace, Some(&pointer)) => {
                let shared = shared_extents(cursor, storage, interface, gpu, has_dynamic);
                let private = storage.extents(cursor, Space::Private);
                return Rewrite::With(is_in_space(cursor, pointer, op.space(), shared, private));
            }
            _ => return Rewrite::Keep,
        };
        let declared = cursor.ty(pointer).space().filter(|&space| space != Space::Generic);
        let space = declared.unwrap_or(origins.of(cursor.function, pointer).space);
        let mut number = cursor.bits_of(operand, Type::INT);
        if matches!(space, Space::Shared | Space::Generic) {
            let extents = shared_extents(cursor, storage, interface, gpu, has_dynamic);
            number = through_window(cursor, op, number, space, &extents);
        }
        Rewrite::With(cursor.value_of(number, cursor.ty(value)))
    });
}

fn shared_extents(
    cursor: &mut Cursor,
    storage: &Storage,
    interface: &mut Interface,
    gpu: &Gpu,
    has_dynamic: bool,
) -> Vec<(Value, Value)> {
    let mut extents = storage.extents(cursor, Space::Shared);
    // A CPU that runs OpenCL or HSAIL may keep any memory right after the shared, so sizes must be exact.
    // A GPU has a wide gap there.
    let is_exact = gpu.family == Family::OpenCl && gpu.launcher == Launcher::Runtime
        || gpu.family == Family::Hsa;
    let is_shared =
        |&index: &usize| cursor.ty(cursor.function.params[index]).space() == Some(Space::Shared);
    let own = cursor.function.params.len() - interface.hidden.len();
    let params = (0..own).filter(is_shared);
    let mut sized_at_launch: Vec<(Value, Hidden)> =
        params.map(|index| (cursor.function.params[index], Hidden::SharedBytes(index))).collect();
    if has_dynamic {
        let start = cursor.compute(Opcode::SharedDynamic, Type::I8.pointer(Space::Shared), &[]);
        sized_at_launch.push((start, Hidden::DynamicSharedBytes));
    }
    extents.extend(sized_at_launch.into_iter().map(|(start, size)| match is_exact {
        true => (start, interface.hidden(cursor.function, size)),
        false => (start, cursor.constant(Type::INT, MOST_SHARED_BYTES)),
    }));
    extents
}

/// Whatever is neither null nor in the kernel's own arrays is global.
fn is_in_space(
    cursor: &mut Cursor,
    pointer: Value,
    space: Space,
    shared: Vec<(Value, Value)>,
    private: Vec<(Value, Value)>,
) -> Value {
    let address = cursor.bits_of(pointer, Type::INT);
    match space {
        Space::Shared => cursor.is_within(address, &shared),
        Space::Private => cursor.is_within(address, &private),
        _ => {
            let is_own = cursor.is_within(address, &[shared, private].concat());
            let is_null = cursor.test(Opcode::Eq, address, 0);
            let is_other = cursor.binary(Opcode::Or, is_own, is_null);
            cursor.compute(Opcode::Not, Type::BOOL, &[is_other])
        }
    }
}

fn through_window(
    cursor: &mut Cursor,
    op: Op,
    given: Value,
    space: Space,
    extents: &[(Value, Value)],
) -> Value {
    let Some(&(anchor, _)) = extents.first() else { return given };
    let anchor = cursor.bits_of(anchor, Type::INT);
    // From a whole page, so that alignment shows in the number.
    let page = cursor.with(Opcode::And, anchor, !(u64::from(Op::MAX_ALIGN) - 1));
    let shift = cursor.with(Opcode::Sub, page, WINDOW);
    let is_inward = op.code == Opcode::Ptrtoint;
    let moved = cursor.binary(if is_inward { Opcode::Sub } else { Opcode::Add }, given, shift);
    // A pointer known to be shared may have strayed outside, and still counts from the window.
    let belongs = match space {
        Space::Shared => cursor.test(Opcode::Ne, given, 0),
        _ => cursor.is_within(if is_inward { given } else { moved }, extents),
    };
    cursor.compute(Opcode::Select, Type::INT, &[belongs, moved, given])
}
