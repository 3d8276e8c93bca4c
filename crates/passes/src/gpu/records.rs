//! `print`, `printf`, `assert` and `trap` under our own runtime, and in HSAIL. An item leaves a record in a
//! buffer, and the host writes the text, so that it is the same on every device.
//!
//! The buffer starts with a [`header`] of 32-bit words, and the records follow. A record is 64-bit
//! words: the index of its [`Report`], then each operand's bits. A string's word is its length, or
//! [`NULL_STRING`], and the strings follow the words, each padded to a whole one.

use super::{Hidden, Interface, Report};
use crate::ssa::{Cursor, Function, Kind, Rewrite, Value, expand, promote};
use brilgpu_ir::format::Printf;
use brilgpu_ir::opcode::{Combine, Variant};
use brilgpu_ir::{Module, Op, Opcode, Type};

/// The place of each word. All start as 0.
pub mod header {
    /// The bytes of records that items have asked for.
    pub const USED: u64 = 0;
    /// If a record did not fit, the complement of where the first such would have started.
    pub const CUT: u64 = 1;
    /// One more than the index of the report that stopped an item, if one did.
    pub const STOP: u64 = 2;
    /// That item's number in its group, and then its group's three coordinates.
    pub const ITEM: u64 = 3;
    pub const GROUP: u64 = 4;
    pub const BYTES: u64 = 32;
}

/// The room for one launch's records.
pub const CAPACITY: u64 = 32 << 20;
pub const NULL_STRING: u64 = u64::MAX;

impl Report {
    pub fn stops(&self) -> bool {
        matches!(self.op.code, Opcode::Assert | Opcode::Trap)
    }

    /// The format, or the message.
    pub fn text<'m>(&self, module: &'m Module) -> &'m [u8] {
        module.text(self.target)
    }

    /// For each operand that is a string, how much of it may be read.
    pub fn string_limits(&self, module: &Module) -> Vec<Option<usize>> {
        match self.op.code {
            Opcode::Printf => self.format(module).conversions().map(|c| c.string_limit()).collect(),
            _ => vec![None; self.operands.len()],
        }
    }

    pub fn format(&self, module: &Module) -> Printf {
        Printf::parse(self.text(module)).expect("the module has been checked")
    }
}

impl Function {
    /// What the instruction reports, if it is one that does.
    pub fn report(&self, value: Value) -> Option<Report> {
        use Opcode::{Assert, Print, Printf, Trap};
        let inst = &self[value];
        let Kind::Op(op, target) = inst.kind else { return None };
        let operands = inst.args.iter().map(|&arg| self.ty(arg));
        matches!(op.code, Print | Printf | Assert | Trap).then(|| Report {
            op,
            target,
            operands: operands.collect(),
            position: inst.position.clone(),
        })
    }
}

impl Cursor<'_> {
    /// If the `assert` or `trap` stops the item, does `last_words` and then returns.
    pub(super) fn stop(&mut self, args: &[Value], last_words: impl FnOnce(&mut Self)) {
        let holds = args.first().copied().unwrap_or_else(|| self.constant(Type::BOOL, 0));
        let fails = self.compute(Opcode::Not, Type::BOOL, &[holds]);
        self.when(fails, |cursor| {
            last_words(cursor);
            cursor.leave_kernel();
        });
    }
}

pub(crate) fn leave_records(
    function: &mut Function,
    module: &Module,
    interface: &mut Interface,
) -> Vec<Report> {
    let (mut reports, group) = (Vec::new(), interface.signature.group_size);
    expand(function, |cursor, _, value| {
        let Some(report) = cursor.function.report(value) else { return Rewrite::Keep };
        let buffer = Buffer(interface.hidden(cursor.function, Hidden::Records));
        let (index, args) = (reports.len() as u64, cursor.function[value].args.clone());
        if report.stops() {
            cursor.stop(&args, |cursor| buffer.name_culprit(cursor, index, group));
        } else {
            buffer.append(cursor, index, &args, &report.string_limits(module));
        }
        reports.push(report);
        Rewrite::Remove
    });
    promote(function);
    reports
}

#[derive(Clone, Copy)]
struct Buffer(Value);

fn atomic(combine: Combine) -> Op {
    Op::new(Opcode::Atomic, Variant::Combine(combine))
}

impl Buffer {
    fn word(self, cursor: &mut Cursor, place: u64) -> Value {
        let bytes = cursor.constant(Type::I32, 4 * place);
        cursor.offset(self.0, bytes, Type::I32)
    }

