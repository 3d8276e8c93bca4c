//! The checker: resolves a program's names, checks its types and rules, and reports every error
//! that it can find in one run.
//!
//! Stock Bril's rules are those of `brilck`. Whether a variable is assigned before it is read is
//! left to run time, as there.

mod constants;
mod data;
mod kernel;
mod literal;
mod operands;
mod resolve;
mod sides;

use crate::{DataId, Diagnostic, FuncId, Module, Opcode, Position, Target, Type, ast};
use cranelift_entity::EntityRef;
use rustc_hash::{FxHashMap, FxHashSet};

/// Checks a program that has been linked.
pub fn check(program: &ast::Program) -> Result<Module, Vec<Diagnostic>> {
    let mut errors = Errors::default();
    for import in &program.imports {
        errors.report(&import.position, format!("\"{}\" has not been linked", import.path));
    }
    let (symbols, headers) = declare(program, &mut errors);
    let mut module = Module::default();
    for (written, header) in program.functions.iter().zip(&headers) {
        let mut function = resolve::function(written, header, &symbols, &mut errors);
        match header.target {
            Target::Data(_) => {
                module.data.push(data::evaluate(&function, &mut errors));
            }
            _ => {
                kernel::classify(&mut function, &mut errors);
                module.functions.push(function);
            }
        }
    }
    data::check_uses(&module, &mut errors);
    sides::check(&module, &mut errors);
    kernel::gather_requirements(&mut module, &mut errors);
    kernel::gather_source_names(&mut module);
    errors.finish(module)
}

#[derive(Default)]
struct Errors(Vec<Diagnostic>);

impl Errors {
    fn report(&mut self, position: &Option<Position>, message: impl Into<String>) {
        self.0.push(Diagnostic::at(position, message));
    }

    /// Adds a note to the error just reported.
    fn note(&mut self, note: impl Into<String>) {
        if let Some(last) = self.0.last_mut() {
            last.notes.push(note.into());
        }
    }

    /// Reads a type, reporting it if it is wrong. Nothing more is said about what has no type.
    fn read_type(&mut self, position: &Option<Position>, name: &ast::TypeName) -> Option<Type> {
        Type::from_name(name).map_err(|message| self.report(position, message)).ok()
    }

    fn finish(mut self, module: Module) -> Result<Module, Vec<Diagnostic>> {
        self.0.sort_by_key(|error| error.position.as_ref().map(|at| (at.file.clone(), at.start)));
        self.0.dedup();
        if self.0.is_empty() { Ok(module) } else { Err(self.0) }
    }
}

/// What other functions need to know about one. A type is `None` where it was wrongly written.
#[derive(Clone)]
struct Header {
    target: Target,
    params: Vec<Option<Type>>,
    result: Option<Option<Type>>,
    is_kernel: bool,
    is_extern: bool,
    /// For each parameter, whether a `param.untyped` names it.
    untyped: Vec<bool>,
}

type Symbols<'a> = FxHashMap<&'a str, Header>;

fn declare<'a>(program: &'a ast::Program, errors: &mut Errors) -> (Symbols<'a>, Vec<Header>) {
    let (mut symbols, mut headers) = (Symbols::default(), Vec::new());
    let mut data_count = 0;
    for function in &program.functions {
        let at = &function.position;
        let target = if function.is_marked(Opcode::Data) {
            data_count += 1;
            Target::Data(DataId::new(data_count - 1))
        } else {
            Target::Func(FuncId::new(headers.len() - data_count))
        };
        let header = Header {
            target,
            params: function.params.iter().map(|param| errors.read_type(at, &param.ty)).collect(),
            result: function.result.as_ref().map(|name| errors.read_type(at, name)),
            is_kernel: function.is_marked(Opcode::Kernel),
            is_extern: function.is_marked(Opcode::Extern),
            untyped: untyped_params(function),
        };
        if symbols.contains_key(function.name.as_str()) {
            errors.report(at, format!("`@{}` is defined twice", function.name));
        }
        if function.name == "main" && header.result.is_some() {
            errors.report(at, "`@main` cannot have a result");
        }
        if function.name == "main" && header.params.contains(&Some(Type::ANY)) {
            errors.report(at, "a parameter of `@main` cannot have type `any`");
        }
        symbols.entry(&function.name).or_insert_with(|| header.clone());
        headers.push(header);
    }
    (symbols, headers)
}

fn untyped_params(function: &ast::Function) -> Vec<bool> {
    let markers = function.instrs().filter(|instr| instr.op == Opcode::ParamUntyped.info().name);
    let named: FxHashSet<&String> = markers.flat_map(|marker| &marker.args).collect();
    function.params.iter().map(|param| named.contains(&param.name)).collect()
}
