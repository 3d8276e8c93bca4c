//! Instructions that LLVM lacks become calls, which the table of builtins knows by their names.

use super::binary::Instruction;
use super::constants::scalar_of;
use super::function::Body;
use super::heading::Decorations;
use super::{Refusable, invalid, unsupported};
use crate::llvm::REFUSAL;
use brilgpu_builtins::foreign::{canonical_type, takes_group_operation};
use brilgpu_llvm::{Attribute, Callee, Function, SimpleAttribute, Type, Value};
use rustc_hash::FxHashMap;
use spirv::{Op, OpenclStd100Op as Std, Word};

/// The declarations so far, by their purpose and signature.
pub(super) type Builtins = FxHashMap<String, Callee>;

impl Body<'_> {
    pub fn builtin(&mut self, result: &Type, it: Instruction) -> Refusable<Value> {
        let mut name = it.name();
        let literal = match it.op() {
            Op::GenericCastToPtrExplicit => Some(1),
            Op::SDot | Op::UDot | Op::SUDot => Some(2),
            Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat => Some(3),
            _ => takes_group_operation(&name).then_some(1),
        };
        let args =
            self.arguments(it.rest, literal).map_err(|why| format!("{}: {why}", it.refusal()))?;
        if let (Op::GroupAsyncCopy, &[_, to, ..]) = (it.op(), it.rest) {
            let copied = &self.defined.pointee(self.typed(to)?.ty)?.llvm;
            let lane = scalar_of(copied.scalar()).ok_or_else(|| it.refusal())?;
            name = format!("__spirv.{name}.{}", canonical_type(lane, copied.lanes()));
        }
        Ok(self.call_builtin(&name, result, &args))
    }

    pub fn extended(&mut self, result: &Type, mut it: Instruction) -> Refusable<Value> {
        let [set, number] = it.words()?;
        let set = self.defined.heading.strings.get(&set).map_or("", String::as_str);
        if set.starts_with("NonSemantic.") || set.contains("DebugInfo") || set == "SPIRV.debug" {
            return Ok(Value::undef(result));
        }
        let function = Std::from_u32(number).filter(|_| set == "OpenCL.std");
        let function =
            function.ok_or_else(|| unsupported(format!("instruction {number} of `{set}`")))?;
        let literal = match function {
            Std::vloadn | Std::vload_halfn | Std::vloada_halfn => Some(2),
            Std::vstore_half_r | Std::vstore_halfn_r | Std::vstorea_halfn_r => Some(3),
            _ => None,
        };
        let args = self.arguments(it.rest, literal)?;
        Ok(self.call_builtin(&format!("ocl_{function:?}"), result, &args))
    }

    /// A conversion that saturates, or has a rounding mode.
    pub fn decorated(
        &mut self,
        result: &Type,
        it: Instruction,
        how: &Decorations,
    ) -> Refusable<Value> {
        let suffix = |mode: Word| ["_rte", "_rtz", "_rtp", "_rtn"].get(mode as usize).copied();
        let rounding = how.rounding.map_or(Some(""), suffix);
        let rounding = rounding.ok_or_else(|| invalid("a rounding mode is unknown"))?;
        let name = format!("{}{}{rounding}", it.name(), if how.saturates { "_sat" } else { "" });
        Ok(self.call_builtin(&name, result, &self.operands(it.rest)?))
    }

    /// The operands are ids, but for the one at `literal`.
    fn arguments(&self, words: &[Word], literal: Option<usize>) -> Refusable<Vec<Value>> {
        let argument = |(index, &word): (usize, &Word)| match Some(index) == literal {
            true => Ok(Value::i32(word as i32)),
            false => self.value(word),
        };
        words.iter().enumerate().map(argument).collect()
    }

    pub fn call_builtin(&mut self, name: &str, result: &Type, args: &[Value]) -> Value {
        let refusal = match name.strip_prefix("ocl_") {
            Some(function) => unsupported(format!("OpenCL.std's `{function}` with these types")),
            None => unsupported(format!("this `{name}`")),
        };
        let callee = self.declare([("lang_builtin", name), (REFUSAL, &refusal)], result, args);
        self.b.call(&callee, args)
    }

    /// Ends the block, and refuses the kernels that reach it.
    pub fn refuse(&mut self, why: &str) {
        let callee = self.declare([(REFUSAL, why)], &Type::Void, &[]);
        self.b.call(&callee, []);
        self.b.unreachable();
    }

    fn declare<const COUNT: usize>(
        &mut self,
        attributes: [(&str, &str); COUNT],
        result: &Type,
        args: &[Value],
    ) -> Callee {
        let mut function = Function::new("", result.clone(), args.iter().map(|arg| arg.ty.clone()));
        let key = format!("{attributes:?} {}", function.ty());
        let declare = || {
            function.symbol.name = self.names.fresh("spirv.instruction").into();
            function.attributes.extend(attributes.map(|(key, value)| Attribute::text(key, value)));
            function.attributes.push(SimpleAttribute::Convergent.into());
            self.b.module().add_function(function)
        };
        self.builtins.entry(key).or_insert_with(declare).clone()
    }
}
