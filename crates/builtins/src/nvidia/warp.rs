//! Warp operations. A warp has 32 lanes, so each of them fixes the subgroup size.

use brilgpu_ir::build::{Builder, Operand};
use brilgpu_ir::{Op, Opcode, Type};

pub const LANES: i64 = 32;

pub fn active(b: &mut Builder) -> Operand {
    require_warp(b);
    let active = b.op(Opcode::SubgroupActive, []);
    b.resize(&active, Type::I32, false)
}

pub fn id(b: &mut Builder) -> Operand {
    require_warp(b);
    b.op_as(Opcode::SubgroupId, Type::I32, [])
}

/// The lanes whose number is `eq`, `lt`, `le`, `gt` or `ge` to this one's.
pub fn lane_mask(b: &mut Builder, relation: &str) -> Operand {
    // The mask of lane 0, or the complement of it, moves up with the lane.
    let first = match relation {
        "eq" => 1,
        "ge" | "lt" => -1,
        _ => -2,
    };
    let (first, lane) = (b.int(Type::I32, first), lane(b));
    let mask = b.op(Opcode::Shl, [&first, &lane]);
    if matches!(relation, "lt" | "le") { b.op(Opcode::Not, [&mask]) } else { mask }
}

pub fn require_warp(b: &mut Builder) {
    let lanes = b.int(Type::INT, LANES);
    b.effect(Opcode::SubgroupRequire, [&lanes]);
}

pub fn lane(b: &mut Builder) -> Operand {
    require_warp(b);
    b.op_as(Opcode::SubgroupLane, Type::I32, [])
}

/// The lanes that take part: those in a mask, or else the whole warp.
pub struct Members(Option<Operand>);

impl Members {
    pub fn new(b: &mut Builder, mask: Option<&Operand>) -> Self {
        require_warp(b);
        let is_full = |mask: &&Operand| mask.bits.is_some_and(|bits| bits as u32 == u32::MAX);
        Self(mask.filter(|mask| !is_full(mask)).map(|mask| b.resize(mask, Type::INT, false)))
    }

    pub fn op<const N: usize>(
        &self,
        b: &mut Builder,
        op: impl Into<Op>,
        args: [&Operand; N],
    ) -> Operand {
        b.op(op, args.into_iter().chain(&self.0))
    }

    pub fn ballot(&self, b: &mut Builder, vote: &Operand) -> Operand {
        let votes = self.op(b, Opcode::SubgroupBallot, [vote]);
        b.resize(&votes, Type::I32, false)
    }

    /// The members that have not returned.
    pub fn present(&self, b: &mut Builder) -> Operand {
        let yes = b.constant(Type::BOOL, 1);
        self.ballot(b, &yes)
    }

    /// The members with the same key: a ballot on each bit rules out those that differ in it.
    pub fn matching(&self, b: &mut Builder, key: &Operand) -> Operand {
        let (peers, present) = (b.variable("peers", Type::I32), self.present(b));
        b.assign(&peers, &present);
        let bounds = [0, key.ty.bits() as i64, 1].map(|bound| b.int(key.ty, bound));
        b.count(bounds.each_ref(), |b, place| {
            let shifted = b.op(Opcode::Lshr, [key, place]);
            let bit = b.resize(&shifted, Type::BOOL, false);
            let ones = self.ballot(b, &bit);
            let zeros = b.op(Opcode::Not, [&ones]);
            let alike = b.op(Opcode::Select, [&bit, &ones, &zeros]);
            let remaining = b.op(Opcode::And, [&peers, &alike]);
            b.assign(&peers, &remaining);
        });
        peers
    }

    /// The members, if all have the same key, or else 0; and which it was.
    pub fn all_matching(&self, b: &mut Builder, key: &Operand) -> [Operand; 2] {
        let (peers, present) = (self.matching(b, key), self.present(b));
        let (all, none) = (b.op(Opcode::Eq, [&peers, &present]), b.int(Type::I32, 0));
        [b.op(Opcode::Select, [&all, &present, &none]), all]
    }

    pub fn agree(&self, b: &mut Builder, vote: &Operand) -> Operand {
        let any = self.op(b, Opcode::SubgroupAny, [vote]);
        let all = self.op(b, Opcode::SubgroupAll, [vote]);
        b.op(Opcode::Eq, [&any, &all])
    }

    pub fn wait(&self, b: &mut Builder) {
        b.effect(Opcode::SubgroupBarrier, &self.0);
    }

    /// PTX's `shfl`. Bits 8 to 12 of `control` mark the lane bits that pick a segment, and its low
    /// bits bound the source within it. A lane whose source is out of bounds keeps its own value, and
    /// the second result says which happened.
    pub fn shuffle(
        &self,
        b: &mut Builder,
        mode: Mode,
        [x, operand, control]: [&Operand; 3],
    ) -> [Operand; 2] {
        let lane = lane(b);
        let operand = b.with(Opcode::And, operand, LANES - 1);
        let segment_bits = b.with(Opcode::Lshr, control, 8);
        let segment_bits = b.with(Opcode::And, &segment_bits, LANES - 1);
        let inner_bits = b.with(Opcode::Xor, &segment_bits, LANES - 1);
        let first = b.op(Opcode::And, [&lane, &segment_bits]);
        let in_segment = |b: &mut Builder, place: &Operand| {
            let inner = b.op(Opcode::And, [place, &inner_bits]);
            b.op(Opcode::Or, [&first, &inner])
        };
        let bound = in_segment(b, control);
        let source = match mode {
            Mode::Up => b.op(Opcode::Sub, [&lane, &operand]),
            Mode::Down => b.op(Opcode::Add, [&lane, &operand]),
            Mode::Butterfly => b.op(Opcode::Xor, [&lane, &operand]),
            Mode::Index => in_segment(b, &operand),
        };
        let within = if mode == Mode::Up { Opcode::Ge } else { Opcode::Le };
        let valid = b.op(within, [&source, &bound]);
        let source = b.op(Opcode::Select, [&valid, &source, &lane]);
        let theirs = self.op(b, Opcode::SubgroupShuffle, [x, &source]);
        [theirs, valid]
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Up,
    Down,
    Butterfly,
    Index,
}

impl Mode {
    pub fn named(word: &str) -> Option<Self> {
        Some(match word {
            "up" => Self::Up,
            "down" => Self::Down,
            "bfly" => Self::Butterfly,
            "idx" => Self::Index,
            _ => return None,
        })
    }
}
