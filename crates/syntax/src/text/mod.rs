//! Bril's text form: the union of the grammars of `bril2json` and `bril-rs`.

mod read;
mod rename;
mod token;
mod write;

pub(crate) use read::read;
pub(crate) use write::write;
