//! Launching.

use super::argument::Given;
use super::{Arg, Error, Program};
use brilgpu_ir::{FuncId, Geometry};
use brilgpu_passes::parameter_accesses;
use brilgpu_runtime::{Buffer, Fault, Launch, Ready};
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The shape of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid(Geometry);

fn padded<const AXES: usize>(given: [u64; AXES], rest: u64) -> [u64; 3] {
    const { assert!(1 <= AXES && AXES <= 3, "a grid has one to three axes") };
    std::array::from_fn(|axis| given.get(axis).copied().unwrap_or(rest))
}

impl Grid {
    /// That many groups of that many items, along one to three axes.
    pub fn new<const AXES: usize>(groups: [u64; AXES], items: [u64; AXES]) -> Self {
        Self(Geometry { axes: AXES as u64, ..Geometry::new(padded(groups, 1), padded(items, 1)) })
    }

    /// How many axes there are, where that is not known until run time. Those that have more than one
    /// item still count.
    #[must_use]
    pub fn axes(self, count: usize) -> Self {
        Self(Geometry {
            axes: Geometry::new(self.0.groups, self.0.items).axes.max(count.min(3) as u64),
            ..self.0
        })
    }

    /// It is added to each `global_id`.
    #[must_use]
    pub fn offset<const AXES: usize>(self, offset: [u64; AXES]) -> Self {
        Self(Geometry { offset: padded(offset, 0), ..self.0 })
    }

    /// The size of each group's dynamic shared memory.
    #[must_use]
    pub fn shared_bytes(self, bytes: u64) -> Self {
        Self(Geometry { dynamic_shared_bytes: bytes, ..self.0 })
    }
}

/// A kernel on a device. Any number of threads may launch it at once.
#[derive(Clone, Debug)]
pub struct Kernel {
    program: Program,
    id: FuncId,
    is_written: Arc<[bool]>,
}

impl Kernel {
    pub(super) fn new(program: Program, id: FuncId) -> Self {
        let params = &program.module[id].kernel().expect("it is a kernel").params;
        let accesses = parameter_accesses(&program.module, id).into_iter().zip(params);
        Self {
            is_written: accesses
                .map(|(access, param)| access.writes || !param.ty.is_pointer())
                .collect(),
            program,
            id,
        }
    }

    /// Compiles for this launch now, so that making it later does not.
    pub fn compile(&self, grid: &Grid, args: &[Arg]) -> Result<(), Error> {
        self.prepare(grid, args, |_| Ok(false)).map(drop)
    }

    /// Starts the kernel, compiling it if it has not been for such a launch. What it prints goes to
    /// standard output. A GPU's launch may still be running when this returns, unless it was given
    /// the host's memory.
    ///
    /// # Safety
    ///
    /// Only `interp` checks a kernel. On any other device it must stay inside its arrays and have no
    /// races, with itself or with other threads, or it can damage the process.
    pub unsafe fn launch(&self, grid: &Grid, args: &[Arg]) -> Result<(), Error> {
        self.prepare(grid, args, |ready| ready(&mut std::io::stdout()).map(|()| true))
    }

    /// Launches and waits, and gives the time that took, without compiling or copying.
    ///
    /// # Safety
    ///
    /// As for [`launch`](Self::launch).
    pub unsafe fn time(&self, grid: &Grid, args: &[Arg]) -> Result<Duration, Error> {
        let (device, mut time) = (&self.program.device.inner, Duration::ZERO);
        self.prepare(grid, args, |ready| {
            let start = device.sync().map(|()| Instant::now())?;
            ready(&mut std::io::stdout()).and_then(|()| device.sync())?;
            time = start.elapsed();
            Ok(true)
        })?;
        Ok(time)
    }

