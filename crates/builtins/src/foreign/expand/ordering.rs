//! Memory orders and scopes as each language numbers them, and the barriers and fences that take
//! them. One that is not a constant counts as the strongest.

use crate::foreign::Builtin;
use crate::foreign::callee::{Callee, Lanes, require};
use brilgpu_ir::build::{Builder, Operand};
use brilgpu_ir::opcode::{Order, Scope};
use brilgpu_ir::{Op, Opcode, Type};

const LOCAL_MEM_FENCE: u64 = 1;
const GLOBAL_MEM_FENCE: u64 = 2;

#[derive(Clone, Copy)]
pub enum Numbering {
    /// Clang's `memory_order` and `memory_scope`.
    OpenCl,
    Spirv,
}

impl Numbering {
    pub fn of(callee: &Callee) -> Self {
        if callee.is_spirv() { Self::Spirv } else { Self::OpenCl }
    }

    pub fn order(self, operand: &Operand) -> Order {
        // The higher bits of SPIR-V's semantics name kinds of memory, and we order them all.
        match (self, operand.bits.map(|bits| bits & 0x1f)) {
            (_, Some(0)) => Order::Relaxed,
            (_, Some(2)) => Order::Acquire,
            (Self::OpenCl, Some(3)) | (Self::Spirv, Some(4)) => Order::Release,
            (Self::OpenCl, Some(4)) | (Self::Spirv, Some(8)) => Order::AcqRel,
            _ => Order::SeqCst,
        }
    }

    pub fn scope(self, operand: &Operand) -> Scope {
        match (self, operand.bits) {
            (Self::OpenCl, Some(0 | 4)) | (Self::Spirv, Some(3 | 4)) => Scope::Subgroup,
            (Self::OpenCl, Some(1)) | (Self::Spirv, Some(2)) => Scope::Group,
            (Self::OpenCl, Some(2)) | (Self::Spirv, Some(1)) => Scope::Device,
            _ => Scope::System,
        }
    }
}

/// The items that a SPIR-V instruction waits for. Unlike a memory scope, a wider one will not do.
pub fn execution_scope(operand: &Operand) -> Result<Scope, String> {
    match operand.bits {
        Some(2) => Ok(Scope::Group),
        Some(3) => Ok(Scope::Subgroup),
        _ => Err("an execution scope must be the constant `Workgroup` or `Subgroup`".to_owned()),
    }
}

pub fn wait(b: &mut Builder, scope: Scope) {
    b.effect(if scope == Scope::Group { Opcode::Barrier } else { Opcode::SubgroupBarrier }, []);
}

fn write_fence(b: &mut Builder, order: Order, scope: Scope) {
    b.effect(Op { order, scope, ..Opcode::Fence.into() }, []);
}

/// Whether it gives nothing and takes that many `int`s.
fn takes_words(callee: &Callee, count: usize) -> bool {
    callee.result.is_none() && callee.params == vec![Lanes::I32; count]
}

pub fn barrier(callee: &Callee) -> Option<Builtin> {
    let numbering = Numbering::of(callee);
    require(match numbering {
        Numbering::Spirv => takes_words(callee, 3),
        Numbering::OpenCl if callee.name.stem == "barrier" => takes_words(callee, 1),
        Numbering::OpenCl => takes_words(callee, 1) || takes_words(callee, 2),
    })?;
    let named = if callee.name.stem.starts_with("sub") { Scope::Subgroup } else { Scope::Group };
    Some(Builtin::new(move |b, args| {
        let waiting = match numbering {
            Numbering::Spirv => execution_scope(&args[0].parts[0])?,
            Numbering::OpenCl => named,
        };
        // A barrier orders memory among those who wait. Anyone else needs fences around it.
        let memory = args.get(1).map(|arg| numbering.scope(&arg.parts[0]));
        let wider = memory.filter(|&memory| memory > waiting);
        let order = args.get(2).map(|arg| numbering.order(&arg.parts[0]));
        let order = order.unwrap_or(Order::AcqRel).max(Order::AcqRel);
        wider.into_iter().for_each(|scope| write_fence(b, order, scope));
        wait(b, waiting);
        wider.into_iter().for_each(|scope| write_fence(b, order, scope));
        Ok(Vec::new())
    }))
}

pub fn fence(callee: &Callee) -> Option<Builtin> {
    let numbering = Numbering::of(callee);
    let (count, scope_index) = if callee.is_spirv() { (2, 0) } else { (3, 2) };
    require(takes_words(callee, count))?;
    Some(Builtin::new(move |b, args| {
        let (semantics, scope) = (&args[1].parts[0], numbering.scope(&args[scope_index].parts[0]));
        match numbering.order(semantics) {
            _ if semantics.bits == Some(0) => {}
            // Older SPIR-V writes `mem_fence` with kinds of memory and no order.
            Order::Relaxed => write_fence(b, Order::AcqRel, scope),
            order => write_fence(b, order, scope),
        }
        Ok(Vec::new())
    }))
}

/// OpenCL 1 had no scopes, and its programs fence global memory to talk to other groups.
pub fn legacy_fence(callee: &Callee, order: Order) -> Option<Builtin> {
    require(takes_words(callee, 1))?;
    Some(Builtin::new(move |b, args| {
        let is_local = args[0].parts[0].bits == Some(LOCAL_MEM_FENCE);
        write_fence(b, order, if is_local { Scope::Group } else { Scope::Device });
        Ok(Vec::new())
    }))
}

/// Any flags that cover the pointer's memory are a right answer.
pub fn fence_flags(callee: &Callee) -> Option<Builtin> {
    require(matches!(callee.params[..], [pointer] if pointer.is_pointer()))?;
    require(callee.result? == Lanes::I32)?;
    Some(Builtin::new(|b, _| Ok(vec![b.constant(Type::I32, LOCAL_MEM_FENCE | GLOBAL_MEM_FENCE)])))
}
