//! Bril's JSON form, the canonical one.

mod read;
mod write;

pub(crate) use read::read;
pub(crate) use write::write;

use serde::{Deserialize, Serialize};

/// The value of `pos` and of `pos_end`.
#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(expecting = "a position, with `row` and `col`")]
struct Point {
    col: u32,
    row: u32,
}
