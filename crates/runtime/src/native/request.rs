//! An instruction that compiled code has handed over, and the fault that it means if it has failed.

use crate::Fault;
use brilgpu_interp::limits::{MAX_DEPTH, MAX_STACK_BYTES};
use brilgpu_interp::{Operands, same_size};
use brilgpu_ir::format::stop_message;
use brilgpu_ir::{Function, FunctionKind, Instr, Module, Opcode, Position, Type};

pub(super) struct Request<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
    pub instr: &'a Instr,
    /// The bits of each operand, and one word more.
    pub words: &'a [u64],
}

impl Operands for Request<'_> {
    fn source(&self) -> (&Function, &Instr) {
        (self.function, self.instr)
    }

    fn integer(&self, index: usize) -> Result<i64, Fault> {
        Ok(self.function.type_of(self.instr.args[index]).repr().signed(self.words[index]))
    }
}

impl Request<'_> {
    pub fn values(&self) -> impl Iterator<Item = (Type, u64)> {
        let types = self.instr.args.iter().map(|&var| self.function.type_of(var));
        types.zip(self.words.iter().copied())
    }

    /// The format or message that the instruction names, if it names one.
    pub fn text(&self) -> &[u8] {
        self.module.text(self.instr.target)
    }

    /// Why compiled code could not do an instruction that is its own to do.
    pub fn failure(&self) -> Fault {
        use Opcode::*;
        match (self.instr.op.code, self.instr.callee().map(|id| &self.module[id])) {
            (Div | Rem | Udiv | Urem, _) => Fault::division_by_zero(),
            (Int2char, _) => Fault::not_a_character(self.words[0]),
            (MemCopy | MemFill, _) => self.size(2, 0).expect_err("only the count is checked"),
            (AllocPrivate, _) => self
                .check_private_size()
                .err()
                .unwrap_or_else(|| overflow("this array does not fit")),
            (Call, Some(callee)) if callee.kind == FunctionKind::Extern => Fault::undefined(callee),
            (Call, _) => overflow("calls are nested too deep"),
            (Ret, _) => no_result(self.function),
            (code, _) => Fault::new(stop_message(code, self.text())),
        }
    }

    fn check_private_size(&self) -> Result<(), Fault> {
        let (size, earlier) = (self.allocation_size()?, self.words[1] * self.instr.ty.size());
        if earlier == 0 { Ok(()) } else { same_size(earlier, size) }
    }
}

fn overflow(why: &str) -> Fault {
    Fault::new(format!("stack overflow: {why}"))
        .note(format!("the limits are {MAX_DEPTH} levels and {} GiB", MAX_STACK_BYTES >> 30))
}

pub(super) fn no_result(function: &Function) -> Fault {
    Fault::no_result(function, function.result.expect("only a function with a result can lack it"))
}

pub(super) fn position(function: &Function, instr: Option<&Instr>) -> Option<Position> {
    instr.and_then(|instr| instr.position.clone()).or_else(|| function.position.clone())
}
