//! The public API. No type of an internal crate shows in it.

mod argument;
mod buffer;
mod device;
mod error;
mod kernel;
mod module;

pub use argument::Arg;
pub use buffer::{Buffer, Element, ElementType};
pub use device::{Device, Limits, Program};
pub use error::{Diagnostic, Error};
pub use kernel::{Grid, Kernel};
pub use module::{Built, Format, Module, Source};
