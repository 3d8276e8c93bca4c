//! Calls: of intrinsics, of builtins, and of the user's functions.

use super::data::text_at;
use super::function::{Returns, Translator};
use super::layout::Part;
use super::target::Target;
use super::{Refusable, float, unsupported};
use crate::ptx::Assembly;
use brilgpu_builtins::foreign::{Argument, Builtin};
use brilgpu_ir::build::Operand;
use brilgpu_ir::{Opcode, Type};
use brilgpu_llvm::read::{Function, Instruction, TypeKind, Value, ValueKind};
use std::rc::Rc;

impl Translator<'_> {
    pub fn call(
        &mut self,
        callee: &Value,
        aligns: &[Option<u64>],
        call: &Instruction,
    ) -> Refusable<Vec<Operand>> {
        let source = self.source;
        let index = match callee.kind {
            ValueKind::Function(index) => index,
            ValueKind::Assembly(ref text, ref constraints) => {
                return self.assembly((text, constraints), call);
            }
            ValueKind::Other(what) => return Err(unsupported(what)),
            _ => return Err(unsupported("a call through a function pointer")),
        };
        let (function, symbol) =
            (&source.module.functions[index], &source.symbols.functions[index]);
        let name = &function.name;
        if !agrees(function, call) {
            return Err(unsupported(format!("calling `{name}` with other types than it has")));
        }
        if source.symbols.recursive_calls.contains(&(self.index, index)) {
            return Err(unsupported(format!("recursion, as in this call of `{name}`,")));
        }
        if let Some(intrinsic) = name.strip_prefix("llvm.")
            && let Some(values) = self.intrinsic(intrinsic, aligns, call)?
        {
            return Ok(values);
        }
        match (&symbol.builtin, &symbol.plain) {
            (Some(builtin), _) => self.call_builtin(builtin, name, call),
            (None, Some(_)) if function.variadic => {
                Err(unsupported(format!("the variadic function `{name}`")))
            }
            (None, Some(plain)) => self.call_function(plain, call),
            (None, None) => Err(unsupported(format!("the intrinsic `{name}`"))),
        }
    }

    fn assembly(&mut self, code: (&str, &str), call: &Instruction) -> Refusable<Vec<Operand>> {
        if self.source.target != Target::Nvptx {
            return Err(unsupported("inline assembly other than PTX"));
        }
        let inputs = self.values(&call.operands)?;
        let results = match &call.ty.kind {
            TypeKind::Void => Vec::new(),
            TypeKind::Struct(members) => members.iter().map(|(_, ty)| ty).collect(),
            _ => vec![&call.ty],
        };
        let parts = |ty: &Rc<_>| Ok(self.parts(ty)?.iter().map(|part| part.ty).collect());
        let outputs = results.into_iter().map(parts).collect::<Refusable<Vec<_>>>()?;
        let (template, constraints) = code;
        let assembly = Assembly { template, constraints, inputs: &inputs, outputs: &outputs };
        self.inline_ptx.write(&mut self.b, &assembly)
    }

    fn call_builtin(
        &mut self,
        builtin: &Builtin,
        name: &str,
        call: &Instruction,
    ) -> Refusable<Vec<Operand>> {
        if let Some(size) = self.source.target.subgroup_size_for(name) {
            let size = self.b.constant(Type::INT, size);
            self.b.effect(Opcode::SubgroupRequire, [&size]);
        }
        let mut args = Vec::new();
        for operand in &call.operands {
            let is_pointer = matches!(operand.ty.kind, TypeKind::Pointer { .. });
            let text =
                is_pointer.then(|| text_at(operand, self.source.module, &self.source.globals));
            args.push(Argument { parts: self.exact(operand)?, text: text.flatten() });
        }
        self.b.substitute = call.approximate.then_some(float::builtin_approximation);
        let values = builtin.expand(&mut self.b, &args);
        self.b.substitute = None;
        let (parts, values) = (self.parts(&call.ty)?, values?);
        let fits = |(part, value): (&Part, &Operand)| {
            part.ty == value.ty || (part.ty.is_pointer() && value.ty.is_pointer())
        };
        if parts.len() != values.len() || !parts.iter().zip(&values).all(fits) {
            return Err(unsupported(format!("`{name}` with this result type")));
        }
        Ok(values)
    }

    fn call_function(&mut self, name: &str, call: &Instruction) -> Refusable<Vec<Operand>> {
        let args = call.operands.iter().map(|operand| self.exact(operand));
        let args = args.collect::<Refusable<Vec<_>>>()?.concat();
        match Returns::of(&self.parts(&call.ty)?) {
            Returns::Nothing => {
                self.b.emit(Opcode::Call, None, Some(name), &args);
                Ok(Vec::new())
            }
            Returns::Value(ty) => {
                let result = self.b.variable("v", ty);
                self.b.emit(Opcode::Call, Some(&result), Some(name), &args);
                Ok(vec![result])
            }
            Returns::Stored => {
                let place = self.allocate(&call.ty, 1, call.ty.align)?;
                let bytes = self.b.point_to(&place, Type::I8);
                self.b.emit(Opcode::Call, None, Some(name), [&bytes].into_iter().chain(&args));
                self.load(&place, &call.ty, call.ty.align, false)
            }
        }
    }
}

/// With opaque pointers, nothing makes a call match its callee.
fn agrees(function: &Function, call: &Instruction) -> bool {
    let (wanted, given) = (function.params.len(), call.operands.len());
    function.result == call.ty
        && (given == wanted || (function.variadic && given > wanted))
        && function.params.iter().zip(&call.operands).all(|(param, arg)| param.ty == arg.ty)
}
