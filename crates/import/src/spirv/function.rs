//! A function's blocks, branches and source lines.
//!
//! A block is written only once a branch to it has been, so it comes after its dominators whatever
//! their order in the file, and nothing that follows a refused instruction is looked at.

use super::binary::{Id, Instruction};
use super::builtin::Builtins;
use super::definitions::{Definitions, Typed};
use super::symbols::{Parts, Translator};
use super::{Refusable, invalid};
use brilgpu_ir::Names;
use brilgpu_llvm::{Block, DebugInfo, FunctionBuilder, NodeId, Place, Type, Value};
use rustc_hash::FxHashMap;
use spirv::{Op, Word};
use std::collections::BTreeSet;

/// How the sets of extended instructions start in which Clang and DPC++ give lines.
pub(super) const DEBUG_SET: &str = "NonSemantic.Shader.DebugInfo.";
const DEBUG_LINE: Word = 103;

pub(super) struct Body<'a> {
    pub b: FunctionBuilder<'a>,
    pub defined: &'a Definitions<'a>,
    pub builtins: &'a mut Builtins,
    pub names: &'a mut Names,
    pub allows_fusing: bool,
    debug: Option<(&'a mut DebugInfo, NodeId)>,
    values: FxHashMap<Id, Typed>,
    blocks: FxHashMap<Id, Source<'a>>,
    in_order: Vec<Block>,
    /// The blocks that have been branched to and are still to be written, in the file's order.
    pending: BTreeSet<(usize, Id)>,
}

struct Source<'a> {
    order: usize,
    instructions: &'a [Instruction<'a>],
    block: Option<Block>,
    /// For each predecessor, the phis and their values.
    copies: FxHashMap<Id, Vec<[Id; 2]>>,
    phi_count: usize,
}

/// The place that an instruction gives to those after it, if it is one that does.
fn line_of<'a>(defined: &'a Definitions, it: Instruction) -> Option<Place<'a>> {
    let strings = &defined.heading.strings;
    let (file, line, column) = match (it.op(), it.rest) {
        (Op::Line, &[file, line, column]) => (file, line, column),
        (Op::ExtInst, &[_, _, set, DEBUG_LINE, source, line, _, column, _])
            if strings.get(&set)?.starts_with(DEBUG_SET) =>
        {
            let [line, column] = [line, column].map(|id| defined.number(id).unwrap_or(0) as Word);
            (*defined.sources.get(&source)?, line, column)
        }
        _ => return None,
    };
    Some(Place { file: strings.get(&file)?, line, column })
}

pub(super) fn first_line<'a>(defined: &'a Definitions, parts: &Parts) -> Place<'a> {
    let mut lines = parts.line.iter().chain(parts.body).filter_map(|&it| line_of(defined, it));
    lines.find(|place| place.line > 0).unwrap_or_default()
}

impl<'a> Body<'a> {
    pub fn write(t: &'a mut Translator<'_>, parts: &Parts<'a>) -> Refusable<()> {
        let mut function = parts.declaration.clone();
        let Some(mut entry) = parts.body.first().copied() else {
            t.output.add_function(function);
            return Ok(());
        };
        let start = first_line(&t.defined, parts);
        let scope =
            t.debug.as_mut().map(|debug| debug.describe(&mut t.output, &mut function, start));
        let b = FunctionBuilder::new(&mut t.output, function);
        let param =
            |(index, &[ty, id]): (usize, &[Id; 2])| (id, Typed { value: b.parameter(index), ty });
        let values = parts.params.iter().enumerate().map(param).collect();
        let mut body = Self {
            b,
            defined: &t.defined,
            builtins: &mut t.builtins,
            names: &mut t.names,
            allows_fusing: t.allows_fusing,
            debug: t.debug.as_mut().zip(scope),
            values,
            blocks: split(parts.body)?,
            in_order: Vec::new(),
            pending: BTreeSet::new(),
        };
        body.locate(start);
        body.blocks_from(entry.word()?)?;
        body.b.finish();
        Ok(())
    }

    fn locate(&mut self, place: Place) {
        self.b.locate(self.debug.as_mut().map(|(debug, scope)| (&mut **debug, *scope)), place);
    }