    fn name_culprit(self, cursor: &mut Cursor, report: u64, group: Option<[u64; 3]>) {
        let stop = self.word(cursor, header::STOP);
        let [none, ours] = [0, report + 1].map(|number| cursor.constant(Type::I32, number));
        let earlier = cursor.compute(Opcode::AtomicCas, Type::I32, &[stop, none, ours]);
        let is_first = cursor.test(Opcode::Eq, earlier, 0);
        cursor.when(is_first, |cursor| {
            let item = cursor.item(group);
            let [x, y, z] = [0, 1, 2].map(|axis| cursor.position(Opcode::GroupId, axis));
            for (place, number) in (header::ITEM..).zip([item, x, y, z]) {
                let word = self.word(cursor, place);
                cursor.effect(Opcode::Store, &[word, number]);
            }
        });
    }

    fn append(self, cursor: &mut Cursor, report: u64, args: &[Value], limits: &[Option<usize>]) {
        let mut words = vec![cursor.constant(Type::INT, report)];
        let mut size = cursor.constant(Type::I32, 8 * (1 + args.len() as u64));
        let mut strings = Vec::new();
        for (&arg, &limit) in args.iter().zip(limits) {
            let Some(limit) = limit else {
                words.push(cursor.bits_of(arg, Type::INT));
                continue;
            };
            let (length, word) = measure(cursor, arg, (limit as u64).min(CAPACITY));
            strings.push((arg, size, length));
            words.push(word);
            let padded = cursor.with(Opcode::Add, length, 7);
            let padded = cursor.with(Opcode::And, padded, !7);
            let total = cursor.binary(Opcode::Add, size, padded);
            size = cursor.with(Opcode::Umin, total, 2 * CAPACITY);
        }
        self.reserve(cursor, size, |cursor, record| {
            for (place, word) in (0..).zip(words) {
                let bytes = cursor.constant(Type::I32, 8 * place);
                let address = cursor.offset(record, bytes, Type::INT);
                cursor.effect(Opcode::Store, &[address, word]);
            }
            for (string, start, length) in strings {
                let copy = cursor.offset(record, start, Type::I8);
                cursor.count(length, |cursor, index| {
                    let [to, from] =
                        [copy, string].map(|p| cursor.binary(Opcode::Ptradd, p, index));
                    let byte = cursor.compute(Opcode::Load, Type::I8, &[from]);
                    cursor.effect(Opcode::Store, &[to, byte]);
                    cursor.constant(Type::BOOL, 1)
                });
            }
        });
    }

    /// Has `write` fill that many bytes, if there is room.
    fn reserve(self, cursor: &mut Cursor, size: Value, write: impl FnOnce(&mut Cursor, Value)) {
        let [used, cut] = [header::USED, header::CUT].map(|place| self.word(cursor, place));
        // Asking for ever more would in the end wrap the count.
        let earlier_cut = cursor.compute(Opcode::AtomicLoad, Type::I32, &[cut]);
        let is_open = cursor.test(Opcode::Eq, earlier_cut, 0);
        cursor.when(is_open, |cursor| {
            let start = cursor.compute(atomic(Combine::Add), Type::I32, &[used, size]);
            let end = cursor.binary(Opcode::Add, start, size);
            let furthest = cursor.binary(Opcode::Umax, start, end);
            let (fits, overflows) = (
                cursor.test(Opcode::Ule, furthest, CAPACITY),
                cursor.test(Opcode::Ugt, furthest, CAPACITY),
            );
            cursor.when(overflows, |cursor| {
                let complement = cursor.compute(Opcode::Not, Type::I32, &[start]);
                cursor.effect(atomic(Combine::Umax), &[cut, complement]);
            });
            cursor.when(fits, |cursor| {
                let bytes = cursor.with(Opcode::Add, start, header::BYTES);
                let record = cursor.offset(self.0, bytes, Type::I8);
                write(cursor, record);
            });
        });
    }
}

/// A string's length up to `limit`, and its word in a record.
fn measure(cursor: &mut Cursor, string: Value, limit: u64) -> (Value, Value) {
    let is_null = cursor.test(Opcode::Eq, string, 0);
    let [none, limit] = [0, limit].map(|number| cursor.constant(Type::I32, number));
    let end = cursor.compute(Opcode::Select, Type::I32, &[is_null, none, limit]);
    let length = cursor.count(end, |cursor, index| {
        let address = cursor.binary(Opcode::Ptradd, string, index);
        let byte = cursor.compute(Opcode::Load, Type::I8, &[address]);
        cursor.test(Opcode::Ne, byte, 0)
    });
    let (null, wide) = (cursor.constant(Type::INT, NULL_STRING), cursor.bits_of(length, Type::INT));
    (length, cursor.compute(Opcode::Select, Type::INT, &[is_null, null, wide]))
}
