//! What compiled host code calls back for: printing, the heap, the device, and stopping.

use super::Native;
use super::arrays::{Arrays, host_address};
use super::request::{Request, no_result, position};
use crate::cpu::read_string;
use crate::{Fault, Host, Output};
use brilgpu_codegen::host::abi::Site;
use brilgpu_interp::{Device, Operands};
use brilgpu_ir::format::{self, Printf};
use brilgpu_ir::opcode::Side;
use brilgpu_ir::{FuncId, Opcode, Space, Target};
use std::time::Instant;

pub(super) struct Services<'a> {
    native: &'a Native<'a>,
    arrays: Arrays<'a>,
    out: Output<'a>,
    started: Instant,
    /// A launch may still be running.
    busy: bool,
    fault: Option<Fault>,
}

impl<'a> Services<'a> {
    pub fn new(native: &'a Native, host: &'a mut Host, out: Output<'a>) -> Self {
        let arrays = Arrays::new(native.module, host);
        Self { native, arrays, out, started: Instant::now(), busy: false, fault: None }
    }

    pub fn finish(mut self) -> Result<(), Fault> {
        self.fault.take().map_or_else(|| self.sync(), Err)?;
        self.arrays.check_for_leaks()
    }

    /// Gives the bits of the result, or 0.
    fn execute(&mut self, site: Site, request: &Request) -> Result<u64, Fault> {
        let op = request.instr.op;
        match (op.code, request.instr.target) {
            (Opcode::Alloc | Opcode::AllocDevice, _) => return self.arrays.allocate(site, request),
            (Opcode::Address, Target::Data(id)) => return self.arrays.data_address(id),
            (Opcode::Clock, _) => return Ok(self.started.elapsed().as_secs_f64().to_bits()),
            (Opcode::Free, _) => self.arrays.free(request),
            (Opcode::Copy, _) => self.arrays.copy(request),
            (Opcode::Launch, Target::Func(kernel)) => self.launch(request, kernel),
            (Opcode::Sync, _) => self.sync(),
            (Opcode::Print, _) => format::print(self.out, request.values()).map_err(Fault::Output),
            (Opcode::Printf, _) => self.printf(request),
            (code, _) if code == Opcode::TargetIs || op.info().side == Side::Host => {
                return self.arrays.device.answer(op);
            }
            _ => Err(request.failure()),
        }?;
        Ok(0)
    }

    fn printf(&mut self, request: &Request) -> Result<(), Fault> {
        let string = |index: usize, most| match request.words[index] {
            0 => Err(request.blame(index, "is null")),
            pointer => match host_address(pointer) {
                Some(address) => read_string(address, most),
                None => self.arrays.string(request, index, most),
            },
        };
        let format = Printf::parse(request.text()).map_err(Fault::new)?;
        let text = format.render(&Vec::from_iter(request.values()), string)?;
        self.out.write_all(&text).map_err(Fault::Output)
    }

    fn launch(&mut self, request: &Request, id: FuncId) -> Result<(), Fault> {
        let geometry = request.geometry()?;
        let kernel = request.module[id].kernel().expect("only a kernel can be launched");
        let mut args = Vec::with_capacity(kernel.params.len());
        for (index, param) in (request.instr.op.launch_sizes()..).zip(&kernel.params) {
            let given = request.function.type_of(request.instr.args[index]);
            args.push(match request.words[index] {
                _ if param.ty.space() == Some(Space::Shared) => request.size(index, 0)?,
                pointer if given.is_pointer() && pointer != 0 => {
                    self.arrays.buffer(request, index, param.pointee_align.unwrap_or(1))?
                }
                bits => bits,
            });
        }
        self.busy = true;
        self.arrays.device.launch(id, &geometry, &args, self.out)
    }

    fn sync(&mut self) -> Result<(), Fault> {
        if std::mem::take(&mut self.busy) { self.arrays.device.sync() } else { Ok(()) }
    }

    fn stop(&mut self, site: Site, mut fault: Fault) {
        if let Fault::Program(diagnostic) = &mut fault {
            let (function, instr) = site.source(&self.native.emulated);
            let at = position(function, instr);
            let place = at.as_ref().map_or(String::new(), |at| format!("{at} in "));
            let place = format!("{place}`@{}`", function.name);
            match (&diagnostic.position, &at) {
                // It comes from a kernel, and already has a better place.
                (Some(_), _) => diagnostic.notes.push(format!("launched from {place}")),
                (None, None) => diagnostic.notes.push(format!("in {place}")),
                (None, Some(_)) => diagnostic.position = at,
            }
        }
        self.fault = Some(fault);
    }
}

/// # Safety
/// `context` is a live [`Services`] that nothing else is using, and the rest are as its code gives.
pub(super) unsafe extern "C" fn serve(context: u64, site: u64, words: *mut u64) -> u64 {
    // SAFETY: the caller promises it.
    let services = unsafe { &mut *(context as *mut Services) };
    let (module, site) = (&*services.native.emulated, services.native.sites[site as usize]);
    let outcome = match site.source(module) {
        (function, None) => Err(no_result(function)),
        (function, Some(instr)) => {
            // SAFETY: compiled code has room for a word more than the operands.
            let words = unsafe { std::slice::from_raw_parts_mut(words, instr.args.len() + 1) };
            let result = services.execute(site, &Request { module, function, instr, words });
            result.map(|bits| words[0] = bits)
        }
    };
    outcome.map_err(|fault| services.stop(site, fault)).is_err().into()
}
