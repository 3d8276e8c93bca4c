//! Arrays, accesses, atomics, fences and barriers.

use super::code::{Class, Operand};
use super::kernel::KernelWriter;
use brilgpu_ir::opcode::{Combine, Order, Scope};
use brilgpu_ir::{Op, Opcode, Space, Type};
use brilgpu_passes::analysis::Object;
use brilgpu_passes::ssa::Inst;

impl KernelWriter<'_> {
    /// The flat address of an array, or of shared data.
    pub fn own_memory(&mut self, object: Object, ty: Type) -> Operand {
        let segment = if ty.space() == Some(Space::Shared) { "group" } else { "private" };
        let place = Operand::Text(format!("[%{segment}][{}]", self.program.offsets[&object]));
        let offset = self.code.compute(format!("lda_{segment}_u32"), Class::Single, &[place]);
        self.code.compute(format!("stof_{segment}_nonull_u64_u32"), Class::Double, &[offset])
    }

    /// The segment as a part of an instruction's name, and the address within it.
    fn locate(&mut self, inst: &Inst, flat: &Operand) -> (&'static str, Operand) {
        let origin = self.program.origins.of(self.function, inst.args[0]);
        let segment = match (origin.space, origin.object) {
            (_, Some(Object::Data(id))) if self.data.is_readonly(id) => "_readonly",
            (Space::Global | Space::Constant, _) => "_global",
            (Space::Shared, _) => "_group",
            (Space::Private, _) => "_private",
            (Space::Generic, _) => "",
        };
        let mut address = flat.clone();
        if matches!(origin.space, Space::Shared | Space::Private) {
            // `ftos` would do, but GCC's subtracts the wrong way round.
            let start =
                self.at_entry(format!("stof{segment}_nonull_u64_u32"), Class::Double, Some(0));
            let distance = self.code.compute("sub_u64", Class::Double, &[address, start]);
            address = self.code.compute("cvt_u32_u64", Class::Single, &[distance]);
        }
        (segment, Operand::At(self.code.in_register(address, Class::Double)))
    }

    pub fn access(&mut self, op: Op, inst: &Inst, args: &[Operand]) -> Option<Operand> {
        let (ty, (segment, address)) = (self.function.accessed(inst), self.locate(inst, &args[0]));
        let align = op.align.map_or(ty.size(), |align| ty.size().min(align.into()));
        let letter = if ty.is_float() && ty.bits() > 16 { 'f' } else { 'u' };
        let rest = format!("{segment}_align({align})_{letter}{}", 8 * ty.size());
        // HSAIL has no volatile access. A fence keeps a finalizer from moving or dropping this one.
        if op.volatile {
            self.fence(Order::SeqCst, Scope::Device);
        }
        if op.code == Opcode::Store {
            self.code.effect(format!("st{rest}"), &[args[1].clone(), address]);
            return None;
        }
        Some(self.code.compute(format!("ld{rest}"), Class::of(ty), &[address]))
    }

    pub fn atomic(&mut self, op: Op, inst: &Inst, args: &[Operand]) -> Option<Operand> {
        let (ty, (segment, address)) = (self.function.accessed(inst), self.locate(inst, &args[0]));
        let (name, letter) = operation(op);
        let order = match (op.code, op.order) {
            (_, Order::Relaxed) => "rlx",
            (Opcode::AtomicLoad, _) => "scacq",
            (Opcode::AtomicStore, _) => "screl",
            (_, order) => order_name(order),
        };
        let scope =
            scope_name(if segment == "_group" { op.scope.min(Scope::Group) } else { op.scope });
        let rest = format!("{name}{segment}_{order}_{scope}_{letter}{}", ty.bits());
        let operands = [&[address], &args[1..]].concat();
        if op.code == Opcode::AtomicStore {
            self.code.effect(format!("atomicnoret_{rest}"), &operands);
            return None;
        }
        Some(self.code.compute(format!("atomic_{rest}"), Class::of(ty), &operands))
    }

    fn fence(&mut self, order: Order, scope: Scope) {
        if order != Order::Relaxed {
            self.code.effect(format!("memfence_{}_{}", order_name(order), scope_name(scope)), &[]);
        }
    }

    /// HSAIL's barriers order no memory by themselves.
    pub fn synchronise(&mut self, op: Op) {
        let (barrier, scope) = match op.code {
            Opcode::Barrier => ("barrier", Scope::Group),
            Opcode::SubgroupBarrier => ("wavebarrier", Scope::Subgroup),
            _ => return self.fence(op.order, op.scope),
        };
        self.fence(Order::Release, scope);
        self.code.effect(barrier, &[]);
        self.fence(Order::Acquire, scope);
    }
}

fn order_name(order: Order) -> &'static str {
    match order {
        Order::Relaxed => "rlx",
        Order::Acquire => "scacq",
        Order::Release => "screl",
        Order::AcqRel | Order::SeqCst => "scar",
    }
}

fn scope_name(scope: Scope) -> &'static str {
    match scope {
        Scope::Subgroup => "wave",
        Scope::Group => "wg",
        Scope::Device => "agent",
        Scope::System => "system",
    }
}

/// Its name, and the letter of its type.
fn operation(op: Op) -> (&'static str, char) {
    match op.combine() {
        None if op.code == Opcode::AtomicLoad => ("ld", 'b'),
        None if op.code == Opcode::AtomicStore => ("st", 'b'),
        None => ("cas", 'b'),
        Some(Combine::Add) => ("add", 'u'),
        Some(Combine::Sub) => ("sub", 'u'),
        Some(Combine::Smin) => ("min", 's'),
        Some(Combine::Smax) => ("max", 's'),
        Some(Combine::Umin) => ("min", 'u'),
        Some(Combine::Umax) => ("max", 'u'),
        Some(Combine::And) => ("and", 'b'),
        Some(Combine::Or) => ("or", 'b'),
        Some(Combine::Xor) => ("xor", 'b'),
        Some(Combine::Exchange) => ("exch", 'b'),
        Some(_) => unreachable!("the device library stands in for `{op}`"),
    }
}
