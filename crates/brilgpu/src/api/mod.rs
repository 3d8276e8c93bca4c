//! The public API. No type of an internal crate shows in it.

mod argument;
mod buffer;
mod device;
mod error;
mod fit;
mod grid;
mod kernel;
mod module;
mod source;

pub use argument::Arg;
pub use buffer::{Buffer, Element, ElementType};
pub use device::{Device, Limits, Program};
pub use error::{Diagnostic, Error};
pub use grid::Grid;
pub use kernel::Kernel;
pub use module::{Built, Module};
pub use source::{Format, Source};
