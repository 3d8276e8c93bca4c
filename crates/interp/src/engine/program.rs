//! A function and all that it calls, laid out as one list of steps.
//!
//! A call's slots are its variables, parameters first; then, if it has a `phi`, the latest two
//! labels; then a slot for each shadow variable and each `alloc.private`.

use super::step::{Action, Operation, Step};
use super::thread::Frame;
use brilgpu_ir::opcode::Effect;
use brilgpu_ir::{
    FuncId, Function, FunctionKind, Instr, Item, Label, Module, Opcode, Target, Type, Var,
};
use cranelift_entity::SecondaryMap;

/// One function's part of a program.
#[derive(Clone, Copy)]
pub struct Routine {
    pub function: FuncId,
    pub entry: usize,
    pub slots: usize,
    /// How many of its first slots speculation saves.
    pub saved_slots: usize,
    /// It may wait for other items, itself or in a call.
    pub synchronises: bool,
}

/// Where a step came from.
#[derive(Clone, Copy)]
struct Site {
    routine: u32,
    /// The index in the function's body, or its length for the end.
    item: u32,
}

pub struct Program {
    pub steps: Vec<Step>,
    pub routines: Vec<Routine>,
    pub operations: Vec<Operation>,
    /// The slots that calls pass.
    pub arguments: Vec<u32>,
    sites: Vec<Site>,
    /// What running off the end of a function does.
    implicit_return: Instr,
}

impl Program {
    pub fn new(module: &Module, root: FuncId) -> Self {
        let functions = module.reachable_from(root);
        let mut indices = SecondaryMap::new();
        functions.iter().zip(0..).for_each(|(&id, index)| indices[id] = index);
        let implicit_return = Instr {
            op: Opcode::Ret.into(),
            dest: None,
            args: Default::default(),
            labels: Default::default(),
            target: Target::None,
            ty: Type::INT,
            value: 0,
            position: None,
        };
        let (steps, routines, operations, arguments, sites) = Default::default();
        let mut program = Self { steps, routines, operations, arguments, sites, implicit_return };
        for id in functions {
            let routine = Layout::new(&mut program, module, &indices, id).routine();
            program.routines.push(routine);
        }
        program
    }

    pub fn root(&self) -> &Routine {
        self.routines.last().expect("the root comes after everything that it calls")
    }

    /// The step itself, or if that is in the device library, the user's call that led there.
    #[inline]
    pub(super) fn user_step(&self, pc: usize, frames: &[Frame]) -> usize {
        let mut chain = [pc].into_iter().chain(frames.iter().rev().map(|frame| frame.call));
        chain.find(|&step| self.steps[step].cost > 0).unwrap_or(pc)
    }

    pub fn routine_at(&self, pc: usize) -> &Routine {
        &self.routines[self.sites[pc].routine as usize]
    }

    pub fn source<'a>(&'a self, module: &'a Module, pc: usize) -> (&'a Function, &'a Instr) {
        let function = &module[self.routine_at(pc).function];
        match function.body.get(self.sites[pc].item as usize) {
            Some(Item::Instr(instr)) => (function, instr),
            _ => (function, &self.implicit_return),
        }
    }
}

/// Appends one function's steps to a program.
struct Layout<'a> {
    program: &'a mut Program,
    module: &'a Module,
    indices: &'a SecondaryMap<FuncId, u32>,
    function: &'a Function,
    routine: Routine,
    shadows: SecondaryMap<Var, Option<u32>>,
    tracks_labels: bool,
    speculates: bool,
    /// Returning needs nothing checked or released.
    returns_simply: bool,
}

