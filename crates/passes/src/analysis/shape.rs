//! How a value differs among the work-items that run together, and how each instruction carries
//! that from its operands to its result.

use crate::ssa::{Function, Kind, Slot, Value};
use brilgpu_ir::opcode::Effect;
use brilgpu_ir::{Op, Opcode, Type};
use cranelift_entity::EntitySet;

/// Items run together as a tile: lanes along x, in one or more rows along y.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// How it differs along a row.
    pub lanes: Lanes,
    /// Whether it may differ from row to row.
    pub rows: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lanes {
    Uniform,
    /// Each lane is `stride` more than the one before, wrapping; a pointer's is in bytes. Unless
    /// `exact`, that is known only of the low 32 bits, as after extending an `i32` that may wrap.
    Affine {
        stride: i64,
        exact: bool,
    },
    Varying,
}

impl Shape {
    pub const UNIFORM: Self = Self { lanes: Lanes::Uniform, rows: false };

    pub fn is_uniform(self) -> bool {
        self == Self::UNIFORM
    }

    /// The shape of a value that is one or the other, by a uniform choice.
    #[must_use]
    pub fn join(self, other: Self) -> Self {
        let lanes = match (self.lanes, other.lanes) {
            (Lanes::Uniform, Lanes::Uniform) => Lanes::Uniform,
            (Lanes::Affine { stride, exact }, Lanes::Affine { stride: theirs, exact: too })
                if stride == theirs =>
            {
                Lanes::Affine { stride, exact: exact && too }
            }
            _ => Lanes::Varying,
        };
        Self { lanes, rows: self.rows || other.rows }
    }

    /// The shape of any function of the two.
    #[must_use]
    pub fn mix(self, other: Self) -> Self {
        let uniform = self.lanes == Lanes::Uniform && other.lanes == Lanes::Uniform;
        Self {
            lanes: if uniform { Lanes::Uniform } else { Lanes::Varying },
            rows: self.rows || other.rows,
        }
    }
}

/// The items that a shape compares.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    extent: Extent,
    varying_slots: &'a EntitySet<Slot>,
}

#[derive(Clone, Copy)]
enum Extent {
    /// All of a group's items, which do not run in step. If they can synchronise among
    /// themselves, two may read different values from one place.
    Group {
        synchronises: bool,
    },
    Tile {
        lanes: bool,
        rows: bool,
    },
}

impl<'a> Scope<'a> {
    pub fn group(function: &Function, varying_slots: &'a EntitySet<Slot>) -> Self {
        let cfg = super::Cfg::new(function);
        let orders_memory = |op: Op| {
            let waits = op.info().effect == Effect::Synchronises && !op.code.is_barrier();
            waits
                || op.volatile
                || matches!(op.code, Opcode::Atomic | Opcode::AtomicCas | Opcode::AtomicStore)
        };
        let synchronises =
            cfg.insts(function).filter_map(|(_, v)| function[v].op()).any(orders_memory);
        Self { extent: Extent::Group { synchronises }, varying_slots }
    }

    pub fn tile(lanes: u64, rows: u64, varying_slots: &'a EntitySet<Slot>) -> Self {
        Self { extent: Extent::Tile { lanes: lanes > 1, rows: rows > 1 }, varying_slots }
    }

    /// The shape about which nothing is known.
    pub fn varying(self) -> Shape {
        let (lanes, rows) = match self.extent {
            Extent::Group { .. } => (true, false),
            Extent::Tile { lanes, rows } => (lanes, rows),
        };
        Shape { lanes: if lanes { Lanes::Varying } else { Lanes::Uniform }, rows }
    }

    /// The shape of something that counts up along a row.
    fn counting(self, stride: i64, by_row_too: bool) -> Shape {
        match self.extent {
            Extent::Group { .. } => self.varying(),
            Extent::Tile { lanes, rows } => Shape {
                lanes: if lanes { Lanes::Affine { stride, exact: true } } else { Lanes::Uniform },
                rows: rows && by_row_too,
            },
        }
    }

