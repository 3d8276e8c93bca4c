//! The arrays of one side, host or device: their addresses, lifetimes and contents.
//!
//! A pointer is an address, tagged with the array that it came from. The tag decides what it may
//! reach, however far it has moved. A pointer made from an integer or from loose bytes has lost
//! its tag, and belongs to whichever array holds its address. For that reason addresses are not
//! used twice, except in shared memory, and arrays lie far apart.

mod access;
mod contents;

pub use access::{Extent, Intent, Misuse, Place};
pub use contents::Contents;

use crate::Fault;
use crate::limits::{MAX_ARRAYS, MAX_MEMORY_BYTES};
use crate::races::Races;
use crate::value::{Origin, Value};
use brilgpu_ir::{Data, DataId, Module, Space};
use cranelift_entity::SecondaryMap;
use std::collections::BTreeMap;
use std::ops::Range;

/// The least distance between arrays, and the alignment of each.
const GAP: u64 = 1 << 16;

/// Shared addresses survive a trip through an `i32`, whichever way it is extended.
const SHARED_ZONE: Range<u64> = 1 << 24..1 << 31;
const DEVICE_ZONE: Range<u64> = 1 << 44..1 << 60;
const DEVICE_PRIVATE_ZONE: Range<u64> = 1 << 60..1 << 61;
/// The host's zones lie above any real address, since it sees a device's addresses too.
const HOST_ZONE: Range<u64> = 1 << 61..1 << 62;
const HOST_PRIVATE_ZONE: Range<u64> = 1 << 62..1 << 63;

