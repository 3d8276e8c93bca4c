//! Inline PTX, as LLVM has it: a template with numbered operands, and a constraint for each.

use super::pointers::{Base, Holds};
use super::syntax::{Arg, Reg, parse_fragment};
use super::translator::Translator;
use super::types::Ty;
use super::uses::Uses;
use super::{Source, operands};
use crate::{Refusable, unsupported};
use brilgpu_ir::build::{Builder, Operand};
use brilgpu_ir::{Opcode, Type};
use cranelift_entity::EntityRef;
use std::collections::BTreeMap;

const MISMATCH: &str = "the constraints of this inline PTX do not match its operands";

pub struct Assembly<'a> {
    pub template: &'a str,
    pub constraints: &'a str,
    /// The parts of each, here and for the outputs.
    pub inputs: &'a [Vec<Operand>],
    pub outputs: &'a [Vec<Type>],
}

/// What one `asm` statement leaves for the later ones of its function.
#[derive(Default)]
pub struct InlinePtx {
    pub is_in_kernel: bool,
    carry: Option<Operand>,
    registers: BTreeMap<String, (Ty, Operand)>,
}

/// One numbered operand.
struct Slot {
    /// What stands for it in the text: a register's name, or a number.
    text: String,
    ty: Ty,
    initial: Option<Operand>,
}

impl InlinePtx {
    /// Writes the statement, and gives its outputs.
    pub fn write(&mut self, b: &mut Builder, assembly: &Assembly) -> Refusable<Vec<Operand>> {
        let slots = slots(b, assembly)?;
        let text = substitute(assembly.template, &slots)?;
        let own = slots.iter().map(|slot| (&*slot.text, slot.ty));
        let inherited: Vec<_> =
            self.registers.iter().filter(|(name, _)| text.contains(*name)).collect();
        let visible = own.chain(inherited.iter().map(|(name, (ty, _))| (name.as_str(), *ty)));
        let (mut module, lasting) = parse_fragment(&text, visible)
            .map_err(|error| format!("this inline PTX cannot be read: {}", error.message))?;
        module.functions[0].is_kernel = self.is_in_kernel;
        let source = Source { module, ..Source::default() };
        let function = &source.module.functions[0];

        let holds = |(number, slot): (usize, &Slot)| {
            let (register, is_pointer) = (Reg::new(number), slot.initial.as_ref()?.ty.is_pointer());
            Some((
                register,
                if is_pointer { Holds::Offset(Base::Input(register)) } else { Holds::Number },
            ))
        };
        let mut inputs: Vec<_> = slots.iter().enumerate().filter_map(holds).collect();
        let shared = (slots.len()..slots.len() + inherited.len()).map(Reg::new);
        // Another statement cannot know of an offset, so these hold whole numbers.
        inputs.extend(shared.clone().chain(lasting.iter().copied()).map(|own| (own, Holds::Mixed)));
        let mut this = Translator::new(b, &source, 0, Uses::new(function), &inputs);
        this.carry = self.carry.clone();
        shared
            .zip(&inherited)
            .for_each(|(register, (_, (_, own)))| this.adopt(register, own.clone()));
        for (register, slot) in (0..).map(Reg::new).zip(&slots) {
            match &slot.initial {
                Some(pointer) if pointer.ty.is_pointer() => {
                    this.start_with_pointer(register, pointer)?
                }
                Some(number) => this.write(&Arg::Register(register), number)?,
                None => {}
            }
        }
        this.body().map_err(|refusal| format!("in inline PTX, {}", refusal.why))?;

        let mut outputs = Vec::new();
        for (number, parts) in assembly.outputs.iter().enumerate() {
            let (register, mut start) = (Reg::new(number), 0);
            for &ty in parts {
                let held = if ty.is_pointer() { slots[number].ty.whole() } else { ty };
                if start + held.bits() > slots[number].ty.bits {
                    return Err(MISMATCH.to_owned());
                }
                let value = this.read(&Arg::Field(register, start), held)?;
                outputs.push(this.b.reinterpret(&value, ty));
                start += held.bits();
            }
        }
        let declared = |register: Reg| {
            let declared = &function.registers[register];
            (declared.name.clone(), (declared.ty, this.readable(register)))
        };
        let declared: Vec<_> = lasting.into_iter().map(declared).collect();
        self.carry = this.carry.take();
        self.registers.extend(declared);
        Ok(outputs)
    }
}

