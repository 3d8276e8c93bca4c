//! Works out constants without writing any instruction: addresses, and the bytes of an initialiser.

use super::bits;
use super::layout::{Part, lane_width};
use super::{Refusable, unsupported};
use brilgpu_ir::Type;
use brilgpu_llvm::read::{self, Instruction, Operation, TypeKind, Value, ValueKind};
use brilgpu_llvm::{BinaryOp, CastOp};

/// How far into a global its last non-zero byte may lie.
const MAX_INITIALISED: u64 = 1 << 26;

/// A byte offset into a global, or else a plain number.
#[derive(Clone, Copy)]
pub(super) struct Address {
    pub global: Option<usize>,
    pub offset: u64,
}

/// What a `getelementptr` adds to its pointer.
#[derive(Default)]
pub(super) struct Displacement<'a> {
    pub bytes: u64,
    /// Each index that is not a constant, and the type that it counts in.
    pub terms: Vec<(&'a Value, &'a read::Type)>,
}

impl<'a> Displacement<'a> {
    pub fn of(source: &'a read::Type, indices: &'a [Value]) -> Refusable<Self> {
        let (mut sum, mut ty) = (Self::default(), source);
        for (place, index) in indices.iter().enumerate() {
            match &ty.kind {
                TypeKind::Unsized(name) => return Err(unsupported(format!("the type `{name}`"))),
                _ if place == 0 => {}
                TypeKind::Array(element, _) | TypeKind::Vector(element, _) => ty = element,
                TypeKind::Struct(members) => {
                    let member = members.get(first_lane(index) as usize);
                    let (offset, member) = member.ok_or_else(|| unsupported("this index"))?;
                    (sum.bytes, ty) = (sum.bytes.wrapping_add(*offset), member);
                    continue;
                }
                _ => return Err(unsupported("this index")),
            }
            match signed_constant(index) {
                Some(count) => {
                    sum.bytes = sum.bytes.wrapping_add(ty.size.wrapping_mul(count as u64))
                }
                None if ty.size == 0 => {}
                None => sum.terms.push((index, ty)),
            }
        }
        Ok(sum)
    }
}

fn signed_constant(value: &Value) -> Option<i64> {
    let TypeKind::Int(width @ ..=64) = value.ty.kind else { return None };
    Some((value.as_u64()? << (64 - width)) as i64 >> (64 - width))
}

/// A struct's index is a constant `i32`, or a vector of equal ones.
fn first_lane(index: &Value) -> u64 {
    match &index.kind {
        ValueKind::Bytes(bytes) => bits::read(bytes, Part::whole(Type::I32, 0)),
        ValueKind::Aggregate(lanes) => lanes.first().map_or(0, first_lane),
        _ => 0,
    }
}

/// A constant pointer or integer, as far as a relocation can express it.
pub(super) fn address(value: &Value) -> Refusable<Address> {
    let address = match &value.kind {
        &ValueKind::Global(index) => Some(Address { global: Some(index), offset: 0 }),
        ValueKind::Function(_) => return Err(unsupported("a function pointer")),
        ValueKind::Other(what) => return Err(unsupported(what)),
        ValueKind::Expression(expression) => evaluate(expression)?,
        _ => value.as_u64().map(|offset| Address { global: None, offset }),
    };
    address.ok_or_else(|| unsupported("this kind of constant expression"))
}

fn evaluate(expression: &Instruction) -> Refusable<Option<Address>> {
    use CastOp::{AddrSpaceCast, BitCast, IntToPtr, PtrToAddr, PtrToInt};
    let (first, operands) = (address(&expression.operands[0])?, &expression.operands);
    let moved = |bytes| Address { offset: first.offset.wrapping_add(bytes), ..first };
    Ok(match &expression.operation {
        _ if expression.ty.lane_count() > 1 => None,
        Operation::Cast(AddrSpaceCast) => Some(first),
        Operation::Cast(BitCast | IntToPtr | PtrToAddr | PtrToInt) => Some(first)
            .filter(|_| first.global.is_none() || operands[0].ty.size == expression.ty.size),
        Operation::ElementPointer(source) => {
            let displacement = Displacement::of(source, &operands[1..])?;
            displacement.terms.is_empty().then(|| moved(displacement.bytes))
        }
        Operation::Binary(BinaryOp::Add) => operands[1].as_u64().map(moved),
        Operation::Binary(BinaryOp::Sub) => operands[1].as_u64().map(|n| moved(n.wrapping_neg())),
        _ => None,
    })
}

/// A global's first bytes. The rest are zero.
#[derive(Default)]
pub(super) struct Image {
    pub bytes: Vec<u8>,
    /// The offset of each address within it, in order.
    pub relocations: Vec<(u64, Address)>,
}

impl Image {
    pub fn of(initial: &Value) -> Refusable<Self> {
        let mut image = Self::default();
        image.add(initial, 0)?;
        Ok(image)
    }

    /// `at` counts bits.
    fn add(&mut self, value: &Value, at: u64) -> Refusable<()> {
        match (&value.kind, &value.ty.kind) {
            (ValueKind::Zero, _) => Ok(()),
            (ValueKind::Bytes(bytes), _) => self.write(bytes, at),
            (ValueKind::Aggregate(members), kind) => {
                members.iter().zip(0..).try_for_each(|(member, index)| {
                    let start = match kind {
                        TypeKind::Struct(members) => members[index as usize].0 * 8,
                        TypeKind::Vector(lane, _) => index * lane_width(lane),
                        _ => index * member.ty.size * 8,
                    };
                    self.add(member, at + start)
                })
            }
            _ => match address(value)? {
                Address { global: None, offset } => {
                    self.write(&offset.to_le_bytes()[..value.ty.size.min(8) as usize], at)
                }
                address if value.ty.size == 8 => {
                    self.relocations.push((at / 8, address));
                    self.reach(at / 8 + 8)
                }
                _ => Err(unsupported("a 32-bit address in an initialiser")),
            },
        }
    }

    fn write(&mut self, bytes: &[u8], at: u64) -> Refusable<()> {
        for (offset, &byte) in (at / 8..).zip(bytes) {
            let shifted = (u16::from(byte) << (at % 8)).to_le_bytes();
            for (offset, half) in (offset..).zip(shifted).filter(|&(_, half)| half != 0) {
                self.reach(offset + 1)?;
                self.bytes[offset as usize] |= half;
            }
        }
        Ok(())
    }

    fn reach(&mut self, end: u64) -> Refusable<()> {
        if end > MAX_INITIALISED {
            return Err(unsupported(format!("an initialiser of over {MAX_INITIALISED} bytes")));
        }
        self.bytes.resize(self.bytes.len().max(end as usize), 0);
        Ok(())
    }
}
