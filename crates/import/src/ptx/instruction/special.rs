//! Special registers.

use crate::ptx::syntax::Arg;
use crate::{Refusable, unsupported};
use brilgpu_builtins::nvidia::warp;
use brilgpu_ir::build::{Builder, Operand};
use brilgpu_ir::opcode::Variant;
use brilgpu_ir::{Op, Opcode, Type};

/// Those that we lack, by how their names start.
const MISSING: &[(&str, &[&str])] = &[
    ("a clock in device code", &["%clock", "%globaltimer", "%pm"]),
    ("a cluster", &["%cluster", "%ncluster", "%is_explicit_cluster"]),
];

pub fn special_register(b: &mut Builder, arg: &Arg, ty: Type) -> Refusable<Operand> {
    let (name, component) = match *arg {
        Arg::Name(name) => (name, ""),
        Arg::Component(ref whole, component) => match **whole {
            Arg::Name(name) => (name, component),
            _ => return Err(unsupported(format!("the selector `.{component}`"))),
        },
        _ => unreachable!("a special register is a name"),
    };
    let position = match name {
        "%tid" => Some(Opcode::LocalId),
        "%ntid" => Some(Opcode::LocalSize),
        "%ctaid" => Some(Opcode::GroupId),
        "%nctaid" => Some(Opcode::NumGroups),
        _ => None,
    };
    let axis =
        (0..).zip(["x", "y", "z", "w"]).find_map(|(axis, own)| (own == component).then_some(axis));
    let value = match (position, axis, name) {
        (Some(_), Some(3), _) => b.int(Type::I32, 0),
        (Some(code), Some(axis), _) => b.op_as(Op::new(code, Variant::Axis(axis)), Type::I32, []),
        (.., "%laneid") => warp::lane(b),
        (.., "%warpid") => warp::id(b),
        (.., "%nwarpid") => {
            warp::require_warp(b);
            b.op_as(Opcode::SubgroupCount, Type::I32, [])
        }
        (
            ..,
            "%lanemask_eq" | "%lanemask_lt" | "%lanemask_le" | "%lanemask_gt" | "%lanemask_ge",
        ) => warp::lane_mask(b, &name["%lanemask_".len()..]),
        // Every device passes for one multiprocessor.
        (.., "%smid") => b.int(Type::I32, 0),
        (.., "%nsmid") => b.int(Type::I32, 1),
        (.., "%dynamic_smem_size") => b.op_as(Opcode::SharedDynamicBytes, Type::I32, []),
        _ => return Err(refusal(name)),
    };
    if !ty.is_int() {
        return Err(format!("`{name}` is read as `{ty}`"));
    }
    Ok(b.resize(&value, ty, false))
}

fn refusal(name: &str) -> String {
    match MISSING.iter().find(|(_, starts)| starts.iter().any(|start| name.starts_with(start))) {
        Some((feature, _)) => unsupported(format!("`{name}`, which needs {feature},")),
        None if name.starts_with('%') => {
            format!("`{name}` is neither declared nor a special register that is supported")
        }
        None => format!(
            "`{name}` is not a register or a variable, and function pointers are not supported"
        ),
    }
}
