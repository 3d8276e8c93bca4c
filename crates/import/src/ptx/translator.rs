//! The state of writing one function's body, and the walk over its statements.

use super::pointers::{Holds, Pointers};
use super::syntax::{Arg, Function, Instruction, Location, Reg, StateSpace, Statement, Var};
use super::uses::Uses;
use super::{Source, instruction};
use crate::storage::{aligned, check_storage};
use crate::symbols::identifier;
use crate::{Refusable, unsupported};
use brilgpu_ir::build::{Builder, Operand};
use brilgpu_ir::{Opcode, RowCol, Space, Type};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

/// What is written before the first label or branch has a value everywhere.
const ENTRY_BLOCK: u32 = 0;

pub struct Translator<'t, 'p> {
    pub b: &'t mut Builder<'p>,
    pub source: &'t Source<'t>,
    pub index: usize,
    pub function: &'t Function<'t>,
    pub uses: Uses<'t>,
    pub pointers: Pointers<'t>,
    pub registers: SecondaryMap<Reg, RegisterState>,
    /// The pointers that registers were given at the start.
    pub inputs: FxHashMap<Reg, Operand>,
    /// Where each `.local` variable is, and each `.param` that stays in memory.
    pub locals: FxHashMap<Var, Operand>,
    /// Multiplications of this block that may be fused with an addition, by their destinations.
    pub products: FxHashMap<Reg, instruction::Product<'t>>,
    pub carry: Option<Operand>,
    pub named_barriers: Option<instruction::NamedBarriers>,
    /// The flag by which a function tells its caller that the work-item is to end.
    pub exited: Option<Operand>,
    /// Where the results go, unless there is just one scalar.
    pub result_pointers: Vec<Operand>,
    /// While an address is being computed, its register stands for its offset alone.
    pub reads_offsets: bool,
    labels: FxHashMap<usize, String>,
    block: u32,
    is_guarded: bool,
}

#[derive(Clone, Default)]
pub struct RegisterState {
    pub variable: Option<Operand>,
    pub own_base: Option<Operand>,
    /// Changes with each write.
    pub version: u32,
    /// The latest block that is sure to have written it.
    written_in: Option<u32>,
}

/// Why a function cannot be imported.
pub struct Refusal {
    /// Of the instruction at fault: in the PTX, and in what that was compiled from.
    pub place: Option<(RowCol, Option<Location>)>,
    pub why: String,
}

impl From<String> for Refusal {
    fn from(why: String) -> Self {
        Self { place: None, why }
    }
}

impl<'t, 'p> Translator<'t, 'p> {
    pub fn new(
        b: &'t mut Builder<'p>,
        source: &'t Source,
        index: usize,
        uses: Uses<'t>,
        inputs: &[(Reg, Holds)],
    ) -> Self {
        let function = &source.module.functions[index];
        Self {
            pointers: Pointers::new(&source.module, function, &uses, inputs),
            b,
            source,
            index,
            function,
            uses,
            registers: SecondaryMap::new(),
            inputs: FxHashMap::default(),
            locals: FxHashMap::default(),
            products: FxHashMap::default(),
            carry: None,
            named_barriers: None,
            exited: None,
            result_pointers: Vec::new(),
            reads_offsets: false,
            labels: FxHashMap::default(),
            block: ENTRY_BLOCK,
            is_guarded: false,
        }
    }

    pub fn body(&mut self) -> Result<(), Refusal> {
        for variable in std::mem::take(&mut self.uses.variables) {
            self.allocate(variable)?;
        }
        for statement in self.function.statements() {
            match statement {
                &Statement::Label(number, name) => {
                    let label = self.label(number, name);
                    self.b.place(&label);
                    self.start_block();
                }
                Statement::Instruction(instruction) => {
                    self.instruction(instruction).map_err(|why| Refusal {
                        place: Some((instruction.at, instruction.source)),
                        why: format!("`{}` cannot be imported: {why}", instruction.spelling()),
                    })?;
                }
            }
        }
        Ok(())
    }