fn slots(b: &mut Builder, assembly: &Assembly) -> Refusable<Vec<Slot>> {
    let mismatch = || MISMATCH.to_owned();
    let is_operand = |constraint: &&str| !constraint.is_empty() && !constraint.starts_with('~');
    let constraints: Vec<&str> = assembly.constraints.split(',').filter(is_operand).collect();
    let (outputs, inputs) =
        constraints.split_at(constraints.partition_point(|own| own.starts_with('=')));
    if outputs.len() != assembly.outputs.len() || inputs.len() != assembly.inputs.len() {
        return Err(mismatch());
    }
    let mut slots = Vec::new();
    for output in outputs {
        let ty = register_type(output.trim_start_matches(['=', '&']))?;
        slots.push(Slot { text: format!("%${}", slots.len()), ty, initial: None });
    }
    for (&constraint, parts) in inputs.iter().zip(assembly.inputs) {
        let value = one_value(b, parts).ok_or_else(mismatch)?;
        let text = format!("%${}", slots.len());
        let slot = match (constraint, constraint.parse::<usize>(), value.bits) {
            (_, Ok(tied), _) => {
                let output = slots.get_mut(tied).ok_or_else(mismatch)?;
                output.initial = Some(value);
                Slot { text, ty: output.ty, initial: output.initial.clone() }
            }
            ("n" | "i", _, Some(bits)) if !value.ty.is_float() => {
                let number =
                    if value.ty == Type::BOOL { bits as i64 } else { value.ty.repr().signed(bits) };
                Slot { text: number.to_string(), ty: Ty::PREDICATE, initial: None }
            }
            ("n" | "i", ..) => {
                return Err("an `n` operand of inline PTX must be a constant integer".to_owned());
            }
            _ => Slot { text, ty: register_type(constraint)?, initial: Some(value) },
        };
        slots.push(slot);
    }
    for slot in &mut slots {
        if slot.ty.bits < 32 && slot.initial.as_ref().is_some_and(|value| value.ty.is_pointer()) {
            return Err(mismatch());
        }
        if let Some(flag) = slot.initial.take_if(|value| value.ty == Type::BOOL && slot.ty.bits > 1)
        {
            slot.initial = Some(b.op_as(Opcode::Zext, slot.ty.whole(), [&flag]));
        }
    }
    Ok(slots)
}

/// A short vector goes in one register.
fn one_value(b: &mut Builder, parts: &[Operand]) -> Option<Operand> {
    let first = parts.first()?.ty;
    let can_pack = parts.len().is_power_of_two()
        && (8..=64 / parts.len()).contains(&(first.bits() as usize))
        && parts.iter().all(|part| part.ty == first);
    (parts.len() == 1 || can_pack).then(|| operands::pack(b, parts))
}

fn register_type(constraint: &str) -> Refusable<Ty> {
    Ok(match constraint {
        "b" => Ty::PREDICATE,
        "c" | "h" => Ty::untyped(16),
        "r" | "f" => Ty::untyped(32),
        "l" | "N" | "d" => Ty::untyped(64),
        _ => return Err(unsupported(format!("the constraint `{constraint}` of inline PTX"))),
    })
}

/// Puts in `$0` and `${0:modifier}`, and reads `$$` as `$`.
fn substitute(template: &str, slots: &[Slot]) -> Refusable<String> {
    let (mut text, mut rest) = (String::new(), template);
    while let Some((before, after)) = rest.split_once('$') {
        let digits = after.find(|c: char| !c.is_ascii_digit()).unwrap_or(after.len());
        let braced = after.strip_prefix('{').and_then(|inner| inner.split_once('}'));
        let operand;
        (operand, rest) =
            braced.unwrap_or_else(|| after.split_at_checked(digits.max(1)).unwrap_or_default());
        let number = operand.split(':').next().and_then(|number| number.parse::<usize>().ok());
        text += before;
        text += match (operand, number.and_then(|number| slots.get(number))) {
            (_, Some(slot)) => &slot.text,
            ("$", _) => "$",
            // Clang's way to write braces and bars.
            ("(", _) => "{",
            (")", _) => "}",
            ("|", _) => "|",
            // Each statement has labels of its own anyway.
            (":uid", _) => "0",
            _ => {
                return Err(format!("this inline PTX has no operand `{}`", operand.escape_debug()));
            }
        };
    }
    Ok(text + rest)
}
