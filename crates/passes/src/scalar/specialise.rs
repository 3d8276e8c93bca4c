//! Folds in what is known at launch: the device, the group size and the specialised arguments.
//!
//! ```text
//! i: int = global_id.x;   =>   g: int = group_id.x;  first: int = mul g c256;  …
//! ```

use crate::analysis::Cfg;
use crate::ssa::{Block, Function, Inst, Substitution, Value};
use brilgpu_ir::opcode::Variant;
use brilgpu_ir::{Op, Opcode, Vendor};

/// What is known of a launch. Whatever is left out stays an instruction.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Known {
    pub vendor: Vendor,
    pub group_size: Option<[u64; 3]>,
    pub subgroup_size: Option<u64>,
    /// Parameters, by index, with their bits.
    pub args: Vec<(usize, u64)>,
}

pub(crate) fn specialise(function: &mut Function, known: &Known) {
    let cfg = Cfg::new(function);
    let mut replaced = Substitution::default();
    for &(index, bits) in &known.args {
        let param = function.params[index];
        replaced.replace(param, function.constant(function.ty(param), bits));
    }
    for &block in cfg.order() {
        function.retain(block, |function, value| {
            replaced.update(function, value);
            rewrite(function, block, value, known).map(|new| replaced.replace(value, new)).is_none()
        });
    }
    replaced.apply(function, cfg.order());
}

fn rewrite(function: &mut Function, block: Block, value: Value, known: &Known) -> Option<Value> {
    let Inst { ty, position, args, .. } = function[value].clone();
    let (op, ty) = (function[value].op()?, ty?);
    let size = known.group_size.map(|sizes| sizes[op.axis()]);
    let bits = match op.code {
        Opcode::TargetIs => u64::from(op.variant == Variant::Vendor(known.vendor)),
        Opcode::Specialize => function.bits(args[0])?,
        Opcode::LocalSize => size?,
        Opcode::LocalId if size == Some(1) => 0,
        Opcode::SubgroupSize => known.subgroup_size?,
        Opcode::SubgroupCount => {
            known.group_size?.iter().product::<u64>().div_ceil(known.subgroup_size?)
        }
        Opcode::GlobalId | Opcode::GlobalSize => {
            let items = function.constant(ty, size?);
            let mut emit = |code: Opcode, args: &[Value]| {
                let op = if args.is_empty() { Op::new(code, op.variant) } else { code.into() };
                function.append(block, Inst::compute(op, ty, args).at(&position))
            };
            if op.code == Opcode::GlobalSize {
                let groups = emit(Opcode::NumGroups, &[]);
                return Some(emit(Opcode::Mul, &[groups, items]));
            }
            let (group, offset) = (emit(Opcode::GroupId, &[]), emit(Opcode::GlobalOffset, &[]));
            let before = emit(Opcode::Mul, &[group, items]);
            let first = emit(Opcode::Add, &[before, offset]);
            if size == Some(1) {
                return Some(first);
            }
            let local = emit(Opcode::LocalId, &[]);
            return Some(emit(Opcode::Add, &[first, local]));
        }
        _ => return None,
    };
    Some(function.constant(ty, bits))
}