    /// `use_it` says whether it has run the kernel.
    fn prepare(
        &self,
        grid: &Grid,
        args: &[Arg],
        use_it: impl FnOnce(Ready) -> Result<bool, Fault>,
    ) -> Result<(), Error> {
        let (mut bits, borrowed) = (self.bind(args)?, host_ranges(args));
        let (device, kernel, geometry) = (&self.program.device, self.id, grid.0);
        let params = &self.program.module[kernel].kernel().expect("it is a kernel").params;
        let misaligned = |bits: &[u64]| {
            (0..args.len())
                .find(|&index| !bits[index].is_multiple_of(args[index].align(&params[index])))
        };
        if device.is_cpu && misaligned(&bits).is_none() {
            let launch = Launch { kernel, geometry, args: &bits, borrowed: &borrowed };
            return self
                .program
                .inner
                .prepare(&launch)
                .and_then(use_it)
                .map(drop)
                .map_err(Error::of);
        }
        let copy = |range: &Range<u64>| {
            // SAFETY: an `Arg` borrows its bytes.
            Buffer::with_contents(&device.inner, unsafe { &*host_bytes(range) })
        };
        let copies = borrowed.iter().map(copy).collect::<Result<Vec<_>, _>>().map_err(Error::of)?;
        for (index, bytes) in on_the_host(args) {
            let whole = borrowed.partition_point(|range| range.start <= bytes.start) - 1;
            bits[index] = copies[whole].address() + (bytes.start - borrowed[whole].start);
        }
        if let Some(index) = misaligned(&bits) {
            return Err(self.refusal(
                index,
                &format!("the array is not aligned to {} bytes", args[index].align(&params[index])),
            ));
        }
        let launch = Launch { kernel, geometry, args: &bits, borrowed: &[] };
        let has_run = self.program.inner.prepare(&launch).and_then(use_it).map_err(Error::of)?;
        for (index, bytes) in
            on_the_host(args).filter(|&(index, _)| has_run && self.is_written[index])
        {
            // SAFETY: `bind` has refused an array that may be written and is not writable.
            let array = unsafe { &mut *host_bytes(bytes) };
            device.inner.read(bits[index], array).map_err(Error::of)?;
        }
        Ok(())
    }

    fn bind(&self, args: &[Arg]) -> Result<Vec<u64>, Error> {
        let function = &self.program.module[self.id];
        let (name, params) = (&function.name, &function.kernel().expect("it is a kernel").params);
        let variable = |index: usize| &function.vars[function.params[index]];
        if args.len() != params.len() {
            let names: Vec<_> = (0..params.len()).map(|index| &*variable(index).name).collect();
            return Err(Error::new(format!(
                "`@{name}` takes {} arguments ({}), not {}",
                params.len(),
                names.join(", "),
                args.len()
            )));
        }
        let bind = |(index, arg): (usize, &Arg)| {
            arg.bits(&params[index], &self.program.device, self.is_written[index])
                .map_err(|why| self.refusal(index, &why))
        };
        args.iter().enumerate().map(bind).collect()
    }

    fn refusal(&self, index: usize, why: &str) -> Error {
        let function = &self.program.module[self.id];
        let brilgpu_ir::Variable { name, ty } = &function.vars[function.params[index]];
        Error::new(format!(
            "argument {} of `@{}`, for `{name}: {ty}`: {why}",
            index + 1,
            function.name
        ))
    }
}

fn on_the_host<'a>(args: &'a [Arg]) -> impl Iterator<Item = (usize, &'a Range<u64>)> {
    args.iter().enumerate().filter_map(|(index, arg)| match &arg.given {
        Given::Host { bytes, .. } => Some((index, bytes)),
        _ => None,
    })
}

fn host_bytes(range: &Range<u64>) -> *mut [u8] {
    // An empty array from C may be null.
    let start = std::ptr::with_exposed_provenance_mut(range.start.max(1) as usize);
    std::ptr::slice_from_raw_parts_mut(start, (range.end - range.start) as usize)
}

/// In order. Arrays that overlap are one, so that they still do on a device.
fn host_ranges(args: &[Arg]) -> Vec<Range<u64>> {
    let mut ranges: Vec<_> = on_the_host(args).map(|(_, bytes)| bytes.clone()).collect();
    ranges.sort_by_key(|range| (range.start, u64::MAX - range.end));
    ranges.dedup_by(|later, earlier| {
        let overlaps = later.start < earlier.end || later.start == earlier.start;
        earlier.end = if overlaps { earlier.end.max(later.end) } else { earlier.end };
        overlaps
    });
    ranges
}
