//! Atomic accesses and fences.

use super::bits::{regroup, regroup_any};
use super::function::Translator;
use super::layout::{Part, container, lane_width};
use super::memory::check_writable;
use super::{Refusable, float, unsupported};
use brilgpu_ir::build::{Builder, Operand};
use brilgpu_ir::opcode::{Combine, Order, Scope, Variant};
use brilgpu_ir::{Op, Opcode};
use brilgpu_llvm::read::{self, Atomic, Value};
use brilgpu_llvm::{Ordering, RmwOp};

/// The memory that an atomic operation works on: one `cell`, which holds the `parts`.
struct Atom {
    place: Operand,
    cell: Part,
    parts: Vec<Part>,
}

impl Atom {
    fn pack(&self, b: &mut Builder, values: &[Operand]) -> Operand {
        regroup(b, &self.parts, values, &[self.cell]).swap_remove(0)
    }

    fn unpack(&self, b: &mut Builder, value: Operand) -> Refusable<Vec<Operand>> {
        regroup_any(b, &[self.cell], &[value], &self.parts)
    }

    /// Gives what memory held, and whether it was replaced.
    fn swap(
        &self,
        b: &mut Builder,
        atomic: Atomic,
        expected: &Operand,
        new: &Operand,
    ) -> [Operand; 2] {
        let found = b.op(ordered(Opcode::AtomicCas.into(), atomic), [&self.place, expected, new]);
        let comparable = if found.ty.is_float() { container(found.ty.bits()) } else { found.ty };
        let bits = [&found, expected].map(|side| b.reinterpret(side, comparable));
        [found, b.op(Opcode::Eq, &bits)]
    }
}

impl Translator<'_> {
    fn atom(&mut self, pointer: &Operand, ty: &read::Type) -> Refusable<Atom> {
        let (parts, width) = (self.parts(ty)?, lane_width(ty));
        let cell = match parts[..] {
            [only] if only.is_addressable() => only,
            _ if matches!(width, 8 | 16 | 32 | 64) => Part::whole(container(width as u32), 0),
            _ => return Err(unsupported(format!("an atomic operation on {width} bits"))),
        };
        Ok(Atom { place: self.b.point_to(pointer, cell.ty), cell, parts })
    }

    pub fn atomic_load(
        &mut self,
        atomic: Atomic,
        pointer: &Operand,
        ty: &read::Type,
    ) -> Refusable<Vec<Operand>> {
        let atom = self.atom(pointer, ty)?;
        let found = self.b.op(ordered(Opcode::AtomicLoad.into(), atomic), [&atom.place]);
        atom.unpack(&mut self.b, found)
    }

    pub fn atomic_store(
        &mut self,
        atomic: Atomic,
        pointer: &Operand,
        ty: &read::Type,
        values: &[Operand],
    ) -> Refusable<()> {
        check_writable(pointer)?;
        let atom = self.atom(pointer, ty)?;
        let value = atom.pack(&mut self.b, values);
        self.b.effect(ordered(Opcode::AtomicStore.into(), atomic), [&atom.place, &value]);
        Ok(())
    }

    /// The atom that the first operand points at, which has the type of the second.
    fn written_atom(&mut self, operands: &[Value]) -> Refusable<Atom> {
        let pointer = self.scalar(&operands[0])?;
        check_writable(&pointer)?;
        self.atom(&pointer, &operands[1].ty)
    }

    pub fn compare_exchange(
        &mut self,
        atomic: Atomic,
        operands: &[Value],
    ) -> Refusable<Vec<Operand>> {
        let atom = self.written_atom(operands)?;
        let values = [self.exact(&operands[1])?, self.exact(&operands[2])?];
        let [expected, new] = values.map(|values| atom.pack(&mut self.b, &values));
        let [found, swapped] = atom.swap(&mut self.b, atomic, &expected, &new);
        Ok([atom.unpack(&mut self.b, found)?, vec![swapped]].concat())
    }

    pub fn atomic_update(
        &mut self,
        op: RmwOp,
        atomic: Atomic,
        operands: &[Value],
    ) -> Refusable<Vec<Operand>> {
        let (atom, mut values) = (self.written_atom(operands)?, self.exact(&operands[1])?);
        let b = &mut self.b;
        if op == RmwOp::FSub {
            values = values.iter().map(|value| b.op(Opcode::Fneg, [value])).collect();
        }
        if let Some(combine) = combination(op).filter(|_| op == RmwOp::Xchg || values.len() == 1) {
            let op = ordered(Op::new(Opcode::Atomic, Variant::Combine(combine)), atomic);
            let value = atom.pack(b, &values);
            let found = b.op(op, [&atom.place, &value]);
            return atom.unpack(b, found);
        }

        let relaxed = Atomic { ordering: Ordering::Monotonic, ..atomic };
        let first = b.op(ordered(Opcode::AtomicLoad.into(), relaxed), [&atom.place]);
        let (expected, retry, done) =
            (b.variable("old", first.ty), b.label("retry"), b.label("done"));
        b.assign(&expected, &first);
        b.place(&retry);
        let old = regroup(b, &[atom.cell], std::slice::from_ref(&expected), &atom.parts);
        let new: Vec<_> =
            old.iter().zip(&values).map(|(old, value)| updated(b, op, old, value)).collect();
        let new = atom.pack(b, &new);
        let [found, swapped] = atom.swap(b, atomic, &expected, &new);
        b.assign(&expected, &found);
        b.branch(&swapped, &done, &retry);
        b.place(&done);
        atom.unpack(b, found)
    }

    pub fn fence(&mut self, atomic: Atomic) -> Vec<Operand> {
        self.b.effect(ordered(Opcode::Fence.into(), atomic), []);
        Vec::new()
    }
}

