//! Launches, with Python's objects as arguments.

use crate::buffer::{Buffer, element_type};
use crate::dlpack::Tensor;
use crate::{raise, refuse};
use brilgpu::{Arg, ElementType, Grid};
use pyo3::buffer::PyUntypedBuffer;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyFloat, PyInt, PyTuple};

/// An argument, and what keeps its memory in place.
enum Held {
    Plain(Arg<'static>),
    Buffer(brilgpu::Buffer<u8>, Option<ElementType>),
    Array(PyUntypedBuffer, ElementType),
    Tensor(Tensor),
}

/// A float of NumPy's, with its size.
#[pyclass(frozen)]
pub struct SizedFloat(f64, ElementType);

#[pymethods]
impl SizedFloat {
    #[new]
    fn new(number: f64, format: &str, size: usize) -> PyResult<Self> {
        Ok(Self(number, element_type(format.as_bytes(), size).map_err(refuse)?))
    }
}

impl Held {
    fn of(number: usize, object: &Bound<PyAny>, device: &str) -> PyResult<Self> {
        let (py, refusal) = (object.py(), |why: &str| refuse(format!("argument {number}: {why}")));
        if object.is_none() {
            return Ok(Self::Plain(Arg::null()));
        } else if object.is_instance_of::<PyInt>() {
            let signed = object.extract::<i64>().map(Arg::from);
            let fitted = signed.or_else(|_| object.extract::<u64>().map(Arg::from));
            return fitted.map(Self::Plain).map_err(|_| refusal("it does not fit 64 bits"));
        } else if let Ok(float) = object.cast_exact::<PyFloat>() {
            return Ok(Self::Plain(Arg::from(float.value()).holding(None)));
        } else if let Ok(float) = object.cast::<SizedFloat>() {
            return Ok(Self::Plain(Arg::from(float.get().0).holding(Some(float.get().1))));
        } else if let Ok(buffer) = object.cast::<Buffer>() {
            return Ok(Self::Buffer(buffer.get().0.clone(), buffer.get().1));
        } else if let Ok(capsule) = object.cast::<PyCapsule>() {
            let tensor = Tensor::new(capsule).map_err(refusal)?;
            return match tensor.gpu.as_ref().filter(|&gpu| gpu != device) {
                Some(gpu) => Err(refusal(&format!("the tensor is on `{gpu}`, not `{device}`"))),
                None => Ok(Self::Tensor(tensor)),
            };
        }
        match PyUntypedBuffer::get(object).ok().filter(|view| view.dimensions() > 0) {
            Some(view) if !view.is_c_contiguous() => {
                Err(refusal("the array is not C-contiguous; see `numpy.ascontiguousarray`"))
            }
            Some(view) => {
                let element = element_type(view.format().to_bytes(), view.item_size());
                Ok(Self::Array(view, element.map_err(|why| refusal(&why))?))
            }
            None => {
                let package = py.import(intern!(py, "brilgpu._argument"))?;
                let known = package.call_method1(intern!(py, "as_known"), (number, object))?;
                Self::of(number, &known, device)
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
                    .holding(Some(*element))
            }
            Self::Tensor(tensor) => tensor.arg(),
        }
    }
}

/// A number, or a sequence of them.
fn sizes(given: &Bound<PyAny>) -> PyResult<Vec<u64>> {
    let is_one = given.is_instance_of::<PyInt>() || given.len().is_err();
    let sizes = if is_one { given.extract().map(|size| vec![size]) } else { given.extract() };
    sizes.map_err(|_| refuse(format!("{given} is not one to three sizes")))
}

/// With the name of its device.
#[pyclass(frozen)]
pub struct Kernel(pub brilgpu::Kernel, pub String);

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
        let grid = Grid::from_slices(&sizes(groups)?, &sizes(items)?, &sizes(offset)?);
        let grid = grid.map_err(raise)?.shared_bytes(shared_bytes);
        let held = (1..).zip(args).map(|(number, object)| Held::of(number, &object, &self.1));
        let held = held.collect::<PyResult<Vec<_>>>()?;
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
