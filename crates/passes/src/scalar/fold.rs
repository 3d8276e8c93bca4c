//! Constant folding and algebraic identities, in one walk that skips the edges it has ruled out.
//!
//! ```text
//! n: int = mul c4 c8;  t: bool = lt c0 n;  br t .a .b;   =>   jmp .a;
//! ```
//!
//! Floats are folded only when every operand is constant: `x * 0` and `x + 0` are not identities.

use crate::analysis::Cfg;
use crate::ssa::{Block, Exit, Function, Kind, Substitution, Value};
use brilgpu_ir::eval::eval;
use brilgpu_ir::{Op, Opcode, Space, Target, Type};
use cranelift_entity::EntitySet;

/// Returns whether anything changed.
pub(super) fn fold(function: &mut Function) -> bool {
    let cfg = Cfg::new(function);
    let (mut replaced, mut dead) = (Substitution::default(), EntitySet::new());
    let mut changed = false;
    for &block in cfg.order() {
        let enters = |&from: &Block| {
            !dead.contains(from)
                && !cfg.dominates(block, from)
                && function.successors(from).any(|to| to == block)
        };
        if block != function.entry && !cfg.predecessors(block).iter().any(enters) {
            dead.insert(block);
            continue;
        }
        for (index, value) in function.definitions(block).enumerate().collect::<Vec<_>>() {
            replaced.update(function, value);
            let simpler = if function[value].kind == Kind::BlockParam {
                let live =
                    cfg.incoming(function, block, index).filter(|&(from, _)| !dead.contains(from));
                let args = live
                    .map(|(_, arg)| replaced.resolve(arg))
                    .filter(|&arg| arg != value)
                    .collect();
                only_argument(function, value, args)
            } else {
                changed |= canonicalise(function, value).is_some();
                simplify(function, value)
            };
            changed |= simpler.map(|simpler| replaced.replace(value, simpler)).is_some();
        }
        function[block].exit.uses_mut().for_each(|used| *used = replaced.resolve(*used));
        if let Some(exit) = simpler_exit(function, &function[block].exit) {
            function[block].exit = exit;
            changed = true;
        }
    }
    replaced.apply(function, cfg.order());
    changed
}

fn only_argument(function: &mut Function, param: Value, args: Vec<Value>) -> Option<Value> {
    let Some(&first) = args.iter().find(|&&arg| !function.is_undef(arg)) else {
        return Some(function.undef(function.ty(param)));
    };
    // Any other value may not be available on the path that brings an undefined one.
    let agrees =
        |&arg: &Value| arg == first || (function.is_undef(arg) && function[first].floats());
    args.iter().all(agrees).then_some(first)
}

fn simpler_exit(function: &Function, exit: &Exit) -> Option<Exit> {
    let Exit::Branch(condition, [yes, no]) = exit else { return None };
    let inst = &function[*condition];
    match inst.kind {
        Kind::Const(0) | Kind::Undef => Some(Exit::Jump(no.clone())),
        Kind::Const(_) => Some(Exit::Jump(yes.clone())),
        _ if yes == no => Some(Exit::Jump(yes.clone())),
        _ if inst.is(Opcode::Not) => Some(Exit::Branch(inst.args[0], [no.clone(), yes.clone()])),
        _ => None,
    }
}

