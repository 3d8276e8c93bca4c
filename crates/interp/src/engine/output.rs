//! `print`, `printf` and `assert`.

use super::{Execution, Side};
use crate::memory::{Extent, Intent};
use crate::{Fault, Operands};
use brilgpu_ir::format::{self, Printf};
use brilgpu_ir::{FaultKind, Type};

impl<'a> Execution<'_, 'a> {
    fn printed_values(&self) -> Result<Vec<(Type, u64)>, Fault> {
        let operands = (0..self.instr.args.len()).map(|index| self.known(index));
        operands.map(|operand| operand.map(|known| (known.ty, known.value.bits))).collect()
    }

    /// The format or message that the instruction names, if it names one.
    fn text(&self) -> &'a [u8] {
        self.engine.module.text(self.instr.target)
    }

    pub(super) fn print(&mut self) -> Result<(), Fault> {
        let values = self.printed_values()?;
        self.engine.memory.changes += 1;
        format::print(self.engine.out, values).map_err(Fault::Output)
    }

    pub(super) fn printf(&mut self, side: &mut impl Side) -> Result<(), Fault> {
        let format = Printf::parse(self.text()).map_err(Fault::new)?;
        let text =
            format.render(&self.printed_values()?, |index, most| side.string(self, index, most))?;
        self.engine.memory.changes += 1;
        self.engine.out.write_all(&text).map_err(Fault::Output)
    }

    /// The bytes that an operand points to, up to the first zero, and at most `most`.
    pub fn string(&self, index: usize, most: usize) -> Result<Vec<u8>, Fault> {
        let place = self.reach(index, Extent::bytes(1), Intent::Read)?;
        let contents = self.engine.memory.contents(place);
        for offset in place.offset..=contents.len() {
            if offset - place.offset == most as u64 {
                return Ok(contents.bytes(place.offset, most as u64).to_vec());
            }
            if offset == contents.len() {
                break;
            }
            let byte = contents.load(offset, 1);
            if !byte.is_known() {
                return Err(self
                    .blame(index, "points to a string with an unwritten byte")
                    .of_kind(FaultKind::Unwritten));
            }
            if byte.bits == 0 {
                return Ok(contents.bytes(place.offset, offset - place.offset).to_vec());
            }
        }
        Err(self.blame(index, "points to a string with no zero before the end of its array"))
    }

    pub(super) fn assert(&self) -> Result<(), Fault> {
        if self.known(0)?.value.bits != 0 {
            return Ok(());
        }
        Err(self.stopped())
    }

    pub(super) fn stopped(&self) -> Fault {
        Fault::new(format::stop_message(self.instr.op.code, self.text()))
            .of_kind(FaultKind::Assertion)
    }
}
