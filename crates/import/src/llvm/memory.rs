//! Private arrays, addresses, loads and stores.

use super::bits::{regroup, regroup_any};
use super::constant::{self, Address, Displacement};
use super::data::Global;
use super::function::Translator;
use super::integer::Integer;
use super::layout::{Part, cells, container, lane_width};
use super::{Refusable, unsupported};
use crate::storage::{aligned, check_storage};
use brilgpu_ir::build::{Builder, Operand};
use brilgpu_ir::{Op, Opcode, Space, Type};
use brilgpu_llvm::read::{self, Access, Instruction, TypeKind, Value, ValueKind};

impl Translator<'_> {
    pub fn allocate(&mut self, ty: &read::Type, count: u64, align: u64) -> Refusable<Operand> {
        if let TypeKind::Unsized(name) = &ty.kind {
            return Err(unsupported(format!("the type `{name}`")));
        }
        let (size, element) = (ty.size.saturating_mul(count), self.source.target.element(ty));
        check_storage(size, align)?;
        let count = self.b.constant(Type::INT, size.div_ceil(element.size()).max(1));
        let op = aligned(Opcode::AllocPrivate, element, align.max(element.size()));
        Ok(self.b.op_as(op, element.pointer(Space::Private), [&count]))
    }

    /// A small value without padding is copied by its members, so that it can live in variables.
    pub fn private_copy(
        &mut self,
        from: &Operand,
        ty: &read::Type,
        align: u64,
    ) -> Refusable<Operand> {
        const SMALL: u64 = 128;
        let copy = self.allocate(ty, 1, align)?;
        let is_dense = |parts: Vec<Part>| {
            let sizes =
                parts.iter().filter(|part| part.is_addressable()).map(|part| part.ty.size());
            sizes.sum::<u64>() == ty.size
        };
        if ty.size <= SMALL && self.parts(ty).is_ok_and(is_dense) {
            let values = self.load(from, ty, align, false)?;
            self.store(&copy, ty, &values, align, false)?;
        } else {
            let size = self.b.constant(Type::INT, ty.size);
            self.copy(&copy, from, &size, [align; 2])?;
        }
        Ok(copy)
    }

    pub fn element_pointer(
        &mut self,
        source: &read::Type,
        gep: &Instruction,
    ) -> Refusable<Vec<Operand>> {
        let Displacement { bytes, terms } = Displacement::of(source, &gep.operands[1..])?;
        let mut operands = vec![gep.operands[0].clone()];
        operands.extend(terms.iter().map(|&(index, _)| index.clone()));
        let target = self.source.target;
        let mut pointers = self.each_lane(&operands, |b, lane| {
            let mut pointer = lane[0][0].clone();
            for (&(index, counted), limbs) in terms.iter().zip(&lane[1..]) {
                let index = Integer::new(lane_width(index.ty.lane()) as u32, limbs);
                pointer = advance(b, &pointer, &index, target.element(counted), counted.size);
            }
            Ok(vec![offset_by(b, &pointer, bytes)])
        })?;
        pointers.resize(self.parts(&gep.ty)?.len(), pointers[0].clone());
        Ok(pointers)
    }

    pub fn load_instruction(
        &mut self,
        access: Access,
        pointer: &Value,
        ty: &read::Type,
    ) -> Refusable<Vec<Operand>> {
        if let Some(values) = self.read_builtin(pointer, ty)? {
            return Ok(values);
        }
        let pointer = self.scalar(pointer)?;
        match access.atomic {
            Some(atomic) => self.atomic_load(atomic, &pointer, ty),
            None => self.load(&pointer, ty, access.align, access.volatile),
        }
    }

    pub fn store_instruction(
        &mut self,
        access: Access,
        value: &Value,
        pointer: &Value,
    ) -> Refusable<Vec<Operand>> {
        let (values, pointer) = (self.exact(value)?, self.scalar(pointer)?);
        match access.atomic {
            Some(atomic) => self.atomic_store(atomic, &pointer, &value.ty, &values)?,
            None => self.store(&pointer, &value.ty, &values, access.align, access.volatile)?,
        }
        Ok(Vec::new())
    }

    /// A load from a fixed place in a builtin variable, which needs no memory.
    fn read_builtin(
        &mut self,
        pointer: &Value,
        ty: &read::Type,
    ) -> Refusable<Option<Vec<Operand>>> {
        if let ValueKind::Global(_) | ValueKind::Expression(_) = pointer.kind
            && let Ok(Address { global: Some(index), offset }) = constant::address(pointer)
            && let Global::Builtin(builtin) = &self.source.globals[index]
            && let whole = &self.source.module.globals[index].ty
            && offset < whole.size
        {
            let (given, mut wanted) = (self.parts(whole)?, self.parts(ty)?);
            wanted.iter_mut().for_each(|part| part.at += offset * 8);
            let values = builtin.expand(&mut self.b, &[])?;
            return regroup_any(&mut self.b, &given, &values, &wanted).map(Some);
        }
        Ok(None)
    }

    pub fn load(
        &mut self,
        pointer: &Operand,
        ty: &read::Type,
        align: u64,
        volatile: bool,
    ) -> Refusable<Vec<Operand>> {
        let parts = self.parts(ty)?;
        let cells = cells(&parts);
        let accesses = self.accesses(Opcode::Load, pointer, &cells, align, volatile);
        let values: Vec<_> = accesses.iter().map(|(op, place)| self.b.op(*op, [place])).collect();
        regroup_any(&mut self.b, &cells, &values, &parts)
    }

    pub fn store(
        &mut self,
        pointer: &Operand,
        ty: &read::Type,
        values: &[Operand],
        align: u64,
        volatile: bool,
    ) -> Refusable<()> {
        let parts = self.parts(ty)?;
        let cells = cells(&parts);
        let values = regroup(&mut self.b, &parts, values, &cells);
        self.store_cells(pointer, &cells, &values, align, volatile)
    }

    pub fn store_cells(
        &mut self,
        pointer: &Operand,
        cells: &[Part],
        values: &[Operand],
        align: u64,
        volatile: bool,
    ) -> Refusable<()> {
        check_writable(pointer)?;
        let values: Vec<_> = cells
            .iter()
            .zip(values)
            .map(|(cell, value)| self.b.reinterpret(value, cell.ty))
            .collect();
        let accesses = self.accesses(Opcode::Store, pointer, cells, align, volatile);
        accesses
            .iter()
            .zip(&values)
            .for_each(|((op, place), value)| self.b.effect(*op, [place, value]));
        Ok(())
    }

    /// The opcode and address for each cell. Addresses come first, to keep the accesses adjacent.
    fn accesses(
        &mut self,
        code: Opcode,
        pointer: &Operand,
        cells: &[Part],
        align: u64,
        volatile: bool,
    ) -> Vec<(Op, Operand)> {
        let mut base = pointer.clone();
        let access = |cell: &Part| {
            base = self.b.point_to(&base, cell.ty);
            let place = offset_by(&mut self.b, &base, cell.offset());
            let align = 1 << (align | cell.offset()).trailing_zeros();
            (Op { volatile, ..aligned(code, cell.ty, align) }, self.b.point_to(&place, cell.ty))
        };
        cells.iter().map(access).collect()
    }

    /// Copies `size` bytes, between places that both have this alignment.
    pub fn copy(
        &mut self,
        to: &Operand,
        from: &Operand,
        size: &Operand,
        [to_align, from_align]: [u64; 2],
    ) -> Refusable<()> {
        const WIDE: u64 = 16;
        check_writable(to)?;
        let [to, mut from] = [to, from].map(|pointer| self.b.point_to(pointer, Type::I8));
        let mut align = to_align.min(from_align);
        // A copy states one alignment. Going through a private array lets the better end keep its
        // own, and so its wide access.
        if size.bits == Some(WIDE) && (4..WIDE).contains(&align) && to_align.max(from_align) >= WIDE
        {
            let allocate = aligned(Opcode::AllocPrivate, Type::I8, WIDE);
            let between = self.b.op_as(allocate, Type::I8.pointer(Space::Private), [size]);
            self.b.effect(
                aligned(Opcode::MemCopy, Type::I8, from_align.min(WIDE)),
                [&between, &from, size],
            );
            (from, align) = (between, to_align.min(WIDE));
        }
        if size.bits != Some(0) {
            self.b.effect(aligned(Opcode::MemCopy, Type::I8, align), [&to, &from, size]);
        }
        Ok(())
    }

    pub fn fill(
        &mut self,
        to: &Operand,
        byte: &Operand,
        size: &Operand,
        align: u64,
    ) -> Refusable<()> {
        check_writable(to)?;
        if size.bits != Some(0) {
            let to = self.b.point_to(to, Type::I8);
            self.b.effect(aligned(Opcode::MemFill, Type::I8, align), [&to, byte, size]);
        }
        Ok(())
    }

    /// Copies from a pointer or fills with a byte, a byte at a time: blocks cannot be volatile.
    pub fn write_volatile(
        &mut self,
        to: &Operand,
        from: &Operand,
        size: &Operand,
    ) -> Refusable<()> {
        check_writable(to)?;
        let volatile = |code: Opcode| Op { volatile: true, ..code.into() };
        let (zero, one) = (self.b.int(size.ty, 0), self.b.int(size.ty, 1));
        self.b.count([&zero, size, &one], |b, index| {
            let mut byte = from.clone();
            if from.ty.is_pointer() {
                let source = b.element(from, Type::I8, index);
                byte = b.op(volatile(Opcode::Load), [&source]);
            }
            let place = b.element(to, Type::I8, index);
            b.effect(volatile(Opcode::Store), [&place, &byte]);
        });
        Ok(())
    }
}