    /// The shape of an instruction's result, given those of its operands.
    pub fn transfer(
        self,
        function: &Function,
        value: Value,
        shape_of: impl Fn(Value) -> Shape,
    ) -> Shape {
        let inst = &function[value];
        let mixed = || inst.args.iter().map(|&arg| shape_of(arg)).fold(Shape::UNIFORM, Shape::mix);
        let op = match inst.kind {
            Kind::Op(op, _) => op,
            Kind::Array(op, _) if op.code == Opcode::AllocPrivate => {
                // A group's shapes are asked for before the array's size need be known.
                return match self.extent {
                    Extent::Group { .. } => self.varying(),
                    Extent::Tile { .. } => {
                        self.counting(array_stride(function, value) as i64, true)
                    }
                };
            }
            Kind::Restore(slot, _) if self.varying_slots.contains(slot) => return self.varying(),
            Kind::FirstLane => return Shape { lanes: Lanes::Uniform, ..mixed() },
            _ => return Shape::UNIFORM,
        };
        match (op.code, self.extent) {
            (Opcode::LocalId | Opcode::GlobalId | Opcode::SubgroupId, Extent::Group { .. }) => {
                self.varying()
            }
            (Opcode::LocalId, Extent::Tile { rows, .. }) if op.axis() > 0 => {
                Shape { lanes: Lanes::Uniform, rows: rows && op.axis() == 1 }
            }
            (Opcode::LocalId | Opcode::SubgroupLane, _) => self.counting(1, false),
            (Opcode::Load, Extent::Group { synchronises: true }) => self.varying(),
            (Opcode::Load, _) if !op.volatile => mixed(),
            // A kernel that has these runs one subgroup as one tile.
            (Opcode::SubgroupActive, Extent::Tile { .. }) => Shape::UNIFORM,
            (Opcode::SubgroupBallot, Extent::Tile { .. }) => {
                Shape::UNIFORM.mix(inst.args.get(1).map_or(Shape::UNIFORM, |&mask| shape_of(mask)))
            }
            (Opcode::SubgroupShuffle, Extent::Tile { .. }) => {
                Shape::UNIFORM.mix(shape_of(inst.args[1]))
            }
            _ if !inst.is_arithmetic() => self.varying(),
            (Opcode::Select, _) if shape_of(inst.args[0]).lanes == Lanes::Uniform => {
                let defined = inst.args[1..].iter().filter(|&&arg| !function.is_undef(arg));
                let lanes = defined
                    .map(|&arg| shape_of(arg))
                    .reduce(Shape::join)
                    .map(|joined| joined.lanes);
                Shape { lanes: lanes.unwrap_or(Lanes::Uniform), ..mixed() }
            }
            _ => match mixed() {
                shape @ Shape { lanes: Lanes::Uniform, .. } => shape,
                shape => Shape {
                    lanes: affine(function, value, op, shape_of).unwrap_or(Lanes::Varying),
                    ..shape
                },
            },
        }
    }
}

fn affine(
    function: &Function,
    value: Value,
    op: Op,
    shape_of: impl Fn(Value) -> Shape,
) -> Option<Lanes> {
    let (args, ty) = (&function[value].args, function.ty(value));
    let step = |index: usize| match shape_of(args[index]).lanes {
        Lanes::Uniform => Some((0, true)),
        Lanes::Affine { stride, exact } => Some((stride, exact)),
        Lanes::Varying => None,
    };
    // What is left of a step when its value is widened to 64 bits.
    let widened = |index: usize| match (step(index)?, function.ty(args[index])) {
        (step @ (0, true), _) | (step, Type::INT) => Some(step),
        ((stride, _), Type::I32) => Some((stride, false)),
        _ => None,
    };
    // A multiple of 2^32 as a factor leaves only what the low 32 bits decide.
    let scaled = |(stride, exact): (i64, bool), factor: i64| {
        (stride.wrapping_mul(factor), exact || factor as i32 == 0)
    };
    let sum = |a: (i64, bool), b: (i64, bool)| (a.0.wrapping_add(b.0), a.1 && b.1);
    let constant = || function.signed(args[1]);
    let shift = || Some(constant()? as u32 % ty.bits());
    let (stride, exact) = match op.code {
        Opcode::Add => sum(step(0)?, step(1)?),
        Opcode::Sub => sum(step(0)?, scaled(step(1)?, -1)),
        Opcode::Mul => scaled(step(0)?, constant()?),
        Opcode::Shl => scaled(step(0)?, 1 << shift()?),
        // How LLVM extends an `i32` in place: a shift left by 32, and one back.
        Opcode::Ashr | Opcode::Lshr if ty == Type::INT => match (step(0)?, shift()?) {
            ((stride, true), by @ ..=32) if stride.trailing_zeros() >= by => (stride >> by, false),
            _ => return None,
        },
        Opcode::Not => scaled(step(0)?, -1),
        Opcode::And if ty == Type::INT && constant()? as i32 == -1 => (step(0)?.0, false),
        Opcode::Ptradd => sum(step(0)?, scaled(widened(1)?, ty.pointee()?.size() as i64)),
        Opcode::Ptrcast => step(0)?,
        Opcode::Trunc => (step(0)?.0, true),
        Opcode::Sext | Opcode::Zext => widened(0)?,
        _ => return None,
    };
    let stride = if exact { ty.repr().signed(stride as u64) } else { i64::from(stride as i32) };
    (stride != 0).then_some(Lanes::Affine { stride, exact })
}

/// The bytes from one item's copy of a private array to the next item's.
pub(crate) fn array_stride(function: &Function, array: Value) -> u64 {
    const CACHE_LINE: u64 = 64;
    if let Some(interleaving) = function.interleaving(array) {
        return interleaving.element_bytes;
    }
    let (size, align) = function.array_layout(array);
    // Copies a multiple of 1 KiB apart would crowd into a few sets of the cache.
    let padding = if size.is_multiple_of(1024) { CACHE_LINE } else { 0 };
    size.saturating_add(padding).checked_next_multiple_of(align).unwrap_or(u64::MAX)
}

impl Function {
    /// The size and alignment of an array, whose count must have been folded to a constant.
    pub fn array_layout(&self, array: Value) -> (u64, u64) {
        let element = self.ty(array).pointee().expect("an array is a pointer").size();
        let count = self.bits(self[array].args[0]).expect("the launch decides every array's size");
        let stated = self[array].op().and_then(|op| op.align).unwrap_or(1);
        (count.saturating_mul(element), element.max(stated.into()))
    }
}
