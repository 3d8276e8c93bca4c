//! What each function and variable is called in the program, and how the functions call each other.

use super::syntax::{Arg, Function, Instruction, Linkage, Module, StateSpace, Var, Variable};
use crate::symbols::{back_edges, identifier, kernel_names};
use brilgpu_ir::Names;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub struct Symbols {
    pub functions: Vec<FunctionSymbol>,
    pub variables: FxHashMap<Var, String>,
    /// Calls, as caller and callee, without which no function reaches itself.
    pub recursive_calls: FxHashSet<(usize, usize)>,
}

pub struct FunctionSymbol {
    pub name: String,
    pub is_called: bool,
    /// It may end the work-item, which its callers must then see to.
    pub may_exit: bool,
    pub may_wait: bool,
}

impl Function<'_> {
    pub fn is_public(&self) -> bool {
        self.is_kernel || matches!(self.linkage, Linkage::Visible | Linkage::Extern)
    }
}

impl Variable<'_> {
    /// A host reaches a variable by its name even if it is not `.visible`.
    pub fn is_public(&self) -> bool {
        let is_compilers_own = self.name.contains('$') || self.name.starts_with("__unnamed");
        match self.linkage {
            Linkage::Visible | Linkage::Extern => true,
            // Equal copies of a constant cannot be told apart, and would clash.
            Linkage::Weak => self.space != StateSpace::Const,
            Linkage::Unstated => !self.is_in_function && !is_compilers_own,
        }
    }
}

impl<'a> Instruction<'a> {
    /// The name of the function that it calls directly.
    pub fn callee(&self) -> Option<&'a str> {
        let target = self.args.iter().find(|arg| !matches!(arg, Arg::List(_)));
        if let ("call", Some(Arg::Name(name))) = (self.name, target) { Some(name) } else { None }
    }
}

impl Symbols {
    pub fn new(module: &Module, names: &mut Names) -> Self {
        let variables = || module.variables.iter().filter(|(_, variable)| variable.is_data());
        let functions = module.functions.iter().map(|function| (function.name, function.is_kernel));
        let all = functions.chain(variables().map(|(_, variable)| (variable.name, false)));
        let all: Vec<_> = all.collect();
        let kernels = kernel_names(&all);
        all.iter().for_each(|(symbol, _)| names.reserve(symbol));
        kernels.iter().flatten().for_each(|name| names.reserve(name));
        // `@main` is the host's.
        names.reserve("main");
        let public = variables().filter(|(_, own)| own.is_public()).map(|(_, own)| own.name);
        let mut taken: FxHashSet<String> = public.map(str::to_owned).collect();
        let mut name = |symbol: &str, is_public: bool| {
            let spelled = identifier(symbol, "unnamed");
            let is_free = taken.insert(symbol.to_owned()) && symbol == spelled;
            if (is_public || is_free) && symbol != "main" {
                symbol.to_owned()
            } else {
                names.fresh(&spelled)
            }
        };

        let callees = |function: &Function| {
            let called = function.instructions().filter_map(Instruction::callee);
            called.filter_map(|name| module.function_names.get(name).copied()).collect()
        };
        let callees: Vec<Vec<usize>> = module.functions.iter().map(callees).collect();
        let mut callers = vec![Vec::new(); callees.len()];
        for (caller, called) in callees.iter().enumerate() {
            called.iter().for_each(|&callee| callers[callee].push(caller));
        }
        let exiting = reaching(&module.functions, &callers, |own| own.name == "exit");
        let waiting = reaching(&module.functions, &callers, |own| own.is_group_barrier());
        let symbol = |(index, function): (usize, &Function)| FunctionSymbol {
            name: name(kernels[index].as_deref().unwrap_or(function.name), function.is_public()),
            is_called: !callers[index].is_empty(),
            may_exit: exiting[index],
            may_wait: waiting[index],
        };
        let functions = module.functions.iter().enumerate().map(symbol).collect();
        let variables = variables().map(|(id, own)| (id, name(own.name, own.is_public())));
        Self { functions, variables: variables.collect(), recursive_calls: back_edges(&callees) }
    }
}

/// Whether each function, or one that it calls, has such an instruction.
fn reaching(
    functions: &[Function],
    callers: &[Vec<usize>],
    is_such: fn(&Instruction) -> bool,
) -> Vec<bool> {
    let has_one = |&index: &usize| functions[index].instructions().any(is_such);
    let mut pending: Vec<usize> = (0..functions.len()).filter(has_one).collect();
    let mut reaches = vec![false; functions.len()];
    while let Some(index) = pending.pop() {
        if !std::mem::replace(&mut reaches[index], true) {
            pending.extend(&callers[index]);
        }
    }
    reaches
}
