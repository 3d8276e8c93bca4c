//! Address-space inference: a `ptr<T>` that can point into only one space gets that space's type.
//!
//! ```text
//! a: ptr.shared<f32> = alloc.shared n;  p: ptr<f32> = ptradd a i;
//! =>  p: ptr.shared<f32> = ptradd a i;
//! ```

use crate::analysis::{Cfg, Origins};
use crate::ssa::{Function, Inst, Substitution, Value};
use brilgpu_ir::{Opcode, Space};

pub(crate) fn infer_spaces(function: &mut Function) {
    let cfg = Cfg::new(function);
    if function.is_kernel {
        cast_params(function, &cfg);
    }
    let origins = Origins::new(function, &cfg);
    for value in
        cfg.order().iter().flat_map(|&block| function.definitions(block)).collect::<Vec<_>>()
    {
        if let Some(ty) = function[value].ty.filter(|ty| ty.space() == Some(Space::Generic)) {
            function[value].ty = Some(ty.in_space(origins.of(function, value).space));
        }
    }
    // What comes from an undefined pointer did not count against a space, and must now fit it.
    for &block in cfg.order() {
        function.retain(block, |function, value| {
            if function[value].is(Opcode::Select) {
                for index in 1..3 {
                    function[value].args[index] =
                        fitted(function, function[value].args[index], value);
                }
            }
            true
        });
        let mut exit = std::mem::take(&mut function[block].exit);
        for edge in exit.edges_mut() {
            for (arg, param) in edge.args.iter_mut().zip(function[edge.to].params.clone()) {
                *arg = fitted(function, *arg, param);
            }
        }
        function[block].exit = exit;
    }
}

fn fitted(function: &mut Function, operand: Value, result: Value) -> Value {
    let ty = function.ty(result);
    if ty.accepts(function.ty(operand)) { operand } else { function.undef(ty) }
}

/// A `ptr<T>` parameter points into device memory. Its declared type stays, since the host sees it.
fn cast_params(function: &mut Function, cfg: &Cfg) {
    let (mut casts, mut replaced) = (Vec::new(), Substitution::default());
    for param in function.params.clone() {
        let ty = function.ty(param);
        if ty.space() == Some(Space::Generic) {
            let cast = function.create(Inst::compute(
                Opcode::Ptrcast,
                ty.in_space(Space::Global),
                &[param],
            ));
            replaced.replace(param, cast);
            casts.push(cast);
        }
    }
    replaced.apply(function, cfg.order());
    let entry = function.entry;
    function[entry].insts.splice(0..0, casts);
}
