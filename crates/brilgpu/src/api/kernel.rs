//! Launching.

use super::argument::{Given, Owner};
use super::fit::Parameter;
use super::{Arg, Error, Grid, Program};
use brilgpu_ir::FuncId;
use brilgpu_ir::format::count;
use brilgpu_passes::parameter_accesses;
use brilgpu_runtime::{Buffer, Fault, Launch, Output, Ready, timed};
use std::io::Write;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

/// A kernel on a device. Any number of threads may launch it at once.
#[derive(Clone, Debug)]
pub struct Kernel {
    program: Program,
    id: FuncId,
    params: Arc<[Parameter]>,
}

impl Kernel {
    pub(super) fn new(program: Program, id: FuncId) -> Self {
        let declared = &program.module[id].kernel().expect("it is a kernel").params;
        let accesses = parameter_accesses(&program.module, id).into_iter().zip(declared);
        let params = accesses.map(|(access, param)| Parameter::new(param, access.writes)).collect();
        Self { program, id, params }
    }

    /// Compiles for this launch now. A kernel may still be compiled again, once its launches have
    /// shown an integer argument to be constant.
    pub fn compile(&self, grid: &Grid, args: &[Arg]) -> Result<(), Error> {
        self.prepare(grid, args, |_, _| Ok(false))
    }

    /// Starts the kernel, compiling it if it has not been for such a launch. What it prints goes to
    /// standard output. A GPU's launch may still be running when this returns, unless it was given
    /// memory that is not a [`Buffer`](super::Buffer)'s.
    ///
    /// # Safety
    ///
    /// Only `interp` checks a kernel. On any other device it must stay inside its arrays and have no
    /// races, with itself or with other threads, or it can damage the process.
    pub unsafe fn launch(&self, grid: &Grid, args: &[Arg]) -> Result<(), Error> {
        self.prepare(grid, args, |ready, out| ready(out).map(|()| true))
    }

    /// Launches and waits, and gives the time that took, without compiling or copying.
    ///
    /// # Safety
    ///
    /// As for [`launch`](Self::launch).
    pub unsafe fn time(&self, grid: &Grid, args: &[Arg]) -> Result<Duration, Error> {
        let mut time = Duration::ZERO;
        self.prepare(grid, args, |ready, out| {
            time = timed(ready, &*self.program.device.inner, out)?;
            Ok(true)
        })?;
        Ok(time)
    }

    /// `use_it` says whether it has run the kernel.
    fn prepare(
        &self,
        grid: &Grid,
        args: &[Arg],
        use_it: impl FnOnce(Ready, Output) -> Result<bool, Fault>,
    ) -> Result<(), Error> {
        let (mut bits, on_host) = (self.bind(args)?, whole_ranges(args, Owner::Host));
        let device = &self.program.device;
        let launch = |args: &[u64], borrowed: &[Range<u64>]| {
            let launch = Launch { kernel: self.id, geometry: grid.0, args, borrowed };
            let mut out = std::io::stdout();
            let outcome = self.program.inner.prepare(&launch).and_then(|it| use_it(it, &mut out));
            // Nothing else would, in a process that is not Rust's.
            out.flush().map_err(Fault::Output).and(outcome).map_err(Error::of)
        };
        if device.is_cpu && self.misaligned(args, &bits).is_none() {
            return launch(&bits, &on_host).map(drop);
        }
        let copy = |range: &Range<u64>| {
            // SAFETY: an `Arg` borrows its bytes.
            Buffer::with_contents(&device.inner, unsafe { &*host_bytes(range) })
        };
        let copies = on_host.iter().map(copy).collect::<Result<Vec<_>, _>>().map_err(Error::of)?;
        for (index, bytes) in owned_by(args, Owner::Host) {
            let whole = on_host.partition_point(|range| range.start <= bytes.start) - 1;
            bits[index] = copies[whole].address() + (bytes.start - on_host[whole].start);
        }
        if let Some((index, align)) = self.misaligned(args, &bits) {
            return Err(self.refusal(index, &format!("the array is not aligned to {align} bytes")));
        }
        let has_run = launch(&bits, &whole_ranges(args, Owner::OtherLibrary))?;
        for (index, bytes) in owned_by(args, Owner::Host) {
            if has_run && self.params[index].is_written {
                // SAFETY: `bind` has refused an array that may be written and is not writable.
                let array = unsafe { &mut *host_bytes(bytes) };
                device.inner.read(bits[index], array).map_err(Error::of)?;
            }
        }
        Ok(())
    }

    fn bind(&self, args: &[Arg]) -> Result<Vec<u64>, Error> {
        if args.len() != self.params.len() {
            let function = &self.program.module[self.id];
            let names = Vec::from_iter(function.params.iter().map(|&it| &*function.vars[it].name));
            let (name, wanted) = (&function.name, count(names.len(), "argument"));
            let (names, given) = (names.join(", "), args.len());
            return Err(Error::new(format!("`@{name}` takes {wanted} ({names}), not {given}")));
        }
        let bind = |(index, arg): (usize, &Arg)| {
            self.params[index]
                .bits(arg, &self.program.device)
                .map_err(|why| self.refusal(index, &why))
        };
        args.iter().enumerate().map(bind).collect()
    }

    /// The first such argument, and the alignment that it needs.
    fn misaligned(&self, args: &[Arg], bits: &[u64]) -> Option<(usize, u64)> {
        let needed = self.params.iter().zip(args).map(|(param, arg)| param.align(arg));
        needed.enumerate().find(|&(index, align)| !bits[index].is_multiple_of(align))
    }

    fn refusal(&self, index: usize, why: &str) -> Error {
        let function = &self.program.module[self.id];
        let (kernel, name) = (&function.name, &function.vars[function.params[index]].name);
        let (number, ty) = (index + 1, self.params[index].type_name());
        Error::new(format!("argument {number} of `@{kernel}`, for `{name}: {ty}`: {why}"))
    }
}

fn owned_by<'a>(args: &'a [Arg], whom: Owner) -> impl Iterator<Item = (usize, &'a Range<u64>)> {
    args.iter().enumerate().filter_map(move |(index, arg)| match &arg.given {
        Given::Borrowed { owner, bytes, .. } if *owner == whom => Some((index, bytes)),
        _ => None,
    })
}

fn host_bytes(range: &Range<u64>) -> *mut [u8] {
    // An empty array from C may be null.
    let start = std::ptr::with_exposed_provenance_mut(range.start.max(1) as usize);
    std::ptr::slice_from_raw_parts_mut(start, (range.end - range.start) as usize)
}

/// In order. Arrays that overlap are one, so that they still do on a device.
fn whole_ranges(args: &[Arg], owner: Owner) -> Vec<Range<u64>> {
    let mut ranges: Vec<_> = owned_by(args, owner).map(|(_, bytes)| bytes.clone()).collect();
    ranges.sort_by_key(|range| (range.start, u64::MAX - range.end));
    ranges.dedup_by(|later, earlier| {
        let overlaps = later.start < earlier.end || later.start == earlier.start;
        earlier.end = if overlaps { earlier.end.max(later.end) } else { earlier.end };
        overlaps
    });
    ranges
}
