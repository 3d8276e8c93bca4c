//! Calls of builtins.

use super::body::Writer;
use super::{Spelling, llvm_type, native};
use brilgpu_builtins::foreign::{Call, Passed, Source, Team, Use};
use brilgpu_ir::opcode::Effect;
use brilgpu_ir::{Op, Opcode, Type};
use brilgpu_llvm::{
    self as llvm, Access, Attribute, CallingConvention, CastOp, IntPredicate, Parameter,
    SimpleAttribute, Value,
};
use brilgpu_passes::portable::Portable;
use brilgpu_passes::ssa::{self, Kind};
use std::collections::BTreeMap;

/// Nothing where LLVM's own instruction is used.
pub(super) fn call_for(portable: &Portable, value: ssa::Value, spelling: Spelling) -> Option<Call> {
    let (function, inst) = (&portable.function, &portable.function[value]);
    let op = inst.op().filter(|&op| !native::is_preferred(op, spelling))?;
    let team = match inst.args[..] {
        _ if portable.partial.contains(value) => Team::Partial,
        [_, lane] if function.bits(lane).is_some() => Team::WholeAndAgreed,
        _ => Team::Whole,
    };
    let operands: Vec<Type> = inst.args.iter().map(|&arg| function.ty(arg)).collect();
    spelling.spell(&Use { op, operands: &operands, result: inst.ty, team })
}

pub(super) fn declarations(
    portable: &Portable,
    spelling: Spelling,
) -> BTreeMap<String, (Op, llvm::Function)> {
    let declaration = |(_, value)| {
        let (call, op) = (call_for(portable, value, spelling)?, portable.function[value].op()?);
        Some((call.symbol.clone(), (op, declare(&call, op, spelling))))
    };
    portable.cfg.insts(&portable.function).filter_map(declaration).collect()
}

fn parameter(passed: &Passed, spelling: Spelling) -> Parameter {
    let lane = llvm_type(passed.ty, spelling);
    let ty = passed.lanes.map_or(lane.clone(), |count| lane.vector(count));
    let extension = match ty {
        llvm::Type::I8 | llvm::Type::I16 if !passed.is_unsigned => Some(SimpleAttribute::SignExt),
        llvm::Type::I1 | llvm::Type::I8 | llvm::Type::I16 => Some(SimpleAttribute::ZeroExt),
        _ => None,
    };
    Parameter { ty, attributes: extension.into_iter().map(Attribute::from).collect() }
}

fn declare(call: &Call, op: Op, spelling: Spelling) -> llvm::Function {
    use SimpleAttribute::*;
    let fixed = call.arguments.iter().filter(|argument| argument.source != Source::Rest);
    let parameters: Vec<_> = fixed.map(|argument| parameter(&argument.passed, spelling)).collect();
    let result = call.result.as_ref().map(|passed| parameter(passed, spelling));
    let (result, result_attributes) =
        result.map_or((llvm::Type::Void, Vec::new()), |it| (it.ty, it.attributes));
    let promises: &[_] = match op.info().effect {
        Effect::Pure => &[NoUnwind, WillReturn, ReadNone],
        _ => &[NoUnwind, Convergent],
    };
    let named = call.attribute.as_deref().map(|name| Attribute::text("lang_builtin", name));
    llvm::Function {
        convention: CallingConvention::SpirFunction,
        variadic: parameters.len() < call.arguments.len(),
        parameters,
        result_attributes,
        attributes: promises.iter().map(|&promise| promise.into()).chain(named).collect(),
        ..llvm::Function::new(call.symbol.as_str(), result, [])
    }
}

impl Writer<'_, '_> {
    pub fn builtin(&mut self, value: ssa::Value, call: &Call) -> Value {
        let inst = &self.function[value];
        let op = inst.op().expect("a builtin is an opcode");
        let declared = declare(call, op, self.spelling);
        let (mut arguments, mut exchanged) = (Vec::new(), None);
        for (argument, Parameter { ty, attributes }) in
            call.arguments.iter().zip(&declared.parameters)
        {
            let value = match argument.source {
                Source::Word(word) => Value::i32(word as i32),
                Source::Operand(first) => self.operand(&inst.args[first..], ty, op),
                Source::Exchanged(index) => {
                    let expected = self.value(inst.args[index]);
                    let align = self.function.ty(inst.args[index]).size();
                    let copy = self.b.alloca(&expected.ty, align);
                    self.b.store(&expected, &copy, Access::aligned(align));
                    exchanged = Some((expected.ty, copy.clone(), Access::aligned(align)));
                    self.in_space_of(copy, ty)
                }
                Source::Rest => unreachable!("it has no parameter"),
            };
            arguments.push(llvm::Argument { value, attributes: attributes.clone() });
        }
        for &arg in inst.args.iter().skip(arguments.len()).filter(|_| declared.variadic) {
            arguments.push(llvm::Argument { value: self.value(arg), attributes: Vec::new() });
        }
        let result_attributes = declared.result_attributes.clone();
        let callee = self.b.module().add_function(declared);
        let result = self.b.call_with(llvm::Call {
            arguments,
            result_attributes,
            ..llvm::Call::new(&callee, [])
        });
        match (inst.ty, exchanged) {
            (None, _) => result,
            (_, Some((ty, copy, access))) => self.b.load(&ty, &copy, access),
            (Some(ty), None) => self.converted(result, &self.ty(ty)),
        }
    }

    fn operand(&mut self, args: &[ssa::Value], ty: &llvm::Type, op: Op) -> Value {
        if let (Opcode::Printf, Kind::Text(format)) = (op.code, self.function[args[0]].kind) {
            return self.globals.text("format", &self.portable.texts[format]);
        }
        let Some(lanes) = ty.lanes() else {
            let value = self.value(args[0]);
            return self.converted(value, ty);
        };
        (0..lanes).zip(args).fold(Value::undef(ty), |vector, (lane, &arg)| {
            let value = self.value(arg);
            self.b.insert_element(&vector, &value, &Value::i32(lane as i32))
        })
    }

    /// Between our types and those that a builtin has for the same things.
    fn converted(&mut self, value: Value, ty: &llvm::Type) -> Value {
        match (&value.ty, ty, &value.kind) {
            (from, to, _) if from == to => value,
            (_, llvm::Type::Pointer(_), _) => self.in_space_of(value, ty),
            (_, &llvm::Type::I1, _) => {
                self.b.icmp(IntPredicate::Ne, &value, &Value::zero(&value.ty))
            }
            (&llvm::Type::Int(from), _, &llvm::ValueKind::Int(bits)) => {
                Value::int(ty, (bits as u64 & u64::MAX >> (64 - from)) as i64)
            }
            (llvm::Type::Int(from), llvm::Type::Int(to), _) => {
                self.b.cast(if from < to { CastOp::ZExt } else { CastOp::Trunc }, &value, ty)
            }
            // A set of lanes is four words, of which ours are the first two.
            _ => {
                let halves = self.b.cast(CastOp::BitCast, &value, &ty.vector(2));
                self.b.extract_element(&halves, &Value::i32(0))
            }
        }
    }
}
