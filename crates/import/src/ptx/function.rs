//! A function's signature, its start and its end.
//!
//! A scalar is passed as itself, and a struct as a pointer to the caller's copy. A single scalar
//! result is the function's own. Any others are stored through pointers, which come first.

use super::instruction::is_system_call;
use super::pointers::Holds;
use super::syntax::{Arg, Function, Reg};
use super::translator::{Refusal, Translator};
use super::uses::Uses;
use super::{Source, kernel};
use crate::symbols::identifier;
use crate::{Refusable, unsupported};
use brilgpu_ir::build::{Builder, Operand, ProgramBuilder};
use brilgpu_ir::{Opcode, Space, Type};

pub const PRIVATE_BYTES: Type = Type::I8.pointer(Space::Private);

/// How a parameter or a result is passed.
#[derive(Clone, Copy, PartialEq)]
pub enum Formal {
    Scalar(Type),
    Bytes(u64),
}

pub struct Signature {
    pub results: Vec<Formal>,
    pub params: Vec<Formal>,
}

impl Signature {
    pub fn of(source: &Source, function: &Function) -> Refusable<Self> {
        let formal = |arg: &Arg| match *arg {
            Arg::Register(register) => {
                Some(Formal::Scalar(function.registers[register].ty.whole()))
            }
            Arg::Variable(id) => match &source.module.variables[id] {
                scalar if scalar.elements.is_none() => {
                    Some(Formal::Scalar(scalar.ty.ok()?.whole()))
                }
                array => Some(Formal::Bytes(array.size())).filter(|_| array.size() > 0),
            },
            _ => None,
        };
        let all = |args: &[Arg]| args.iter().map(formal).collect::<Option<_>>();
        let (Some(results), Some(params)) = (all(&function.results), all(&function.params)) else {
            let name = function.name;
            return Err(unsupported(format!(
                "`{name}`, which takes a vector register, an opaque type or any number of arguments,"
            )));
        };
        Ok(Self { results, params })
    }

    pub fn direct_result(&self) -> Option<Type> {
        if let [Formal::Scalar(ty)] = self.results[..] { Some(ty) } else { None }
    }
}

pub fn define(source: &Source, index: usize, program: &mut ProgramBuilder) {
    let (function, symbol) = (&source.module.functions[index], &source.symbols.functions[index]);
    let signature = Signature::of(source, function);
    let is_needed = match function.body {
        Some(_) => true,
        None => symbol.is_called && !function.is_kernel && !is_system_call(function.name),
    };
    // A call of one that has no signature is refused.
    if !is_needed || (signature.is_err() && !function.is_kernel) {
        return;
    }
    let signature = signature.ok().filter(|_| !function.is_kernel);
    let (result, at) =
        (signature.as_ref().and_then(Signature::direct_result), source.in_ptx(function.at));
    let mut b = program.function(&symbol.name, result, Some(at.clone()));
    let Err(Refusal { place, mut why }) = write(&mut b, source, index, signature.as_ref(), true)
    else {
        return b.finish();
    };
    let (in_ptx, in_original) = place.unwrap_or((function.at, None));
    if let Some(original) = in_original.and_then(|place| source.in_original(place)) {
        why += &format!(" (compiled from {original})");
    }
    // Again, with only the signature, so that a launch gets as far as being told why.
    let mut b = program.function(&symbol.name, result, Some(at));
    _ = write(&mut b, source, index, signature.as_ref(), false);
    b.position = Some(source.in_ptx(in_ptx));
    b.unsupported(&why);
    let result = result.map(|ty| b.constant(ty, 0));
    b.effect(Opcode::Ret, &result);
    b.finish();
}

/// A kernel has no `signature`.
fn write(
    b: &mut Builder,
    source: &Source,
    index: usize,
    signature: Option<&Signature>,
    with_body: bool,
) -> Result<(), Refusal> {
    let function = &source.module.functions[index];
    let uses = Uses::new(function);
    let number =
        |arg: &Arg| if let Arg::Register(own) = *arg { Some((own, Holds::Number)) } else { None };
    let inputs: Vec<(Reg, Holds)> = match signature {
        None => kernel::inputs(source, function, &uses),
        Some(_) => function.params.iter().filter_map(number).collect(),
    };
    let mut this = Translator::new(b, source, index, uses, &inputs);
    match signature {
        None => this.kernel_entry(&inputs)?,
        Some(signature) => this.function_entry(signature)?,
    }
    if with_body && function.body.is_some() {
        this.body()?;
        this.leave()?;
    }
    Ok(())
}

