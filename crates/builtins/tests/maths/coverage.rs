//! The library has all that the opcode table promises, and the maths tests try all of the maths.

use crate::{cases, linked};
use brilgpu_ir::opcode::Slot;
use brilgpu_ir::{Op, Opcode, Scalar, Type};

/// A function that applies the opcode at the type, if there is such an instruction.
fn user_of(op: Op, t: Scalar) -> Option<String> {
    let result = match (op.code, t) {
        (Opcode::Upsample, Scalar::I8) => "i16",
        (Opcode::Upsample, Scalar::I16) => "i32",
        (Opcode::Upsample, Scalar::I32) => "int",
        (Opcode::Upsample, _) => return None,
        _ => "",
    };
    let (mut params, mut operands) = (String::new(), String::new());
    for (n, slot) in op.signature().operands.iter().enumerate() {
        let ty = match slot {
            Slot::T | Slot::Value => t.name().into(),
            Slot::Is(ty) => ty.to_string(),
            Slot::Index => "int".into(),
            Slot::Source | Slot::Place => format!("(ptr {})", t.name()),
            Slot::I32Place => "(ptr i32)".into(),
        };
        params += &format!("(a{n} {ty})");
        operands += &format!(" a{n}");
    }
    Some(format!("(function use.{op}.{} ({params}) (print ({op} {result}{operands})))\n", t.name()))
}

#[test]
fn every_library_opcode_has_an_entry_at_every_type() {
    let mut source = String::new();
    for op in Op::all().filter(|op| op.info().library) {
        let mut types = Scalar::ALL.to_vec();
        types.retain(|&t| op.class().contains(Type::of(t)));
        if types.is_empty() {
            types.push(Scalar::Int);
        }
        source.extend(types.into_iter().filter_map(|t| user_of(op, t)));
    }
    for function in linked(&source).functions().values() {
        let missing = function.instrs().find(|instr| instr.op.info().library);
        assert_eq!(missing.map(|instr| instr.op.name()), None, "in {}", function.name);
    }
}

#[test]
fn every_mathematical_opcode_has_a_case() {
    let cases = [cases::accurate(), cases::approximate()].concat();
    let families = ["mathematics", "approximate"];
    for op in Op::all().filter(|op| families.contains(&op.info().family.name)) {
        assert!(cases.iter().any(|case| case.expression.contains(&format!("({op} "))), "{op}");
    }
}
