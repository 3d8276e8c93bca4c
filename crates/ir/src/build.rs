//! Writes a program one instruction at a time, for importers.
//!
//! Result types come from the opcode table, and arithmetic on constants is done at once, so that
//! an operand which must be known, such as an axis or a memory order, is known where it can be.
//! Nothing is checked here: the result goes through [`check`](crate::check()) like any program.

use crate::ast::{self, Item};
use crate::eval::eval;
use crate::opcode::Effect;
use crate::{Names, Op, Opcode, Position, Space, Type, spell_constant};
use rustc_hash::FxHashMap;

/// A variable of the function being written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Operand {
    pub name: String,
    pub ty: Type,
    /// Its value, if it is a constant.
    pub bits: Option<u64>,
}

#[derive(Default)]
pub struct ProgramBuilder {
    /// Reserve the source's own names here before writing any function.
    pub names: Names,
    functions: Vec<ast::Function>,
    texts: FxHashMap<Vec<u8>, String>,
}

impl ProgramBuilder {
    pub fn function(
        &mut self,
        name: &str,
        result: Option<Type>,
        position: Option<Position>,
    ) -> Builder<'_> {
        let (name, result) = (name.to_owned(), result.map(Type::to_name));
        let function =
            ast::Function { name, result, position: position.clone(), ..Default::default() };
        let (prologue, names, labels, constants) = Default::default();
        let substitute = None;
        Builder {
            program: self,
            function,
            prologue,
            names,
            labels,
            constants,
            last_computed: None,
            position,
            substitute,
        }
    }

    /// The name of constant data that holds these bytes and a zero.
    pub fn text(&mut self, bytes: &[u8]) -> String {
        if let Some(name) = self.texts.get(bytes) {
            return name.clone();
        }
        let name = self.names.fresh("text");
        let mut data = self.function(&name, Some(Type::I8.pointer(Space::Constant)), None);
        let mut values = vec![data.int(Type::INT, bytes.len() as i64 + 1)];
        values.extend(bytes.iter().map(|&byte| data.constant(Type::I8, byte.into())));
        data.effect(Opcode::Internal, []);
        data.effect(Opcode::Data, &values);
        data.finish();
        self.texts.insert(bytes.to_vec(), name.clone());
        name
    }

    pub fn finish(self) -> ast::Program {
        ast::Program { functions: self.functions, ..Default::default() }
    }
}

pub struct Builder<'a> {
    pub program: &'a mut ProgramBuilder,
    /// Given to each instruction from now on.
    pub position: Option<Position>,
    /// Chooses the opcode to write from now on, given the one asked for and its result type.
    pub substitute: Option<fn(Opcode, Type) -> Opcode>,
    function: ast::Function,
    /// The constants, which go first so that every block has them.
    prologue: Vec<ast::Instr>,
    names: Names,
    labels: Names,
    constants: FxHashMap<(Type, u64), Operand>,
    /// Where in the body the latest temporary is defined.
    last_computed: Option<usize>,
}