    fn blocks_from(&mut self, entry: Id) -> Refusable<()> {
        // They keep their order, by which the interpreter lets lanes rejoin.
        self.in_order = (0..=self.blocks.values().map(|source| source.order).max().unwrap_or(0))
            .map(|_| self.b.block(""))
            .collect();
        let first = self.follow(0, entry)?;
        self.b.br(first);
        while let Some((_, label)) = self.pending.pop_first() {
            let Source { instructions, block, .. } = self.blocks[&label];
            self.b.switch_to(block.expect("it has been branched to"));
            for &it in instructions {
                match line_of(self.defined, it) {
                    Some(place) => self.locate(place),
                    None if it.is_terminator() => self.terminator(label, it)?,
                    None => self.instruction(it).unwrap_or_else(|why| self.refuse(&why)),
                }
                if self.b.is_terminated() {
                    break;
                }
            }
            if !self.b.is_terminated() {
                return Err(invalid(format!("the block %{label} has no end")));
            }
        }
        for block in std::mem::take(&mut self.in_order) {
            self.b.switch_to(block);
            if !self.b.is_terminated() {
                self.b.unreachable();
            }
        }
        Ok(())
    }

    pub fn typed(&self, id: Id) -> Refusable<Typed> {
        self.values.get(&id).map_or_else(|| self.defined.spend(id), |local| Ok(local.clone()))
    }

    pub fn value(&self, id: Id) -> Refusable<Value> {
        Ok(self.typed(id)?.value)
    }

    pub fn operands(&self, ids: &[Id]) -> Refusable<Vec<Value>> {
        ids.iter().map(|&id| self.value(id)).collect()
    }

    fn instruction(&mut self, mut it: Instruction) -> Refusable<()> {
        use Op::*;
        match (it.op(), it.rest) {
            (Phi | Line | NoLine | SelectionMerge | LoopMerge | LoopControlINTEL, _) => Ok(()),
            (LifetimeStart | LifetimeStop | AssumeTrueKHR, _) => Ok(()),
            _ if it.is_nop() => Ok(()),
            (Store | CopyMemory | CopyMemorySized, _) => self.write_memory(it),
            // Only an instruction with a result starts with a type.
            (_, &[ty, id, ..]) if self.defined.types.contains_key(&ty) => {
                it.words::<2>()?;
                let result = &self.defined.ty(ty)?.llvm;
                let value = self.compute([ty, id], result, it)?;
                if value.ty != *result {
                    return Err(invalid(format!("an `{}` has the wrong result type", it.name())));
                }
                self.values.insert(id, Typed { value, ty });
                Ok(())
            }
            _ => self.builtin(&Type::Void, it).map(drop),
        }
    }

    fn compute(
        &mut self,
        [ty, id]: [Id; 2],
        result: &Type,
        mut it: Instruction,
    ) -> Refusable<Value> {
        use Op::*;
        match it.op() {
            Undef => Ok(Value::undef(result)),
            CopyObject | ExpectKHR | ArithmeticFenceEXT => self.value(it.word()?),
            FunctionCall => {
                let callee = self.defined.functions.get(&it.word()?);
                let callee = callee.ok_or_else(|| invalid("a call is not of a function"))?;
                let args = self.operands(it.rest)?;
                if !args.iter().map(|arg| &arg.ty).eq(&callee.ty.parameters) {
                    return Err(invalid("a call's arguments do not fit its function"));
                }
                Ok(self.b.call(callee, &args))
            }
            ExtInst => self.extended(result, it),
            Variable
            | Load
            | AccessChain
            | InBoundsAccessChain
            | PtrAccessChain
            | InBoundsPtrAccessChain
            | PtrDiff
            | SizeOf => self.memory([ty, id], result, it),
            CompositeConstruct | CompositeExtract | CompositeInsert | VectorShuffle
            | VectorExtractDynamic | VectorInsertDynamic => self.composite(result, it),
            _ => self.arithmetic(id, result, it),
        }
    }

