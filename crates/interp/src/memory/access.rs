//! The checks between a pointer and the bytes that it reaches.
//!
//! A failed check gives the rest of a sentence about the pointer, such as "is null".

use super::{
    Array, Contents, DEVICE_PRIVATE_ZONE, DEVICE_ZONE, GAP, HOST_PRIVATE_ZONE, HOST_ZONE, Kind,
    Memory, SHARED_ZONE,
};
use crate::Fault;
use crate::races::Action;
use crate::value::{Origin, Value};
use brilgpu_ir::FaultKind;
use brilgpu_ir::format::count;

/// Long copies go in pieces of this size, so that they need little memory of their own.
const PIECE_BYTES: u64 = 1 << 22;

/// The elements that an access covers.
#[derive(Clone, Copy)]
pub struct Extent {
    pub element_size: u64,
    pub count: u64,
    pub align: u64,
}

impl Extent {
    pub fn bytes(count: u64) -> Self {
        Self { element_size: 1, count, align: 1 }
    }

    pub fn size(self) -> u64 {
        self.element_size.saturating_mul(self.count)
    }

    /// The offset and size of each piece in which to copy it.
    pub fn pieces(self) -> impl DoubleEndedIterator<Item = (u64, u64)> {
        let starts = (0..self.size().div_ceil(PIECE_BYTES)).map(|piece| piece * PIECE_BYTES);
        starts.map(move |start| (start, PIECE_BYTES.min(self.size() - start)))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Intent {
    Read,
    Write,
}

/// Why a pointer may not be used.
pub struct Misuse {
    pub kind: FaultKind,
    pub why: String,
    /// The slot of its array, and the index that it reaches there.
    pub array: Option<(usize, i64)>,
}

/// A position in a live array.
#[derive(Clone, Copy)]
pub struct Place {
    pub slot: usize,
    pub offset: u64,
}

impl Memory {
    /// The slot of the array that holds this address, or ends at it.
    fn slot_at(&self, address: u64) -> Option<usize> {
        let (base, &slot) = self.live.range(..=address).next_back()?;
        (address - base <= self.arrays[slot].size).then_some(slot)
    }

    /// A pointer to `address`, which belongs to the array there if that is beyond doubt.
    pub fn pointer_at(&self, address: u64) -> Value {
        // A device may start one array where another ends.
        let unrivalled = |&slot: &usize| {
            self.arrays[slot].base != address || self.slot_at(address.wrapping_sub(1)).is_none()
        };
        self.slot_at(address).filter(unrivalled).map_or(Value::of(address), |slot| {
            Value::pointer(address, Origin { slot, generation: self.arrays[slot].generation })
        })
    }

    fn slot_of(&self, pointer: Value) -> Option<usize> {
        let Some(Origin { slot, generation }) = pointer.origin() else {
            return self.slot_at(pointer.bits);
        };
        (self.arrays[slot].generation == generation).then_some(slot)
    }

    /// The live array that a pointer belongs to, wherever it has moved.
    pub fn array_of(&self, pointer: Value) -> Option<&Array> {
        self.slot_of(pointer).map(|slot| &self.arrays[slot])
    }

    fn why_dangling(&self, pointer: Value) -> Misuse {
        use FaultKind::{BadAddress, UseAfterFree, WrongSide};
        let address = pointer.bits;
        let private = [DEVICE_PRIVATE_ZONE, HOST_PRIVATE_ZONE].iter().any(|z| z.contains(&address));
        let is_near_none = || {
            self.live
                .range(..=address + GAP / 2)
                .next_back()
                .is_none_or(|(base, &slot)| base + self.arrays[slot].size + GAP / 2 < address)
        };
        let (kind, why) = match pointer.origin() {
            Some(_) if private => {
                (UseAfterFree, "points to private memory whose function has returned".into())
            }
            Some(_) if !self.on_host && SHARED_ZONE.contains(&address) => {
                (BadAddress, "points to the shared memory of another group".into())
            }
            Some(_) => (UseAfterFree, "points to memory that was freed".into()),
            None if address == 0 => (BadAddress, "is null".into()),
            None if address < GAP => {
                (BadAddress, format!("is {} past null", count(address, "byte")))
            }
            None if !self.on_host
                && (HOST_ZONE.start..HOST_PRIVATE_ZONE.end).contains(&address) =>
            {
                (WrongSide, "points to host memory, which a kernel cannot reach".into())
            }
            None => {
                let was_live = !self.on_host
                    && (DEVICE_ZONE.start..self.lasting.start).contains(&address)
                    && is_near_none();
                (
                    if was_live { UseAfterFree } else { BadAddress },
                    format!("has the address {address:#x}, which is in no live array"),
                )
            }
        };
        Misuse { kind, why, array: None }
    }

    /// Checks that the elements lie in the pointer's array, that it is live, and their alignment.
    pub fn locate(&self, pointer: Value, extent: Extent) -> Result<Place, Misuse> {
        let slot = self.slot_of(pointer).ok_or_else(|| self.why_dangling(pointer))?;
        let array = &self.arrays[slot];
        let offset = pointer.bits.wrapping_sub(array.base);
        let (kind, why) = if pointer.has_wrapped() {
            (
                FaultKind::OutOfBounds,
                format!("is far out of bounds of its array in {}", array.kind.name()),
            )
        } else if offset > array.size || extent.size() > array.size - offset {
            (FaultKind::OutOfBounds, why_out_of_bounds(array, offset as i64, extent))
        } else if pointer.bits & (extent.align - 1) != 0 {
            (
                FaultKind::Misaligned,
                format!(
                    "is misaligned: byte {offset} of its array, for {}-byte access",
                    extent.align
                ),
            )
        } else {
            return Ok(Place { slot, offset });
        };
        Err(Misuse {
            kind,
            why,
            array: Some((slot, (offset as i64).div_euclid(extent.element_size as i64))),
        })
    }

    /// Checks that code running as `item` may read or write at a place.
    pub fn permit(&self, place: Place, item: u32, intent: Intent) -> Result<(), Misuse> {
        let array = self.array(place);
        let why = match array.kind {
            _ if array.remote => "points to the device's memory, which host code can only `copy`",
            Kind::Private { item: owner } if owner != item => {
                "points to the private memory of another item"
            }
            Kind::ConstantData if intent == Intent::Write => {
                "points to constant data, which cannot be written"
            }
            _ => return Ok(()),
        };
        let kind = if array.remote { FaultKind::WrongSide } else { FaultKind::BadAddress };
        Err(Misuse { kind, why: why.to_owned(), array: None })
    }

    /// Tells the race checker, if there is one and other items can write the array.
    #[inline]
    pub fn note(
        &mut self,
        place: Place,
        size: u64,
        item: u32,
        site: impl FnOnce() -> usize,
        action: Action,
    ) {
        if let Some(races) = &mut self.races
            && !matches!(self.arrays[place.slot].kind, Kind::Private { .. } | Kind::ConstantData)
        {
            races.note((place.slot, place.offset, size), item, site(), action);
        }
    }

    /// The usual case of [`Self::locate`] and [`Self::permit`], for one element. Its alignment is
    /// at least its size, so it lies within one word.
    #[inline]
    pub fn try_element(
        &self,
        pointer: Value,
        (size, align): (u64, u64),
        item: u32,
        intent: Intent,
    ) -> Option<Place> {
        let origin =
            pointer.origin().filter(|_| pointer.is_ordinary() && !pointer.has_wrapped())?;
        let array = self.arrays.get(origin.slot)?;
        let offset = pointer.bits.wrapping_sub(array.base);
        let permitted = match array.kind {
            Kind::Private { item: owner } => owner == item,
            Kind::ConstantData => intent == Intent::Read,
            _ => true,
        };
        let inside = offset.checked_add(size)? <= array.contents.len();
        (array.generation == origin.generation && inside && offset & (align - 1) == 0 && permitted)
            .then_some(Place { slot: origin.slot, offset })
    }

    pub fn array(&self, place: Place) -> &Array {
        &self.arrays[place.slot]
    }

    #[inline]
    pub fn contents(&self, place: Place) -> &Contents {
        &self.arrays[place.slot].contents
    }

    #[inline]
    pub fn contents_mut(&mut self, place: Place) -> &mut Contents {
        &mut self.arrays[place.slot].contents
    }

    /// Copies bytes with their state and tags. The ranges may overlap.
    pub fn copy(&mut self, to: Place, from: Place, extent: Extent) -> Result<(), Fault> {
        let copy_piece = |(start, len): (u64, u64)| {
            let span = self.contents(from).extract(from.offset + start, len);
            self.contents_mut(to).insert(to.offset + start, &span)
        };
        if to.offset <= from.offset {
            extent.pieces().try_for_each(copy_piece)
        } else {
            extent.pieces().rev().try_for_each(copy_piece)
        }
    }
}

fn why_out_of_bounds(array: &Array, offset: i64, extent: Extent) -> String {
    let in_elements = offset % extent.element_size as i64 == 0 && array.size >= extent.element_size;
    let (unit, noun) = if in_elements { (extent.element_size, "element") } else { (1, "byte") };
    let first = offset / unit as i64;
    let reached = match i128::from(extent.count) * i128::from(extent.element_size / unit) {
        0 | 1 => format!("{noun} {first}"),
        many => format!("{noun}s {first} to {}", i128::from(first) + many - 1),
    };
    format!(
        "is out of bounds: {reached} of an array of {} in {}",
        count(array.size / unit, noun),
        array.kind.name()
    )
}
