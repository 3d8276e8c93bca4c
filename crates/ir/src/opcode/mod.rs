//! Opcodes. Each is declared once, in `table.rs`, with its signature, effect and prose; the
//! readers, the checker, the passes and the reference documentation all work from that row.

mod signature;
mod spelling;
mod suffix;
mod table;

pub use signature::{Binding, Class, Output, Signature, Slot};
pub use spelling::Op;
pub use suffix::{Combine, Order, Rounding, Scope, Suffix, Variant, Variants};
pub use table::Opcode;

/// One row of the table.
#[derive(Debug)]
pub struct Info {
    pub name: &'static str,
    pub family: Family,
    /// The suffix that must follow the name, as in `local_id.x`.
    pub variants: Variants,
    /// The suffixes that may follow that, in this order.
    pub suffixes: &'static [Suffix],
    pub signature: Signature,
    pub effect: Effect,
    pub side: Side,
    /// The device library defines it in terms of other opcodes.
    pub library: bool,
    pub doc: &'static str,
}

/// A heading of the reference: one of stock Bril's extensions, or a part of `gpu`.
#[derive(Debug, PartialEq, Eq)]
pub struct Family {
    pub name: &'static str,
    pub stock: bool,
}

/// What an instruction does besides giving its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Nothing: within one work-item, equal operands give an equal result.
    Pure,
    /// Pure, except that some operands are an error.
    Partial,
    Reads,
    /// Writes memory, and may read it.
    Writes,
    /// Gives new storage.
    Allocates,
    /// Waits for other items or orders memory among them, so it must stay where it is.
    Synchronises,
    /// Prints, stops the program, or acts on the device.
    Observable,
    Control,
    /// Says something about its function, and does nothing when reached.
    Marker,
}

impl Effect {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pure => "pure",
            Self::Partial => "partial",
            Self::Reads => "reads",
            Self::Writes => "writes",
            Self::Allocates => "allocates",
            Self::Synchronises => "synchronises",
            Self::Observable => "observable",
            Self::Control => "control",
            Self::Marker => "marker",
        }
    }
}

/// Where an opcode may run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Both,
    Host,
    Device,
}

impl Side {
    pub fn name(self) -> &'static str {
        match self {
            Self::Both => "both",
            Self::Host => "host",
            Self::Device => "device",
        }
    }
}

impl Opcode {
    pub fn is_barrier(self) -> bool {
        matches!(self, Self::Barrier | Self::JointBarrier)
    }
}
