//! Moves each shared and private array to the entry block, once, with the code for its size.
//! Inlining copies an `alloc.shared` for each call, and all the copies mean one array.

use crate::analysis::Cfg;
use crate::ssa::{Array, Function, Kind, Substitution, Value};
use brilgpu_ir::opcode::Side;
use brilgpu_ir::{Diagnostic, Opcode};
use rustc_hash::FxHashMap;

/// How long a chain of arithmetic on `specialize` may be while its value is still unknown.
const MAX_SIZE_DEPTH: usize = 64;

pub(crate) fn place_arrays(function: &mut Function) -> Result<(), Diagnostic> {
    let cfg = Cfg::new(function);
    let found: Vec<Value> = cfg.insts(function).map(|(_, value)| value).collect();
    let rest = std::mem::take(function.entry_insts());
    let mut placed = FxHashMap::<Array, Value>::default();
    let (mut sizes, mut replaced) = (FxHashMap::default(), Substitution::default());
    for value in found {
        let Kind::Array(op, array) = function[value].kind else { continue };
        let mut inst = function[value].clone();
        let refuse =
            |why: String| Err(Diagnostic::at(&inst.position, format!("the size of `{op}` {why}")));
        let Some(count) = copy_constant(function, inst.args[0], &mut sizes, MAX_SIZE_DEPTH) else {
            return refuse("is not a constant".to_owned());
        };
        let earlier =
            placed.get(&array).and_then(|&first| function.signed(function[first].args[0]));
        match (function.signed(count), earlier) {
            (Some(count), _) if count <= 0 => {
                return refuse(format!("must be at least 1, not {count}"));
            }
            (Some(count), Some(earlier)) if count != earlier => {
                return refuse(format!("is {earlier} in one call and {count} in another"));
            }
            _ => inst.args[0] = count,
        }
        let only = *placed.entry(array).or_insert_with(|| function.append(function.entry, inst));
        replaced.replace(value, only);
    }
    function.entry_insts().extend(rest);
    replaced.apply(function, cfg.order());
    Ok(())
}

impl Function {
    fn entry_insts(&mut self) -> &mut Vec<Value> {
        let entry = self.entry;
        &mut self[entry].insts
    }
}

/// Computes `value` again in the entry block, if it is made of `const` and `specialize` alone.
fn copy_constant(
    function: &mut Function,
    value: Value,
    copies: &mut FxHashMap<Value, Value>,
    depth: usize,
) -> Option<Value> {
    if let Some(&copy) = copies.get(&value).or(function.bits(value).map(|_| &value)) {
        return Some(copy);
    }
    let mut inst = function[value].clone();
    if !inst.is(Opcode::Specialize) {
        if depth == 0 || !inst.is_arithmetic() || inst.op()?.info().side != Side::Both {
            return None;
        }
        for arg in &mut inst.args {
            *arg = copy_constant(function, *arg, copies, depth - 1)?;
        }
    }
    let copy = function.append(function.entry, inst);
    copies.insert(value, copy);
    Some(copy)
}
