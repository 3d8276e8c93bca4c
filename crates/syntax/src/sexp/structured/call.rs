//! The forms that name another definition: calls, launches, `printf` and `assert`.

use super::body::instr;
use super::value::Value;
use super::{Elaborator, Gives, Want, expect_count};
use crate::sexp::Parsed;
use crate::sexp::definitions::Global;
use crate::sexp::header::Prototype;
use crate::sexp::tree::Tree;
use brilgpu_ir::ast::Instr;
use brilgpu_ir::{Op, Opcode, Space};

impl<'a> Elaborator<'a> {
    /// `(call FUNCTION VALUE...)` and `(launch KERNEL SIZE... VALUE...)`.
    pub(super) fn named_call(&mut self, op: Op, at: &'a Tree<'a>, want: Want) -> Parsed<Gives<'a>> {
        let [callee, operands @ ..] = at.operands() else {
            return Err(at.malformed(&format!("({op} NAME VALUE...)")));
        };
        let name = callee.name()?;
        match self.definitions.global(name)? {
            Some(Global::Function(prototype)) if op.code == Opcode::Call => {
                self.call(name, prototype, operands, at, want)
            }
            Some(Global::Function(prototype)) => self.launch(op, name, prototype, operands, at),
            _ => Err(callee.error(format!("there is no function or kernel `{name}`"))),
        }
    }

    pub(super) fn call(
        &mut self,
        name: &str,
        Prototype { params, result, .. }: &Prototype,
        operands: &'a [Tree<'a>],
        at: &'a Tree<'a>,
        want: Want,
    ) -> Parsed<Gives<'a>> {
        expect_count(name, operands.len(), params.len(), params.len(), at)?;
        let mut args = Vec::new();
        for (value, &ty) in self.values(operands)?.into_iter().zip(params) {
            args.push(self.body.pass(value, ty)?);
        }
        let call = Instr { funcs: vec![name.to_owned()], ..instr(Opcode::Call, args, at) };
        let Some(ty) = *result else {
            self.body.push(call);
            return Ok(Gives::Nothing);
        };
        let value = Value::typed(self.body.define(call, Some(ty)).0, ty, at);
        Ok(if want == Want::Value { Gives::Value(value) } else { Gives::Nothing })
    }

    fn launch(
        &mut self,
        op: Op,
        name: &str,
        Prototype { params, untyped, .. }: &Prototype,
        operands: &'a [Tree<'a>],
        at: &'a Tree<'a>,
    ) -> Parsed<Gives<'a>> {
        let (sizes, count) = (op.launch_sizes(), op.launch_sizes() + params.len());
        expect_count(&format!("{op} {name}"), operands.len(), count, count, at).map_err(
            |error| error.note(format!("{sizes} sizes come first, then the kernel's own")),
        )?;
        let mut args = Vec::new();
        for (index, value) in self.values(operands)?.into_iter().enumerate() {
            args.push(match index.checked_sub(sizes).map(|at| (params[at], untyped[at])) {
                // The checker compares the sizes. A literal is an address or of the declared type.
                Some((ty, true)) if value.ty().is_some() || ty.is_pointer() => {
                    self.body.pass_any(value)?.0
                }
                Some((ty, _)) if ty.space() != Some(Space::Shared) => {
                    self.body.pass(value, ty.in_space(Space::Generic))?
                }
                _ => self.body.pass_index(value)?,
            });
        }
        self.body.push(Instr { funcs: vec![name.to_owned()], ..instr(op, args, at) });
        Ok(Gives::Nothing)
    }

    /// `(printf FORMAT VALUE...)` and `(assert TEST [MESSAGE])`.
    pub(super) fn report(&mut self, op: Op, at: &'a Tree<'a>) -> Parsed<Gives<'a>> {
        let (text, args) = match (op.code, at.operands()) {
            (Opcode::Assert, [test, message @ ..]) if message.len() <= 1 => {
                (message.first(), vec![self.condition(test)?])
            }
            (Opcode::Assert, _) => return Err(at.malformed("(assert TEST [\"MESSAGE\"])")),
            (_, [format, operands @ ..]) => {
                let values = self.values(operands)?.into_iter();
                let args = values.map(|value| Ok(self.body.pass_any(value)?.0));
                (Some(format), args.collect::<Parsed<_>>()?)
            }
            _ => return Err(at.malformed("(printf \"FORMAT\" VALUE...)")),
        };
        let text = text.map(|text| self.named_data(text)).transpose()?;
        let funcs = text.map(|(name, ..)| name).into_iter().collect();
        self.body.push(Instr { funcs, ..instr(op, args, at) });
        Ok(Gives::Nothing)
    }
}
