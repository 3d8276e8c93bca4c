//! Accesses whose lanes each have an address of their own.
//!
//! Within one small object an address is its start and 32 bits, which takes half the vectors and
//! fits the processor's addressing. An idle lane is pointed at spare memory, which takes no branch.

use super::memory::Transfer;
use super::region::TileEmitter;
use super::values::Part;
use crate::lower::{Build, stored_type};
use brilgpu_ir::{Opcode, Space, Type};
use brilgpu_llvm::{self as llvm, BinaryOp, CastOp, Value};
use brilgpu_passes::analysis::Lanes;
use brilgpu_passes::ssa;

/// A constant up to this goes in the instruction, and the rest of the offset still fits 32 bits.
const MAX_DISPLACEMENT: u64 = 1 << 20;
/// How many `ptradd`s are looked through.
const MAX_DEPTH: u32 = 4;
const MAX_LINE_DEPTH: u32 = 12;

/// Where each lane's element is.
enum Addresses {
    /// Bytes from one address, for every lane.
    Near(Value, Value),
    /// The same, for the lanes of a mask.
    NearIf(Value, Value, Value),
    /// The first lane's, and the bytes from each to the next.
    Even(Value, Value),
    Anywhere(Value),
}

/// The low 32 bits of a value that grows evenly along a row, by a stride that is known only when
/// the kernel runs, as `row * width` does.
struct Line {
    first: Value,
    stride: Value,
}

impl TileEmitter<'_, '_> {
    pub fn gather(&mut self, pointer: ssa::Value, transfer: Transfer, part: Part) -> Value {
        let element = stored_type(transfer.ty);
        let has_instruction = self.e.features.masked_loads && transfer.ty.size() >= 4;
        let (pointers, mask) = match self.addresses(pointer, transfer, part, has_instruction) {
            Addresses::NearIf(base, offsets, mask) => {
                (self.e.b.gep(&llvm::Type::I8, &base, [&offsets]), mask)
            }
            every => {
                return self.assemble(&element, |this, lane| {
                    let address = this.address_in_lane(&every, lane);
                    this.read(&element, &address, transfer)
                });
            }
        };
        let nothing = Value::zero(&self.vector_type(&element));
        let gathered = self.e.b.masked_load(&pointers, transfer.align, &mask, &nothing);
        self.e.tag(transfer.memory);
        gathered
    }

    pub fn scatter(&mut self, vector: &Value, pointer: ssa::Value, transfer: Transfer, part: Part) {
        let addresses = self.addresses(pointer, transfer, part, false);
        for lane in 0..self.tile.lanes {
            let (address, element) =
                (self.address_in_lane(&addresses, lane), self.lane(vector, lane));
            self.write(&element, &address, transfer);
        }
    }

    /// The address in each lane of a part, idle or not.
    pub fn lane_addresses(
        &mut self,
        pointer: ssa::Value,
        transfer: Transfer,
        part: Part,
    ) -> Vec<Value> {
        let addresses = self.addresses(pointer, transfer, part, false);
        (0..self.tile.lanes).map(|lane| self.address_in_lane(&addresses, lane)).collect()
    }

    fn address_in_lane(&mut self, addresses: &Addresses, lane: u64) -> Value {
        match addresses {
            Addresses::Anywhere(pointers) => self.lane(pointers, lane),
            Addresses::Even(first, stride) => {
                let distance = self.e.b.with(BinaryOp::Mul, stride, lane as i64);
                self.e.b.gep(&llvm::Type::I8, first, [&distance])
            }
            Addresses::Near(base, offsets) | Addresses::NearIf(base, offsets, _) => {
                let offset = self.lane(offsets, lane);
                self.e.b.gep(&llvm::Type::I8, base, [&offset])
            }
        }
    }

    fn addresses(
        &mut self,
        pointer: ssa::Value,
        transfer: Transfer,
        part: Part,
        takes_mask: bool,
    ) -> Addresses {
        let mask = transfer.mask.map(|mask| self.mask_for(mask, part, transfer.rows_differ));
        let origin = self.region.origin(pointer);
        let is_scratch = matches!(origin.space, Space::Shared | Space::Private);
        let object = origin
            .object
            .filter(|&object| self.e.frame.has(object) && self.e.program.known.small_buffers);
        let start = match object {
            _ if is_scratch => self.e.scratch.clone(),
            Some(object) if mask.is_none() || takes_mask => self.e.start_of(object),
            _ => return Addresses::Anywhere(self.pointers(pointer, mask, part)),
        };
        let (root, displacement) = Some(self.function.split_constant_offset(pointer))
            .filter(|(_, bytes)| bytes.unsigned_abs() <= MAX_DISPLACEMENT)
            .unwrap_or((pointer, 0));
        let base = self.e.offset(&start, displacement);
        if mask.is_none()
            && let Some(line) = self.line(root, part.row, MAX_LINE_DEPTH)
        {
            // Two lanes are in the same small object, so the low bits tell their whole distance.
            let (first, b) = (self.distance_at(&line, &start, part), &mut self.e.b);
            let stride = b.convert(CastOp::SExt, &line.stride, &llvm::Type::I64);
            return Addresses::Even(b.gep(&llvm::Type::I8, &base, [&first]), stride);
        }
        let offsets = self.offsets(root, &start, part, MAX_DEPTH);
        match mask {
            None => Addresses::Near(base, offsets),
            Some(mask) if !is_scratch => Addresses::NearIf(base, offsets, mask),
            Some(mask) => {
                // The first line of scratch memory is spare.
                let spare = Value::int(&offsets.ty, -displacement);
                Addresses::Near(base, self.e.b.select(&mask, &offsets, &spare))
            }
        }
    }

