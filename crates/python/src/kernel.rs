//! Buffers, and launches with Python's objects as arguments.

use crate::{Device, raise};
use brilgpu::{Arg, ElementType, Grid};
use pyo3::buffer::PyUntypedBuffer;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyInt, PyTuple};

/// Of a format as Python's `struct` has it.
fn element_type(format: &[u8], size: usize) -> Option<ElementType> {
    let ([letter] | [b'@' | b'=' | b'<', letter]) = format else { return None };
    Some(match (letter.to_ascii_lowercase(), size) {
        (b'?', 1) => ElementType::Bool,
        (b'e', 2) => ElementType::F16,
        (b'f', 4) => ElementType::F32,
        (b'd', 8) => ElementType::F64,
        (b'b', 1) => ElementType::I8,
        (b'h', 2) => ElementType::I16,
        (b'i' | b'l', 4) => ElementType::I32,
        (b'l' | b'q' | b'n', 8) => ElementType::I64,
        _ => return None,
    })
}

/// A structured array has no one type, and fits any pointer.
fn checked_element(format: &[u8], size: usize) -> Result<Option<ElementType>, String> {
    let is_structured = format.starts_with(b"T{") && !format.windows(2).any(|pair| pair == b"O:");
    let element = element_type(format, size);
    if element.is_none() && !is_structured {
        return Err(format!(
            "kernels cannot use elements of the format `{}`",
            format.escape_ascii()
        ));
    }
    Ok(element)
}

#[pyclass(frozen)]
pub struct Buffer(brilgpu::Buffer<u8>, Option<ElementType>);

#[derive(FromPyObject)]
enum Memory<'py> {
    New(PyRef<'py, Device>),
    Within(PyRef<'py, Buffer>, usize),
}

#[pymethods]
impl Buffer {
    #[new]
    fn new(memory: Memory, bytes: usize, format: &str, size: usize) -> PyResult<Self> {
        let element = checked_element(format.as_bytes(), size).map_err(PyTypeError::new_err)?;
        let bytes = match memory {
            Memory::New(device) => brilgpu::Buffer::new(&device.0, bytes),
            Memory::Within(whole, start) => whole.0.view(start..start.saturating_add(bytes)),
        };
        Ok(Self(bytes.map_err(raise)?, element))
    }

    fn address(&self) -> u64 {
        self.0.address()
    }

    fn copy(&self, py: Python, array: &Bound<PyAny>, is_to_host: bool) -> PyResult<()> {
        let view = PyUntypedBuffer::get(array)?;
        if !view.is_c_contiguous() || is_to_host && view.readonly() {
            return Err(PyValueError::new_err("the array must be contiguous and writable"));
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

/// An argument, and what keeps its memory in place.
enum Held {
    Plain(Arg<'static>),
    Buffer(brilgpu::Buffer<u8>, Option<ElementType>),
    Array(PyUntypedBuffer, Option<ElementType>),
}

impl Held {
    fn of(number: usize, object: &Bound<PyAny>) -> PyResult<Self> {
        let (py, about) = (object.py(), |why: &str| format!("argument {number}: {why}"));
        if object.is_none() {
            return Ok(Self::Plain(Arg::null()));
        } else if object.is_instance_of::<PyInt>() {
            let fitted = object
                .extract::<i64>()
                .map(Arg::from)
                .or_else(|_| object.extract::<u64>().map(Arg::from));
            return fitted
                .map(Self::Plain)
                .map_err(|_| PyValueError::new_err(about("it does not fit 64 bits")));
        } else if let Ok(float) = object.cast::<PyFloat>() {
            return Ok(Self::Plain(float.value().into()));
        } else if let Ok(buffer) = object.cast::<Buffer>() {
            return Ok(Self::Buffer(buffer.get().0.clone(), buffer.get().1));
        }
        match PyUntypedBuffer::get(object).ok().filter(|view| view.dimensions() > 0) {
            Some(view) if !view.is_c_contiguous() => Err(PyValueError::new_err(about(
                "the array is not contiguous; see `numpy.ascontiguousarray`",
            ))),
            Some(view) => {
                let element = checked_element(view.format().to_bytes(), view.item_size());
                Ok(Self::Array(view, element.map_err(|why| PyTypeError::new_err(about(&why)))?))
            }
            None => {
                let package = py.import(intern!(py, "brilgpu._buffer"))?;
                Self::of(
                    number,
                    &package.call_method1(intern!(py, "as_argument"), (number, object))?,
                )
            }
        }
    }

    fn arg(&self) -> Arg<'_> {
        match self {
            Self::Plain(arg) => arg.clone(),
            Self::Buffer(bytes, element) => Arg::from(bytes).holding(*element),
            Self::Array(view, element) => {
                // SAFETY: the view keeps the bytes in place while it is borrowed.
                unsafe { Arg::host(view.buf_ptr().cast(), view.len_bytes(), !view.readonly()) }
                    .holding(*element)
            }
        }
    }
}

/// A number, or a sequence of one to three. Also gives how many there were.
fn sizes(given: &Bound<PyAny>, rest: u64) -> PyResult<([u64; 3], usize)> {
    let is_one = given.is_instance_of::<PyInt>() || given.len().is_err();
    let sizes =
        if is_one { given.extract().map(|size| vec![size]) } else { given.extract::<Vec<u64>>() };
    let sizes = sizes.ok().filter(|sizes| (1..=3).contains(&sizes.len()));
    let sizes =
        sizes.ok_or_else(|| PyValueError::new_err(format!("{given} is not one to three sizes")))?;
    Ok((std::array::from_fn(|axis| sizes.get(axis).copied().unwrap_or(rest)), sizes.len()))
}

#[pyclass(frozen)]
pub struct Kernel(pub brilgpu::Kernel);

#[pymethods]
impl Kernel {
    /// Gives its seconds, if it is timed.
    fn launch(
        &self,
        args: &Bound<PyTuple>,
        groups: &Bound<PyAny>,
        items: &Bound<PyAny>,
        offset: &Bound<PyAny>,
        shared_bytes: u64,
        is_timed: bool,
    ) -> PyResult<f64> {
        let (groups, items, offset) = (sizes(groups, 1)?, sizes(items, 1)?, sizes(offset, 0)?);
        let grid = Grid::new(groups.0, items.0)
            .offset(offset.0)
            .axes(groups.1.max(items.1).max(offset.1))
            .shared_bytes(shared_bytes);
        let held = (1..)
            .zip(args)
            .map(|(number, object)| Held::of(number, &object))
            .collect::<PyResult<Vec<_>>>()?;
        let bound: Vec<Arg> = held.iter().map(Held::arg).collect();
        // SAFETY: the package's documentation says what a kernel must keep to.
        let launch = || unsafe {
            if is_timed {
                self.0.time(&grid, &bound).map(|time| time.as_secs_f64())
            } else {
                self.0.launch(&grid, &bound).map(|()| 0.0)
            }
        };
        args.py().detach(launch).map_err(raise)
    }
}
