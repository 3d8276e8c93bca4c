//! Writes one function: its signature, and the values that its instructions refer to.

use super::control::Flow;
use super::data::Global;
use super::layout::{Part, byte_pointer};
use super::{Refusable, Source, bits, unsupported};
use crate::ptx::InlinePtx;
use crate::symbols::identifier;
use brilgpu_ir::build::{Builder, Operand, ProgramBuilder};
use brilgpu_ir::{Opcode, Position, RowCol, Space, Type};
use brilgpu_llvm::read::{self, Linkage, Location, Passing, Value, ValueKind};
use rustc_hash::FxHashMap;

/// The state of writing one function.
///
/// A pointer among its values may have any element type, and a narrower space than its LLVM type
/// has. It is cast where the type matters.
pub(super) struct Translator<'a> {
    pub b: Builder<'a>,
    pub source: &'a Source<'a>,
    pub index: usize,
    pub function: &'a read::Function,
    /// The parts of each parameter, and of each instruction written so far.
    pub locals: FxHashMap<usize, Vec<Operand>>,
    /// The factors of each multiplication that may be fused with an addition.
    pub products: FxHashMap<usize, [Vec<Operand>; 2]>,
    /// Where a result of several parts is to be stored.
    pub result_pointer: Option<Operand>,
    pub flow: Flow<'a>,
    pub inline_ptx: InlinePtx,
}

/// How a function gives its result.
pub(super) enum Returns {
    Nothing,
    Value(Type),
    /// Through a leading pointer parameter.
    Stored,
}

impl Returns {
    pub fn of(parts: &[Part]) -> Self {
        match parts {
            [] => Self::Nothing,
            [only] => Self::Value(only.ty),
            _ => Self::Stored,
        }
    }
}

/// Writes the function as whatever it needs to be: an entry point, something to call, or both.
pub(super) fn define(source: &Source, index: usize, program: &mut ProgramBuilder) {
    let (function, symbol) = (&source.module.functions[index], &source.symbols.functions[index]);
    if let Some(name) = &symbol.kernel {
        let mut this = Translator::new(source, index, program, name, None);
        this.b.effect(Opcode::Kernel, []);
        this.inline_ptx.is_in_kernel = true;
        let entry = this.kernel_entry();
        this.finish(entry);
    }
    let Some(name) = &symbol.plain else { return };
    let result = match source.target.parts(&function.result).as_deref().map(Returns::of) {
        Ok(Returns::Value(ty)) => Some(ty),
        _ => None,
    };
    let mut this = Translator::new(source, index, program, name, result);
    let entry = this.plain_entry();
    if function.is_declaration() {
        this.b.effect(Opcode::Extern, []);
        // Calls of one that cannot be declared are refused.
        return entry.map_or((), |()| this.b.finish());
    }
    if function.linkage == Linkage::Local || symbol.kernel.is_some() {
        this.b.effect(Opcode::Internal, []);
    }
    this.finish(entry);
}

pub(super) fn position(location: &Location) -> Position {
    let start = RowCol { row: location.line, col: location.column.max(1) };
    Position { file: Some(location.file.clone()), start, end: None, stated: true }
}

impl<'a> Translator<'a> {
    fn new(
        source: &'a Source<'a>,
        index: usize,
        program: &'a mut ProgramBuilder,
        name: &str,
        result: Option<Type>,
    ) -> Self {
        let function = &source.module.functions[index];
        let b = program.function(name, result, function.location.as_ref().map(position));
        let (locals, products, result_pointer) = Default::default();
        let flow = Flow::new(function);
        Self {
            b,
            source,
            index,
            function,
            locals,
            products,
            result_pointer,
            flow,
            inline_ptx: InlinePtx::default(),
        }
    }

    fn finish(mut self, entry: Refusable<()>) {
        match entry {
            Ok(()) => self.body(),
            Err(why) => self.refuse(&why),
        }
        self.b.finish();
    }

    /// Ends the current block with the reason that it cannot be imported.
    pub fn refuse(&mut self, why: &str) {
        let (function, file) = (&self.function.name, self.source.file_name);
        match self.b.position {
            Some(_) => self.b.unsupported(why),
            None => self.b.unsupported(&format!("{why} (in `{function}`, in {file})")),
        }
        self.leave();
    }

