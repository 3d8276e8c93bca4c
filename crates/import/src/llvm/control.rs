//! Blocks, branches and phis.
//!
//! A block is written only once a branch to it has been, so it comes after its dominators, and
//! what a constant condition skips is never looked at. A phi is a variable that each edge assigns.

use super::Refusable;
use super::function::{Translator, position};
use super::integer::Integer;
use super::layout::lane_width;
use crate::symbols::identifier;
use brilgpu_ir::Opcode;
use brilgpu_ir::build::Operand;
use brilgpu_llvm::IntPredicate;
use brilgpu_llvm::read::{self, Instruction, Operation, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

#[derive(Default)]
pub(super) struct Flow<'a> {
    current: usize,
    labels: FxHashMap<usize, String>,
    /// Blocks that have a label and are still to be written.
    pending: BTreeSet<usize>,
    /// For each edge, the phis that it assigns and their values.
    copies: FxHashMap<(usize, usize), Vec<(usize, &'a Value)>>,
}

impl<'a> Flow<'a> {
    pub fn new(function: &'a read::Function) -> Self {
        let mut flow = Self::default();
        for (to, block) in function.blocks.iter().enumerate() {
            for (phi, instruction) in (block.first_local..).zip(&block.instructions) {
                let Operation::Phi(sources) = &instruction.operation else { break };
                for (&from, value) in sources.iter().zip(&instruction.operands) {
                    let copies = flow.copies.entry((from, to)).or_default();
                    // A switch has an edge for each case.
                    if copies.last().is_none_or(|&(last, _)| last != phi) {
                        copies.push((phi, value));
                    }
                }
            }
        }
        flow
    }

    pub fn is_at_entry(&self) -> bool {
        self.current == 0
    }
}

impl Translator<'_> {
    pub fn body(&mut self) {
        loop {
            if let Err(why) = self.block() {
                self.refuse(&why);
            }
            let Some(next) = self.flow.pending.pop_first() else { return };
            self.b.place(&self.flow.labels[&next]);
            self.flow.current = next;
        }
    }

    fn block(&mut self) -> Refusable<()> {
        let block = &self.function.blocks[self.flow.current];
        for (local, instruction) in (block.first_local..).zip(&block.instructions) {
            if let Some(location) = &instruction.location {
                self.b.position = Some(position(location));
            }
            match &instruction.operation {
                Operation::Phi(_) => {}
                &Operation::Jump(target) => self.take_edge(target)?,
                &Operation::Branch { yes, no } => self.branch(&instruction.operands[0], yes, no)?,
                Operation::Switch { default, cases } => {
                    self.switch(instruction, *default, cases)?
                }
                Operation::Return => self.ret(instruction.operands.first())?,
                Operation::Unreachable => {
                    self.b.effect(Opcode::Trap, []);
                    self.leave();
                }
                _ => {
                    let values = self.instruction(instruction)?;
                    self.remember_product(local, instruction)?;
                    self.locals.insert(local, values);
                }
            }
        }
        Ok(())
    }

    fn ret(&mut self, value: Option<&Value>) -> Refusable<()> {
        let mut result = value.map_or(Ok(Vec::new()), |value| self.exact(value))?;
        if let Some(pointer) = self.result_pointer.clone() {
            let ty = &self.function.result;
            self.store(&pointer, ty, &std::mem::take(&mut result), ty.align, false)?;
        }
        self.b.effect(Opcode::Ret, &result);
        Ok(())
    }

    fn branch(&mut self, condition: &Value, yes: usize, no: usize) -> Refusable<()> {
        let condition = self.scalar(condition)?;
        if condition.bits.is_some() || yes == no {
            return self.take_edge(if condition.bits == Some(0) { no } else { yes });
        }
        let (yes_label, no_label) = (self.edge_label(yes), self.edge_label(no));
        self.b.branch(&condition, &yes_label, &no_label);
        self.write_edge(yes, &yes_label);
        self.write_edge(no, &no_label);
        Ok(())
    }

    /// Tests for each target in turn.
    fn switch(&mut self, switch: &Instruction, default: usize, cases: &[usize]) -> Refusable<()> {
        let width = lane_width(&switch.operands[0].ty) as u32;
        let values = self.values(&switch.operands)?;
        let subject = Integer::new(width, &values[0]);
        let mut cases: Vec<(usize, &Vec<Operand>)> =
            cases.iter().copied().zip(&values[1..]).collect();
        cases.sort_by_key(|&(target, _)| target);
        let first = &self.function.blocks[default].instructions[0];
        let default = match (&first.operation, cases.last()) {
            (Operation::Unreachable, Some(&(last, _))) => last,
            _ => default,
        };
        cases.retain(|&(target, _)| target != default);
        for group in cases.chunk_by(|a, b| a.0 == b.0) {
            let (b, target) = (&mut self.b, group[0].0);
            let equals = |(_, case): &(_, &Vec<_>)| {
                subject.compare(b, IntPredicate::Eq, &Integer::new(width, case))
            };
            let tests: Vec<Operand> = group.iter().map(equals).collect();
            let taken =
                tests[1..].iter().fold(tests[0].clone(), |any, own| b.op(Opcode::Or, [&any, own]));
            match taken.bits {
                Some(0) => continue,
                Some(_) => return self.take_edge(target),
                None => {}
            }
            let (chosen, next) = (self.edge_label(target), self.b.label("case"));
            self.b.branch(&taken, &chosen, &next);
            self.write_edge(target, &chosen);
            self.b.place(&next);
        }
        self.take_edge(default)
    }

    fn has_copies(&self, target: usize) -> bool {
        self.flow.copies.contains_key(&(self.flow.current, target))
    }

    /// Where to branch to reach `target`. [`Self::write_edge`] must follow the branch.
    fn edge_label(&mut self, target: usize) -> String {
        if self.has_copies(target) { self.b.label("edge") } else { self.block_label(target) }
    }

    fn write_edge(&mut self, target: usize, label: &str) {
        if self.has_copies(target) {
            self.b.place(label);
            self.take_edge(target).unwrap_or_else(|why| self.refuse(&why));
        }
    }

    fn block_label(&mut self, block: usize) -> String {
        let label = self.flow.labels.entry(block).or_insert_with(|| {
            self.flow.pending.insert(block);
            self.b.label(&identifier(&self.function.blocks[block].name, "block"))
        });
        label.clone()
    }

    /// Assigns the target's phis, all at once, and jumps.
    fn take_edge(&mut self, target: usize) -> Refusable<()> {
        let mut moves = Vec::new();
        for (phi, value) in
            self.flow.copies.remove(&(self.flow.current, target)).unwrap_or_default()
        {
            let values = self.exact(value)?;
            let declare = || values.iter().map(|value| self.b.variable("phi", value.ty)).collect();
            moves.extend(
                self.locals.entry(phi).or_insert_with(declare).clone().into_iter().zip(values),
            );
        }
        moves.retain(|(variable, value)| variable != value);
        let overwritten: FxHashSet<String> = moves.iter().map(|(to, _)| to.name.clone()).collect();
        for (_, value) in moves.iter_mut().filter(|(_, value)| overwritten.contains(&value.name)) {
            *value = self.b.op(Opcode::Id, [&*value]);
        }
        moves.iter().for_each(|(variable, value)| self.b.assign(variable, value));
        let label = self.block_label(target);
        self.b.jump(&label);
        Ok(())
    }
}
