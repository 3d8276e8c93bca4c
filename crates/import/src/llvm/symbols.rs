//! What each function and global is called in the program, and what a call of it means.

use super::target::Target;
use super::{KernelNames, REFUSAL};
use crate::symbols::{back_edges, identifier, kernel_names};
use brilgpu_builtins::foreign::{self, Builtin, Declaration};
use brilgpu_ir::Names;
use brilgpu_llvm::read::{Function, Instruction, Linkage, Module, Operation, ValueKind};
use rustc_hash::FxHashSet;

pub(super) struct Symbols {
    pub functions: Vec<FunctionSymbol>,
    pub globals: Vec<String>,
    /// Calls, as caller and callee, without which no function reaches itself.
    pub recursive_calls: FxHashSet<(usize, usize)>,
}

pub(super) struct FunctionSymbol {
    /// Its name as an entry point, if it is one.
    pub kernel: Option<String>,
    /// The name that calls use, if it is written as a plain function or a declaration.
    pub plain: Option<String>,
    pub builtin: Option<Builtin>,
}

impl Symbols {
    pub fn new(module: &Module, target: Target, naming: KernelNames, names: &mut Names) -> Self {
        let callees: Vec<Vec<usize>> = module
            .functions
            .iter()
            .map(|f| f.instructions().filter_map(callee).collect())
            .collect();
        let called: FxHashSet<usize> = callees.iter().flatten().copied().collect();
        let functions =
            module.functions.iter().map(|f| (&*f.name, f.kernel && !f.is_declaration()));
        let globals = module.globals.iter().map(|global| (&*global.name, false));
        let kernels = match naming {
            KernelNames::AsInTheSource => {
                kernel_names(&functions.chain(globals).collect::<Vec<_>>())
            }
            KernelNames::AsTheirSymbols => {
                functions.map(|(name, is_kernel)| is_kernel.then(|| name.to_owned())).collect()
            }
        };
        let symbols = module.functions.iter().map(|function| &function.name);
        let symbols = symbols.chain(module.globals.iter().map(|global| &global.name));
        // `@main` is the host's.
        symbols.chain(kernels.iter().flatten()).for_each(|name| names.reserve(name));
        names.reserve("main");
        let mut name = |symbol: &str, linkage| {
            let spelled = identifier(symbol, "unnamed");
            let keeps = symbol == spelled || (linkage != Linkage::Local && !symbol.is_empty());
            if keeps && symbol != "main" { symbol.to_owned() } else { names.fresh(&spelled) }
        };

        let mut functions = Vec::new();
        for (index, (function, kernel)) in module.functions.iter().zip(kernels).enumerate() {
            let is_called = called.contains(&index);
            let is_import = is_called && function.is_declaration();
            let builtin = is_import.then(|| recognise(function, target)).flatten();
            let plain = match &kernel {
                Some(_) => {
                    is_called.then(|| name(&format!(".{}.body", function.name), Linkage::Local))
                }
                None if builtin.is_some() || function.name.starts_with("llvm.") => None,
                None if function.is_declaration() && !is_called => None,
                None => Some(name(&function.name, function.linkage)),
            };
            functions.push(FunctionSymbol { kernel, plain, builtin });
        }
        let globals = module.globals.iter().map(|global| name(&global.name, global.linkage));
        Self { functions, globals: globals.collect(), recursive_calls: back_edges(&callees) }
    }
}

fn callee(instruction: &Instruction) -> Option<usize> {
    match &instruction.operation {
        Operation::Call { callee, .. } => match callee.kind {
            ValueKind::Function(index) => Some(index),
            _ => None,
        },
        _ => None,
    }
}

fn recognise(function: &Function, target: Target) -> Option<Builtin> {
    let params: Vec<_> = function.params.iter().map(|param| target.shape(&param.ty)).collect();
    let attribute = ["lang_builtin", "spv_builtin"].map(|key| function.annotation(key).first());
    foreign::recognise(&Declaration {
        name: &function.name,
        attribute: attribute.into_iter().flatten().next().map(String::as_str),
        params: &params,
        variadic: function.variadic,
        result: &target.shape(&function.result),
    })
    .or_else(|| refusal(function).map(Builtin::refused))
}

pub(super) fn refusal(function: &Function) -> Option<String> {
    function.annotations.get(REFUSAL).map(|words| words.join(","))
}
