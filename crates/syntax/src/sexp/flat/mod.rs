//! The flat layer: Bril, one instruction to a form. Any program prints into it and reads back.
//!
//! ```lisp
//! (flat twice ((n int)) -> int
//!   (def sum int (add n n))
//!   (ret sum))
//! ```
//!
//! An instruction's operands are all atoms. A list among them is therefore what marks `def`,
//! `the` and `pos`, and no opcode has to be reserved.

mod read;
mod write;

pub(super) use read::{function, import, imported, is_data, structure, without_position};
pub(crate) use write::write;