    /// Returns from a place that is never reached.
    pub fn leave(&mut self) {
        let result = match self.parts(&self.function.result).as_deref().map(Returns::of) {
            Ok(Returns::Value(ty)) => Some(self.b.constant(ty, 0)),
            _ => None,
        };
        self.b.effect(Opcode::Ret, &result);
    }

    fn plain_entry(&mut self) -> Refusable<()> {
        let function = self.function;
        if function.variadic {
            return Err(unsupported(format!("the variadic function `{}`", function.name)));
        }
        if let Returns::Stored = Returns::of(&self.parts(&function.result)?) {
            self.result_pointer = Some(self.b.param("result", byte_pointer(Space::Private)));
        }
        for (local, param) in function.params.iter().enumerate() {
            let name = identifier(&param.name, &format!("arg{local}"));
            let parts = self.parts(&param.ty)?;
            let mut values: Vec<_> =
                parts.iter().map(|part| self.b.param(&name, part.ty)).collect();
            if let (Passing::Copy(ty), false) = (&param.passing, function.is_declaration()) {
                values =
                    vec![self.private_copy(&values[0], ty, param.align.unwrap_or(ty.align))?];
            }
            self.locals.insert(local, values);
        }
        Ok(())
    }

    pub fn parts(&self, ty: &read::Type) -> Refusable<Vec<Part>> {
        self.source.target.parts(ty)
    }

    /// A value's parts. Those of a constant are computed here.
    pub fn value(&mut self, value: &Value) -> Refusable<Vec<Operand>> {
        let constant = |this: &mut Self, bytes: &[u8]| {
            let part = |part: Part| this.b.constant(part.ty, bits::read(bytes, part));
            Ok(this.source.target.parts(&value.ty)?.into_iter().map(part).collect())
        };
        match &value.kind {
            // Blocks are written after their dominators, so the definition has been seen.
            ValueKind::Local(local) => Ok(self.locals[local].clone()),
            ValueKind::Zero => constant(self, &[]),
            ValueKind::Bytes(bytes) => constant(self, bytes),
            ValueKind::Aggregate(members) => {
                self.parts(&value.ty)?;
                Ok(self.values(members)?.concat())
            }
            ValueKind::Expression(expression) => self.instruction(expression),
            &ValueKind::Global(index) => Ok(vec![self.global(index)?]),
            ValueKind::Function(_) => Err(unsupported("a function pointer")),
            ValueKind::Assembly(..) => Err(unsupported("inline assembly")),
            ValueKind::Other(what) => Err(unsupported(what)),
        }
    }

    pub fn values(&mut self, values: &[Value]) -> Refusable<Vec<Vec<Operand>>> {
        values.iter().map(|value| self.value(value)).collect()
    }

    /// A value's parts, with exactly the types that its LLVM type gives them.
    pub fn exact(&mut self, value: &Value) -> Refusable<Vec<Operand>> {
        let (parts, values) = (self.parts(&value.ty)?, self.value(value)?);
        parts.iter().zip(&values).map(|(part, own)| bits::fit(&mut self.b, own, part.ty)).collect()
    }

    /// A value that has one part.
    pub fn scalar(&mut self, value: &Value) -> Refusable<Operand> {
        Ok(self.value(value)?.swap_remove(0))
    }

    fn global(&mut self, index: usize) -> Refusable<Operand> {
        let source = self.source;
        match &source.globals[index] {
            &Global::Data { ty, .. } => Ok(self.b.address(&source.symbols.globals[index], ty)),
            Global::DynamicShared => {
                Ok(self.b.op_as(Opcode::SharedDynamic, byte_pointer(Space::Shared), []))
            }
            Global::Builtin(builtin) => {
                let ty = &source.module.globals[index].ty;
                let values = builtin.expand(&mut self.b, &[])?;
                let copy = self.allocate(ty, 1, source.module.globals[index].align)?;
                self.store(&copy, ty, &values, ty.align, false)?;
                Ok(copy)
            }
            Global::Refused(why) => Err(why.clone()),
        }
    }
}
