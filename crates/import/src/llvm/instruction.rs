//! Writes the instructions that give a value, a lane at a time.

use super::bits::{fit, regroup_any};
use super::function::Translator;
use super::integer::{self, Integer};
use super::layout::{container, lane_width};
use super::{Refusable, cast, float, unsupported};
use brilgpu_ir::build::{Builder, Operand};
use brilgpu_ir::{Opcode, Space};
use brilgpu_llvm::read::{Instruction, Operation, TypeKind, Value, ValueKind};
use brilgpu_llvm::{BinaryOp, CastOp, IntPredicate};

impl Translator<'_> {
    pub fn instruction(&mut self, instruction: &Instruction) -> Refusable<Vec<Operand>> {
        let Instruction { operation, operands, ty, .. } = instruction;
        let parts = self.parts(ty)?;
        match operation {
            &Operation::Binary(op) if matches!(ty.lane().kind, TypeKind::Float(_)) => {
                self.float_arithmetic(op, instruction)
            }
            &Operation::Binary(op) => {
                self.each_integer(operands, |b, x| Ok(x[0].apply(b, op, &x[1]).limbs))
            }
            Operation::Negate => self.each_scalar(operands, |b, x| b.op(Opcode::Fneg, x)),
            &Operation::IntCompare(predicate) => self.compare(predicate, operands),
            &Operation::FloatCompare(predicate) => {
                self.each_scalar(operands, |b, x| float::compare(b, predicate, &x[0], &x[1]))
            }
            Operation::Cast(CastOp::BitCast) => {
                let (from, value) = (self.parts(&operands[0].ty)?, self.value(&operands[0])?);
                regroup_any(&mut self.b, &from, &value, &parts)
            }
            &Operation::Cast(op) => {
                let (from, to) = (self.parts(operands[0].ty.lane())?, self.parts(ty.lane())?);
                self.each_lane(operands, |b, x| cast::convert(b, op, x[0], &from, &to))
            }
            Operation::Select => self.each_lane(operands, |b, x| select(b, &x[0][0], x[1], x[2])),
            Operation::Freeze => self.value(&operands[0]),
            Operation::ExtractElement => self.extract_element(operands),
            Operation::InsertElement => self.insert_element(operands),
            Operation::Shuffle(mask) => self.shuffle(mask, instruction),
            Operation::ExtractValue(path) => self.extract_value(path, operands),
            Operation::InsertValue(path) => self.insert_value(path, operands),
            // One outside the entry block may be reached again, and must then give new memory.
            Operation::Alloca { element, align } => match operands[0].as_u64() {
                Some(count) if self.flow.is_at_entry() => {
                    Ok(vec![self.allocate(element, count, *align)?])
                }
                _ => Err(unsupported("a variable-length array or dynamic `alloca`")),
            },
            Operation::ElementPointer(source) => self.element_pointer(source, instruction),
            &Operation::Load(access) => self.load_instruction(access, &operands[0], ty),
            &Operation::Store(access) => self.store_instruction(access, &operands[0], &operands[1]),
            &Operation::Update(op, atomic) => self.atomic_update(op, atomic, operands),
            &Operation::CompareExchange(atomic) => self.compare_exchange(atomic, operands),
            &Operation::Fence(atomic) => Ok(self.fence(atomic)),
            Operation::Call { callee, aligns } => self.call(callee, aligns, instruction),
            Operation::Other(what) => Err(unsupported(what)),
            Operation::Phi(_)
            | Operation::Jump(_)
            | Operation::Branch { .. }
            | Operation::Switch { .. }
            | Operation::Return
            | Operation::Unreachable => unreachable!("control flow is written with its block"),
        }
    }

    /// Calls `write` with each lane of the operands. One that is no vector is given every time.
    pub fn each_lane(
        &mut self,
        operands: &[Value],
        mut write: impl FnMut(&mut Builder, &[&[Operand]]) -> Refusable<Vec<Operand>>,
    ) -> Refusable<Vec<Operand>> {
        let values = self.values(operands)?;
        let mut results = Vec::new();
        for lane in 0..operands.iter().map(|operand| operand.ty.lane_count()).max().unwrap_or(1) {
            let own = operands.iter().zip(&values).map(|(operand, parts)| {
                let (lanes, each) =
                    (operand.ty.lane_count(), parts.len() / operand.ty.lane_count());
                &parts[lane % lanes * each..][..each]
            });
            results.extend(write(&mut self.b, &own.collect::<Vec<_>>())?);
        }
        Ok(results)
    }

    /// [`Self::each_lane`], where every lane has one part.
    pub fn each_scalar(
        &mut self,
        operands: &[Value],
        mut write: impl FnMut(&mut Builder, &[Operand]) -> Operand,
    ) -> Refusable<Vec<Operand>> {
        self.each_lane(operands, |b, lanes| Ok(vec![write(b, &lanes.concat())]))
    }

    /// [`Self::each_lane`], where every lane is an integer.
    pub fn each_integer(
        &mut self,
        operands: &[Value],
        mut write: impl FnMut(&mut Builder, &[Integer]) -> Refusable<Vec<Operand>>,
    ) -> Refusable<Vec<Operand>> {
        self.each_lane(operands, |b, lanes| {
            let integer = |(operand, limbs): (&Value, &&[Operand])| {
                Integer::new(lane_width(operand.ty.lane()) as u32, limbs)
            };
            write(b, &operands.iter().zip(lanes).map(integer).collect::<Vec<_>>())
        })
    }

    fn compare(&mut self, predicate: IntPredicate, operands: &[Value]) -> Refusable<Vec<Operand>> {
        if let TypeKind::Int(_) = operands[0].ty.lane().kind {
            return self.each_integer(operands, |b, x| Ok(vec![x[0].compare(b, predicate, &x[1])]));
        }
        self.each_lane(operands, |b, pointers| {
            let [x, y] = alike(b, &pointers[0][0], &pointers[1][0])?;
            Ok(vec![match predicate {
                IntPredicate::Eq => b.op(Opcode::Eq, [&x, &y]),
                IntPredicate::Ne => b.op(Opcode::Ne, [&x, &y]),
                _ => {
                    let [x, y] =
                        [x, y].map(|side| Integer::of(b.reinterpret(&side, container(64))));
                    x.compare(b, predicate, &y)
                }
            }])
        })
    }

    fn float_arithmetic(
        &mut self,
        op: BinaryOp,
        instruction: &Instruction,
    ) -> Refusable<Vec<Operand>> {
        if matches!(op, BinaryOp::FAdd | BinaryOp::FSub) && instruction.contract {
            for side in 0..2 {
                if let ValueKind::Local(local) = instruction.operands[side].kind
                    && let Some(factors) = self.products.get(&local).cloned()
                {
                    let other = self.value(&instruction.operands[1 - side])?;
                    return Ok(fuse(&mut self.b, op, side, &factors, &other));
                }
            }
        }
        let code = integer::opcode(op);
        self.each_scalar(&instruction.operands, |b, x| {
            b.op(
                if instruction.approximate { float::approximation(code, x[0].ty) } else { code },
                x,
            )
        })
    }

    pub fn remember_product(&mut self, local: usize, instruction: &Instruction) -> Refusable<()> {
        if let (Operation::Binary(BinaryOp::FMul), true) =
            (&instruction.operation, instruction.contract)
        {
            let factors =
                [self.value(&instruction.operands[0])?, self.value(&instruction.operands[1])?];
            self.products.insert(local, factors);
        }
        Ok(())
    }
}

