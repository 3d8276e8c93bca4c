//! What host code asks of a device.

use crate::Fault;
use brilgpu_ir::opcode::Variant;
use brilgpu_ir::{DataId, FaultKind, FuncId, Geometry, Limits, Op, Opcode, Vendor};
use std::io::Write;

/// A device that holds the module being run. Requests take effect in the order they are made.
///
/// The host has already checked that every range lies within one live allocation or one of the
/// module's data. A program that uses no device calls none of these methods.
pub trait Device {
    fn vendor(&mut self) -> Result<Vendor, Fault>;

    fn limits(&mut self) -> Result<Limits, Fault>;

    /// The address of that many new bytes. Like every device address, it is from 1 up to 2^61.
    fn allocate(&mut self, bytes: u64) -> Result<u64, Fault>;

    fn free(&mut self, address: u64) -> Result<(), Fault>;

    /// If some of the bytes are unwritten, `written` has a flag for each. A device that does not
    /// track this ignores it.
    fn write(&mut self, address: u64, bytes: &[u8], written: Option<&[bool]>) -> Result<(), Fault>;

    /// Gives a flag for each byte if the device knows that some are unwritten, else `None`.
    fn read(&mut self, address: u64, bytes: &mut [u8]) -> Result<Option<Vec<bool>>, Fault>;

    /// Copies within the device. The ranges may overlap.
    fn copy(&mut self, to: u64, from: u64, bytes: u64) -> Result<(), Fault>;

    /// Where the module's data lies. It is never asked of shared or library data.
    fn data_address(&mut self, data: DataId) -> Result<u64, Fault>;

    /// `args` has the bits of each parameter, or the element count for a `ptr.shared`. A pointer
    /// is null, or within an allocation or at its end. The geometry has not been admitted, and
    /// may have no groups.
    fn launch(
        &mut self,
        kernel: FuncId,
        geometry: &Geometry,
        args: &[u64],
        out: &mut (dyn Write + Send),
    ) -> Result<(), Fault>;

    /// Waits for every launch.
    fn sync(&mut self) -> Result<(), Fault>;

    /// The bytes up to the first zero, and at most `most`, of an array that has `room` more.
    fn string(&mut self, address: u64, room: u64, most: usize) -> Result<Vec<u8>, Fault> {
        const PIECE: u64 = 256;
        let (mut text, end) = (Vec::new(), room.min(most as u64));
        for start in (0..end).step_by(PIECE as usize) {
            let mut piece = vec![0; PIECE.min(end - start) as usize];
            let written = self.read(address + start, &mut piece)?;
            for (index, &byte) in piece.iter().enumerate() {
                if written.as_ref().is_some_and(|written| !written[index]) {
                    let fault = Fault::new("a string on the device has an unwritten byte");
                    return Err(fault.of_kind(FaultKind::Unwritten));
                } else if byte == 0 {
                    return Ok(text);
                }
                text.push(byte);
            }
        }
        let unended =
            || Fault::new("a string on the device has no zero before the end of its array");
        (text.len() == most).then_some(text).ok_or_else(unended)
    }

    /// The bits of `target.is`, or of a `device.` opcode.
    fn answer(&mut self, op: Op) -> Result<u64, Fault> {
        Ok(match op.code {
            Opcode::TargetIs => (op.variant == Variant::Vendor(self.vendor()?)).into(),
            Opcode::DeviceMaxGroupSize => self.limits()?.max_group_size,
            Opcode::DeviceMaxSharedBytes => self.limits()?.max_shared_bytes,
            Opcode::DeviceMaxPrivateBytes => self.limits()?.max_private_bytes,
            Opcode::DeviceComputeUnits => self.limits()?.compute_units,
            Opcode::DeviceSubgroupSize => self.limits()?.subgroup_size,
            _ => return Err(Fault::new(format!("`{op}` can run only in a kernel"))),
        })
    }
}
