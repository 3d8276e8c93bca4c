//! Leaves only instructions that mean the same in LLVM. Each rewrite knows its own result, and what
//! the importer makes of that, so a second trip adds nothing.
//!
//! ```text
//! y: i32 = shl x n;   =>   m: i32 = and n c31;  y: i32 = shl x m;
//! ```

use crate::analysis::Cfg;
use crate::ssa::{Cursor, Function, Inst, Kind, Rewrite, Value, as_wide_as, expand};
use brilgpu_ir::opcode::Order;
use brilgpu_ir::{Module, Op, Opcode, Target, Type};

pub(super) fn legalise(function: &mut Function, module: &Module, lacks_bf16: bool) {
    for &block in Cfg::new(function).order() {
        function.rewrite_uses(block, |function, used| match function.is_undef(used) {
            true => function.constant(function.ty(used), 0),
            false => used,
        });
    }
    expand(function, |cursor, op, value| {
        use Opcode::*;
        let Inst { args, ty, kind, .. } = cursor.function[value].clone();
        let first = args.first().map(|&arg| cursor.ty(arg));
        let replacement = match (op.code, &args[..], ty) {
            (Fence, ..) if op.order == Order::Relaxed => return Rewrite::Remove,
            (Load | Store | Atomic | AtomicCas | AtomicLoad | AtomicStore, ..) => {
                return access(cursor, op, value);
            }
            (MemCopy | MemFill, ..) => return in_bytes(cursor, op, &args),
            (Call, _, Some(ty)) if let Kind::Op(_, Target::Func(callee)) = kind => {
                let declared = module[callee].result.filter(|&own| own.space() != ty.space());
                declared.map(|own| {
                    let result = cursor.add(Inst::new(kind, Some(own), &args));
                    cursor.compute(Ptrcast, ty, &[result])
                })
            }
            (Shl | Lshr | Ashr, &[x, count], _) => shift(cursor, op.code, x, count),
            (Div | Rem, &[x, divisor], _) => divide(cursor, op.code, x, divisor),
            (Eq | Ne, &[x, y], _) if first == Some(Type::BOOL) => {
                let differ = cursor.binary(Xor, x, y);
                Some(if op.code == Ne { differ } else { cursor.with(Xor, differ, 1) })
            }
            (Char2int, &[x], _) => operands(cursor.function, x, Int2char).map(|number| number[0]),
            (Ne, &[pointer, null], _) => space_tested(cursor.function, pointer, null),
            (Or, &[low, high], _) => rejoined(cursor.function, low, high),
            (Mad, _, Some(ty)) if args.iter().all(|&arg| cursor.function.bits(arg).is_some()) => {
                Some(cursor.compute(Fma, ty, &args))
            }
            (Ptrtoint, &[pointer], Some(ty)) if ty != Type::INT => {
                Some(cursor.bits_of(pointer, ty))
            }
            (Inttoptr, &[number], Some(ty)) if first != Some(Type::INT) => {
                Some(cursor.value_of(number, ty))
            }
            (Bitcast, &[x], Some(ty)) if ty.is_float() && cursor.ty(x).is_float() => {
                let bits = cursor.bits_of(x, as_wide_as(ty));
                Some(cursor.value_of(bits, ty))
            }
            (Fpext, &[x], Some(ty)) if lacks_bf16 && first == Some(Type::BF16) => {
                let bits = cursor.bits_of(x, Type::I32);
                let raised = cursor.with(Shl, bits, 16);
                let single = cursor.value_of(raised, Type::F32);
                Some(if ty == Type::F32 { single } else { cursor.compute(Fpext, ty, &[single]) })
            }
            (SubgroupShuffle, &[x, ref rest @ ..], Some(ty))
                if !is_number(ty) || lacks_bf16 && ty == Type::BF16 =>
            {
                let bits = cursor.bits_of(x, if ty.size() > 4 { Type::INT } else { Type::I32 });
                let moved = cursor.compute(op, cursor.ty(bits), &[&[bits], rest].concat());
                Some(cursor.value_of(moved, ty))
            }
            _ => None,
        };
        replacement.map_or(Rewrite::Keep, Rewrite::With)
    });
}

fn is_number(ty: Type) -> bool {
    ty.is_int() || ty.is_float()
}

