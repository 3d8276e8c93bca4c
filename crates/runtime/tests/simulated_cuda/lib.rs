//! Stands in for NVIDIA's driver, so that the `cuda` device runs without a card. It has the
//! functions that the runtime calls, and does at once what a driver would queue.
//!
//! `tools/simulated-cuda.sh` builds it. The mock in `brilgpu`'s tests checks the calls themselves.

// Each function's contract is NVIDIA's.
#![allow(clippy::missing_safety_doc)]

mod card;

use brilgpu_ir::Geometry;
use brilgpu_runtime::Fault;
use card::{CARDS, Card, Kernel};
use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::slice;

type Status = c_int;
type Stream = *const c_void;

const SUCCESS: Status = 0;
const INVALID_VALUE: Status = 1;
const INVALID_PTX: Status = 218;
const NOT_FOUND: Status = 500;
const LAUNCH_FAILED: Status = 719;

const VERSION: c_int = 13000;
const SHARED_BYTES: c_int = 227 << 10;

thread_local! {
    static CURRENT: Cell<Option<&'static Card>> = const { Cell::new(None) };
}

fn current() -> &'static Card {
    CURRENT.get().expect("a context is current")
}

/// A status has no room for the cause, so that goes to standard error.
fn status(outcome: Result<(), Fault>, failure: Status) -> Status {
    outcome.inspect_err(|fault| eprintln!("{fault}")).map_or(failure, |()| SUCCESS)
}

fn answer<T>(place: &mut T, value: T) -> Status {
    *place = value;
    SUCCESS
}

macro_rules! export {
    ($(fn $name:ident($($param:tt)*) $body:block)*) => {
        $(#[unsafe(no_mangle)] pub unsafe extern "C" fn $name($($param)*) -> Status $body)*
    };
}

export! {
    fn cuInit(_: c_uint) { SUCCESS }
    fn cuGetErrorName(_: Status, _: *mut *const c_char) { INVALID_VALUE }
    fn cuDriverGetVersion(version: &mut c_int) { answer(version, VERSION) }
    fn cuDeviceGetCount(count: &mut c_int) { answer(count, CARDS.len() as c_int) }
    fn cuDeviceGet(device: &mut c_int, index: c_int) { answer(device, index) }

    fn cuDeviceGetName(name: *mut c_char, bytes: c_int, device: c_int) {
        let text = format!("simulated on {}\0", CARDS[device as usize].device.name());
        // SAFETY: the name has room for that many bytes.
        unsafe { name.copy_from(text.as_ptr().cast(), text.len().min(bytes as usize)) };
        SUCCESS
    }

    fn cuDeviceGetAttribute(value: &mut c_int, which: c_int, device: c_int) {
        let capability = CARDS[device as usize].capability;
        answer(value, match which {
            1..=3 => 1024,   // items in a group, and along x and y
            4 => 64,         // along z
            5 => c_int::MAX, // groups along x
            6 | 7 => 65535,  // along y and z
            16 => 2,         // multiprocessors
            75 => capability / 10,
            76 => capability % 10,
            97 => SHARED_BYTES,
            _ => return INVALID_VALUE,
        })
    }

    fn cuDevicePrimaryCtxRetain(context: &mut Option<&'static Card>, device: c_int) {
        answer(context, Some(&CARDS[device as usize]))
    }

    fn cuCtxPushCurrent_v2(context: &'static Card) {
        CURRENT.set(Some(context));
        SUCCESS
    }

    fn cuCtxPopCurrent_v2(context: &mut Option<&'static Card>) { answer(context, CURRENT.take()) }
    fn cuDevicePrimaryCtxRelease_v2(_: c_int) { SUCCESS }
    fn cuStreamCreate(_: *mut Stream, _: c_uint) { SUCCESS }
    fn cuStreamSynchronize(_: Stream) { SUCCESS }
    fn cuCtxSynchronize() { SUCCESS }
    fn cuStreamDestroy_v2(_: Stream) { SUCCESS }

    fn cuMemAlloc_v2(address: &mut u64, bytes: usize) {
        status(current().device.allocate(bytes as u64).map(|at| *address = at), INVALID_VALUE)
    }

    fn cuMemFree_v2(address: u64) { status(current().device.free(address), INVALID_VALUE) }

    fn cuMemcpyHtoDAsync_v2(to: u64, from: *const u8, bytes: usize, _: Stream) {
        // SAFETY: the caller has that many bytes there.
        let from = unsafe { slice::from_raw_parts(from, bytes) };
        status(current().device.write(to, from, None), INVALID_VALUE)
    }

    fn cuMemcpyDtoHAsync_v2(to: *mut u8, from: u64, bytes: usize, _: Stream) {
        // SAFETY: the caller has that many bytes there.
        let to = unsafe { slice::from_raw_parts_mut(to, bytes) };
        status(current().device.read(from, to).map(drop), INVALID_VALUE)
    }

    fn cuMemcpyDtoDAsync_v2(to: u64, from: u64, bytes: usize, _: Stream) {
        status(current().device.copy(to, from, bytes as u64), INVALID_VALUE)
    }

    fn cuModuleLoadDataEx(
        module: &mut *mut Kernel, ptx: *const c_char, _: c_uint, _: *mut c_int, _: *mut *mut c_void
    ) {
        // SAFETY: PTX is passed as a C string.
        match current().load(&unsafe { CStr::from_ptr(ptx) }.to_string_lossy()) {
            Ok(kernel) => answer(module, Box::into_raw(Box::new(kernel))),
            Err(errors) => {
                errors.iter().for_each(|error| eprintln!("{error}"));
                INVALID_PTX
            }
        }
    }

    fn cuModuleUnload(module: Box<Kernel>) {
        drop(module);
        SUCCESS
    }

    fn cuModuleGetFunction(function: &mut *const Kernel, module: &Kernel, name: *const c_char) {
        // SAFETY: the name is a C string.
        let name = unsafe { CStr::from_ptr(name) }.to_bytes();
        if name == module.name().as_bytes() { answer(function, module) } else { NOT_FOUND }
    }

    // No shared memory has to be asked for.
    fn cuFuncGetAttribute(value: &mut c_int, _: c_int, _: &Kernel) { answer(value, SHARED_BYTES) }
    fn cuFuncSetAttribute(_: &Kernel, _: c_int, _: c_int) { INVALID_VALUE }

    fn cuLaunchKernel(
        kernel: &Kernel, gx: c_uint, gy: c_uint, gz: c_uint, ix: c_uint, iy: c_uint, iz: c_uint,
        shared_bytes: c_uint, _: Stream, params: *const *const u8, _: *mut *mut c_void
    ) {
        let read = |(index, size)| {
            let mut bytes = [0; 8];
            // SAFETY: there is a pointer to each parameter's value.
            bytes[..size].copy_from_slice(unsafe { slice::from_raw_parts(*params.add(index), size) });
            u64::from_le_bytes(bytes)
        };
        let args: Vec<u64> = kernel.param_sizes().enumerate().map(read).collect();
        let geometry = Geometry {
            dynamic_shared_bytes: shared_bytes.into(),
            ..Geometry::new([gx, gy, gz].map(u64::from), [ix, iy, iz].map(u64::from))
        };
        status(kernel.launch(geometry, &args), LAUNCH_FAILED)
    }
}
