//! The sizes and alignments that foreign code asks for.

use crate::{Refusable, unsupported};
use brilgpu_ir::{Op, Opcode, Type};

const MAX_SIZE: u64 = 1 << 30;

/// An opcode that states its alignment, if that is not the element's own.
pub(crate) fn aligned(code: Opcode, element: Type, align: u64) -> Op {
    let align = (align != element.size()).then(|| align.min(Op::MAX_ALIGN.into()) as u16);
    Op { align, ..code.into() }
}

/// Checks an array that we are to provide.
pub(crate) fn check_storage(size: u64, align: u64) -> Refusable<()> {
    if size > MAX_SIZE {
        return Err(unsupported(format!("a variable of {size} bytes")));
    }
    if align > Op::MAX_ALIGN.into() {
        return Err(unsupported(format!("an alignment of {align} bytes")));
    }
    Ok(())
}