/// A `bool` in memory is a byte, and an atomic compares and exchanges integers.
fn access(cursor: &mut Cursor, op: Op, value: Value) -> Rewrite {
    let Inst { mut args, ty: result, kind, .. } = cursor.function[value].clone();
    let element = cursor.ty(args[0]).pointee().expect("an address is a pointer");
    let stays = match op.code {
        Opcode::Load | Opcode::Store => is_number(element) || element.is_pointer(),
        Opcode::AtomicCas => element.is_int(),
        _ => is_number(element),
    };
    if stays {
        return Rewrite::Keep;
    }
    let stored = as_wide_as(element);
    args[0] = cursor.pointing_at(args[0], stored);
    args[1..].iter_mut().for_each(|arg| *arg = cursor.bits_of(*arg, stored));
    let found = cursor.add(Inst::new(kind, result.map(|_| stored), &args));
    result.map(|ty| cursor.value_of(found, ty)).into()
}

/// The library has stood in for any `mem.fill` that is not of bytes.
fn in_bytes(cursor: &mut Cursor, op: Op, args: &[Value]) -> Rewrite {
    let size = cursor.ty(args[0]).pointee().expect("an address is a pointer").size();
    if cursor.function.signed(args[2]).is_none_or(|count| count > 0) {
        let count = cursor.resize(Opcode::Sext, args[2], Type::INT);
        let (bytes, to) =
            (cursor.with(Opcode::Mul, count, size), cursor.pointing_at(args[0], Type::I8));
        let from = if op.code == Opcode::MemCopy {
            cursor.pointing_at(args[1], Type::I8)
        } else {
            args[1]
        };
        cursor.effect(Op { align: op.align.or(Some(size as u16)), ..op }, &[to, from, bytes]);
    }
    Rewrite::Remove
}

fn operands(function: &Function, value: Value, code: Opcode) -> Option<&[Value]> {
    function[value].is(code).then(|| &function[value].args[..])
}

fn shift(cursor: &mut Cursor, code: Opcode, x: Value, count: Value) -> Option<Value> {
    let (function, width) = (&*cursor.function, u64::from(cursor.ty(x).bits()));
    let bound = operands(function, count, Opcode::And).map_or(count, |masked| masked[1]);
    if function.bits(bound).is_some_and(|most| most < width) {
        return None;
    }
    let count = cursor.with(Opcode::And, count, width - 1);
    Some(cursor.binary(code, x, count))
}

/// LLVM leaves `MIN / -1` undefined.
fn divide(cursor: &mut Cursor, code: Opcode, x: Value, divisor: Value) -> Option<Value> {
    let (function, ty) = (&*cursor.function, cursor.ty(x));
    let is_guarded = || {
        let &[test, one, original] = operands(function, divisor, Opcode::Select)? else {
            return None;
        };
        let &[tested, minus_one] = operands(function, test, Opcode::Eq)? else { return None };
        Some(tested == original && function.signed(minus_one)? == -1 && function.bits(one)? == 1)
    };
    if function.signed(divisor).map_or(is_guarded() == Some(true), |known| known != -1) {
        return None;
    }
    let ([zero, one], negates) =
        ([0, 1].map(|bits| cursor.constant(ty, bits)), cursor.test(Opcode::Eq, divisor, u64::MAX));
    let safe = cursor.compute(Opcode::Select, ty, &[negates, one, divisor]);
    let answer = cursor.binary(code, x, safe);
    if code == Opcode::Rem {
        return Some(answer);
    }
    let negated = cursor.binary(Opcode::Sub, zero, x);
    Some(cursor.compute(Opcode::Select, ty, &[negates, negated, answer]))
}

fn without_casts(function: &Function, mut pointer: Value) -> Value {
    while let Some(&[source]) = operands(function, pointer, Opcode::Ptrcast) {
        pointer = source;
    }
    pointer
}

/// The `in_space` of `to_global(p) != null`.
fn space_tested(function: &Function, pointer: Value, null: Value) -> Option<Value> {
    let &[test, chosen, other] =
        operands(function, without_casts(function, pointer), Opcode::Select)?
    else {
        return None;
    };
    let &[tested] = operands(function, test, Opcode::InSpace)? else { return None };
    let are_null = [null, other].iter().all(|&value| function.bits(value) == Some(0));
    (are_null && without_casts(function, tested) == without_casts(function, chosen)).then_some(test)
}

/// The `int` that a ballot's two words were cut from.
fn rejoined(function: &Function, low: Value, high: Value) -> Option<Value> {
    let word_of = |value| {
        let word = *operands(function, value, Opcode::Zext)?.first()?;
        operands(function, word, Opcode::Trunc)?
            .first()
            .copied()
            .filter(|_| function.ty(word) == Type::I32)
    };
    let moved = |value, code| match operands(function, value, code)? {
        &[x, count] if function.bits(count) == Some(32) => Some(x),
        _ => None,
    };
    let whole = moved(word_of(moved(high, Opcode::Shl)?)?, Opcode::Lshr)?;
    (word_of(low)? == whole).then_some(whole)
}