fn ordered(op: Op, atomic: Atomic) -> Op {
    let order = match atomic.ordering {
        Ordering::Unordered | Ordering::Monotonic => Order::Relaxed,
        Ordering::Acquire => Order::Acquire,
        Ordering::Release => Order::Release,
        Ordering::AcqRel => Order::AcqRel,
        Ordering::SeqCst => Order::SeqCst,
    };
    let scope = match atomic.scope {
        read::Scope::Subgroup => Scope::Subgroup,
        read::Scope::Group => Scope::Group,
        read::Scope::Device => Scope::Device,
        read::Scope::System => Scope::System,
    };
    Op { order, scope, ..op }
}

/// The atomic opcode for an update, if there is one. The operand of `fsub` has been negated.
fn combination(op: RmwOp) -> Option<Combine> {
    Some(match op {
        RmwOp::Xchg => Combine::Exchange,
        RmwOp::Add => Combine::Add,
        RmwOp::Sub => Combine::Sub,
        RmwOp::And => Combine::And,
        RmwOp::Or => Combine::Or,
        RmwOp::Xor => Combine::Xor,
        RmwOp::Max => Combine::Smax,
        RmwOp::Min => Combine::Smin,
        RmwOp::UMax => Combine::Umax,
        RmwOp::UMin => Combine::Umin,
        RmwOp::FAdd | RmwOp::FSub => Combine::Fadd,
        RmwOp::FMax => Combine::Fmax,
        RmwOp::FMin => Combine::Fmin,
        _ => return None,
    })
}

/// What an update leaves in memory.
fn updated(b: &mut Builder, op: RmwOp, old: &Operand, value: &Operand) -> Operand {
    let (steps, stepped, otherwise) = match op {
        RmwOp::Nand => {
            let both = b.op(Opcode::And, [old, value]);
            return b.op(Opcode::Not, [&both]);
        }
        RmwOp::FMaximum => return float::extreme_or_nan(b, Opcode::Fmax, old, value),
        RmwOp::FMinimum => return float::extreme_or_nan(b, Opcode::Fmin, old, value),
        RmwOp::USubSat => return b.op(Opcode::UsubSat, [old, value]),
        RmwOp::UIncWrap => {
            (b.op(Opcode::Ult, [old, value]), b.with(Opcode::Add, old, 1), b.int(old.ty, 0))
        }
        RmwOp::UDecWrap => {
            // Zero wraps to the top, which is below nothing.
            let lower = b.with(Opcode::Sub, old, 1);
            (b.op(Opcode::Ult, [&lower, value]), lower, value.clone())
        }
        RmwOp::USubCond => {
            (b.op(Opcode::Uge, [old, value]), b.op(Opcode::Sub, [old, value]), old.clone())
        }
        _ => {
            let code = combination(op).and_then(Combine::opcode);
            return code.map_or_else(|| value.clone(), |code| b.op(code, [old, value]));
        }
    };
    b.op(Opcode::Select, [&steps, &stepped, &otherwise])
}
