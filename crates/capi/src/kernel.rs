//! Programs, kernels and launches.

use crate::boundary::{Error, Outcome, give, given, guard, list, release, text};
use crate::device::{Buffer, Device};
use crate::module::Module;
use brilgpu::ElementType;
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

/// `integer` or `real` takes the parameter's type, if it fits. For a `ptr.shared` it counts elements.
pub const BRILGPU_INTEGER: u32 = 1;
/// `integer` holds the bits of a `uint64_t`.
pub const BRILGPU_UNSIGNED: u32 = 2;
pub const BRILGPU_REAL: u32 = 3;
/// `pointer` is a `BrilgpuBuffer`, or null.
pub const BRILGPU_BUFFER: u32 = 4;
/// `pointer` is that many `bytes` of the host's. Unless the device is "cpu", all are copied to it and back.
pub const BRILGPU_ARRAY: u32 = 5;
pub const BRILGPU_CONST_ARRAY: u32 = 6;
/// `pointer` is that many `bytes` that another library has allocated on the same "cuda" or "hip" device.
/// The launch waits for all that the process has asked of that device, and then for the kernel.
pub const BRILGPU_DEVICE_ARRAY: u32 = 7;

pub const BRILGPU_BOOL: u32 = 1;
pub const BRILGPU_I8: u32 = 2;
pub const BRILGPU_I16: u32 = 3;
pub const BRILGPU_I32: u32 = 4;
pub const BRILGPU_I64: u32 = 5;
pub const BRILGPU_F16: u32 = 6;
pub const BRILGPU_BF16: u32 = 7;
pub const BRILGPU_F32: u32 = 8;
pub const BRILGPU_F64: u32 = 9;

/// What its kind does not use must be zero.
#[repr(C)]
pub struct Arg {
    pub kind: u32,
    /// Unless it is 0, what the memory holds, which is then checked, or how wide a `real` is, which a
    /// parameter of PTX may need to be told.
    pub element: u32,
    pub integer: i64,
    pub real: f64,
    pub pointer: *const c_void,
    pub bytes: usize,
}

impl Grid {
    fn checked(&self) -> Outcome<brilgpu::Grid> {
        let [groups, items, offset] = [&self.groups, &self.items, &self.offset]
            .map(|sizes| sizes.get(..self.axes as usize).unwrap_or_default());
        Ok(brilgpu::Grid::from_slices(groups, items, offset)?.shared_bytes(self.shared_bytes))
    }
}

impl Arg {
    unsafe fn checked(&self) -> Outcome<brilgpu::Arg<'_>> {
        let &Self { kind, integer, real, pointer, bytes, .. } = self;
        // SAFETY: by the header's rules, the pointer is what its kind says.
        let arg = unsafe {
            match kind {
                BRILGPU_INTEGER => integer.into(),
                BRILGPU_UNSIGNED => integer.cast_unsigned().into(),
                BRILGPU_REAL => real.into(),
                BRILGPU_BUFFER => pointer
                    .cast::<Buffer>()
                    .as_ref()
                    .map_or(brilgpu::Arg::null(), |buffer| (&buffer.0).into()),
                _ if bytes > 0 && pointer.is_null() => return Err("an array is null".into()),
                BRILGPU_ARRAY => brilgpu::Arg::host(pointer.cast(), bytes, true),
                BRILGPU_CONST_ARRAY => brilgpu::Arg::host(pointer.cast(), bytes, false),
                BRILGPU_DEVICE_ARRAY => brilgpu::Arg::device(pointer as u64, bytes, true),
                _ => return Err("an argument's `kind` is not set, or is unknown".into()),
            }
        };
        Ok(arg.holding(self.element()?))
    }

    fn element(&self) -> Outcome<Option<ElementType>> {
        Ok(Some(match self.element {
            0 => return Ok(None),
            BRILGPU_BOOL => ElementType::Bool,
            BRILGPU_I8 => ElementType::I8,
            BRILGPU_I16 => ElementType::I16,
            BRILGPU_I32 => ElementType::I32,
            BRILGPU_I64 => ElementType::I64,
            BRILGPU_F16 => ElementType::F16,
            BRILGPU_BF16 => ElementType::Bf16,
            BRILGPU_F32 => ElementType::F32,
            BRILGPU_F64 => ElementType::F64,
            _ => return Err("an argument's `element` is unknown".into()),
        }))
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

/// The module's global or constant data of that name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn brilgpu_program_data(
    program: Option<&Program>,
    name: *const c_char,
    out: Option<&mut *mut Buffer>,
) -> Option<Box<Error>> {
    // SAFETY: by the header's rules.
    give(out, || Ok(Buffer(given(program)?.0.data(unsafe { text(name)? })?)))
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
