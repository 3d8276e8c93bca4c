//! Atomics, fences and barriers.

use super::{Argument, Draft, Passed, Source, Spelling, Use};
use crate::foreign::callee::Sign::{self, Signed, Unsigned};
use crate::foreign::expand::Meaning;
use crate::foreign::expand::atomic::Action;
use crate::foreign::mangle::CType;
use crate::foreign::table::{self, Row};
use brilgpu_ir::opcode::{Order, Scope};
use brilgpu_ir::{Op, Opcode, Space, Type};

/// `CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE`
const ALL_FENCES: u32 = 3;
/// `WorkgroupMemory | CrossWorkgroupMemory`
const ALL_MEMORY: u32 = 0x300;

impl Spelling {
    fn order(self, order: Order) -> Argument {
        let (opencl, spirv) = match order {
            Order::Relaxed => (0, 0),
            Order::Acquire => (2, ALL_MEMORY | 0x2),
            Order::Release => (3, ALL_MEMORY | 0x4),
            Order::AcqRel => (4, ALL_MEMORY | 0x8),
            Order::SeqCst => (5, ALL_MEMORY | 0x10),
        };
        self.enumerated("memory_order", opencl, spirv)
    }

    pub(super) fn scope(self, scope: Scope) -> Argument {
        let (opencl, spirv) = match scope {
            Scope::Subgroup => (4, 3),
            Scope::Group => (1, 2),
            Scope::Device => (2, 1),
            Scope::System => (3, 0),
        };
        self.enumerated("memory_scope", opencl, spirv)
    }

    fn enumerated(self, name: &'static str, opencl: u32, spirv: u32) -> Argument {
        match self {
            Self::OpenCl => Argument::word(opencl, Signed).written(CType::Enum(name)),
            _ => Argument::word(spirv, Signed),
        }
    }
}

pub(super) fn draft(spelling: Spelling, used: &Use) -> Option<Draft> {
    let (op, flags) = (used.op, Argument::word(ALL_FENCES, Unsigned));
    let waiting = if op.code == Opcode::Barrier { Scope::Group } else { Scope::Subgroup };
    let (row, place, arguments) = match (op.code, spelling) {
        (Opcode::Barrier, Spelling::OpenCl) => ("ControlBarrier", 0, vec![flags]),
        (Opcode::SubgroupBarrier, Spelling::OpenCl) => ("ControlBarrier", 2, vec![flags]),
        (Opcode::Barrier | Opcode::SubgroupBarrier, _) => {
            let scope = spelling.scope(waiting);
            ("ControlBarrier", 0, vec![scope.clone(), scope, spelling.order(Order::SeqCst)])
        }
        (Opcode::Fence, Spelling::OpenCl) => {
            ("MemoryBarrier", 0, vec![flags, spelling.order(op.order), spelling.scope(op.scope)])
        }
        (Opcode::Fence, _) => {
            ("MemoryBarrier", 0, vec![spelling.scope(op.scope), spelling.order(op.order)])
        }
        (Opcode::JointBarrier, _) => return None,
        _ => return access(spelling, used),
    };
    Some(Draft::new(spelling.name_in(table::row(row), place)?, arguments, None))
}

/// An atomic, and the parts that every spelling has.
struct Access {
    op: Op,
    action: Action,
    space: Space,
    ty: Type,
}

fn access(spelling: Spelling, used: &Use) -> Option<Draft> {
    let (op, space) = (used.op, used.operands[0].space()?);
    let ty = used.operands.get(1).copied().or(used.result).filter(|ty| ty.bits() >= 32)?;
    let action = match op.code {
        Opcode::AtomicLoad => Action::Read,
        Opcode::AtomicStore => Action::Write,
        Opcode::AtomicCas => Action::CompareAndSwap,
        _ => Action::Update(op.combine()?),
    };
    let access = Access { op, action, space, ty };
    match spelling {
        Spelling::OpenCl => access.legacy().or_else(|| access.in_c11()),
        _ => access.in_spirv(spelling),
    }
}

