//! What each function and global is called in the program, and what a call of it means.

use super::target::Target;
use brilgpu_builtins::foreign::{self, Builtin, Declaration};
use brilgpu_ir::Names;
use brilgpu_llvm::read::{Function, Instruction, Linkage, Module, Operation, ValueKind};
use cpp_demangle::{DemangleOptions, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

/// The source name of a C++ function, such as `ns::reduce<float>`, if the symbol is mangled.
pub fn plain_name(symbol: &str) -> Option<String> {
    // Substitutions can make a name exponentially longer than its symbol.
    struct Bounded(String);
    impl std::fmt::Write for Bounded {
        fn write_str(&mut self, text: &str) -> std::fmt::Result {
            self.0.push_str(text);
            if self.0.len() > 1024 { Err(std::fmt::Error) } else { Ok(()) }
        }
    }
    let parsed = Symbol::new(Some(symbol).filter(|symbol| symbol.starts_with("_Z"))?).ok()?;
    let mut name = Bounded(String::new());
    parsed
        .structured_demangle(&mut name, &DemangleOptions::new().no_params().no_return_type())
        .ok()?;
    // SYCL names a kernel after the type that the program gave for it.
    let name = name.0.strip_prefix("typeinfo name for ").unwrap_or(&name.0);
    Some(name.replace("(anonymous namespace)::", ""))
}

/// A name that Bril's text form can spell, as near to `name` as may be.
pub(super) fn identifier(name: &str, fallback: &str) -> String {
    let plain = |c: char| if c.is_ascii_alphanumeric() || c == '.' { c } else { '_' };
    match name.trim_start_matches(|c: char| !c.is_ascii_alphabetic() && c != '_') {
        "" => fallback.to_owned(),
        rest => rest.chars().map(plain).collect(),
    }
}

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
    pub fn new(module: &Module, target: Target, names: &mut Names) -> Self {
        let callees: Vec<Vec<usize>> = module
            .functions
            .iter()
            .map(|f| f.instructions().filter_map(callee).collect())
            .collect();
        let called: FxHashSet<usize> = callees.iter().flatten().copied().collect();
        let kernels = kernel_names(module);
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

/// For each function that is a kernel, its source name if nothing else has that, else its symbol.
fn kernel_names(module: &Module) -> Vec<Option<String>> {
    let is_kernel = |function: &Function| function.kernel && !function.is_declaration();
    let plain = |function: &Function| is_kernel(function).then(|| plain_name(&function.name))?;
    let plain: Vec<Option<String>> = module.functions.iter().map(plain).collect();
    let symbols = module.functions.iter().map(|function| &function.name);
    let symbols = symbols.chain(module.globals.iter().map(|global| &global.name));
    let mut uses = FxHashMap::<&str, usize>::default();
    symbols.chain(plain.iter().flatten()).for_each(|name| *uses.entry(name).or_default() += 1);
    let choose = |(function, plain): (&Function, &Option<String>)| {
        let unique = plain.as_ref().filter(|name| uses[name.as_str()] == 1);
        is_kernel(function).then(|| unique.unwrap_or(&function.name).clone())
    };
    module.functions.iter().zip(&plain).map(choose).collect()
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
}

/// The edges that close a cycle in a depth-first search.
fn back_edges(successors: &[Vec<usize>]) -> FxHashSet<(usize, usize)> {
    let (mut seen, mut open) = (vec![false; successors.len()], vec![false; successors.len()]);
    let mut found = FxHashSet::default();
    for root in 0..successors.len() {
        if std::mem::replace(&mut seen[root], true) {
            continue;
        }
        let mut path = vec![(root, successors[root].iter())];
        while let Some((node, rest)) = path.last_mut() {
            open[*node] = true;
            match rest.next().copied() {
                Some(next) if open[next] => _ = found.insert((*node, next)),
                Some(next) if seen[next] => {}
                Some(next) => {
                    seen[next] = true;
                    path.push((next, successors[next].iter()));
                }
                None => {
                    open[*node] = false;
                    path.pop();
                }
            }
        }
    }
    found
}
