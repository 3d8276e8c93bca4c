//! Device memory, and the elements of Python's buffers.

use crate::{Device, raise, refuse};
use brilgpu::ElementType;
use pyo3::buffer::PyUntypedBuffer;
use pyo3::prelude::*;

/// Of a format as PEP 3118 has it. A struct whose members are all of one type counts as that type.
pub fn element_type(format: &[u8], size: usize) -> Result<ElementType, String> {
    let refusal =
        || format!("kernels cannot use elements of the format `{}`", format.escape_ascii());
    // Members' names stand between colons.
    let codes = format.split(|&byte| byte == b':').step_by(2).flatten();
    let letters = codes.filter(|code| !b"T{}(),0123456789@=<x".contains(code));
    let is_struct = format.starts_with(b"T{");
    let mut types = letters.map(|&letter| match letter {
        b'?' => Ok(ElementType::Bool),
        b'b' | b'B' => Ok(ElementType::I8),
        b'h' | b'H' => Ok(ElementType::I16),
        b'i' | b'I' => Ok(ElementType::I32),
        b'l' | b'L' if size == 4 && !is_struct => Ok(ElementType::I32),
        b'l' | b'L' | b'q' | b'Q' | b'n' | b'N' => Ok(ElementType::I64),
        b'e' => Ok(ElementType::F16),
        b'f' => Ok(ElementType::F32),
        b'd' => Ok(ElementType::F64),
        b's' if is_struct => Ok(ElementType::I8),
        _ => Err(refusal()),
    });
    let first = types.next().ok_or_else(refusal)??;
    types.try_fold(first, |so_far, next| {
        Ok(if so_far == next? { so_far } else { ElementType::Struct })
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
