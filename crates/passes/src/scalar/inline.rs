//! Turns a kernel into one function in SSA form, with a copy of each callee in place of its call.
//!
//! Bril's variables become [`Variable`]s, fresh for each call, which are then promoted. Calls of
//! declarations stay, since folding may yet remove them.

use crate::pipeline::too_large;
use crate::ssa::{Array, Block, Exit, Function, Inst, Kind, Value, Variable, promote};
use brilgpu_ir::opcode::Effect;
use brilgpu_ir::{
    Diagnostic, FuncId, FunctionKind, Instr, Item, Label, Module, Op, Opcode, Position, Space,
    Target, Type, Var,
};
use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;

const MAX_INSTRUCTIONS: usize = 1_000_000;
const MAX_CALL_DEPTH: usize = 256;

/// Whether an opcode of the library stays as it is, given its operands and its result.
type Stays<'a> = &'a dyn Fn(Op, &[Type], Type) -> bool;

/// The function and the place in it of each `alloc.shared`.
pub type ArraySources = FxHashMap<Array, (FuncId, usize)>;

pub(crate) fn inline(
    module: &Module,
    kernel: FuncId,
    stays: Stays,
) -> Result<(Function, ArraySources), Diagnostic> {
    check_size(module, kernel)?;
    let source = &module[kernel];
    let mut function = Function::new(source.params.iter().map(|&param| source.type_of(param)));
    function.is_kernel = source.kernel().is_some();
    let (block, args) = (function.entry, function.params.clone());
    let mut inliner =
        Inliner { module, stays, function, block, shared: FxHashMap::default(), arrays: 0 };
    let result = inliner.expand(kernel, &args, &None);
    inliner.function[inliner.block].exit = Exit::Return(result);
    promote(&mut inliner.function);
    Ok((
        inliner.function,
        inliner.shared.into_iter().map(|(source, array)| (array, source)).collect(),
    ))
}

fn check_size(module: &Module, kernel: FuncId) -> Result<(), Diagnostic> {
    let mut measures = SecondaryMap::<FuncId, (usize, usize)>::new();
    for id in module.reachable_from(kernel) {
        let callees = module[id].instrs().filter_map(Instr::callee).map(|callee| measures[callee]);
        measures[id] = callees.fold((module[id].body.len(), 0), |(size, depth), callee| {
            (size.saturating_add(callee.0), depth.max(callee.1 + 1))
        });
    }
    let problem = match measures[kernel] {
        (size, _) if size > MAX_INSTRUCTIONS => {
            format!("has more than {MAX_INSTRUCTIONS} instructions once its calls are inlined")
        }
        (_, depth) if depth > MAX_CALL_DEPTH => {
            format!("nests calls more than {MAX_CALL_DEPTH} deep")
        }
        _ => return Ok(()),
    };
    Err(too_large(module, kernel, problem))
}

struct Inliner<'a> {
    module: &'a Module,
    stays: Stays<'a>,
    function: Function,
    block: Block,
    /// The array of each `alloc.shared`, which all copies of its function share.
    shared: FxHashMap<(FuncId, usize), Array>,
    arrays: usize,
}

/// One copy of a function.
struct Frame<'a> {
    id: FuncId,
    source: &'a brilgpu_ir::Function,
    variables: Vec<Variable>,
    shadows: FxHashMap<Var, Variable>,
    blocks: Vec<Block>,
    /// For the old `phi`: the label passed last, and the one before it.
    labels_passed: Option<[Variable; 2]>,
    result: Variable,
    after: Block,
    /// The user's instruction that a library function stands for.
    stands_for: Option<Position>,
}

impl<'a> Inliner<'a> {
    fn expand(
        &mut self,
        id: FuncId,
        args: &[Value],
        called_at: &Option<Position>,
    ) -> Option<Value> {
        let (source, function) = (&self.module[id], &mut self.function);
        let has_phi = source.instrs().any(|instr| instr.op.code == Opcode::Phi);
        let mut frame = Frame {
            id,
            source,
            variables: source.vars.keys().map(|_| function.add_variable()).collect(),
            shadows: FxHashMap::default(),
            blocks: source.labels.keys().map(|_| function.add_block()).collect(),
            labels_passed: has_phi.then(|| [function.add_variable(), function.add_variable()]),
            result: function.add_variable(),
            after: function.add_block(),
            stands_for: called_at.clone().filter(|_| source.kind == FunctionKind::Library),
        };
        for (&param, &arg) in source.params.iter().zip(args) {
            let arg = self.converted(arg, source.type_of(param));
            self.function.write(self.block, frame.variables[param.index()], arg);
        }
        for (index, item) in source.body.iter().enumerate() {
            match item {
                Item::Label(label) => self.label(&frame, *label),
                Item::Instr(instr) => self.instr(&mut frame, instr, index),
            }
        }
        self.fall_into(frame.after);
        source.result.map(|ty| self.function.read(self.block, frame.result, ty))
    }

    /// A call converts to and from `ptr<i8>` by itself.
    fn converted(&mut self, value: Value, ty: Type) -> Value {
        let fits = ty.accepts(self.function.ty(value));
        if fits { value } else { self.function.compute(self.block, Opcode::Ptrcast, ty, &[value]) }
    }

