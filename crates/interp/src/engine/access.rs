//! Instructions that make pointers, and those that read and write through them.

use super::arithmetic::compute;
use super::operands::Typed;
use super::step::Operation;
use super::thread::PrivateArray;
use super::{Engine, Execution, Side};
use crate::memory::{Extent, Intent, Kind, Misuse, Place};
use crate::races::Action;
use crate::value::Value;
use crate::{Fault, Operands};
use brilgpu_ir::opcode::Combine;
use brilgpu_ir::{FaultKind, Opcode, Type};

fn element_of(pointer: Typed) -> Type {
    pointer.ty.pointee().expect("a variable of a pointer type holds a pointer")
}

impl Execution<'_, '_> {
    /// That many elements, aligned as the instruction promises.
    pub fn extent(&self, element: Type, count: u64) -> Extent {
        let element_size = element.size();
        Extent { element_size, count, align: self.instr.op.align.map_or(element_size, u64::from) }
    }

    /// Where a pointer operand leads, checked for everything but who may go there.
    pub fn locate(&self, index: usize, extent: Extent) -> Result<Place, Fault> {
        let pointer = self.known(index)?.value;
        self.engine.memory.locate(pointer, extent).map_err(|misuse| self.blame_for(index, misuse))
    }

    fn blame_for(&self, index: usize, Misuse { kind, why, array }: Misuse) -> Fault {
        self.blame(index, why).with_details(|details| {
            (details.kind, (details.array, details.index)) = (kind, array.unzip())
        })
    }

    fn note(&mut self, place: Place, size: u64, action: Action) {
        let (Engine { program, memory, .. }, thread) = (&mut *self.engine, &*self.thread);
        memory.note(
            place,
            size,
            thread.item,
            || program.user_step(thread.pc, &thread.frames),
            action,
        );
    }

    /// Notes an atomic between what it acquires and what it releases.
    fn note_atomic(&mut self, place: Place, size: u64, [reads, writes]: [bool; 2]) {
        let (at, item, op) = ((place.slot, place.offset), self.thread.item as usize, self.instr.op);
        if let Some(races) = self.engine.memory.races.as_mut().filter(|_| reads) {
            races.order.read_atomically(at, item, op);
        }
        self.note(place, size, if writes { Action::AtomicWrite } else { Action::AtomicRead });
        if let Some(races) = self.engine.memory.races.as_mut().filter(|_| writes) {
            races.order.write_atomically(at, item, op, reads);
        }
    }

    pub(super) fn reach(
        &self,
        index: usize,
        extent: Extent,
        intent: Intent,
    ) -> Result<Place, Fault> {
        let place = self.locate(index, extent)?;
        let permission = self.engine.memory.permit(place, self.thread.item, intent);
        permission.map(|()| place).map_err(|misuse| self.blame_for(index, misuse))
    }

    /// The element that the first operand points to, and its type.
    fn reach_element(&self, intent: Intent) -> Result<(Place, Type), Fault> {
        let element = element_of(self.operand(0)?);
        Ok((self.reach(0, self.extent(element, 1), intent)?, element))
    }

    fn read(&self, place: Place, element: Type) -> Result<Typed, Fault> {
        let (memory, size) = (&*self.engine.memory, element.size());
        let contents = memory.contents(place);
        let loaded = contents.load(place.offset, size);
        let is_heap = memory.array(place).kind == Kind::Heap;
        if is_heap && contents.was_never_stored(place.offset, size) {
            return Err(self
                .blame(0, "points to an element that was never written")
                .of_kind(FaultKind::Unwritten));
        }
        let value = match contents.tag(place.offset) {
            _ if element == Type::BOOL && loaded.bits > 1 => Value::unknown(size),
            _ if !element.is_pointer() && element != Type::ANY => loaded,
            0 if loaded.is_known() => memory.pointer_at(loaded.bits),
            tag => Value { tag, ..loaded }.with_unknown_bytes(loaded.unknown_bytes()),
        };
        Ok(self.engine.typed(value, element))
    }

    fn write(&mut self, place: Place, element: Type, given: Typed) -> Result<(), Fault> {
        let value = self.engine.convert(given, element)?;
        let (memory, size) = (&mut *self.engine.memory, element.size());
        memory.changes +=
            u64::from(memory.contents(place).load(place.offset, size).bits != value.bits);
        memory.contents_mut(place).store(place.offset, size, value)
    }

    pub(super) fn load(&mut self) -> Result<(), Fault> {
        let (place, element) = self.reach_element(Intent::Read)?;
        match self.instr.op.code {
            Opcode::Load => self.note(place, element.size(), Action::Read),
            _ => self.note_atomic(place, element.size(), [true, false]),
        }
        self.assign_as_t(self.read(place, element)?)
    }

    pub(super) fn store(&mut self) -> Result<(), Fault> {
        let ((place, element), given) = (self.reach_element(Intent::Write)?, self.operand(1)?);
        if !element.accepts(given.ty) {
            return Err(self.blame(
                1,
                format!("has type `{}`, but the array's elements are `{element}`", given.ty),
            ));
        }
        match self.instr.op.code {
            Opcode::Store => self.note(place, element.size(), Action::Write),
            _ => self.note_atomic(place, element.size(), [false, true]),
        }
        self.write(place, element, given)
    }