/// The memory that an address on the device is in. Constant data lies among the global.
pub fn space_at(address: u64) -> Option<Space> {
    match address {
        0 => None,
        _ if SHARED_ZONE.contains(&address) => Some(Space::Shared),
        _ if DEVICE_PRIVATE_ZONE.contains(&address) => Some(Space::Private),
        _ => Some(Space::Global),
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    /// From `alloc`.
    #[default]
    Heap,
    /// From `alloc.device`.
    Buffer,
    GlobalData,
    ConstantData,
    Shared,
    Private {
        item: u32,
    },
}

impl Kind {
    pub fn of_data(data: &Data) -> Self {
        match data.ty.space() {
            Some(Space::Shared) => Self::Shared,
            Some(Space::Constant) => Self::ConstantData,
            _ => Self::GlobalData,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Heap => "host memory",
            Self::Buffer => "device memory",
            Self::GlobalData => "global data",
            Self::ConstantData => "constant data",
            Self::Shared => "shared memory",
            Self::Private { .. } => "private memory",
        }
    }

    pub fn is_in(self, space: Space) -> bool {
        match space {
            Space::Generic => true,
            Space::Global => matches!(self, Self::Buffer | Self::GlobalData),
            // A launch may pass any device memory for a `ptr.constant` parameter.
            Space::Constant => matches!(self, Self::Buffer | Self::GlobalData | Self::ConstantData),
            Space::Shared => self == Self::Shared,
            Space::Private => matches!(self, Self::Private { .. }),
        }
    }
}

#[derive(Default)]
pub struct Array {
    pub base: u64,
    pub size: u64,
    pub kind: Kind,
    /// The host's record of an array on the device, which has no contents here.
    pub remote: bool,
    /// The step that made it, for reporting a leak.
    pub made_at: usize,
    generation: u16,
    contents: Contents,
}

pub struct Memory {
    /// Only during a launch.
    pub races: Option<Box<Races>>,
    /// Counts the stores that changed something, and whatever else may end a wait.
    pub changes: u64,
    /// Indexed by slot. Slot 0 is never used.
    arrays: Vec<Array>,
    free_slots: Vec<usize>,
    /// The slot of each live array, by its address.
    live: BTreeMap<u64, usize>,
    live_bytes: u64,
    on_host: bool,
    /// The addresses that are left in each zone.
    lasting: Range<u64>,
    private: Range<u64>,
    shared: Range<u64>,
}

impl Memory {
    pub fn host() -> Self {
        Self { on_host: true, lasting: HOST_ZONE, private: HOST_PRIVATE_ZONE, ..Self::device() }
    }

    pub fn device() -> Self {
        Self {
            races: None,
            changes: 0,
            arrays: vec![Array::default()],
            free_slots: Vec::new(),
            live: BTreeMap::new(),
            live_bytes: 0,
            on_host: false,
            lasting: DEVICE_ZONE,
            private: DEVICE_PRIVATE_ZONE,
            shared: SHARED_ZONE,
        }
    }

    /// A pointer to a new array of unwritten bytes.
    pub fn allocate(&mut self, kind: Kind, size: u64, made_at: usize) -> Result<Value, Fault> {
        if size > MAX_MEMORY_BYTES - self.live_bytes {
            return Err(Fault::new(format!(
                "out of memory: {size} more bytes would pass the interpreter's limit of {} GiB",
                MAX_MEMORY_BYTES >> 30
            )));
        }
        let zone = match kind {
            Kind::Shared => &mut self.shared,
            Kind::Private { .. } => &mut self.private,
            _ => &mut self.lasting,
        };
        let base = zone.start;
        if size + 2 * GAP > zone.end - base {
            return Err(Fault::new(format!("out of addresses for {}", kind.name())));
        }
        zone.start += size.next_multiple_of(GAP) + GAP;
        let slot = self.vacant_slot()?;
        let mut contents = std::mem::take(&mut self.arrays[slot].contents);
        contents.reset(size)?;
        self.live_bytes += size;
        Ok(self.occupy(slot, Array { base, size, kind, made_at, contents, ..Array::default() }))
    }

    /// A pointer to an array that the device has placed at `base`.
    pub fn adopt(
        &mut self,
        kind: Kind,
        base: u64,
        size: u64,
        made_at: usize,
    ) -> Result<Value, Fault> {
        let slot = self.vacant_slot()?;
        Ok(self.occupy(slot, Array { base, size, kind, made_at, remote: true, ..Array::default() }))
    }

    /// A pointer to a copy of another device's array, at the same address.
    pub fn place(&mut self, kind: Kind, base: u64, bytes: &[u8]) -> Result<Value, Fault> {
        let (slot, size, mut contents) =
            (self.vacant_slot()?, bytes.len() as u64, Contents::default());
        contents.reset(size)?;
        contents.write(0, bytes, None);
        self.live_bytes += size;
        Ok(self.occupy(slot, Array { base, size, kind, contents, ..Array::default() }))
    }

    pub fn kind_of(&self, slot: usize) -> Kind {
        self.arrays[slot].kind
    }

    pub fn private_array_made_at(&self, slot: usize) -> Option<usize> {
        matches!(self.kind_of(slot), Kind::Private { .. }).then_some(self.arrays[slot].made_at)
    }

    /// The slot that the next array will take.
    fn vacant_slot(&mut self) -> Result<usize, Fault> {
        if let Some(&slot) = self.free_slots.last() {
            return Ok(slot);
        }
        let slot = self.arrays.len();
        if slot > MAX_ARRAYS || self.arrays.try_reserve(1).is_err() {
            return Err(Fault::new(format!("out of memory: {} arrays are live", self.live.len())));
        }
        self.arrays.push(Array::default());
        self.free_slots.push(slot);
        Ok(slot)
    }

    fn occupy(&mut self, slot: usize, array: Array) -> Value {
        let (base, generation) = (array.base, self.arrays[slot].generation);
        self.free_slots.pop();
        self.live.insert(base, slot);
        self.arrays[slot] = Array { generation, ..array };
        Value::pointer(base, Origin { slot, generation })
    }

    /// Ends the live array that starts at `base`.
    pub fn release(&mut self, base: u64) {
        let Some(slot) = self.live.remove(&base) else { return };
        let array = &mut self.arrays[slot];
        self.live_bytes -= array.contents.len();
        array.generation += 1;
        if let Some(races) = self.races.as_mut().filter(|_| array.kind == Kind::Shared) {
            races.forget(slot);
        }
        // A slot whose generations have run out is retired.
        let reusable = array.generation < u16::MAX;
        // The next item or group will want the same storage.
        if !(reusable && matches!(array.kind, Kind::Shared | Kind::Private { .. })) {
            array.contents = Contents::default();
        }
        if reusable {
            self.free_slots.push(slot);
        }
    }

    /// Ends the shared arrays of the group that was running, and any private ones that it left.
    pub fn end_group(&mut self) {
        for zone in [DEVICE_PRIVATE_ZONE, SHARED_ZONE] {
            while let Some((&base, _)) = self.live.range(zone.clone()).next_back() {
                self.release(base);
            }
        }
        self.shared = SHARED_ZONE;
    }

    /// The live arrays, by address.
    pub fn arrays(&self) -> impl Iterator<Item = &Array> {
        self.live.values().map(|&slot| &self.arrays[slot])
    }

    /// Places the chosen data of a module, which must include whatever that data points to.
    pub fn place_data(
        &mut self,
        module: &Module,
        chosen: impl Fn(&Data) -> bool,
    ) -> Result<SecondaryMap<DataId, Option<Value>>, Fault> {
        let mut pointers = SecondaryMap::new();
        let outcome = self.fill_data(module, chosen, &mut pointers);
        if outcome.is_err() {
            pointers.values().flatten().for_each(|pointer| self.release(pointer.bits));
        }
        outcome.map(|()| pointers)
    }

    fn fill_data(
        &mut self,
        module: &Module,
        chosen: impl Fn(&Data) -> bool,
        pointers: &mut SecondaryMap<DataId, Option<Value>>,
    ) -> Result<(), Fault> {
        for (id, data) in module.data() {
            let kind = Kind::of_data(data);
            if kind != Kind::Shared && chosen(data) {
                pointers[id] = Some(self.allocate(kind, data.size, 0)?);
            }
        }
        for (id, data) in module.data() {
            let Some(origin) = pointers[id].and_then(Value::origin) else { continue };
            let contents = &mut self.arrays[origin.slot].contents;
            contents.mark_written(0, data.size);
            contents.write(0, &data.bytes, None);
            for entry in &data.relocations {
                let target = pointers[entry.target].expect("data points only to placed data");
                contents.store(entry.offset, 8, target.moved(entry.addend.into()))?;
            }
        }
        Ok(())
    }
}
