//! The device library: the opcodes that are defined in terms of others.
//!
//! It is written in structured S-expressions, in the files that `FILES` lists. They share one
//! namespace. A function whose name is that of an entry defines an opcode at one type; any
//! other function, data or constant is a private helper. Entries are inlined into kernels and
//! vectorised, so they use `select` rather than a branch where they can, and never `math.mad`.
//!
//! [`emulate()`] does the same for the primitive opcodes that a target lacks.
//!
//! This crate is internal to brilgpu and has no stable API.

#![forbid(unsafe_code)]

mod emulate;
mod entry;
pub mod foreign;
pub mod nvidia;
mod replace;

pub use emulate::emulate;
pub use replace::{replace, replaces_any};

use brilgpu_ir::{Diagnostic, FuncId, Function, Module, Names, ast};
use entry::Entry;
use rustc_hash::{FxHashMap, FxHashSet};

struct File {
    name: &'static str,
    text: &'static str,
    /// It is opened for a module that uses one of these families of opcodes; with none, always.
    families: &'static [&'static str],
}

macro_rules! embed {
    ($name:literal $(for $($family:literal),+)?) => {
        File {
            name: concat!("<library>/", $name),
            text: include_str!(concat!("../library/", $name)),
            families: &[$($($family),+)?],
        }
    };
}
use embed;

const FILES: &[File] = &[
    embed!("integer.sexp"),
    embed!("float.sexp"),
    embed!("combine.sexp" for "subgroup", "group"),
    embed!("subgroup.sexp" for "subgroup"),
    embed!("group.sexp" for "group"),
    embed!("math/coefficients.sexp" for "mathematics", "approximate"),
    embed!("math/representation.sexp" for "float", "mathematics", "approximate"),
    embed!("math/remainder.sexp" for "float"),
    embed!("math/exponential.sexp" for "mathematics", "approximate"),
    embed!("math/logarithm.sexp" for "mathematics", "approximate"),
    embed!("math/power.sexp" for "mathematics", "approximate"),
    embed!("math/trigonometric.sexp" for "mathematics", "approximate"),
    embed!("math/huge-angle.sexp" for "mathematics"),
    embed!("math/inverse.sexp" for "mathematics"),
    embed!("math/hyperbolic.sexp" for "mathematics"),
    embed!("math/error-function.sexp" for "mathematics"),
    embed!("math/gamma.sexp" for "mathematics"),
    embed!("math/approximate.sexp" for "approximate"),
    embed!("math/narrow.sexp" for "float", "mathematics", "approximate"),
];

/// Turns each instruction that the library defines into a call, and adds what those calls need.
/// An opcode without an entry stays as it is.
#[must_use]
pub fn link(mut module: Module) -> Module {
    let entries = entries_used(&module);
    if entries.is_empty() {
        return module;
    }
    let (mut library, by_name) = build(&entries, &module);
    for entry in entries {
        by_name.get(&entry.name()).inspect(|&&id| library.mark_definition(id, entry.op));
    }
    module.absorb_library(library, |instr, function| {
        by_name.get(&Entry::of(instr, |var| function.type_of(var))?.name()).copied()
    });
    module
}

/// Each once, in the order of first use.
fn entries_used(module: &Module) -> Vec<Entry> {
    let of_function = |function: &Function| -> Vec<Entry> {
        function
            .instrs()
            .filter_map(|instr| Entry::of(instr, |var| function.type_of(var)))
            .collect()
    };
    let mut seen = FxHashSet::default();
    module.functions().values().flat_map(of_function).filter(|entry| seen.insert(*entry)).collect()
}

/// A part of the library, and its functions by their names in it.
type Part = (Module, FxHashMap<String, FuncId>);

/// What these entries need.
fn build(entries: &[Entry], user: &Module) -> Part {
    let adapters: String = entries.iter().filter_map(Entry::adapter).collect();
    let is_used = |family: &&str| entries.iter().any(|entry| entry.family() == *family);
    let opened = FILES.iter().filter(|f| f.families.is_empty() || f.families.iter().any(is_used));
    let mut files: Vec<_> = opened.map(|file| (file.name, file.text)).collect();
    files.push(("<library>/adapters", &adapters));
    assemble(&files, entries.iter().map(Entry::name).collect(), user)
}

/// Those of the wanted functions that the files define, and what they need.
fn assemble(files: &[(&str, &str)], wanted: Vec<String>, user: &Module) -> Part {
    let mut program =
        brilgpu_syntax::read_needed(files, wanted, entry::names_used_by).unwrap_or_else(faulty);
    let renamed = rename(&mut program, user);
    let library = brilgpu_ir::check(&program).unwrap_or_else(faulty);
    let ids: FxHashMap<_, _> = library.functions().iter().map(|(id, f)| (&f.name, id)).collect();
    let by_name = renamed.into_iter().filter_map(|(old, new)| Some((old, *ids.get(&new)?)));
    let by_name = by_name.collect();
    (library, by_name)
}

fn faulty<T>(errors: Vec<Diagnostic>) -> T {
    let errors: Vec<String> = errors.iter().map(Diagnostic::to_string).collect();
    panic!("the device library is faulty:\n{}", errors.join("\n"))
}

/// Gives every definition a name that is legal in Bril text and that the user has not taken.
fn rename(library: &mut ast::Program, user: &Module) -> FxHashMap<String, String> {
    let mut names = Names::default();
    user.functions().values().for_each(|function| names.reserve(&function.name));
    user.data().values().for_each(|data| names.reserve(&data.name));
    let mut renamed = FxHashMap::default();
    for function in &mut library.functions {
        let legal = function.name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "_");
        let name = names.fresh(&format!("lib.{legal}"));
        renamed.insert(std::mem::replace(&mut function.name, name.clone()), name);
    }
    let instrs = library.functions.iter_mut().flat_map(ast::Function::instrs_mut);
    instrs.flat_map(|instr| &mut instr.funcs).for_each(|name| *name = renamed[name].clone());
    renamed
}

#[cfg(test)]
mod tests {
    use super::*;
    use brilgpu_ir::{Op, Opcode, Scalar, Type};
    use brilgpu_syntax::Form;

    #[test]
    fn every_definition_checks_and_none_uses_mad() {
        let whole: String = FILES.iter().map(|file| file.text).collect();
        let program = brilgpu_syntax::read(Form::Sexp, &whole, None).unwrap();
        let library = brilgpu_ir::check(&program).unwrap();
        for function in library.functions().values() {
            assert!(function.instrs().all(|i| i.op.code != Opcode::Mad), "{}", function.name);
        }
    }

    /// Each entry is there for every type, and so is whatever it uses.
    #[test]
    fn every_opcode_links_whole_by_itself() {
        for op in Op::all().filter(|op| op.info().library) {
            let types = Scalar::ALL.map(Type::of).into_iter().filter(|&t| op.class().contains(t));
            // `upsample` has no result for the widest type.
            let types = types.filter(|&t| op.code != Opcode::Upsample || t != Type::INT);
            let mut types: Vec<_> = types.map(Some).collect();
            if types.is_empty() {
                types.push(None);
            }
            let operands = || op.signature().operands.iter().map(|_| Some(Type::INT));
            let entries: Vec<_> =
                types.into_iter().map(|t| Entry::new(op, t, operands())).collect();
            let (library, by_name) = build(&entries, &Module::default());
            for entry in entries.into_iter().chain(entries_used(&library)) {
                assert!(by_name.contains_key(&entry.name()), "{op} needs {}", entry.name());
            }
        }
    }
}