/// A sum or difference that has the product of `factors` on one `side`, as `math.mad`.
fn fuse(
    b: &mut Builder,
    op: BinaryOp,
    side: usize,
    factors: &[Vec<Operand>; 2],
    other: &[Operand],
) -> Vec<Operand> {
    let lane = |lane: usize| {
        let mut terms = [&factors[0][lane], &factors[1][lane], &other[lane]].map(Operand::clone);
        if op == BinaryOp::FSub {
            let subtracted = if side == 0 { 2 } else { 0 };
            terms[subtracted] = b.op(Opcode::Fneg, [&terms[subtracted]]);
        }
        b.op(Opcode::Mad, &terms)
    };
    (0..other.len()).map(lane).collect()
}

pub(super) fn select(
    b: &mut Builder,
    condition: &Operand,
    yes: &[Operand],
    no: &[Operand],
) -> Refusable<Vec<Operand>> {
    let choose = |(yes, no)| {
        let [yes, no] = alike(b, yes, no)?;
        Ok(b.op(Opcode::Select, [condition, &yes, &no]))
    };
    yes.iter().zip(no).map(choose).collect()
}

/// Two values of one LLVM type, as one type of ours.
fn alike(b: &mut Builder, x: &Operand, y: &Operand) -> Refusable<[Operand; 2]> {
    let ty = if x.ty.space() == y.ty.space() { x.ty } else { x.ty.in_space(Space::Generic) };
    Ok([fit(b, x, ty)?, fit(b, y, ty)?])
}