    pub(super) fn atomic(&mut self) -> Result<(), Fault> {
        let (place, element) = self.reach_element(Intent::Write)?;
        let (old, given) = (self.read(place, element)?, self.operand(1)?);
        let new = match self.instr.op.combine().map(Combine::opcode) {
            Some(Some(code)) => {
                let scalar = element.repr();
                let operation = Operation { op: code.into(), operand: scalar, result: scalar };
                Typed { value: compute(operation, [old.value, given.value, Value::of(0)])?, ..old }
            }
            Some(None) => given,
            None => match self.operand(2)? {
                _ if !(old.value.is_known() && given.value.is_known()) => old.spoiled(),
                replacement if old.value.bits == given.value.bits => replacement,
                _ => old,
            },
        };
        let has_failed =
            self.instr.op.code == Opcode::AtomicCas && old.value.bits != given.value.bits;
        self.note_atomic(place, element.size(), [true, !has_failed]);
        self.write(place, element, new)?;
        self.assign(old)
    }

    pub(super) fn ptradd(&mut self) -> Result<(), Fault> {
        let (pointer, index) = (self.operand(0)?, self.operand(1)?);
        if !(pointer.value.is_known() && index.value.is_known()) {
            return self.assign(pointer.spoiled());
        }
        let elements = i128::from(index.ty.repr().signed(index.value.bits));
        let value = pointer.value.moved(elements * i128::from(element_of(pointer).size()));
        self.assign(Typed { value, ..pointer })
    }

    pub(super) fn cast_to_pointer(&mut self) -> Result<(), Fault> {
        let (given, result) = (self.operand(0)?, self.result_type());
        let memory = &*self.engine.memory;
        let pointer = match given.value.with_dynamic_type(None) {
            value if self.instr.op.code == Opcode::Ptrcast => value,
            value if value.is_known() => memory.pointer_at(value.bits),
            _ => Value::unknown(result.size()),
        };
        if let Some(space) = result.space().filter(|&space| Some(space) != given.ty.space())
            && let Some(array) = memory.array_of(pointer).filter(|_| pointer.is_known())
            && !array.kind.is_in(space)
        {
            let kind = array.kind.name();
            return Err(self
                .blame(0, format!("points to {kind}, so it cannot be a `{result}`"))
                .of_kind(FaultKind::BadAddress));
        }
        self.give(pointer)
    }

    pub(super) fn copy_elements(&mut self) -> Result<(), Fault> {
        let extent = self.extent(self.instr.ty, self.size(2, 0)?);
        if extent.count == 0 {
            return Ok(());
        }
        let (to, from) =
            (self.reach(0, extent, Intent::Write)?, self.reach(1, extent, Intent::Read)?);
        self.note(from, extent.size(), Action::Read);
        self.note(to, extent.size(), Action::Write);
        self.engine.memory.changes += 1;
        self.engine.memory.copy(to, from, extent)
    }

    pub(super) fn fill_elements(&mut self) -> Result<(), Fault> {
        let extent = self.extent(self.instr.ty, self.size(2, 0)?);
        if extent.count == 0 {
            return Ok(());
        }
        let (place, size) = (self.reach(0, extent, Intent::Write)?, extent.element_size);
        let value = self.engine.convert(self.operand(1)?, self.instr.ty)?;
        self.note(place, extent.size(), Action::Write);
        self.engine.memory.changes += 1;
        let contents = self.engine.memory.contents_mut(place);
        (0..extent.count).try_for_each(|i| contents.store(place.offset + i * size, size, value))
    }

    pub(super) fn allocate_private(&mut self, side: &mut impl Side) -> Result<(), Fault> {
        let (size, slot) = (self.allocation_size()?, self.step.detail as usize);
        let earlier = self.thread.get(slot);
        if !earlier.is_unassigned() {
            let first_size = self.engine.memory.array_of(earlier).map_or(0, |array| array.size);
            return same_size(first_size, size).and_then(|()| self.give(earlier));
        }
        let thread = &mut *self.thread;
        side.admit_private(thread, size, thread.private_bytes.saturating_add(size))?;
        let kind = Kind::Private { item: thread.item };
        let pointer = self.engine.memory.allocate(kind, size, thread.pc)?;
        let depth = thread.frames.len();
        thread.private_arrays.push(PrivateArray { depth, base: pointer.bits, size });
        thread.private_bytes += size;
        thread.set(slot, pointer);
        self.give(pointer)
    }

    /// Ends the private arrays of the innermost call.
    pub(super) fn release_private_arrays(&mut self) {
        let depth = self.thread.frames.len();
        while let Some(array) = self.thread.private_arrays.pop_if(|array| array.depth == depth) {
            self.thread.private_bytes -= array.size;
            self.engine.memory.release(array.base);
        }
    }
}

/// Checks that an array whose size must be a constant has the size that it first had.
pub fn same_size(first: u64, now: u64) -> Result<(), Fault> {
    if first != now {
        return Err(Fault::new(format!(
            "this array's size must be a constant, but it was {first} bytes and is now {now}"
        )));
    }
    Ok(())
}
