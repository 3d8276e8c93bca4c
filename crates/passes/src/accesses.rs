//! What a kernel may do to the memory behind each of its parameters.

use crate::analysis::Cfg;
use crate::scalar;
use crate::ssa::{Function, Value};
use brilgpu_ir::{FuncId, Module, Opcode};
use cranelift_entity::{EntitySet, SecondaryMap};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Access {
    pub reads: bool,
    pub writes: bool,
}

impl Access {
    const ANY: Self = Self { reads: true, writes: true };

    pub fn name(self) -> &'static str {
        ["none", "read", "write", "read_write"]
            [usize::from(self.reads) + 2 * usize::from(self.writes)]
    }

    fn add(&mut self, other: Self) {
        *self = Self { reads: self.reads | other.reads, writes: self.writes | other.writes };
    }
}

/// A pointer that is stored, or becomes an integer, may be used for anything.
pub fn parameter_accesses(module: &Module, kernel: FuncId) -> Vec<Access> {
    let inlined = module
        .require_supported(kernel)
        .and_then(|()| scalar::inline(module, kernel, &|_, _, _| true));
    let Ok((mut function, _)) = inlined else {
        return vec![Access::ANY; module[kernel].params.len()];
    };
    scalar::simplify(&mut function);
    let (direct, derived) = uses(&function);
    let through = |&param: &Value| {
        let (mut access, mut seen, mut work) = (Access::default(), EntitySet::new(), vec![param]);
        while let Some(pointer) = work.pop() {
            access.add(direct[pointer]);
            work.extend(derived[pointer].iter().filter(|&&next| seen.insert(next)));
        }
        access
    };
    function.params.iter().map(through).collect()
}

/// For each pointer, what is done through it, and the pointers that are made from it.
fn uses(function: &Function) -> (SecondaryMap<Value, Access>, SecondaryMap<Value, Vec<Value>>) {
    use Opcode::*;
    let (mut direct, mut derived) =
        (SecondaryMap::<_, Access>::new(), SecondaryMap::<_, Vec<_>>::new());
    let cfg = Cfg::new(function);
    for (_, value) in cfg.insts(function) {
        let pointers = function[value]
            .args
            .iter()
            .enumerate()
            .filter(|&(_, &arg)| function.ty(arg).is_pointer());
        for (place, &pointer) in pointers {
            match (function[value].opcode(), place) {
                (Some(Ptradd | Ptrcast | Select), _) => derived[pointer].push(value),
                (Some(Eq | Ne | Ult | Ule | Ugt | Uge | InSpace | Print), _) => {}
                (Some(Load | AtomicLoad), 0) | (Some(MemCopy), 1) | (Some(Printf), _) => {
                    direct[pointer].reads = true
                }
                (Some(Store | AtomicStore | MemCopy | MemFill), 0) => direct[pointer].writes = true,
                _ => direct[pointer] = Access::ANY,
            }
        }
    }
    for edge in cfg.order().iter().flat_map(|&block| function[block].exit.edges()) {
        edge.args
            .iter()
            .zip(&function[edge.to].params)
            .for_each(|(&arg, &param)| derived[arg].push(param));
    }
    (direct, derived)
}