impl Builder<'_> {
    /// Adds the function to the program. One that is dropped instead leaves nothing.
    pub fn finish(mut self) {
        self.function.body.splice(0..0, self.prologue.into_iter().map(Item::Instr));
        self.program.functions.push(self.function);
    }

    /// A new variable, which has no value until it is [assigned](Self::assign).
    pub fn variable(&mut self, hint: &str, ty: Type) -> Operand {
        Operand { name: self.names.fresh(hint), ty, bits: None }
    }

    /// Makes a variable zero when the function starts.
    pub fn start_at_zero(&mut self, variable: &Operand) {
        self.prologue.extend(spell_constant(&variable.name, variable.ty, 0, &mut self.names));
    }

    pub fn param(&mut self, hint: &str, ty: Type) -> Operand {
        let param = self.variable(hint, ty);
        self.function.params.push(ast::Param { name: param.name.clone(), ty: ty.to_name() });
        param
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> Operand {
        let bits = ty.repr().wrap(bits);
        let make = || {
            let name = self.names.fresh("c");
            self.prologue.extend(spell_constant(&name, ty, bits, &mut self.names));
            Operand { name, ty, bits: Some(bits) }
        };
        self.constants.entry((ty, bits)).or_insert_with(make).clone()
    }

    pub fn int(&mut self, ty: Type, value: i64) -> Operand {
        self.constant(ty, value as u64)
    }

    pub fn float(&mut self, ty: Type, value: f64) -> Operand {
        self.constant(ty, crate::eval::from_f64(ty.repr(), value))
    }

    /// The most general way to write an instruction.
    pub fn emit<'o>(
        &mut self,
        op: impl Into<Op>,
        dest: Option<&Operand>,
        target: Option<&str>,
        args: impl IntoIterator<Item = &'o Operand>,
    ) {
        self.function.body.push(Item::Instr(ast::Instr {
            op: op.into().to_string(),
            dest: dest.map(|dest| dest.name.clone()),
            ty: dest.map(|dest| dest.ty.to_name()),
            args: args.into_iter().map(|arg| arg.name.clone()).collect(),
            funcs: target.map(str::to_owned).into_iter().collect(),
            position: self.position.clone(),
            ..Default::default()
        }));
    }

    pub fn effect<'o>(&mut self, op: impl Into<Op>, args: impl IntoIterator<Item = &'o Operand>) {
        self.emit(op, None, None, args);
    }

    /// An operation whose operands decide its type. Where they are ill-typed it has the type of
    /// the first, and the checker says what is wrong.
    pub fn op<'o>(
        &mut self,
        op: impl Into<Op>,
        args: impl IntoIterator<Item = &'o Operand>,
    ) -> Operand {
        let (op, args): (Op, Vec<&Operand>) = (op.into(), args.into_iter().collect());
        let types: Vec<_> = args.iter().map(|arg| Some(arg.ty)).collect();
        let result = op.signature().bind(&types, None).result.or(types.first().copied().flatten());
        self.op_as(op, result.unwrap_or(Type::INT), args)
    }

    /// An operation with a declared type, such as a cast or a position.
    pub fn op_as<'o>(
        &mut self,
        op: impl Into<Op>,
        ty: Type,
        args: impl IntoIterator<Item = &'o Operand>,
    ) -> Operand {
        let (mut op, args): (Op, Vec<&Operand>) = (op.into(), args.into_iter().collect());
        op.code = self.substitute.map_or(op.code, |substitute| substitute(op.code, ty));
        match (args.first().and_then(|first| first.bits), fold(op, ty, &args)) {
            (_, Some(bits)) => self.constant(ty, bits),
            (Some(taken), _) if op.code == Opcode::Select && args.len() == 3 => {
                args[2 - taken as usize].clone()
            }
            _ => {
                let dest = self.variable("v", ty);
                self.emit(op, Some(&dest), None, args);
                self.last_computed = Some(self.function.body.len() - 1);
                dest
            }
        }
    }

    /// A binary operation whose second operand is a constant of the first one's type.
    pub fn with(&mut self, op: impl Into<Op>, left: &Operand, right: i64) -> Operand {
        let right = self.int(left.ty, right);
        self.op(op, [left, &right])
    }

    pub fn assign(&mut self, variable: &Operand, value: &Operand) {
        self.emit(Opcode::Id, Some(variable), None, [value]);
    }

    /// If a temporary has just been computed and assigned to a variable, computes it straight into
    /// the variable. The temporary must not be used again.
    pub fn merge_last_assignment(&mut self) {
        let Some(start) = self.last_computed.take() else { return };
        if let [Item::Instr(computed), Item::Instr(copy)] = &mut self.function.body[start..]
            && copy.op == Opcode::Id.info().name
            && copy.args.first() == computed.dest.as_ref()
            && copy.ty == computed.ty
        {
            computed.dest = copy.dest.take();
            self.function.body.pop();
        }
    }

    /// An integer or a `bool`, at another width.
    pub fn resize(&mut self, value: &Operand, ty: Type, signed: bool) -> Operand {
        match value.ty.bits().cmp(&ty.bits()) {
            std::cmp::Ordering::Equal => value.clone(),
            std::cmp::Ordering::Less => {
                self.op_as(if signed { Opcode::Sext } else { Opcode::Zext }, ty, [value])
            }
            _ if ty == Type::BOOL => {
                let lowest = self.with(Opcode::And, value, 1);
                self.with(Opcode::Ne, &lowest, 0)
            }
            _ => self.op_as(Opcode::Trunc, ty, [value]),
        }
    }

    /// The same bits as another type of the same width.
    pub fn reinterpret(&mut self, value: &Operand, ty: Type) -> Operand {
        let code = match (value.ty.is_pointer(), ty.is_pointer()) {
            _ if value.ty == ty => return value.clone(),
            (true, true) => Opcode::Ptrcast,
            (true, false) => Opcode::Ptrtoint,
            (false, true) => Opcode::Inttoptr,
            (false, false) => Opcode::Bitcast,
        };
        self.op_as(code, ty, [value])
    }

    /// The same address, in the same space, as a pointer to `element`.
    pub fn point_to(&mut self, pointer: &Operand, element: Type) -> Operand {
        self.reinterpret(pointer, element.pointer(pointer.ty.space().unwrap_or(Space::Generic)))
    }

    /// The address of element `index`, counting in `element`s.
    pub fn element(&mut self, pointer: &Operand, element: Type, index: &Operand) -> Operand {
        let typed = self.point_to(pointer, element);
        if index.bits == Some(0) { typed } else { self.op(Opcode::Ptradd, [&typed, index]) }
    }

    pub fn address(&mut self, data: &str, ty: Type) -> Operand {
        let dest = self.variable("p", ty);
        self.emit(Opcode::Address, Some(&dest), Some(data), []);
        dest
    }

    /// Stands for a construct that cannot be imported. It refuses the kernels that reach it, and
    /// leaves the module's others alone.
    pub fn unsupported(&mut self, message: &str) {
        let text = self.program.text(message.as_bytes());
        self.emit(Opcode::Unsupported, None, Some(&text), []);
    }

    /// A new label, which is not yet [placed](Self::place).
    pub fn label(&mut self, hint: &str) -> String {
        self.labels.fresh(hint)
    }

    pub fn place(&mut self, label: &str) {
        self.function.body.push(Item::Label { name: label.to_owned(), position: None });
    }

    pub fn jump(&mut self, label: &str) {
        self.transfer(Opcode::Jmp, None, &[label]);
    }

    pub fn branch(&mut self, condition: &Operand, yes: &str, no: &str) {
        self.transfer(Opcode::Br, Some(condition), &[yes, no]);
    }

    fn transfer(&mut self, code: Opcode, condition: Option<&Operand>, labels: &[&str]) {
        self.effect(code, condition);
        if let Some(Item::Instr(instr)) = self.function.body.last_mut() {
            instr.labels = labels.iter().map(|&label| label.to_owned()).collect();
        }
    }

    /// Writes `body` so that it runs only if `condition` holds.
    pub fn when(&mut self, condition: &Operand, body: impl FnOnce(&mut Self)) {
        let (then, after) = (self.label("then"), self.label("after"));
        self.branch(condition, &then, &after);
        self.place(&then);
        body(self);
        self.place(&after);
    }

    /// Writes a loop from `start`, by `step`, while the counter is below `end` as unsigned.
    pub fn count(
        &mut self,
        [start, end, step]: [&Operand; 3],
        body: impl FnOnce(&mut Self, &Operand),
    ) {
        let (counter, top) = (self.variable("i", start.ty), self.label("loop"));
        self.assign(&counter, start);
        self.place(&top);
        let more = self.op(Opcode::Ult, [&counter, end]);
        self.when(&more, |this| {
            body(this, &counter);
            let next = this.op(Opcode::Add, [&counter, step]);
            this.assign(&counter, &next);
            this.jump(&top);
        });
    }
}

fn fold(op: Op, result: Type, args: &[&Operand]) -> Option<u64> {
    if !matches!(op.info().effect, Effect::Pure | Effect::Partial)
        || args.len() != op.signature().operands.len()
    {
        return None;
    }
    let mut bits = [0; 3];
    for (slot, arg) in bits.iter_mut().zip(args) {
        *slot = arg.bits?;
    }
    let operand = args.last().map_or(result, |arg| arg.ty);
    let fits = op.class().contains(operand) || op.class() == crate::opcode::Class::NONE;
    // Each device has its own addresses, so null is the only constant pointer.
    eval(op, operand.repr(), result.repr(), bits)
        .ok()
        .filter(|&bits| fits && (bits == 0 || !result.is_pointer()))
}
