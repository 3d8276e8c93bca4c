//! A module as LLVM IR for SPIR, with its builtins in one of three spellings.
//!
//! `docs/llvm.md` describes the result. Importing the canonical spelling and exporting it again gives
//! the same text, so everything here is named and ordered by its first use.

mod body;
mod builtin;
mod globals;
mod kernel;
mod native;

pub use brilgpu_builtins::foreign::Spelling;

use crate::Symbols;
use crate::info::Info;
use brilgpu_builtins::foreign::{self, Declaration, Shape, Team, Use, address_space};
use brilgpu_ir::opcode::{Rounding, Side};
use brilgpu_ir::{
    Diagnostic, FuncId, FunctionKind, Module, Op, Opcode, Primitive, Scalar, Target, Type, Vendor,
};
use brilgpu_llvm as llvm;
use brilgpu_passes::Known;
use brilgpu_passes::portable::{Portable, Reader, make_portable};
use globals::Globals;
use std::collections::BTreeMap;

/// What to export.
pub struct Export<'a> {
    pub module: &'a Module,
    pub kernels: &'a [(FuncId, Known)],
    /// Also the functions and data that other files can name.
    pub is_whole: bool,
    /// Its functions define the builtins whose symbols they have.
    pub device_library: Option<&'a Module>,
    pub spelling: Spelling,
}

/// A function to write, and the symbol for it.
struct Definition {
    unit: usize,
    symbol: String,
    portable: Portable,
}

impl Export<'_> {
    pub fn write(&self) -> Result<(llvm::Module, Info), Diagnostic> {
        let modules = [self.module].into_iter().chain(self.device_library);
        let lacks = |primitive| lacks(self.spelling, primitive);
        let units: Vec<_> =
            modules.map(|module| brilgpu_builtins::emulate(module, lacks)).collect();
        let units: Vec<&Module> = units.iter().map(|unit| &**unit).collect();
        let mut definitions = self.own_definitions(units[0])?;
        let (mut builtins, mut done) = (BTreeMap::new(), 0);
        while let Some(definition) = definitions.get(done) {
            for (symbol, (op, declared)) in
                builtin::declarations(&definition.portable, self.spelling)
            {
                if builtins.insert(symbol.clone(), op).is_none() && units.len() > 1 {
                    definitions.extend(self.implementation(units[1], symbol, op, &declared)?);
                }
            }
            done += 1;
        }

        let mut output = llvm::Module::for_spir();
        let mut globals = Globals::new(&units, self.spelling, builtins.into_keys().collect());
        for Definition { unit, symbol, portable } in &mut definitions {
            if *unit == 0 {
                *symbol = globals.claim(symbol, &units[0][portable.id]);
            }
        }
        definitions
            .iter()
            .for_each(|definition| body::write(&mut output, &mut globals, definition));
        globals.define(&mut output, self.is_whole);
        let kernels = || {
            definitions
                .iter()
                .filter(|it| it.unit == 0)
                .filter_map(|it| Some((it, it.portable.signature.as_ref()?)))
        };
        let mut info = Info::declared(self.module, kernels().map(|(it, _)| it.portable.id));
        for (kernel, (definition, signature)) in info.kernels.iter_mut().zip(kernels()) {
            kernel.symbol.clone_from(&definition.symbol);
            kernel.follow(signature, &definition.portable.hidden);
        }
        Ok((output, info))
    }

    fn portable(&self, module: &Module, id: FuncId, known: &Known) -> Result<Portable, Diagnostic> {
        let has = |op, operands: &[Type], result| {
            self.spelling
                .spell(&Use { op, operands, result: Some(result), team: Team::Whole })
                .is_some()
        };
        make_portable(
            module,
            id,
            known,
            Reader { has: &has, is_opencl: self.spelling != Spelling::Canonical },
        )
    }

    /// Beside kernels, a function that cannot be exported is left out, as it is for any target.
    fn own_definitions(&self, module: &Module) -> Result<Vec<Definition>, Diagnostic> {
        let (symbols, nothing) = (Symbols::new(module), Known::only(Vendor::Intel));
        let kernels: BTreeMap<_, _> = self.kernels.iter().map(|(id, known)| (*id, known)).collect();
        let mut definitions = Vec::new();
        for (id, function) in module.functions() {
            let (symbol, portable) = match (kernels.get(&id), function.kernel()) {
                (Some(known), Some(kernel)) => {
                    let symbol = kernel.source_symbol.as_deref().unwrap_or(symbols.kernel(id));
                    (symbol, self.portable(module, id, known)?)
                }
                _ if !self.is_whole || !is_for_other_devices(module, id) => continue,
                _ => match self.portable(module, id, &nothing) {
                    Err(_) if !kernels.is_empty() => continue,
                    portable => (&*function.name, portable?),
                },
            };
            definitions.push(Definition { unit: 0, symbol: symbol.to_owned(), portable });
        }
        if definitions.is_empty() {
            return Err(Diagnostic::new("the module has no kernels or device functions to export"));
        }
        Ok(definitions)
    }

    /// Arithmetic has been replaced already, in every spelling, and may use what it replaces.
    fn implementation(
        &self,
        library: &Module,
        symbol: String,
        op: Op,
        declared: &llvm::Function,
    ) -> Result<Option<Definition>, Diagnostic> {
        let is_arithmetic =
            ["integer", "float", "mathematics", "approximate"].contains(&op.info().family.name);
        let found =
            library.find(&symbol).filter(|&id| !is_arithmetic && is_for_other_devices(library, id));
        let Some(id) = found else { return Ok(None) };
        let portable = self.portable(library, id, &Known::only(Vendor::Intel))?;
        let problem = if body::declare(&library[id], &symbol, self.spelling).ty() != declared.ty() {
            format!("must have the type `{}`", declared.ty())
        } else if builtin::declarations(&portable, self.spelling).contains_key(&symbol) {
            "uses the builtin that it defines".to_owned()
        } else {
            return Ok(Some(Definition { unit: 1, symbol, portable }));
        };
        Err(Diagnostic::at(&library[id].position, format!("`{symbol}` {problem}")))
    }
}

