//! Facts about a function, kept in side tables. Each is stale once the function changes.

mod aliases;
mod bits;
mod cfg;
mod divergence;
mod loops;
mod origin;
mod shape;

pub use aliases::Aliases;
pub(crate) use bits::PossibleBits;
pub use cfg::Cfg;
pub(crate) use divergence::Divergence;
pub(crate) use loops::{Loop, Loops};
pub use origin::{Object, Origin, Origins};
pub use shape::{Lanes, Shape};
pub(crate) use shape::{Scope, array_stride};
