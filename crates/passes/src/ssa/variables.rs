//! Between SSA values and mutable variables. A pass that reshapes control flow writes and reads
//! variables, and has SSA rebuilt by Cytron and others' method (TOPLAS 1991).

use super::{Block, Function, Kind, Substitution, Value, Variable};
use crate::analysis::Cfg;
use brilgpu_ir::Type;
use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// Sends each use that `chosen(the defining block, the using block)` picks through a variable.
/// Returns the variable of each such value.
pub(crate) fn demote(
    function: &mut Function,
    cfg: &Cfg,
    chosen: impl Fn(Block, Block) -> bool,
) -> BTreeMap<Value, Variable> {
    let homes = cfg.homes(function);
    let mut variables = BTreeMap::new();
    for &block in cfg.order() {
        function.rewrite_uses(block, |function, used| {
            if !homes[used].is_some_and(|home| home != block && chosen(home, block)) {
                return used;
            }
            let variable = *variables.entry(used).or_insert_with(|| function.add_variable());
            function.read(block, variable, function.ty(used))
        });
    }
    // No block reads a variable of its own value, so its end is early enough.
    for (&value, &variable) in &variables {
        function.write(homes[value].expect("only values in blocks are demoted"), variable, value);
    }
    variables
}

/// Removes every variable. A read that no write reaches is undefined.
pub(crate) fn promote(function: &mut Function) {
    promote_with_params_at(function, |_| Vec::new());
}

/// The same, with a parameter for each variable in the given blocks even if one value arrives.
pub(crate) fn promote_with_params_at(
    function: &mut Function,
    forced: impl Fn(Variable) -> Vec<Block>,
) {
    let cfg = Cfg::new(function);
    let frontiers = cfg.dominance_frontiers();
    let mut merged = SecondaryMap::<Block, Vec<(Variable, Value)>>::new();
    for (variable, usage) in survey(function, &cfg) {
        let (Some(ty), mut joins) = (usage.ty, forced(variable)) else { continue };
        let reaches_all =
            |write| usage.exposed.iter().all(|&read| cfg.strictly_dominates(write, read));
        if joins.is_empty() && matches!(usage.writes[..], [only] if reaches_all(only)) {
            continue;
        }
        let mut placed = FxHashSet::default();
        joins.extend(usage.writes.iter().flat_map(|&block| &frontiers[block]));
        while let Some(join) = joins.pop() {
            if placed.insert(join) {
                merged[join].push((variable, function.add_param(join, ty)));
                joins.extend(&frontiers[join]);
            }
        }
    }
    rename(function, &cfg, &merged);
}

#[derive(Default)]
struct Usage {
    /// Known only if some block reads it before writing it.
    ty: Option<Type>,
    exposed: Vec<Block>,
    writes: Vec<Block>,
}

fn survey(function: &Function, cfg: &Cfg) -> BTreeMap<Variable, Usage> {
    let mut usages = BTreeMap::<Variable, Usage>::new();
    for (block, value) in cfg.insts(function) {
        let (Kind::Read(variable) | Kind::Write(variable)) = function[value].kind else { continue };
        let usage = usages.entry(variable).or_default();
        match function[value].ty {
            _ if usage.writes.last() == Some(&block) => {}
            None => usage.writes.push(block),
            read => {
                usage.ty = read;
                usage.exposed.push(block);
            }
        }
    }
    usages
}

/// The writes of each variable on the path down the dominator tree, latest last.
#[derive(Default)]
struct Definitions(FxHashMap<Variable, Vec<(Block, Value)>>);

impl Definitions {
    fn set(&mut self, variable: Variable, block: Block, value: Value) {
        self.0.entry(variable).or_default().push((block, value));
    }

    fn get(&mut self, variable: Variable, block: Block, cfg: &Cfg) -> Option<Value> {
        let stack = self.0.get_mut(&variable)?;
        while stack.pop_if(|(home, _)| !cfg.dominates(*home, block)).is_some() {}
        stack.last().map(|&(_, value)| value)
    }
}

fn rename(
    function: &mut Function,
    cfg: &Cfg,
    merged: &SecondaryMap<Block, Vec<(Variable, Value)>>,
) {
    let (mut current, mut reads) = (Definitions::default(), Substitution::default());
    for &block in cfg.dominator_order() {
        merged[block].iter().for_each(|&(variable, param)| current.set(variable, block, param));
        function.retain(block, |function, value| {
            match function[value].kind {
                Kind::Write(variable) => current.set(variable, block, function[value].args[0]),
                Kind::Read(variable) => {
                    let reaching = current.get(variable, block, cfg);
                    reads.replace(
                        value,
                        reaching.unwrap_or_else(|| function.undef(function.ty(value))),
                    );
                }
                _ => return true,
            }
            false
        });
        let mut exit = std::mem::take(&mut function[block].exit);
        for edge in exit.edges_mut() {
            for &(variable, param) in &merged[edge.to] {
                let reaching = current.get(variable, block, cfg);
                edge.args.push(reaching.unwrap_or_else(|| function.undef(function.ty(param))));
            }
        }
        function[block].exit = exit;
    }
    reads.apply(function, cfg.order());
}