pub(super) fn check_writable(pointer: &Operand) -> Refusable<()> {
    if pointer.ty.space() == Some(Space::Constant) {
        return Err(unsupported("writing to constant memory"));
    }
    Ok(())
}

/// Moves by `index` strides, counting in `element`s or, for bytes, in the widest integer that fits.
fn advance(
    b: &mut Builder,
    pointer: &Operand,
    index: &Integer,
    element: Type,
    stride: u64,
) -> Operand {
    let fits = element != Type::I8 && stride.is_multiple_of(element.size());
    let unit = if fits { element } else { container(8 << (stride | 8).trailing_zeros()) };
    let count = match stride / unit.size() {
        1 if index.is_native() => index.low().clone(),
        1 => index.to(b, Type::INT, true),
        each => {
            let index = index.to(b, Type::INT, true);
            b.with(Opcode::Mul, &index, each as i64)
        }
    };
    b.element(pointer, unit, &count)
}

/// Moves by a constant, keeping the pointer's element type if it can.
fn offset_by(b: &mut Builder, pointer: &Operand, bytes: u64) -> Operand {
    let element = pointer.ty.pointee().filter(|element| bytes.is_multiple_of(element.size()));
    let element = element.unwrap_or(Type::I8);
    if bytes == 0 {
        return pointer.clone();
    }
    let count = b.int(Type::INT, bytes as i64 / element.size() as i64);
    b.element(pointer, element, &count)
}
