//! Device memory, and the elements of Python's buffers.

use crate::{Device, raise, refuse};
use brilgpu::ElementType;
use pyo3::buffer::PyUntypedBuffer;
use pyo3::prelude::*;

/// Of a format as PEP 3118 has it. A struct that is full of one type counts as that type.
pub fn element_type(format: &[u8], size: usize) -> Result<ElementType, String> {
    let is_struct = format.starts_with(b"T{");
    let (mut types, mut filled) = (Vec::new(), 0usize);
    // Members' names stand between colons.
    for member in format.split(|&byte| byte == b':').step_by(2) {
        let digits = member.split(|byte| !byte.is_ascii_digit());
        let counts = digits.filter_map(|digits| str::from_utf8(digits).ok()?.parse().ok());
        let count = counts.fold(1, usize::saturating_mul);
        for &letter in member.iter().filter(|code| !b"T{}(),0123456789@=<".contains(code)) {
            let (element, bytes) = match letter {
                b'?' => (ElementType::Bool, 1),
                b'b' | b'B' => (ElementType::I8, 1),
                b'h' | b'H' => (ElementType::I16, 2),
                b'i' | b'I' => (ElementType::I32, 4),
                b'l' | b'L' if size == 4 => (ElementType::I32, 4),
                b'l' | b'L' | b'q' | b'Q' | b'n' | b'N' => (ElementType::I64, 8),
                b'e' => (ElementType::F16, 2),
                b'f' => (ElementType::F32, 4),
                b'd' => (ElementType::F64, 8),
                b'x' | b's' | b'w' | b'Z' if is_struct => (ElementType::Struct, 0),
                _ => {
                    let format = format.escape_ascii();
                    return Err(format!("kernels cannot use elements of the format `{format}`"));
                }
            };
            types.push(element);
            filled = filled.saturating_add(count.saturating_mul(bytes));
        }
    }
    types.dedup();
    Ok(match types[..] {
        [only] if filled == size => only,
        _ => ElementType::Struct,
    })
}

#[pyclass(frozen)]
pub struct Buffer(pub brilgpu::Buffer<u8>, pub Option<ElementType>);

#[pymethods]
impl Buffer {
    #[new]
    fn new(device: &Device, bytes: usize) -> PyResult<Self> {
        Ok(Self(brilgpu::Buffer::new(&device.0, bytes).map_err(raise)?, None))
    }

    /// Some of its bytes, as elements of that format and size.
    fn view(&self, start: usize, bytes: usize, format: &str, size: usize) -> PyResult<Self> {
        let element = element_type(format.as_bytes(), size).map_err(refuse)?;
        Ok(Self(self.0.view(start..start.saturating_add(bytes)).map_err(raise)?, Some(element)))
    }

    fn address(&self) -> u64 {
        self.0.address()
    }

    fn size(&self) -> usize {
        self.0.len()
    }

    fn copy(&self, py: Python, array: &Bound<PyAny>, is_to_host: bool) -> PyResult<()> {
        let view = PyUntypedBuffer::get(array)?;
        if !view.is_c_contiguous() || is_to_host && view.readonly() {
            return Err(refuse("the array must be C-contiguous and writable"));
        }
        let (start, len) = ((view.buf_ptr() as usize).max(1), view.len_bytes());
        // SAFETY: the view keeps that many bytes in place.
        let copy = || unsafe {
            match is_to_host {
                true => self.0.read(std::slice::from_raw_parts_mut(start as *mut u8, len)),
                false => self.0.write(std::slice::from_raw_parts(start as *const u8, len)),
            }
        };
        py.detach(copy).map_err(raise)
    }
}