/// Rewrites an instruction in place into the form that other passes look for.
fn canonicalise(function: &mut Function, value: Value) -> Option<()> {
    use Opcode::*;
    if function[value].mask.is_some_and(|mask| function.bits(mask) == Some(1)) {
        function[value].mask = None;
    }
    let (code, ty, args) =
        (function[value].opcode()?, function[value].ty?, function[value].args.clone());
    let bits = |index: usize| function.bits(args[index]);
    let (code, args): (Opcode, &[Value]) = match code {
        Add | Mul | And | Or | Xor | Eq | Ne if bits(0).is_some() && bits(1).is_none() => {
            (code, &[args[1], args[0]])
        }
        Select if ty == Type::BOOL && bits(2) == Some(0) => (And, &[args[0], args[1]]),
        Select if ty == Type::BOOL && bits(1) == Some(1) => (Or, &[args[0], args[2]]),
        Udiv if bits(1)?.is_power_of_two() => {
            (Lshr, &[args[0], function.constant(ty, bits(1)?.ilog2().into())])
        }
        Urem if bits(1)?.is_power_of_two() => {
            (And, &[args[0], function.constant(ty, bits(1)? - 1)])
        }
        Ptrcast if function[args[0]].is(Ptrcast) => (Ptrcast, &[function[args[0]].args[0]]),
        // Where the type tells the space, all that is left to ask is whether the pointer is null.
        InSpace => match function.ty(args[0]).space()? {
            Space::Generic if bits(0).is_none() => return None,
            space if space.counts_as(function[value].op()?.space()) => {
                (Ne, &[args[0], function.constant(function.ty(args[0]), 0)])
            }
            _ => (Ne, &[args[0], args[0]]),
        },
        _ => return None,
    };
    function[value].kind = Kind::Op(code.into(), Target::None);
    function[value].args = args.into();
    Some(())
}

/// A value that is already there and equals this one.
fn simplify(function: &mut Function, value: Value) -> Option<Value> {
    let inst = &function[value];
    let (ty, args) = (inst.ty.filter(|_| inst.is_arithmetic())?, inst.args.clone());
    let Some(op) = inst.op() else {
        // What holds in any lane, or in every one, is constant if the condition is.
        return args.first().copied().filter(|&condition| function[condition].floats());
    };
    match evaluate(function, op, ty, &args) {
        Some(bits) => Some(function.constant(ty, bits)),
        None => identity(function, op.code, ty, &args),
    }
}

fn evaluate(function: &Function, op: Op, ty: Type, args: &[Value]) -> Option<u64> {
    // Whether it rounds once or twice is the device's choice, which every variant must follow.
    if op.code == Opcode::Mad {
        return None;
    }
    let mut bits = [0; 3];
    for (slot, &arg) in bits.iter_mut().zip(args) {
        *slot = function.bits(arg)?;
    }
    let operand = args.last().map_or(ty, |&arg| function.ty(arg));
    // Each device has its own addresses, so null is the only constant pointer.
    eval(op, operand.repr(), ty.repr(), bits).ok().filter(|&bits| bits == 0 || !ty.is_pointer())
}

fn identity(function: &mut Function, code: Opcode, ty: Type, args: &[Value]) -> Option<Value> {
    use Opcode::*;
    let (&first, &last) = (args.first()?, args.last()?);
    let constant = function.bits(last);
    let ones = Some(ty.repr().wrap(u64::MAX));
    let inner = |wanted: Opcode| function[first].is(wanted).then(|| function[first].args[0]);
    Some(match code {
        Add | Sub | Or | Xor | Shl | Lshr | Ashr | Ptradd if constant == Some(0) => first,
        Mul | Div if constant == Some(1) => first,
        Mul | And if constant == Some(0) => last,
        And if constant == ones => first,
        Or if constant == ones => last,
        And | Or | Smin | Smax | Umin | Umax if first == last => first,
        Sub | Xor | Ne | Lt | Gt | Ult | Ugt if first == last => function.constant(ty, 0),
        Eq | Le | Ge | Ule | Uge if first == last => function.boolean(true),
        Eq | Ne if constant == Some(0) && matches!(function[first].kind, Kind::Array(..)) => {
            function.boolean(code == Ne)
        }
        Flt if super::ranges::is_always_less(function, first, last) => function.boolean(true),
        Not => inner(Not)?,
        Trunc => inner(Sext).or(inner(Zext)).filter(|&source| function.ty(source) == ty)?,
        Bitcast | Ptrcast if ty.accepts(function.ty(first)) => first,
        Bitcast => inner(Bitcast).filter(|&source| function.ty(source) == ty)?,
        Select if function.bits(first) == Some(0) || function.is_undef(args[1]) => last,
        Select if function.bits(first).is_some() || function.is_undef(last) || args[1] == last => {
            args[1]
        }
        _ => return None,
    })
}