impl<'a> Layout<'a> {
    fn new(
        program: &'a mut Program,
        module: &'a Module,
        indices: &'a SecondaryMap<FuncId, u32>,
        id: FuncId,
    ) -> Self {
        let function = &module[id];
        let has = |code| function.instrs().any(|instr| instr.op.code == code);
        let (tracks_labels, speculates) = (has(Opcode::Phi), has(Opcode::Speculate));
        let returns_any = function.result.is_some_and(Type::mentions_any);
        let slots = function.vars.len() + if tracks_labels { 2 } else { 0 };
        let entry = program.steps.len();
        Self {
            program,
            module,
            indices,
            function,
            routine: Routine {
                function: id,
                entry,
                slots,
                saved_slots: slots,
                synchronises: false,
            },
            shadows: SecondaryMap::new(),
            tracks_labels,
            speculates,
            returns_simply: !(speculates || returns_any || has(Opcode::AllocPrivate)),
        }
    }

    fn routine(mut self) -> Routine {
        let function = self.function;
        let mut targets = SecondaryMap::<Label, u32>::new();
        let mut jumps = Vec::new();
        for (index, item) in function.body.iter().enumerate() {
            let pc = self.program.steps.len();
            match item {
                Item::Label(label) => {
                    targets[*label] = pc as u32;
                    if self.tracks_labels {
                        let (dest, a) = (function.vars.len() as u32, label.as_u32());
                        self.push(index, Step { dest, a, ..Step::new(Action::Label) });
                    }
                }
                Item::Instr(instr) => {
                    if let [first, .., last] | [first @ last] = instr.labels[..] {
                        jumps.push((pc, first, last));
                    }
                    let step = self.step(instr);
                    self.push(index, step);
                }
            }
        }
        let simple = self.returns_simply && function.result.is_none();
        let end = if simple { Action::ReturnNothing } else { Action::General };
        self.push(function.body.len(), Step::new(end));
        for (pc, first, last) in jumps {
            let step = &mut self.program.steps[pc];
            (step.b, step.c) = (targets[first], targets[last]);
        }
        self.routine
    }

    fn push(&mut self, item: usize, step: Step) {
        let routine = self.indices[self.routine.function];
        self.program.steps.push(step);
        self.program.sites.push(Site { routine, item: item as u32 });
    }

    fn step(&mut self, instr: &Instr) -> Step {
        let mut step = Step::select(self.function, instr);
        step.cost = (self.function.kind != FunctionKind::Library).into();
        self.routine.synchronises |= instr.op.info().effect == Effect::Synchronises;
        match (instr.op.code, instr.dest, instr.callee()) {
            (Opcode::Set, ..) => (step.dest, step.a) = (self.shadow(instr.args[0]), step.b),
            (Opcode::Get, Some(dest), _) => step.a = self.shadow(dest),
            (Opcode::AllocPrivate, ..) => step.detail = self.new_slot(),
            (Opcode::Ret, ..) if !self.returns_simply => step.action = Action::General,
            (_, _, Some(callee)) => self.link_call(&mut step, instr, callee),
            (_, Some(dest), _) if step.action == Action::Eval => {
                let (operand, result) = (instr.ty.repr(), self.function.type_of(dest).repr());
                step.detail = self.program.operations.len() as u32;
                self.program.operations.push(Operation { op: instr.op, operand, result });
            }
            _ => {}
        }
        step
    }

    fn link_call(&mut self, step: &mut Step, instr: &Instr, callee: FuncId) {
        step.a = self.indices[callee];
        step.b = self.program.arguments.len() as u32;
        self.program.arguments.extend(instr.args.iter().map(|var| var.as_u32()));
        step.c = self.program.arguments.len() as u32;
        // Only recursion reaches a routine that is not laid out yet, and device code has none.
        let laid_out = self.program.routines.get(step.a as usize);
        self.routine.synchronises |= laid_out.is_some_and(|routine| routine.synchronises);
        let callee = &self.module[callee];
        let takes_any = callee.params.iter().any(|&param| callee.type_of(param).mentions_any());
        if self.speculates || takes_any || callee.kind == FunctionKind::Extern {
            step.action = Action::General;
        }
    }

    fn shadow(&mut self, var: Var) -> u32 {
        let slot = self.shadows[var].unwrap_or_else(|| self.new_slot());
        self.shadows[var] = Some(slot);
        slot
    }

    fn new_slot(&mut self) -> u32 {
        self.routine.slots += 1;
        self.routine.slots as u32 - 1
    }
}