impl Translator<'_, '_> {
    fn function_entry(&mut self, signature: &Signature) -> Refusable<()> {
        let (function, mut pending) = (self.function, Vec::new());
        if self.source.symbols.functions[self.index].may_exit {
            self.exited = Some(self.b.param("exited", Type::BOOL.pointer(Space::Private)));
        }
        for (arg, formal) in function.results.iter().zip(&signature.results) {
            if signature.direct_result().is_none() {
                let pointer = self.b.param("result", PRIVATE_BYTES);
                self.result_pointers.push(pointer.clone());
                if let (&Arg::Variable(id), Formal::Bytes(_)) = (arg, formal) {
                    self.locals.insert(id, pointer);
                }
            }
        }
        for (arg, formal) in function.params.iter().zip(&signature.params) {
            let ty = if let Formal::Scalar(ty) = *formal { ty } else { PRIVATE_BYTES };
            match (arg, formal) {
                (&Arg::Register(register), _) => {
                    let param =
                        self.b.param(&identifier(&function.registers[register].name, "param"), ty);
                    self.adopt(register, param);
                }
                (&Arg::Variable(id), Formal::Bytes(_)) => {
                    let name = identifier(self.source.module.variables[id].name, "param");
                    self.locals.insert(id, self.b.param(&name, ty));
                }
                _ => pending.push((arg, self.b.param("param", ty))),
            }
        }
        if function.body.is_none() {
            self.b.effect(Opcode::Extern, []);
            return Ok(());
        }
        if !function.is_public() {
            self.b.effect(Opcode::Internal, []);
        }
        for formal in function.results.iter().chain(&function.params) {
            if let Arg::Variable(id) = *formal {
                self.allocate(id)?;
            }
        }
        pending.iter().try_for_each(|(arg, value)| self.write_passed(arg, value))
    }

    /// Returns, with the function's results.
    pub fn leave(&mut self) -> Refusable<()> {
        let mut direct = None;
        if !self.function.is_kernel {
            let signature = Signature::of(self.source, self.function)?;
            for (index, (arg, formal)) in
                self.function.results.iter().zip(signature.results).enumerate()
            {
                let Formal::Scalar(ty) = formal else { continue };
                let value = self.read_passed(arg, ty)?;
                match self.result_pointers.get(index).map(|pointer| self.b.point_to(pointer, ty)) {
                    Some(place) => self.b.effect(Opcode::Store, [&place, &value]),
                    None => direct = Some(value),
                }
            }
        }
        self.b.effect(Opcode::Ret, &direct);
        Ok(())
    }

    /// A scalar parameter or result, which may be a `.param` in memory.
    pub fn read_passed(&mut self, arg: &Arg, ty: Type) -> Refusable<Operand> {
        let Some(place) = self.passed_in_memory(arg, ty)? else { return self.read(arg, ty) };
        Ok(self.b.op(Opcode::Load, [&place]))
    }

    pub fn write_passed(&mut self, arg: &Arg, value: &Operand) -> Refusable<()> {
        let Some(place) = self.passed_in_memory(arg, value.ty)? else {
            return self.write(arg, value);
        };
        self.b.effect(Opcode::Store, [&place, value]);
        Ok(())
    }

    fn passed_in_memory(&mut self, arg: &Arg, ty: Type) -> Refusable<Option<Operand>> {
        if !matches!(arg, Arg::Variable(_)) {
            return Ok(None);
        }
        let bytes = self.passed_bytes(arg, ty.size())?;
        Ok(Some(self.b.point_to(&bytes, ty)))
    }

    /// The memory of a `.param` that has this size.
    pub fn passed_bytes(&mut self, arg: &Arg, size: u64) -> Refusable<Operand> {
        let fits =
            |id| self.locals.get(&id).filter(|_| self.source.module.variables[id].size() == size);
        let bytes = if let Arg::Variable(id) = *arg { fits(id) } else { None };
        bytes.cloned().ok_or_else(|| format!("a `.param` of {size} bytes is needed"))
    }
}