    fn fall_into(&mut self, block: Block) {
        self.function[self.block].exit = Exit::jump(block);
        self.block = block;
    }

    /// What follows, up to the next label, cannot be reached.
    fn leave(&mut self, exit: Exit) {
        self.function[self.block].exit = exit;
        self.block = self.function.add_block();
    }

    fn label(&mut self, frame: &Frame, label: Label) {
        self.fall_into(frame.blocks[label.index()]);
        if let Some([latest, previous]) = frame.labels_passed {
            let before = self.function.read(self.block, latest, Type::I32);
            let number = self.function.constant(Type::I32, label.index() as u64);
            self.function.write(self.block, previous, before);
            self.function.write(self.block, latest, number);
        }
    }

    fn instr(&mut self, frame: &mut Frame<'a>, instr: &Instr, index: usize) {
        if instr.op.info().effect == Effect::Marker {
            return;
        }
        let read = |&var: &Var| {
            self.function.read(self.block, frame.variables[var.index()], frame.source.type_of(var))
        };
        let args: Vec<Value> = instr.args.iter().map(read).collect();
        let target = |index: usize| frame.blocks[instr.labels[index].index()];
        match (instr.op.code, instr.dest) {
            (Opcode::Nop, _) => {}
            (Opcode::Jmp, _) => self.leave(Exit::jump(target(0))),
            (Opcode::Br, _) => self.leave(Exit::branch(args[0], target(0), target(1))),
            (Opcode::Ret, _) => {
                args.iter().for_each(|&value| self.function.write(self.block, frame.result, value));
                self.leave(Exit::jump(frame.after));
            }
            (Opcode::Set, _) => {
                let shadow = self.shadow(frame, instr.args[0]);
                self.function.write(self.block, shadow, args[1]);
            }
            (_, dest) => {
                if let Some((value, dest)) = self.operation(frame, instr, index, &args).zip(dest) {
                    self.function.write(self.block, frame.variables[dest.index()], value);
                }
            }
        }
    }

    fn shadow(&mut self, frame: &mut Frame, var: Var) -> Variable {
        *frame.shadows.entry(var).or_insert_with(|| self.function.add_variable())
    }

    fn operation(
        &mut self,
        frame: &mut Frame<'a>,
        instr: &Instr,
        index: usize,
        args: &[Value],
    ) -> Option<Value> {
        let position = frame.stands_for.clone().or_else(|| instr.position.clone());
        let declared = instr.dest.map(|dest| frame.source.type_of(dest));
        let plain = Kind::Op(instr.op, instr.target);
        let inst = match (instr.op.code, instr.target) {
            (Opcode::Const, _) => return Some(self.function.constant(instr.ty, instr.value)),
            (Opcode::Undef, _) => return Some(self.function.undef(instr.ty)),
            (Opcode::Id, _) => return Some(args[0]),
            (Opcode::Phi, _) => return self.phi(frame, instr, args),
            (Opcode::Get, _) => {
                let shadow = self.shadow(frame, instr.dest?);
                return Some(self.function.read(self.block, shadow, declared?));
            }
            (Opcode::Call, Target::Func(callee))
                if let Some(op) = self.module[callee].defines
                    && let operands =
                        Vec::from_iter(args.iter().map(|&arg| self.function.ty(arg)))
                    && declared.is_some_and(|ty| (self.stays)(op, &operands, ty)) =>
            {
                Inst::compute(op, declared?, args)
            }
            (Opcode::Call, Target::Func(callee))
                if self.module[callee].kind != FunctionKind::Extern =>
            {
                let result = self.expand(callee, args, &position)?;
                return Some(self.converted(result, declared?));
            }
            (Opcode::Specialize, _) => {
                Inst::new(plain, declared, &[self.function.params[instr.args[0].index()]])
            }
            (Opcode::Address, Target::Data(id)) => Inst::new(plain, Some(self.module[id].ty), args),
            (Opcode::AllocShared | Opcode::AllocPrivate, _) => {
                let fresh = Array::new(self.arrays);
                self.arrays += 1;
                let (space, array) = match instr.op.code {
                    Opcode::AllocShared => {
                        (Space::Shared, *self.shared.entry((frame.id, index)).or_insert(fresh))
                    }
                    _ => (Space::Private, fresh),
                };
                Inst::new(Kind::Array(instr.op, array), Some(instr.ty.pointer(space)), args)
            }
            _ => Inst::new(plain, declared, args),
        };
        Some(self.function.append(self.block, inst.at(&position)))
    }

    /// The old `phi` reads its operand when it runs, not on the edge, so it is a choice by label.
    fn phi(&mut self, frame: &Frame, instr: &Instr, args: &[Value]) -> Option<Value> {
        let (function, block) = (&mut self.function, self.block);
        let previous = function.read(block, frame.labels_passed?[1], Type::I32);
        let mut chosen = function.undef(instr.ty);
        for (label, &arg) in instr.labels.iter().zip(args).rev() {
            let number = function.constant(Type::I32, label.index() as u64);
            let came_from = function.compute(block, Opcode::Eq, Type::BOOL, &[previous, number]);
            chosen = function.compute(block, Opcode::Select, instr.ty, &[came_from, arg, chosen]);
        }
        Some(chosen)
    }
}
