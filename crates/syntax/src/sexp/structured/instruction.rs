//! Opcodes called by name. Their types come from the signatures in the opcode table.

use super::body::instr;
use super::value::{Untyped, Value, default_type, mismatch};
use super::{Elaborator, Gives, Want, expect_count, no_value};
use crate::sexp::Parsed;
use crate::sexp::header::known_type;
use crate::sexp::tree::{Kind, Tree};
use brilgpu_ir::opcode::{Effect, Output, Signature, Slot};
use brilgpu_ir::{Op, Opcode, Type};

impl<'a> Elaborator<'a> {
    pub(super) fn instruction(
        &mut self,
        op: Op,
        at: &'a Tree<'a>,
        want: Want,
    ) -> Parsed<Gives<'a>> {
        use Opcode::*;
        match op.code {
            Call | Launch => self.named_call(op, at, want),
            Printf | Assert => self.report(op, at),
            Ret => self.leave_function(at),
            Address => self.address(at).map(Gives::Value),
            Const => match at.operands() {
                [literal @ Tree { kind: Kind::Literal(_), .. }] => self.expression(literal, want),
                _ => Err(at.malformed("(const LITERAL)")),
            },
            Jmp | Br | Guard | Phi | Set | Get => Err(at
                .error(format!("`{op}` can be used only in a `flat` function"))
                .note("structured code has `if`, `while` and `set!`")),
            _ if matches!(op.signature().output, Output::Pointer(_)) => {
                self.allocation(op, at).map(Gives::Value)
            }
            _ => self.regular(op, at, want),
        }
    }

    fn regular(&mut self, op: Op, at: &'a Tree<'a>, want: Want) -> Parsed<Gives<'a>> {
        let signature = op.signature();
        let least = signature.operands.len();
        let (stated, operands) = match at.operands() {
            [ty, rest @ ..] if rest.len() == least && chooses_result(&signature) => {
                (Some(known_type(ty)?), rest)
            }
            operands => (None, operands),
        };
        let most = signature.rest.map_or(least + signature.optional.iter().len(), |_| usize::MAX);
        expect_count(&op.to_string(), operands.len(), least, most, at)?;
        let text = operands.iter().find(|operand| matches!(operand.kind, Kind::Text(_)));
        if let Some(text) = text.filter(|_| op.code == Opcode::Print) {
            return Err(text.error("`print` cannot print a string").note("`printf` can"));
        }
        let values = self.values(operands)?;
        let keeps_result = want == Want::Value || signature.output != Output::OptionalT;
        let Some(mut result) = self.apply(op, values, keeps_result, at)? else {
            return Ok(if op.code == Opcode::Trap { Gives::Never } else { Gives::Nothing });
        };
        if let Some(ty) = stated {
            result = Value::typed(self.body.pass(result, ty)?, ty, at);
        }
        if want == Want::Effect && op.info().effect != Effect::Pure {
            return self.body.pass_any(result).map(|_| Gives::Nothing);
        }
        Ok(Gives::Value(result))
    }

    pub(super) fn apply_for_value(
        &mut self,
        opcode: Opcode,
        values: Vec<Value<'a>>,
        at: &'a Tree<'a>,
    ) -> Parsed<Value<'a>> {
        self.apply(opcode.into(), values, true, at)?.ok_or_else(|| no_value(at))
    }

    /// Writes an instruction whose operands have been counted.
    fn apply(
        &mut self,
        op: Op,
        values: Vec<Value<'a>>,
        keeps_result: bool,
        at: &'a Tree<'a>,
    ) -> Parsed<Option<Value<'a>>> {
        let signature = op.signature();
        let types: Vec<_> = values.iter().map(Value::ty).collect();
        let slots =
            (0..values.len()).map(|index| signature.slot(index).expect("they were counted"));
        let has_any = slots.clone().zip(&types).any(|pair| pair == (Slot::T, &Some(Type::ANY)));
        let binding = signature.bind(&types, None);
        let t = binding.t.or(signature.t.default_member().filter(|_| has_any));
        if let Some(t) = t.filter(|&t| !signature.t.contains(t)) {
            return Err(at.error(format!("`{op}` works on {}, not on `{t}`", signature.t)));
        }
        let (mut args, mut waiting) = (Vec::new(), Vec::new());
        for (slot, value) in slots.zip(values) {
            args.push(self.operand(slot, t, value, &mut waiting)?);
        }
        let instr = instr(op, args, at);
        if signature.output != Output::T && !waiting.is_empty() {
            let natural = default_type(&waiting)?;
            let allowed = Some(natural).filter(|&ty| signature.t.contains(ty));
            self.body
                .settle(&waiting, allowed.or(signature.t.default_member()).unwrap_or(natural))?;
            waiting.clear();
        }
        if signature.output == Output::Nothing || !keeps_result {
            self.body.push(instr);
            return Ok(None);
        }
        let result = binding.result.or(t.filter(|_| signature.output == Output::T));
        let (name, spot) = self.body.define(instr, result);
        if let Some(ty) = result {
            return Ok(Some(Value::typed(name, ty, at)));
        }
        let is_cast = signature.output == Output::U;
        let class = if is_cast { signature.u } else { signature.t };
        let has_default = !is_cast && op.code != Opcode::Undef;
        waiting.push(Untyped { has_default, ..Untyped::new(spot, class, at) });
        Ok(Some(Value::untyped(name, waiting, at)))
    }

    fn operand(
        &mut self,
        slot: Slot,
        t: Option<Type>,
        value: Value<'a>,
        waiting: &mut Vec<Untyped<'a>>,
    ) -> Parsed<String> {
        match (slot, t) {
            (Slot::T, None) => Ok(self.body.take(value, waiting)),
            (Slot::T, Some(ty)) | (Slot::Is(ty), _) => self.body.pass(value, ty),
            (Slot::Index, _) => self.body.pass_index(value),
            (Slot::Value, _) => Ok(self.body.pass_any(value)?.0),
            (Slot::Source | Slot::Place | Slot::I32Place, _) => {
                let at = value.at;
                let (name, ty) = self.body.pass_pointer(value)?;
                match if slot == Slot::I32Place { Some(Type::I32) } else { t } {
                    Some(element) if ty.pointee() != Some(element) => {
                        Err(mismatch(format_args!("a pointer to `{element}`"), ty, at))
                    }
                    _ => Ok(name),
                }
            }
        }
    }
}

/// Whether the result's type is a choice that no operand makes, as for a cast or a position.
fn chooses_result(signature: &Signature) -> bool {
    signature.output == Output::U
        || (signature.output == Output::T && signature.operands.is_empty())
}