    /// Gives a variable its private memory, unless it is in another space or has some already.
    pub fn allocate(&mut self, id: Var) -> Refusable<()> {
        let variable = &self.source.module.variables[id];
        if variable.is_data() || self.locals.contains_key(&id) {
            return Ok(());
        }
        if variable.space == StateSpace::Local && !variable.is_in_function {
            return Err(unsupported(format!(
                "`{}`, a `.local` outside a function,",
                variable.name
            )));
        }
        check_storage(variable.size(), variable.align)?;
        let (op, size) = (aligned(Opcode::AllocPrivate, Type::I8, variable.align), variable.size());
        let size = self.b.constant(Type::INT, size.max(1));
        let array =
            self.b.variable(&identifier(variable.name, "local"), Type::I8.pointer(Space::Private));
        self.b.emit(op, Some(&array), None, [&size]);
        self.locals.insert(id, array);
        Ok(())
    }

    fn instruction(&mut self, instruction: &'t Instruction<'t>) -> Refusable<()> {
        if self.source.file_name.is_some() {
            let original = instruction.source.and_then(|place| self.source.in_original(place));
            self.b.position = original.or_else(|| Some(self.source.in_ptx(instruction.at)));
        }
        if self.block == ENTRY_BLOCK && matches!(instruction.name, "bra" | "brx") {
            self.start_block();
        }
        let Some(guard) = &instruction.guard else { return instruction::write(self, instruction) };
        let (condition, after) = (self.read(guard, Type::BOOL)?, self.b.label("after"));
        if let ("bra", [] | ["uni"], [target]) =
            (instruction.name, &instruction.modifiers[..], &instruction.args[..])
        {
            let target = self.target(target)?;
            self.b.branch(&condition, &target, &after);
        } else {
            let then = self.b.label("then");
            self.b.branch(&condition, &then, &after);
            self.b.place(&then);
            self.is_guarded = true;
            instruction::write(self, instruction)?;
            self.is_guarded = false;
        }
        self.b.place(&after);
        Ok(())
    }

    pub fn is_guarded(&self) -> bool {
        self.is_guarded
    }

    fn start_block(&mut self) {
        self.block += 1;
        self.products = FxHashMap::default();
    }

    fn label(&mut self, number: usize, name: &str) -> String {
        self.labels
            .entry(number)
            .or_insert_with(|| self.b.label(&identifier(name, "label")))
            .clone()
    }

    pub fn target(&mut self, arg: &Arg) -> Refusable<String> {
        match *arg {
            Arg::Label(number, name) => Ok(self.label(number, name)),
            Arg::Name(name) => Err(format!("there is no label `{name}`")),
            _ => Err("its target is not a label".to_owned()),
        }
    }

    fn variable(&mut self, register: Reg) -> Operand {
        let (declared, state) = (&self.function.registers[register], &mut self.registers[register]);
        if state.variable.is_none() {
            let name = identifier(&declared.name, "register");
            state.variable = Some(self.b.variable(&name, declared.ty.whole()));
            if self.pointers.has_own_base(register) {
                state.own_base = Some(
                    self.b.variable(&format!("{name}.base"), Type::I8.pointer(Space::Generic)),
                );
            }
        }
        state.variable.clone().expect("it has just been made")
    }

    /// A register's variable, to be read. PTX may copy a register that it has not written, and Bril
    /// may not, so one that might be unwritten starts as zero.
    pub fn readable(&mut self, register: Reg) -> Operand {
        let (variable, state) = (self.variable(register), &mut self.registers[register]);
        if state.written_in != Some(ENTRY_BLOCK) && state.written_in != Some(self.block) {
            state.variable.iter().chain(&state.own_base).for_each(|own| self.b.start_at_zero(own));
            state.written_in = Some(ENTRY_BLOCK);
        }
        variable
    }

    /// A register's variable, which is about to be assigned.
    pub fn writable(&mut self, register: Reg) -> Operand {
        let (variable, state) = (self.variable(register), &mut self.registers[register]);
        state.version += 1;
        if !self.is_guarded && state.written_in != Some(ENTRY_BLOCK) {
            state.written_in = Some(self.block);
        }
        self.products.remove(&register);
        variable
    }

    /// A register that is a parameter, and so has its variable already.
    pub fn adopt(&mut self, register: Reg, param: Operand) {
        let state = &mut self.registers[register];
        (state.variable, state.written_in) = (Some(param), Some(ENTRY_BLOCK));
    }
}