    fn pointers(&mut self, pointer: ssa::Value, mask: Option<Value>, part: Part) -> Value {
        let pointers = self.vector(pointer, part);
        let Some(mask) = mask else { return pointers };
        let spare = self.e.spare(0);
        let spares = self.e.b.splat(&spare, self.tile.lanes as u32);
        self.e.b.select(&mask, &pointers, &spares)
    }

    fn low_bits(&mut self, value: &Value) -> Value {
        let cast = match value.ty.scalar() {
            llvm::Type::Pointer(_) => CastOp::PtrToInt,
            llvm::Type::Int(64) => CastOp::Trunc,
            _ => CastOp::SExt,
        };
        self.e.b.convert(cast, value, &llvm::Type::I32)
    }

    fn element_size(&self, pointer: ssa::Value) -> i64 {
        self.function.ty(pointer).pointee().map_or(1, Type::size) as i64
    }

    fn line(&mut self, value: ssa::Value, row: u64, depth: u32) -> Option<Line> {
        use Opcode::*;
        let (inst, is_wide) = (&self.function[value], self.function.ty(value).bits() >= 32);
        let stride = match self.region.shape(value).lanes {
            Lanes::Uniform => Some(0),
            Lanes::Affine { stride, .. } if is_wide => Some(stride),
            _ => None,
        };
        if let Some(stride) = stride {
            let first = self.low_bits(&self.scalar(value, row));
            return Some(Line { first, stride: Value::i32(stride as i32) });
        }
        let depth = depth.checked_sub(1).filter(|_| is_wide)?;
        let code = inst.opcode().filter(|code| {
            matches!(code, Sext | Zext | Trunc | Ptrcast | Ptradd | Add | Sub | Mul | Shl)
        })?;
        let left = self.line(inst.args[0], row, depth)?;
        let Some(&second) = inst.args.get(1) else { return Some(left) };
        if code == Shl {
            let count = self.function.bits(second)? % u64::from(self.function.ty(value).bits());
            let factor = (1u64 << count) as i32;
            let [first, stride] = [&left.first, &left.stride]
                .map(|part| self.e.b.with(BinaryOp::Mul, part, factor.into()));
            return Some(Line { first, stride });
        }
        let (right, size) =
            (self.line(second, row, depth)?, Value::i32(self.element_size(value) as i32));
        let b = &mut self.e.b;
        let mut times = |line: &Line, factor: &Value| {
            let [first, stride] =
                [&line.first, &line.stride].map(|part| b.binary(BinaryOp::Mul, part, factor));
            Line { first, stride }
        };
        let (op, right) = match code {
            Mul if right.stride == Value::i32(0) => return Some(times(&left, &right.first)),
            Mul => return (left.stride == Value::i32(0)).then(|| times(&right, &left.first)),
            Sub => (BinaryOp::Sub, right),
            _ => (BinaryOp::Add, times(&right, &size)),
        };
        Some(Line {
            first: b.binary(op, &left.first, &right.first),
            stride: b.binary(op, &left.stride, &right.stride),
        })
    }

    /// From `start` to the first lane of a part.
    fn distance_at(&mut self, line: &Line, start: &Value, part: Part) -> Value {
        let (start, b) = (self.low_bits(start), &mut self.e.b);
        let before = b.with(BinaryOp::Mul, &line.stride, (part.column * self.tile.lanes) as i64);
        let address = b.binary(BinaryOp::Add, &line.first, &before);
        b.binary(BinaryOp::Sub, &address, &start)
    }

    /// The low 32 bits of each lane's distance from `start`.
    fn offsets(&mut self, pointer: ssa::Value, start: &Value, part: Part, depth: u32) -> Value {
        let (inst, lanes) = (&self.function[pointer], self.tile.lanes as u32);
        if let Some(line) = self.line(pointer, part.row, 0) {
            let (first, b) = (self.distance_at(&line, start, part), &mut self.e.b);
            let [firsts, strides] = [&first, &line.stride].map(|scalar| b.splat(scalar, lanes));
            let steps = b.binary(
                BinaryOp::Mul,
                &strides,
                &Value::vector((0..lanes as i32).map(Value::i32)),
            );
            return b.binary(BinaryOp::Add, &firsts, &steps);
        }
        match inst.opcode().filter(|_| depth > 0) {
            Some(Opcode::Ptrcast) => self.offsets(inst.args[0], start, part, depth),
            Some(Opcode::Ptradd) => {
                let (before, index) = (
                    self.offsets(inst.args[0], start, part, depth - 1),
                    self.vector(inst.args[1], part),
                );
                let index = self.low_bits(&index);
                let bytes = self.e.b.with(BinaryOp::Mul, &index, self.element_size(pointer));
                self.e.b.binary(BinaryOp::Add, &before, &bytes)
            }
            _ => {
                let pointers = self.vector(pointer, part);
                let (ours, its) = (self.low_bits(&pointers), self.low_bits(start));
                let its = self.e.b.splat(&its, lanes);
                self.e.b.binary(BinaryOp::Sub, &ours, &its)
            }
        }
    }
}