/// Whether another file's kernels could call it.
fn is_for_other_devices(module: &Module, id: FuncId) -> bool {
    if module[id].kind != FunctionKind::Plain
        || !module[id].is_public()
        || module[id].name == "main"
    {
        return false;
    }
    // Callees come first, unless something recurses.
    let mut earlier = cranelift_entity::EntitySet::new();
    module.reachable_from(id).into_iter().all(|callee| {
        let function = &module[callee];
        let fits = function.instrs().all(|instr| {
            instr.op.info().side != Side::Host
                && !matches!(instr.target, Target::Func(inner) if !earlier.contains(inner))
        });
        let mut types = function.vars.values().map(|variable| variable.ty).chain(function.result);
        fits && !types.any(Type::mentions_any) && earlier.insert(callee)
    })
}

/// Whether the device library must stand in for a primitive.
fn lacks(spelling: Spelling, Primitive { op, operand, result }: Primitive) -> bool {
    use Opcode::*;
    let is_opencl = spelling != Spelling::Canonical;
    match op.code {
        Select | Bitcast | Load | Store | Fpext | MemCopy => false,
        MemFill => operand != Type::I8,
        Atomic | AtomicCas | AtomicLoad | AtomicStore => is_opencl && operand.bits() < 32,
        _ if is_opencl && (operand == Type::BF16 || result == Some(Type::BF16)) => true,
        Fptrunc | Sitofp | Uitofp => false,
        _ => op.rounding != Rounding::NearestEven,
    }
}

fn llvm_type(ty: Type, spelling: Spelling) -> llvm::Type {
    match (ty.space(), ty.repr()) {
        (Some(space), _) => llvm::Type::Pointer(address_space(space)),
        (_, Scalar::F16) => llvm::Type::F16,
        (_, Scalar::Bf16) if spelling == Spelling::Canonical => llvm::Type::BF16,
        _ => crate::lower::llvm_type(ty),
    }
}

/// The type in memory, where a `bool` takes a byte.
fn stored_type(ty: Type, spelling: Spelling) -> llvm::Type {
    llvm_type(if ty == Type::BOOL { Type::I8 } else { ty }, spelling)
}

fn constant(ty: &llvm::Type, bits: u64) -> llvm::Value {
    match ty {
        llvm::Type::Int(_) => llvm::Value::int(ty, bits as i64),
        llvm::Type::Float(_) => llvm::Value::float_bits(ty, bits),
        _ => llvm::Value::zero(ty),
    }
}

/// Whether a declaration like this one would be taken for a builtin.
fn looks_like_a_builtin(symbol: &str, function: &brilgpu_ir::Function) -> bool {
    let shape = |ty: Type| Shape::Scalar(ty.space().map_or(ty, |space| Type::I8.pointer(space)));
    let params: Vec<_> =
        function.params.iter().map(|&param| shape(function.type_of(param))).collect();
    let result = &function.result.map_or(Shape::Void, shape);
    let declaration =
        Declaration { name: symbol, attribute: None, params: &params, variadic: false, result };
    foreign::is_in_table(&declaration)
}
