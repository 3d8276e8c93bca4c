//! Devices and their memory.

use crate::boundary::{Bytes, Error, give, given, guard, list, release, text, texts};
use crate::module::Module;
use brilgpu::serde_json::{Value, json};
use std::ffi::{c_char, c_void};
use std::ptr::NonNull;

pub struct Device(pub(crate) brilgpu::Device);

/// Bytes on a device.
pub struct Buffer(pub(crate) brilgpu::Buffer<u8>);

fn describe(device: &brilgpu::Device) -> Value {
    let limits = device.limits();
    json!({
        "name": device.name(), "description": device.description(), "compute_units": limits.compute_units,
        "max_group_size": limits.max_group_size, "max_shared_bytes": limits.max_shared_bytes,
        "max_private_bytes": limits.max_private_bytes, "subgroup_size": limits.subgroup_size,
    })
}

/// A JSON list of the devices, each as `brilgpu_device_info` gives it.
#[unsafe(no_mangle)]
pub extern "C" fn brilgpu_device_list(out: Option<&mut *mut Bytes>) -> Option<Box<Error>> {
    give(out, || {
        Ok(Bytes::new(brilgpu::Device::all().iter().map(describe).collect::<Value>().to_string()))
    })
}

/// A JSON object of its `name`, `description` and limits.
#[unsafe(no_mangle)]
pub extern "C" fn brilgpu_device_info(
    device: Option<&Device>,
    out: Option<&mut *mut Bytes>,
) -> Option<Box<Error>> {
    give(out, || Ok(Bytes::new(describe(&given(device)?.0).to_string())))
}

/// The name is as `--device` takes it. Null is `BRILGPU_DEVICE`, else the first GPU, else "cpu".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn brilgpu_device_open(
    name: *const c_char,
    out: Option<&mut *mut Device>,
) -> Option<Box<Error>> {
    give(out, || {
        // SAFETY: by the header's rules.
        let name = (!name.is_null()).then(|| unsafe { text(name) }).transpose()?;
        Ok(Device(name.map_or_else(brilgpu::Device::best, brilgpu::Device::open)?))
    })
}

/// Runs the module's `@main` with fresh data and a list of arguments, and gives what it printed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn brilgpu_device_run(
    device: Option<&Device>,
    module: Option<&Module>,
    args: *const *const c_char,
    out: Option<&mut *mut Bytes>,
) -> Option<Box<Error>> {
    give(out, || {
        let mut printed = Vec::new();
        // SAFETY: by the header's rules, which cover the kernels too.
        match unsafe { given(device)?.0.run(&given(module)?.0, &texts(args)?, &mut printed) } {
            Ok(()) => Ok(Bytes::new(printed)),
            Err(error) => Err(Error::from(error).after(Bytes::new(printed))),
        }
    })
}

/// Waits for every launch.
#[unsafe(no_mangle)]
pub extern "C" fn brilgpu_device_sync(device: Option<&Device>) -> Option<Box<Error>> {
    guard(|| Ok(given(device)?.0.sync()?))
}

#[unsafe(no_mangle)]
pub extern "C" fn brilgpu_device_free(device: Option<Box<Device>>) {
    release(device);
}

/// Its bytes are unwritten.
#[unsafe(no_mangle)]
pub extern "C" fn brilgpu_buffer_new(
    device: Option<&Device>,
    bytes: usize,
    out: Option<&mut *mut Buffer>,
) -> Option<Box<Error>> {
    give(out, || Ok(Buffer(brilgpu::Buffer::new(&given(device)?.0, bytes)?)))
}

#[unsafe(no_mangle)]
pub extern "C" fn brilgpu_buffer_size(buffer: Option<&Buffer>) -> usize {
    buffer.map_or(0, |buffer| buffer.0.len())
}

/// Where kernels see it. On "cpu", so does the host.
#[unsafe(no_mangle)]
pub extern "C" fn brilgpu_buffer_address(buffer: Option<&Buffer>) -> u64 {
    buffer.map_or(0, |buffer| buffer.0.address())
}

/// A part of a buffer, which shares its memory.
#[unsafe(no_mangle)]
pub extern "C" fn brilgpu_buffer_view(
    buffer: Option<&Buffer>,
    offset: usize,
    bytes: usize,
    out: Option<&mut *mut Buffer>,
) -> Option<Box<Error>> {
    give(out, || Ok(Buffer(given(buffer)?.0.view(offset..offset.saturating_add(bytes))?)))
}

/// Copies to the start of the buffer, after earlier launches.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn brilgpu_buffer_write(
    buffer: Option<&Buffer>,
    from: *const c_void,
    bytes: usize,
) -> Option<Box<Error>> {
    // SAFETY: by the header's rules.
    guard(|| Ok(given(buffer)?.0.view(..bytes)?.write(unsafe { list(from.cast(), bytes)? })?))
}

/// Copies from the start of the buffer, after earlier launches.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn brilgpu_buffer_read(
    buffer: Option<&Buffer>,
    to: *mut c_void,
    bytes: usize,
) -> Option<Box<Error>> {
    guard(|| {
        let part = given(buffer)?.0.view(..bytes)?;
        let to = if bytes == 0 { NonNull::dangling() } else { given(NonNull::new(to.cast()))? };
        // SAFETY: by the header's rules.
        Ok(part.read(unsafe { std::slice::from_raw_parts_mut(to.as_ptr(), bytes) })?)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn brilgpu_buffer_free(buffer: Option<Box<Buffer>>) {
    release(buffer);
}
