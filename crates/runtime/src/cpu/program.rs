//! A module on the CPU, and its launches.

use super::Cpu;
use super::compiler::Compiled;
use super::services::Services;
use crate::placed::Placed;
use crate::variants::Variants;
use crate::{Fault, LastWords, Launch, Output, Program, Ready};
use brilgpu_codegen::cpu::abi::Call;
use brilgpu_ir::{DataId, Module};
use std::sync::Arc;

pub(super) struct CpuProgram {
    cpu: Arc<Cpu>,
    placed: Placed,
    variants: Variants<Compiled>,
}

impl CpuProgram {
    pub fn new(cpu: Arc<Cpu>, module: Arc<Module>) -> Result<Self, Fault> {
        let placed = Placed::new(cpu.clone(), module, brilgpu_codegen::cpu::lacks)?;
        Ok(Self { cpu, placed, variants: Variants::default() })
    }

    fn run(
        &self,
        launch: &Launch,
        code: &Compiled,
        mut call: Call,
        out: Output,
    ) -> Result<(), Fault> {
        if code.last_words.is_some() {
            out.flush().map_err(Fault::Output)?;
        }
        let services = Services::new(&self.placed.module, launch, &code.interface.reports, out);
        services.offer_to(&mut call);
        let run_groups = |groups: std::ops::Range<u64>, scratch: u64| {
            // SAFETY: the words and the scratch memory are as the code's interface asks, and they
            // and the services outlive the call. The kernel's own accesses are its author's to
            // answer for, as `Ready` says.
            unsafe {
                (code.entry)(call.words.as_ptr(), scratch as *mut u8, groups.start, groups.end)
            }
        };
        LastWords::cover(&code.last_words, || {
            self.cpu.pool.run(launch.geometry.group_count(), call.scratch_bytes, run_groups)
        })?;
        services.finish()
    }
}

impl Program for CpuProgram {
    fn data_address(&self, data: DataId) -> Result<u64, Fault> {
        self.placed.data_address(data)
    }

    fn prepare<'a>(&'a self, launch: &'a Launch) -> Result<Ready<'a>, Fault> {
        let (Self { cpu, placed, variants }, module) = (self, &*self.placed.module);
        let kernel = placed.admit(launch)?;
        if launch.geometry.group_count() == 0 {
            return Ok(Box::new(|_| Ok(())));
        }
        let known = placed.known(launch, kernel, |address| cpu.heap.around(address));
        let compile = |known: &_| cpu.compiler.compile(module, launch.kernel, known);
        let code = variants.get(module, launch, known, compile)?;
        let address_of = |id| placed.data_address(id).expect("shared data is in scratch memory");
        let call = code.interface.call(kernel, &launch.geometry, launch.args, address_of);
        let fits = cpu.limits.admit_shared(call.shared_bytes);
        let fits = fits.and_then(|()| cpu.limits.admit_private(code.interface.private_bytes));
        fits.map_err(|why| placed.refusal(launch, why))?;
        Ok(Box::new(move |out| self.run(launch, &code, call, out)))
    }
}
