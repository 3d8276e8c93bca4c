//! Atomics, fences and barriers.
//!
//! OpenCL orders global and shared memory apart, and an atomic orders only the one that it is in.
//! So an ordered atomic also has fences around it, and every fence names both.

use super::kernel::{KernelWriter, refusal};
use super::types::Value;
use brilgpu_ir::opcode::{Combine, Order, Scope};
use brilgpu_ir::{Diagnostic, Opcode, Position, Type};
use brilgpu_passes::ssa::Inst;
use spirv::{Capability, MemorySemantics, Op, Word};

impl KernelWriter<'_, '_> {
    /// Every device has relaxed atomics across the device, and fences within a group.
    pub fn admit_order(
        &self,
        op: brilgpu_ir::Op,
        position: &Option<Position>,
    ) -> Result<(), Diagnostic> {
        let is_basic = match op.code {
            Opcode::Fence => op.order != Order::SeqCst && op.scope <= Scope::Group,
            _ => op.order == Order::Relaxed && op.scope != Scope::System,
        };
        if is_basic || self.features.memory_orders {
            return Ok(());
        }
        Err(refusal(&format!("`{op}`"), "the memory orders and scopes of OpenCL 2.0", position))
    }

    pub fn atomic(&mut self, op: brilgpu_ir::Op, inst: &Inst, args: &[Value]) -> Option<Value> {
        if op.code == Opcode::Fence {
            self.fence(op.order, op.scope);
            return None;
        }
        let ty = self.function.accessed(inst);
        let pointer = self.asm.retype(args[0], ty);
        if ty == Type::INT {
            self.asm.require(Capability::Int64Atomics);
        }
        let (on_reading, on_writing) = halves(op.order);
        let (scope, order) = (self.scope(op.scope), self.semantics(op.order));
        let operands = match *args {
            [_, expected, new] => {
                vec![pointer.id, scope, order, self.semantics(on_reading), new.id, expected.id]
            }
            [_, value] => vec![pointer.id, scope, order, value.id],
            _ => vec![pointer.id, scope, order],
        };
        if op.code != Opcode::AtomicLoad {
            self.fence(on_writing, op.scope);
        }
        if op.code == Opcode::AtomicStore {
            self.asm.code.push(Op::AtomicStore, &operands);
            return None;
        }
        let ty = self.asm.ty(ty);
        let old = self.asm.compute(instruction(op), ty, &operands);
        self.fence(on_reading, op.scope);
        Some(old)
    }

    fn fence(&mut self, order: Order, scope: Scope) {
        if order != Order::Relaxed {
            let operands = [self.scope(scope), self.semantics(order)];
            self.asm.code.push(Op::MemoryBarrier, &operands);
        }
    }

    pub fn barrier(&mut self, code: Opcode) {
        let [scope, semantics] = [self.scope(Scope::Group), self.semantics(Order::SeqCst)];
        if code == Opcode::Barrier {
            self.asm.code.push(Op::ControlBarrier, &[scope, scope, semantics]);
        } else if self.wave().is_some() {
            // A subgroup's own barrier needs every lane, and a vote only those that are there.
            self.across_lanes(Opcode::SubgroupActive, &[]);
            self.asm.code.push(Op::MemoryBarrier, &[scope, semantics]);
        }
    }

    fn scope(&mut self, scope: Scope) -> Word {
        self.asm.word(match scope {
            // A subgroup's scope is optional in OpenCL.
            Scope::Subgroup | Scope::Group => spirv::Scope::Workgroup,
            Scope::System if !self.features.is_cpu => spirv::Scope::CrossDevice,
            Scope::Device | Scope::System => spirv::Scope::Device,
        } as Word)
    }

    fn semantics(&mut self, order: Order) -> Word {
        let spaces = MemorySemantics::WORKGROUP_MEMORY | MemorySemantics::CROSS_WORKGROUP_MEMORY;
        let semantics = match order {
            Order::Relaxed => MemorySemantics::empty(),
            Order::Acquire => spaces | MemorySemantics::ACQUIRE,
            Order::Release => spaces | MemorySemantics::RELEASE,
            Order::AcqRel => spaces | MemorySemantics::ACQUIRE_RELEASE,
            Order::SeqCst => spaces | MemorySemantics::SEQUENTIALLY_CONSISTENT,
        };
        self.asm.word(semantics.bits())
    }
}

/// The part of an order that applies to reading, and the part that applies to writing.
fn halves(order: Order) -> (Order, Order) {
    match order {
        Order::Acquire => (order, Order::Relaxed),
        Order::Release => (Order::Relaxed, order),
        Order::AcqRel => (Order::Acquire, Order::Release),
        Order::Relaxed | Order::SeqCst => (order, order),
    }
}

fn instruction(op: brilgpu_ir::Op) -> Op {
    match op.combine() {
        None if op.code == Opcode::AtomicLoad => Op::AtomicLoad,
        None => Op::AtomicCompareExchange,
        Some(Combine::Add) => Op::AtomicIAdd,
        Some(Combine::Sub) => Op::AtomicISub,
        Some(Combine::Smin) => Op::AtomicSMin,
        Some(Combine::Smax) => Op::AtomicSMax,
        Some(Combine::Umin) => Op::AtomicUMin,
        Some(Combine::Umax) => Op::AtomicUMax,
        Some(Combine::And) => Op::AtomicAnd,
        Some(Combine::Or) => Op::AtomicOr,
        Some(Combine::Xor) => Op::AtomicXor,
        Some(Combine::Exchange) => Op::AtomicExchange,
        Some(_) => unreachable!("the device library stands in for `{op}`"),
    }
}