    fn terminator(&mut self, here: Id, mut it: Instruction) -> Refusable<()> {
        let operand = match it.op() {
            Op::BranchConditional | Op::Switch | Op::ReturnValue => Some(self.value(it.word()?)),
            _ => None,
        };
        match (it.op(), operand) {
            (_, Some(Err(why))) => self.refuse(&why),
            (Op::Branch, _) => {
                let to = self.follow(here, it.word()?)?;
                self.b.br(to);
            }
            (Op::BranchConditional, Some(Ok(condition))) => {
                let (yes, no) = (self.follow(here, it.word()?)?, self.follow(here, it.word()?)?);
                self.b.cond_br(&condition, yes, no);
            }
            (Op::Switch, Some(Ok(subject))) => {
                let Type::Int(bits) = subject.ty else {
                    return Err(invalid("a switch is not on an integer"));
                };
                let (default, mut cases) = (self.follow(here, it.word()?)?, Vec::new());
                while !it.rest.is_empty() {
                    cases.push((it.number(bits)? as i64, self.follow(here, it.word()?)?));
                }
                self.b.switch(&subject, default, cases);
            }
            (_, Some(Ok(result))) => self.b.ret(&result),
            (Op::Return, _) => self.b.ret_void(),
            _ => self.b.unreachable(),
        }
        Ok(())
    }

    /// Gives the target's phis their values for one edge.
    fn follow(&mut self, from: Id, to: Id) -> Refusable<Block> {
        let (here, block) = (self.b.current_block(), self.open(to)?);
        let source = &self.blocks[&to];
        let copies = source.copies.get(&from).map_or(&[][..], Vec::as_slice);
        if copies.len() != source.phi_count {
            return Err(invalid(format!("a phi in %{to} lacks a value for %{from}")));
        }
        for &[phi, value] in copies {
            let (phi, value) = (self.value(phi)?, self.value(value)?);
            if phi.ty != value.ty || !self.b.is_phi(&phi) {
                return Err(invalid(format!("a phi in %{to} has a value of another type")));
            }
            self.b.add_incoming(&phi, &value, here);
        }
        Ok(block)
    }

    /// The block for a label, with its phis.
    fn open(&mut self, label: Id) -> Refusable<Block> {
        let source = self.blocks.get_mut(&label);
        let source = source.ok_or_else(|| invalid(format!("%{label} is not a block")))?;
        if let Some(block) = source.block {
            return Ok(block);
        }
        let (here, block) = (self.b.current_block(), self.in_order[source.order]);
        source.block = Some(block);
        self.pending.insert((source.order, label));
        self.b.switch_to(block);
        for mut phi in source.instructions.iter().copied().filter(|it| it.op() == Op::Phi) {
            let [ty, id] = phi.words()?;
            let value = match &self.defined.ty(ty)?.llvm {
                Type::Void => return Err(invalid("a phi has no type")),
                llvm => self.b.phi(llvm),
            };
            self.values.insert(id, Typed { value, ty });
        }
        self.b.switch_to(here);
        Ok(block)
    }
}

impl Instruction<'_> {
    fn is_terminator(self) -> bool {
        use Op::*;
        matches!(
            self.op(),
            Branch | BranchConditional | Switch | Return | ReturnValue | Unreachable
        )
    }
}

/// `body` starts with a label.
fn split<'a>(body: &'a [Instruction<'a>]) -> Refusable<FxHashMap<Id, Source<'a>>> {
    let source = |(order, whole): (usize, &'a [Instruction<'a>])| {
        let (mut label, instructions) = (whole[0], &whole[1..]);
        let (mut copies, mut phi_count) = (FxHashMap::<Id, Vec<[Id; 2]>>::default(), 0);
        for mut phi in instructions.iter().copied().filter(|it| it.op() == Op::Phi) {
            let [_, id] = phi.words()?;
            phi_count += 1;
            for &[value, from] in phi.rest.as_chunks().0 {
                let copies = copies.entry(from).or_default();
                // Some compilers list a predecessor once for each of its edges.
                if copies.last().is_none_or(|last| last[0] != id) {
                    copies.push([id, value]);
                }
            }
        }
        Ok((label.word()?, Source { order, instructions, block: None, copies, phi_count }))
    };
    body.chunk_by(|_, next| next.op() != Op::Label).enumerate().map(source).collect()
}
