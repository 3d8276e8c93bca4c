//! Removes what LLVM writes no instruction for, since it would keep blocks from being merged.
//! Afterwards a pointer's element type means nothing, and the verifier no longer applies.

use crate::analysis::Cfg;
use crate::scalar::simplify;
use crate::ssa::{Function, Kind, Substitution, Value};
use brilgpu_ir::{Opcode, Space};
use rustc_hash::FxHashMap;

/// Gives the space that each store of a pointer converts it to.
pub(super) fn erase_casts(function: &mut Function) -> FxHashMap<Value, Space> {
    let cfg = Cfg::new(function);
    let stored_space = |(_, value): (_, Value)| {
        let store = Some(&function[value]).filter(|inst| inst.is(Opcode::Store))?;
        Some((value, function.ty(store.args[0]).pointee()?.space()?))
    };
    let stored_spaces = cfg.insts(function).filter_map(stored_space).collect();

    let (mut replaced, mut addresses, mut hoisted) =
        (Substitution::default(), FxHashMap::default(), Vec::new());
    for &block in cfg.order() {
        function.retain(block, |function, value| {
            let inst = &function[value];
            let same = match (inst.opcode(), inst.kind) {
                (Some(Opcode::Ptrcast), _) => {
                    let (to, source) = (function.ty(value).space(), replaced.resolve(inst.args[0]));
                    Some(source)
                        .filter(|_| to == Some(Space::Generic) || to == function.ty(source).space())
                }
                (Some(Opcode::Address | Opcode::SharedDynamic), kind)
                | (_, kind @ Kind::Text(_)) => {
                    Some(*addresses.entry(kind).or_insert_with(|| *hoisted.push_mut(value)))
                }
                _ => None,
            };
            same.filter(|&same| same != value).inspect(|&same| replaced.replace(value, same));
            same.is_none()
        });
    }
    let entry = function.entry;
    function[entry].insts.splice(0..0, hoisted);
    replaced.apply(function, cfg.order());
    simplify(function);
    stored_spaces
}
