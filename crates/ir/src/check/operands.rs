//! Checks one instruction's operands and result against its opcode's signature.

use super::{Errors, Header, literal};
use crate::format::{count, miscount};
use crate::opcode::{Output, Signature, Slot};
use crate::{Op, Opcode, Space, Target, Type, ast};

/// An instruction with what is known of its types. `None` stands for one already reported.
pub(super) struct Site<'a> {
    pub written: &'a ast::Instr,
    pub op: Op,
    pub operands: &'a [Option<Type>],
    pub declared: Option<Type>,
    pub callee: Option<&'a Header>,
    pub errors: &'a mut Errors,
}

impl Site<'_> {
    /// Returns the instruction's `T` and, for a `const`, its bits.
    pub fn check(&mut self, within: &Header) -> (Type, u64) {
        let signature = self.op.signature();
        self.check_names(&signature);
        match self.op.code {
            Opcode::Const => return self.constant().unwrap_or((Type::INT, 0)),
            Opcode::Call => self.call(),
            Opcode::Launch => self.launch(),
            Opcode::Ret => self.ret(within),
            Opcode::Set => self.set(),
            Opcode::Phi => self.phi(),
            Opcode::Address | Opcode::Printf | Opcode::Assert | Opcode::Unsupported => {
                self.data_user()
            }
            Opcode::SourceType | Opcode::SourceSymbol => self.data_user(),
            _ => return (self.regular(&signature), 0),
        }
        let copied = self.declared.or(self.operands.first().copied().flatten());
        (copied.unwrap_or(Type::INT), 0)
    }

    fn report(&mut self, message: String) {
        self.errors.report(&self.written.position, message);
    }

    /// How messages name the operation.
    fn subject(&self) -> String {
        match (self.op.code, self.written.funcs.first()) {
            (Opcode::Call, Some(callee)) => format!("`@{callee}`"),
            (Opcode::Launch, Some(kernel)) => format!("`{} @{kernel}`", self.written.op),
            _ => format!("`{}`", self.written.op),
        }
    }

    fn expect_count(&mut self, noun: &str, given: usize, least: usize, most: usize) -> bool {
        let Some(wanted) = miscount(noun, given, least, most) else { return true };
        self.report(format!("{} takes {wanted}", self.subject()));
        false
    }

    fn expect_operands(&mut self, wanted: usize) -> bool {
        self.expect_count("operand", self.operands.len(), wanted, wanted)
    }

    fn check_names(&mut self, signature: &Signature) {
        let labels =
            if self.op.code == Opcode::Phi { self.operands.len() } else { signature.labels };
        self.expect_count("label", self.written.labels.len(), labels, labels);
        let (least, most) = match self.op.code {
            Opcode::Call
            | Opcode::Launch
            | Opcode::Address
            | Opcode::Printf
            | Opcode::SourceType
            | Opcode::SourceSymbol
            | Opcode::Unsupported => (1, 1),
            Opcode::Assert => (0, 1),
            _ => (0, 0),
        };
        if !(least..=most).contains(&self.written.funcs.len()) {
            let (op, given) = (&self.written.op, self.written.funcs.len());
            self.report(format!("`{op}` takes {}, not {given}", count(most, "`@` name")));
        }
    }

    /// Reports operand `index` unless it `fits`.
    fn expect(&mut self, index: usize, wanted: impl Fn() -> String, fits: impl Fn(Type) -> bool) {
        if let Some(given) = self.operands[index].filter(|&given| !fits(given)) {
            let (name, subject) = (&self.written.args[index], self.subject());
            self.report(format!("`{name}` has type `{given}`, but {subject} needs {}", wanted()));
        }
    }

    fn expect_type(&mut self, index: usize, wanted: Option<Type>) {
        if let Some(wanted) = wanted {
            let code = self.op.code;
            self.expect(index, || format!("`{wanted}`"), |given| fits(code, given, wanted));
        }
    }

    fn expect_index(&mut self, index: usize) {
        self.expect(
            index,
            || "an integer".to_owned(),
            |given| given.is_int() || given == Type::ANY,
        );
    }

    fn expect_no_result(&mut self) {
        if self.written.dest.is_some() {
            self.report(format!("{} has no result", self.subject()));
        }
    }

    fn expect_result(&mut self, result: Option<Type>) {
        let subject = self.subject();
        match (&self.written.dest, self.declared.zip(result)) {
            (None, _) => self.report(format!("{subject} has a result, which needs a destination")),
            (Some(dest), Some((declared, result))) if !fits(self.op.code, result, declared) => self
                .report(format!(
                    "{subject} gives `{result}`, but `{dest}` is declared as `{declared}`"
                )),
            _ => {}
        }
    }

    fn regular(&mut self, signature: &Signature) -> Type {
        let least = signature.operands.len();
        let most = signature.rest.map_or(least + signature.optional.iter().len(), |_| usize::MAX);
        let binding = signature.bind(self.operands, self.declared);
        let t = binding.t.filter(|&t| signature.t.contains(t));
        let t = t.or(self.t_of_any_operands(signature));
        if self.expect_count("operand", self.operands.len(), least, most) {
            for index in 0..self.operands.len() {
                self.operand(index, signature, t);
            }
        }
        match signature.output {
            Output::Nothing => self.expect_no_result(),
            Output::OptionalT if self.written.dest.is_none() => {}
            Output::T | Output::OptionalT if !signature.operands.is_empty() => {
                self.expect_result(t)
            }
            Output::First => self.expect_result(binding.result.filter(|ty| ty.is_pointer())),
            _ => self.declared_result(signature, t, binding.result),
        }
        t.unwrap_or(Type::INT)
    }

    /// Operands of type `any` say nothing about `T`, so it is stock Bril's.
    fn t_of_any_operands(&self, signature: &Signature) -> Option<Type> {
        let is_t = |index: &usize| signature.slot(*index) == Some(Slot::T);
        let mut ts = (0..self.operands.len()).filter(is_t).peekable();
        let all_any =
            ts.peek().is_some() && ts.all(|index| self.operands[index] == Some(Type::ANY));
        signature.t.default_member().filter(|_| all_any)
    }

    fn operand(&mut self, index: usize, signature: &Signature, t: Option<Type>) {
        let class = signature.t;
        let slot = signature.slot(index).expect("the operands were counted");
        match slot {
            Slot::Value => {}
            Slot::Index => self.expect_index(index),
            Slot::Is(ty) => self.expect_type(index, Some(ty)),
            Slot::T if t.is_some() => self.expect_type(index, t),
            Slot::T if signature.operands.contains(&Slot::Place) => {}
            Slot::T => self.expect(index, || class.to_string(), |given| class.contains(given)),
            Slot::Source | Slot::Place | Slot::I32Place => {
                let element = if slot == Slot::I32Place { Some(Type::I32) } else { t };
                let wanted = || match element {
                    Some(element) => format!("`ptr<{element}>`"),
                    None if class.contains(Type::BOOL) => "a pointer".to_owned(),
                    None => format!("a pointer to {class}"),
                };
                self.expect(index, wanted, |given| {
                    given.is_pointer() && given.pointee() == element
                });
            }
        }
        if matches!(slot, Slot::Place | Slot::I32Place) {
            let wanted = || "memory that it can write".to_owned();
            self.expect(index, wanted, |given| given.space() != Some(Space::Constant));
        }
    }

    /// Checks a result whose type is fixed, or is chosen by the declaration.
    fn declared_result(&mut self, signature: &Signature, t: Option<Type>, result: Option<Type>) {
        self.expect_result(result);
        let (Some(declared), subject) = (self.declared, self.subject()) else { return };
        let problem = match (signature.output, t, result) {
            (Output::U, Some(from), Some(to)) => cast_problem(self.op.code, from, to)
                .map(|rule| format!("{subject} cannot turn `{from}` into `{to}`: {rule}")),
            (_, _, Some(_)) => None,
            (Output::U, ..) => Some(format!("{subject} gives {}, not `{declared}`", signature.u)),
            (Output::Pointer(_), ..) if declared.is_pointer() => {
                Some(format!("{subject} cannot give `{declared}`: only `alloc` holds `any`"))
            }
            (Output::Pointer(_), ..) => {
                Some(format!("{subject} gives a pointer, not `{declared}`"))
            }
            _ => Some(format!("{subject} gives {}, not `{declared}`", signature.t)),
        };
        problem.into_iter().for_each(|message| self.report(message));
    }

    fn constant(&mut self) -> Option<(Type, u64)> {
        self.expect_result(None);
        let Some(literal) = self.written.value.filter(|_| self.operands.is_empty()) else {
            self.report(
                "`const` takes one literal; `finf` and `fnan` give infinity and NaN".into(),
            );
            return None;
        };
        literal::value_of(literal, self.declared?).map_err(|message| self.report(message)).ok()
    }

    fn call(&mut self) {
        let Some(callee) = self.callee else { return };
        if callee.is_kernel {
            return self.report(format!("{} is a kernel: `launch` it", self.subject()));
        }
        if let Target::Data(_) = callee.target {
            return self.report(format!("{} is data: take its `address`", self.subject()));
        }
        if self.expect_operands(callee.params.len()) {
            callee.params.iter().enumerate().for_each(|(index, &ty)| self.expect_type(index, ty));
        }
        match callee.result {
            Some(result) => self.expect_result(result),
            None => self.expect_no_result(),
        }
    }

    fn launch(&mut self) {
        self.expect_no_result();
        let (Some(kernel), sizes) = (self.callee, self.op.launch_sizes()) else { return };
        if !kernel.is_kernel {
            self.report(format!("`@{}` is not a kernel", self.written.funcs[0]));
            return self.errors.note("the instruction `kernel;` in its body makes it one");
        }
        if !self.expect_operands(sizes + kernel.params.len()) {
            let own = count(kernel.params.len(), "parameter");
            return self.errors.note(format!("{sizes} sizes come first, then the kernel's {own}"));
        }
        (0..sizes).for_each(|index| self.expect_index(index));
        for (index, param) in (sizes..).zip(&kernel.params) {
            match *param {
                Some(ty) if ty.space() == Some(Space::Shared) => self.expect_index(index),
                Some(ty) if kernel.untyped[index - sizes] => self.expect(
                    index,
                    || format!("a number or pointer of {}", count(ty.size() as usize, "byte")),
                    |given| given.has_the_room_of(ty) || given == Type::ANY,
                ),
                _ => self.expect_type(index, param.map(|ty| ty.in_space(Space::Generic))),
            }
        }
    }

    fn ret(&mut self, within: &Header) {
        self.expect_no_result();
        match (within.result, self.operands.len()) {
            (None, 0) => {}
            (Some(result), 1) => self.expect_type(0, result),
            (None, _) => self.report("`ret` has a value, but the function has no result".into()),
            (Some(_), _) => self.report("`ret` needs one value: the function has a result".into()),
        }
    }

    fn set(&mut self) {
        self.expect_no_result();
        if self.expect_operands(2) {
            self.expect_type(1, self.operands[0]);
        }
    }

    fn phi(&mut self) {
        self.expect_result(None);
        (0..self.operands.len()).for_each(|index| self.expect_type(index, self.declared));
    }

    fn data_user(&mut self) {
        let data = self.callee.filter(|callee| matches!(callee.target, Target::Data(_)));
        if let (Some(callee), None) = (self.callee, data) {
            let problem = match callee.is_extern {
                true => "is declared `extern`, and no linked file defines it as data",
                false => "is a function, not data",
            };
            self.report(format!("`@{}` {problem}", self.written.funcs[0]));
        }
        if self.op.code == Opcode::Address {
            self.expect_operands(0);
            return self.expect_result(data.and_then(|data| data.result.flatten()));
        }
        if let Opcode::Unsupported | Opcode::SourceSymbol | Opcode::SourceType = self.op.code {
            self.expect_operands((self.op.code == Opcode::SourceType).into());
        }
        if self.op.code == Opcode::Assert && self.expect_operands(1) {
            self.expect_type(0, Some(Type::BOOL));
        }
        self.expect_no_result();
    }
}

fn fits(code: Opcode, given: Type, wanted: Type) -> bool {
    match code {
        Opcode::Call | Opcode::Launch => given.passes_for(wanted),
        _ => wanted.accepts(given),
    }
}

/// The rule that a cast breaks, if any.
fn cast_problem(code: Opcode, from: Type, to: Type) -> Option<&'static str> {
    let (holds, rule) = match code {
        Opcode::Trunc | Opcode::Fptrunc => (to.bits() < from.bits(), "the result must be narrower"),
        Opcode::Zext | Opcode::Sext | Opcode::Fpext => {
            (to.bits() > from.bits(), "the result must be wider")
        }
        Opcode::Bitcast => (to.bits() == from.bits(), "the widths must be equal"),
        Opcode::Upsample => (to.bits() == 2 * from.bits(), "the result must be twice as wide"),
        Opcode::Ptrcast | Opcode::Ptrtoint | Opcode::Inttoptr => {
            (!from.mentions_any() && !to.mentions_any(), "`any` has no bytes")
        }
        _ => return None,
    };
    (!holds).then_some(rule)
}