fn row_where(is_wanted: impl Fn(Meaning) -> bool) -> Option<(&'static Row, Sign)> {
    table::rows().find(|row| is_wanted(row.meaning)).map(|row| (row, row.sign.unwrap_or(Signed)))
}

impl Access {
    fn values(&self, sign: Sign) -> Vec<Argument> {
        let count = self.op.signature().operands.len();
        (1..count).map(|index| Argument::operand(index, self.ty, sign)).collect()
    }

    fn result(&self, sign: Sign) -> Option<Passed> {
        (self.action != Action::Write).then(|| Passed::new(self.ty, sign))
    }

    fn pointer(&self, space: Space, sign: Sign, to: CType) -> Argument {
        let written = CType::Pointer { to: to.into(), space, is_volatile: true };
        Argument::operand(0, self.ty.pointer(space), sign).written(written)
    }

    /// A failed exchange writes nothing, so it releases nothing.
    fn orders(&self, spelling: Spelling) -> Vec<Argument> {
        let on_failure = match self.op.order {
            Order::Release => Order::Relaxed,
            Order::AcqRel => Order::Acquire,
            order => order,
        };
        let orders = [self.op.order]
            .into_iter()
            .chain((self.op.code == Opcode::AtomicCas).then_some(on_failure));
        orders.map(|order| spelling.order(order)).collect()
    }

    /// OpenCL 1's, which the oldest devices have too.
    fn legacy(&self) -> Option<Draft> {
        let is_plain = (self.op.order, self.op.scope) == (Order::Relaxed, Scope::Device);
        let fits = matches!(self.space, Space::Global | Space::Shared) && self.ty != Type::FLOAT;
        let (row, sign) =
            row_where(|it| matches!(it, Meaning::LegacyAtomic(action) if action == self.action))
                .filter(|_| is_plain && fits && self.action != Action::Write)?;
        let name = Spelling::OpenCl.name_in(row, (self.ty == Type::INT).into())?;
        let pointer = self.pointer(self.space, sign, CType::Number(self.ty.repr(), sign));
        Some(Draft::new(name, [vec![pointer], self.values(sign)].concat(), self.result(sign)))
    }

    fn in_c11(&self) -> Option<Draft> {
        let (spelling, swaps) = (Spelling::OpenCl, self.action == Action::CompareAndSwap);
        let wanted = if swaps { Action::CompareAndReport } else { self.action };
        let (row, sign) =
            row_where(|it| matches!(it, Meaning::OrderedAtomic(action) if action == wanted))?;
        let pointer = self.pointer(
            Space::Generic,
            sign,
            CType::Atomic(CType::Number(self.ty.repr(), sign).into()),
        );
        let (mut values, mut result) = (self.values(sign), self.result(sign));
        if swaps {
            values[0] = Argument::new(Source::Exchanged(1), self.ty.pointer(Space::Generic), sign);
            result = Some(Passed::new(Type::BOOL, Unsigned));
        }
        let arguments =
            [vec![pointer], values, self.orders(spelling), vec![spelling.scope(self.op.scope)]];
        let name = format!("{}_explicit", spelling.name_in(row, 0)?);
        Some(Draft::new(&name, arguments.concat(), result))
    }

    fn in_spirv(&self, spelling: Spelling) -> Option<Draft> {
        let (row, sign) =
            row_where(|it| matches!(it, Meaning::OrderedAtomic(action) if action == self.action))?;
        let start = vec![
            Argument::operand(0, self.ty.pointer(self.space), sign),
            spelling.scope(self.op.scope),
        ];
        // SPIR-V puts the new value before the expected one.
        let values = self.values(sign).into_iter().rev().collect();
        let arguments = [start, self.orders(spelling), values].concat();
        Some(Draft::new(spelling.name_in(row, 0)?, arguments, self.result(sign)))
    }
}
