//! `print`, `printf`, `assert` and `trap` under a user's host program, where only the driver's own
//! `printf` can speak. Its operands are promoted as C's are, and the format is respelled to match.
//!
//! ```text
//! print b x;   =>   printf "%s %.17f\n" (select b "true" "false") (fpext x)
//! ```

use super::{Family, Report};
use crate::ssa::{Cursor, Function, Inst, Kind, Rewrite, Text, Value, expand};
use brilgpu_ir::format::{Conversion, Printf, stop_message};
use brilgpu_ir::{Diagnostic, Module, Opcode, Space, Type};
use cranelift_entity::PrimaryMap;

type Texts = PrimaryMap<Text, Vec<u8>>;

pub(crate) fn print_through_driver(
    function: &mut Function,
    module: &Module,
    family: Family,
    explains_traps: bool,
) -> Result<Texts, Diagnostic> {
    let long = if family == Family::OpenCl { "l" } else { "ll" };
    let (mut printer, mut refusal) = (Printer { texts: Texts::new(), long }, None);
    expand(function, |cursor, _, value| {
        let Some(report) = cursor.function.report(value) else { return Rewrite::Keep };
        let args = cursor.function[value].args.clone();
        if report.op.code == Opcode::Trap && !explains_traps {
            cursor.stop(&args, |cursor| cursor.effect(Opcode::Trap, &[]));
        } else if report.stops() {
            cursor.stop(&args, |cursor| printer.complain(cursor, &report, module));
        } else if printer.print(cursor, &format_of(&report, module), &args).is_none() {
            let message = "a driver's `printf` cannot print a `char` that is not a constant";
            refusal.get_or_insert(Diagnostic::at(&report.position, message));
        }
        Rewrite::Remove
    });
    refusal.map_or(Ok(printer.texts), Err)
}

fn format_of(report: &Report, module: &Module) -> Printf {
    if report.op.code == Opcode::Printf {
        return report.format(module);
    }
    let conversion = |&ty: &Type| match ty {
        Type::BOOL => "%s",
        Type::CHAR => "%c",
        _ if ty.is_pointer() => "%p",
        _ if ty.is_float() => "%.17f",
        _ => "%d",
    };
    let line = report.operands.iter().map(conversion).collect::<Vec<_>>().join(" ") + "\n";
    Printf::parse(line.as_bytes()).expect("those are all conversions")
}

struct Printer {
    texts: Texts,
    /// How a format says that an integer has 64 bits.
    long: &'static str,
}

fn escape(text: &[u8], format: &mut Vec<u8>) {
    for &byte in text {
        format.extend(std::iter::repeat_n(byte, if byte == b'%' { 2 } else { 1 }));
    }
}

impl Printer {
    fn text(&mut self, cursor: &mut Cursor, bytes: impl Into<Vec<u8>>) -> Value {
        let kind = Kind::Text(self.texts.push(bytes.into()));
        cursor.add(Inst::new(kind, Some(Type::I8.pointer(Space::Constant)), &[]))
    }

    fn complain(&mut self, cursor: &mut Cursor, report: &Report, module: &Module) {
        let why = stop_message(report.op.code, report.text(module));
        let mut format = Vec::new();
        escape(format!("{}\n", Diagnostic::at(&report.position, why)).as_bytes(), &mut format);
        let format = self.text(cursor, format);
        cursor.effect(Opcode::Printf, &[format]);
        cursor.effect(Opcode::Trap, &[]);
    }

    fn print(&mut self, cursor: &mut Cursor, format: &Printf, args: &[Value]) -> Option<()> {
        let (mut respelled, mut operands) = (Vec::new(), Vec::new());
        for ((before, conversion), &arg) in format.pieces().iter().zip(args) {
            escape(before, &mut respelled);
            let (operand, length, letter) = self.promote(cursor, conversion, arg)?;
            respelled.extend(conversion.spelled(length, letter).bytes());
            operands.push(operand);
        }
        escape(format.tail(), &mut respelled);
        operands.insert(0, self.text(cursor, respelled));
        cursor.effect(Opcode::Printf, &operands);
        Some(())
    }

    /// The operand to pass, and the length and letter that read it.
    fn promote(
        &mut self,
        cursor: &mut Cursor,
        conversion: &Conversion,
        arg: Value,
    ) -> Option<(Value, &'static str, char)> {
        let (ty, letter) = (cursor.ty(arg), conversion.letter);
        Some(match (letter, ty) {
            ('s', Type::BOOL) => {
                let [yes, no] = ["true", "false"].map(|word| self.text(cursor, word));
                (cursor.compute(Opcode::Select, cursor.ty(yes), &[arg, yes, no]), "", letter)
            }
            ('c', Type::CHAR) => {
                let character = char::from_u32(cursor.function.bits(arg)? as u32)?;
                (self.text(cursor, character.to_string()), "", 's')
            }
            ('p', _) => (cursor.bits_of(arg, Type::INT), self.long, letter),
            ('s', _) | (_, Type::FLOAT) => (arg, "", letter),
            _ if ty.is_float() => (cursor.compute(Opcode::Fpext, Type::FLOAT, &[arg]), "", letter),
            _ => {
                let own = cursor.bits_of(arg, if ty == Type::BOOL { Type::I32 } else { ty });
                let extend = if "di".contains(letter) { Opcode::Sext } else { Opcode::Zext };
                let narrowed = conversion.narrowed.map(Type::of).filter(|to| to.bits() < ty.bits());
                let cut = narrowed.map_or(own, |to| cursor.resize(extend, own, to));
                match cursor.ty(cut) {
                    Type::INT if letter != 'c' => (cut, self.long, letter),
                    _ => (cursor.resize(extend, cut, Type::I32), "", letter),
                }
            }
        })
    }
}
