//! Barriers for some of a group's warps: `bar.sync` with a count, and `bar.arrive`.
//!
//! A Bril item can wait only for its whole group. So in a kernel that has these, every wait is a
//! loop. In each round all the items meet, and those whose barrier is complete go on.

use crate::ptx::syntax::{Arg, Instruction};
use crate::ptx::translator::Translator;
use brilgpu_builtins::nvidia::warp::{self, LANES};
use brilgpu_ir::Opcode::*;
use brilgpu_ir::build::{Builder, Operand};
use brilgpu_ir::opcode::{Combine, Scope, Variant};
use brilgpu_ir::{Op, Opcode, Space, Type};

/// The first words of the state have a bit for each warp that has arrived at that barrier.
const BARRIERS: i64 = 16;
/// The latest round in which some item waited at a barrier with a count.
const COUNTING: i64 = BARRIERS;
/// The latest round in which some barrier was complete.
const PROGRESS: i64 = BARRIERS + 1;

pub struct NamedBarriers {
    state: Operand,
    round: Operand,
    /// At the launch's size, each is for the whole group after all.
    are_plain: Operand,
}

impl Instruction<'_> {
    pub fn is_group_barrier(&self) -> bool {
        matches!(self.name, "bar" | "barrier") && !self.modifiers.contains(&"warp")
    }
}

/// Waits for the whole group, of which each run of `together` items is at one instruction.
pub fn meet(b: &mut Builder, together: i64) {
    let together = b.int(Type::INT, together);
    b.effect(JointBarrier, [&together]);
}

pub fn covers_group(b: &mut Builder, count: &Operand) -> Operand {
    let [x, y, z] = sizes_or_ids(b, LocalSize);
    let plane = b.op(Mul, [&x, &y]);
    let size = b.op(Mul, [&plane, &z]);
    b.op(Uge, [count, &size])
}

fn sizes_or_ids(b: &mut Builder, code: Opcode) -> [Operand; 3] {
    [0, 1, 2].map(|axis| b.op_as(Op::new(code, Variant::Axis(axis)), Type::I32, []))
}

fn in_group(op: impl Into<Op>) -> Op {
    Op { scope: Scope::Group, ..op.into() }
}

impl NamedBarriers {
    /// Writes their start, if the kernel needs them and can have them.
    pub fn start(t: &mut Translator) -> Option<Self> {
        let (source, mut least, mut is_needed) = (t.source, u64::from(u32::MAX), false);
        for instruction in t.function.instructions() {
            let callee =
                instruction.callee().and_then(|name| source.module.function_names.get(name));
            if callee.is_some_and(|&callee| source.symbols.functions[callee].may_wait) {
                return None;
            }
            let has = |word| instruction.modifiers.contains(&word);
            let count = match &instruction.args[..] {
                _ if !instruction.is_group_barrier() => continue,
                _ if has("red") => return None,
                [_, Arg::Int(count)] if has("sync") => *count,
                [_, _] => 0,
                _ => continue,
            };
            is_needed |= count != LANES as u64;
            least = least.min(count);
        }
        let b = Some(&mut *t.b).filter(|_| is_needed)?;
        let [least, words, zero] =
            [least as i64, PROGRESS + 1, 0].map(|value| b.int(Type::I32, value));
        let (state, round) = (
            b.op_as(AllocShared, Type::I32.pointer(Space::Shared), [&words]),
            b.variable("round", Type::I32),
        );
        b.assign(&round, &zero);
        let id = sizes_or_ids(b, LocalId).into_iter().reduce(|x, y| b.op(Or, [&x, &y]))?;
        let is_first = b.op(Eq, [&id, &zero]);
        b.when(&is_first, |b| b.effect(MemFill, [&state, &zero, &words]));
        b.effect(Barrier, []);
        Some(Self { state, round, are_plain: covers_group(b, &least) })
    }

    fn arrivals(&self, b: &mut Builder, number: &Operand) -> Operand {
        let number = b.with(And, number, BARRIERS - 1);
        b.op(Ptradd, [&self.state, &number])
    }

    pub fn arrive(&self, b: &mut Builder, number: &Operand) {
        let (arrivals, one, warp) = (self.arrivals(b, number), b.int(Type::I32, 1), warp::id(b));
        let bit = b.op(Shl, [&one, &warp]);
        b.effect(in_group(Op::new(Atomic, Variant::Combine(Combine::Or))), [&arrivals, &bit]);
    }

    /// Without a count it is for the whole group.
    pub fn sync(&self, b: &mut Builder, number: &Operand, count: Option<&Operand>, together: i64) {
        b.when(&self.are_plain, |b| meet(b, together));
        let (are_named, again) = (b.op(Not, [&self.are_plain]), b.label("round"));
        b.when(&are_named, |b| {
            count.inspect(|_| self.arrive(b, number));
            b.place(&again);
            let is_complete = self.round(b, number, count, together);
            let must_wait = b.op(Not, [&is_complete]);
            b.when(&must_wait, |b| {
                let (has_moved, message) = (
                    self.is_marked(b, PROGRESS),
                    b"the warps of a group wait at barriers that can never complete",
                );
                let message = b.program.text(message);
                b.emit(Assert, None, Some(&message), [&has_moved]);
                b.jump(&again);
            });
        });
    }

    /// The state is read between the first two meetings and cleared between the last two, when no
    /// item can be arriving. So all see the same.
    fn round(
        &self,
        b: &mut Builder,
        number: &Operand,
        count: Option<&Operand>,
        together: i64,
    ) -> Operand {
        let (next, arrivals) = (b.with(Add, &self.round, 1), self.arrivals(b, number));
        b.assign(&self.round, &next);
        count.inspect(|_| self.mark(b, COUNTING));
        meet(b, together);
        let is_complete = if let Some(count) = count {
            let warps = b.op(Load, [&arrivals]);
            let warps = b.op(Popcount, [&warps]);
            let items = b.with(Mul, &warps, LANES);
            b.op(Uge, [&items, count])
        } else {
            let are_some_elsewhere = self.is_marked(b, COUNTING);
            b.op(Not, [&are_some_elsewhere])
        };
        meet(b, together);
        b.when(&is_complete, |b| {
            let none = b.int(Type::I32, 0);
            b.effect(in_group(AtomicStore), [&arrivals, &none]);
            self.mark(b, PROGRESS);
        });
        meet(b, together);
        is_complete
    }

    fn word(&self, b: &mut Builder, index: i64) -> Operand {
        let index = b.int(Type::INT, index);
        b.op(Ptradd, [&self.state, &index])
    }

    fn mark(&self, b: &mut Builder, index: i64) {
        let word = self.word(b, index);
        b.effect(in_group(AtomicStore), [&word, &self.round]);
    }

    fn is_marked(&self, b: &mut Builder, index: i64) -> Operand {
        let word = self.word(b, index);
        let latest = b.op(Load, [&word]);
        b.op(Eq, [&latest, &self.round])
    }
}
