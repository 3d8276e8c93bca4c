//! Finds which operands are constants, in one pass over a function's text.
//!
//! It follows variables that are assigned once, and any variable within a basic block. What it
//! cannot follow gets the benefit of the doubt, and is settled when the kernel is compiled.

use crate::eval::eval;
use crate::opcode::{Effect, Side};
use crate::{Function, Instr, Item, Opcode, Var};
use cranelift_entity::SecondaryMap;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Constancy {
    Known(u64),
    #[default]
    Perhaps,
    Varies,
}

/// Calls `visit` with each instruction and what is known of its operands.
pub(super) fn walk<'a>(function: &'a Function, mut visit: impl FnMut(&'a Instr, &[Constancy])) {
    let mut assignments = SecondaryMap::<Var, u32>::new();
    for var in function.instrs().filter_map(|instr| instr.dest).chain(function.params.clone()) {
        assignments[var] += 1;
    }
    // Each variable's latest value, and the block that gave it.
    let mut latest = SecondaryMap::<Var, (Constancy, usize)>::new();
    if function.instrs().any(|instr| instr.op.code == Opcode::Kernel) {
        function.params.iter().for_each(|&param| latest[param].0 = Constancy::Varies);
    }
    let mut block = 0;
    let mut operands = Vec::new();
    for item in &function.body {
        let Item::Instr(instr) = item else {
            block += 1;
            continue;
        };
        operands.clear();
        operands.extend(instr.args.iter().map(|&arg| match latest[arg] {
            (value, from) if from == block || assignments[arg] == 1 => value,
            _ => Constancy::Perhaps,
        }));
        visit(instr, &operands);
        if let Some(dest) = instr.dest {
            latest[dest] = (result(function, instr, dest, &operands), block);
        }
    }
}

fn result(function: &Function, instr: &Instr, dest: Var, operands: &[Constancy]) -> Constancy {
    let info = instr.op.info();
    match instr.op.code {
        Opcode::Const => return Constancy::Known(instr.value),
        Opcode::Specialize | Opcode::Call | Opcode::Get | Opcode::Phi | Opcode::Select => {
            return Constancy::Perhaps;
        }
        _ if !matches!(info.effect, Effect::Pure | Effect::Partial) => return Constancy::Varies,
        _ if info.side != Side::Both || operands.contains(&Constancy::Varies) => {
            return Constancy::Varies;
        }
        _ => {}
    }
    let mut args = [0; 3];
    for (slot, operand) in args.iter_mut().zip(operands) {
        let Constancy::Known(bits) = operand else { return Constancy::Perhaps };
        *slot = *bits;
    }
    eval(instr.op, instr.ty.repr(), function.type_of(dest).repr(), args)
        .map_or(Constancy::Perhaps, Constancy::Known)
}

impl Function {
    /// Each `alloc.shared` and `alloc.private`, with its size in bytes if that is known before
    /// the launch.
    pub fn arrays(&self) -> Vec<(&Instr, Option<u64>)> {
        let mut arrays = Vec::new();
        walk(self, |instr, operands| {
            if matches!(instr.op.code, Opcode::AllocShared | Opcode::AllocPrivate) {
                let count = known_index(self, instr, operands, 0);
                arrays.push((instr, count.map(|n| instr.ty.size().saturating_mul(n as u64))));
            }
        });
        arrays
    }
}

/// An integer operand as a signed number, if it is known.
pub(super) fn known_index(
    function: &Function,
    instr: &Instr,
    operands: &[Constancy],
    index: usize,
) -> Option<i64> {
    match operands[index] {
        Constancy::Known(bits) => Some(function.type_of(instr.args[index]).repr().signed(bits)),
        _ => None,
    }
}
