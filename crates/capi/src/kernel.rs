use crate::boundary::{Error, Outcome, give, given, guard, list, release, text};
use crate::device::{Buffer, Device};
use crate::module::Module;
use std::ffi::{c_char, c_void};

/// A module on a device. Its kernels share its data.
pub struct Program(brilgpu::Program);

pub struct Kernel(brilgpu::Kernel);

/// The sizes past `axes` are not read.
#[repr(C)]
pub struct Grid {
    pub axes: u32,
    pub groups: [u64; 3],
    pub items: [u64; 3],
    pub offset: [u64; 3],
    pub shared_bytes: u64,
}

/// `integer` or `real` takes the parameter's type. For a `ptr.shared` it counts elements.
pub const BRILGPU_INTEGER: u32 = 0;
pub const BRILGPU_REAL: u32 = 1;
/// `pointer` is a `BrilgpuBuffer`, or null.
pub const BRILGPU_BUFFER: u32 = 2;
/// `pointer` is that many `bytes` of the host's, which are copied unless the device is "cpu".
pub const BRILGPU_ARRAY: u32 = 3;
pub const BRILGPU_CONST_ARRAY: u32 = 4;

#[repr(C)]
pub struct Arg {
    pub kind: u32,
    pub integer: i64,
    pub real: f64,
    pub pointer: *const c_void,
    pub bytes: usize,
}

impl Grid {
    fn checked(&self) -> Outcome<brilgpu::Grid> {
        if !(1..=3).contains(&self.axes) {
            return Err("a grid has one to three axes".into());
        }
        let used = |sizes: [u64; 3], rest| {
            std::array::from_fn::<_, 3, _>(|axis| {
                if axis < self.axes as usize { sizes[axis] } else { rest }
            })
        };
        let grid = brilgpu::Grid::new(used(self.groups, 1), used(self.items, 1))
            .offset(used(self.offset, 0));
        Ok(grid.axes(self.axes as usize).shared_bytes(self.shared_bytes))
    }
}

impl Arg {
    unsafe fn checked(&self) -> Outcome<brilgpu::Arg<'_>> {
        // SAFETY: by the header's rules, the pointer is what its kind says.
        unsafe {
            Ok(match self.kind {
                BRILGPU_INTEGER => self.integer.into(),
                BRILGPU_REAL => self.real.into(),
                BRILGPU_BUFFER => {
                    self.pointer.cast::<Buffer>().as_ref().map_or(brilgpu::Arg::null(), |buffer| {
                        brilgpu::Arg::from(&buffer.0).holding(None)
                    })
                }
                BRILGPU_ARRAY | BRILGPU_CONST_ARRAY
                    if self.bytes == 0 || !self.pointer.is_null() =>
                {
                    brilgpu::Arg::host(self.pointer.cast(), self.bytes, self.kind == BRILGPU_ARRAY)
                }
                _ => return Err("an argument has no such kind, or is a null array".into()),
            })
        }
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn brilgpu_program_load(
    device: Option<&Device>,
    module: Option<&Module>,
    out: Option<&mut *mut Program>,
) -> Option<Box<Error>> {
    give(out, || Ok(Program(given(device)?.0.load(&given(module)?.0)?)))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn brilgpu_program_kernel(
    program: Option<&Program>,
    name: *const c_char,
    out: Option<&mut *mut Kernel>,
) -> Option<Box<Error>> {
    // SAFETY: by the header's rules.
    give(out, || Ok(Kernel(given(program)?.0.kernel(unsafe { text(name)? })?)))
}

#[unsafe(no_mangle)]
pub extern "C" fn brilgpu_program_free(program: Option<Box<Program>>) {
    release(program);
}

/// Starts the kernel. Unless `seconds` is null, it also waits, and gives the time that the kernel took.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn brilgpu_kernel_launch(
    kernel: Option<&Kernel>,
    grid: Option<&Grid>,
    args: *const Arg,
    count: usize,
    seconds: Option<&mut f64>,
) -> Option<Box<Error>> {
    guard(|| {
        let (kernel, grid) = (&given(kernel)?.0, given(grid)?.checked()?);
        // SAFETY: by the header's rules, which cover the kernel too.
        unsafe {
            let args =
                list(args, count)?.iter().map(|arg| arg.checked()).collect::<Outcome<Vec<_>>>()?;
            match seconds {
                Some(seconds) => *seconds = kernel.time(&grid, &args)?.as_secs_f64(),
                None => kernel.launch(&grid, &args)?,
            }
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn brilgpu_kernel_free(kernel: Option<Box<Kernel>>) {
    release(kernel);
}
