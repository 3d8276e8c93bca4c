//! `brilgpu._native`, a thin binding of the Rust API. The package's Python code gives it its manners,
//! and `_native.pyi` its types.

mod buffer;
mod dlpack;
mod kernel;

use brilgpu::Source;
use brilgpu::serde_json::Value;
use pyo3::prelude::*;
use std::ffi::OsString;
use std::path::PathBuf;

pyo3::import_exception!(brilgpu._error, Error);

fn raise(error: brilgpu::Error) -> PyErr {
    let diagnostics: Value = error.diagnostics().iter().map(brilgpu::Diagnostic::to_json).collect();
    Error::new_err((error.to_string(), diagnostics.to_string()))
}

fn refuse(message: impl Into<String>) -> PyErr {
    Error::new_err(message.into())
}

#[pyclass(frozen)]
struct Module(brilgpu::Module);

#[derive(FromPyObject)]
enum GivenSource {
    Memory(String, Vec<u8>),
    /// As JSON.
    Dictionary(String),
    File(PathBuf),
}

impl GivenSource {
    fn source(self) -> PyResult<Source> {
        Ok(match self {
            Self::Memory(format, bytes) => Source::memory(format.parse().map_err(raise)?, bytes),
            Self::Dictionary(json) => {
                Source::json(&json.parse::<Value>().map_err(|why| refuse(why.to_string()))?)
            }
            Self::File(path) => Source::file(path),
        })
    }
}

#[pymethods]
impl Module {
    #[new]
    fn new(py: Python, sources: Vec<GivenSource>, options: Vec<String>) -> PyResult<Self> {
        let sources = sources.into_iter().map(|given| Ok(given.source()?.options(&options)));
        let sources = sources.collect::<PyResult<Vec<_>>>()?;
        py.detach(|| brilgpu::Module::link(sources)).map(Self).map_err(raise)
    }

    fn check(&self) -> PyResult<()> {
        self.0.check().map_err(raise)
    }

    fn json(&self) -> String {
        self.0.to_json().to_string()
    }

    fn info(&self) -> String {
        self.0.info().to_string()
    }

    fn build(&self, py: Python, target: &str, options: Vec<String>) -> PyResult<(Vec<u8>, String)> {
        let options: Vec<&str> = options.iter().map(String::as_str).collect();
        let built = py.detach(|| self.0.build(target, &options)).map_err(raise)?;
        Ok((built.code, built.info.to_string()))
    }
}

#[pyclass(frozen)]
struct Device(brilgpu::Device);

#[pymethods]
impl Device {
    #[new]
    fn new(name: Option<&str>) -> PyResult<Self> {
        name.map_or_else(brilgpu::Device::best, brilgpu::Device::open).map(Self).map_err(raise)
    }

    #[staticmethod]
    fn names() -> Vec<String> {
        brilgpu::Device::all().iter().map(brilgpu::Device::name).collect()
    }

    fn describe(&self) -> (String, String, [u64; 5]) {
        let it = self.0.limits();
        (
            self.0.name(),
            self.0.description(),
            [
                it.max_group_size,
                it.max_shared_bytes,
                it.max_private_bytes,
                it.compute_units,
                it.subgroup_size,
            ],
        )
    }

    fn sync(&self, py: Python) -> PyResult<()> {
        py.detach(|| self.0.sync()).map_err(raise)
    }

    fn load(&self, module: &Module) -> PyResult<Program> {
        Ok(Program(self.0.load(&module.0).map_err(raise)?, self.0.name()))
    }

    /// Gives what it printed.
    fn run(&self, py: Python, module: &Module, args: Vec<String>) -> PyResult<String> {
        let (args, mut printed) = (Vec::from_iter(args.iter().map(String::as_str)), Vec::new());
        // SAFETY: the package's documentation says what a kernel must keep to.
        let outcome = py.detach(|| unsafe { self.0.run(&module.0, &args, &mut printed) });
        let printed = String::from_utf8_lossy(&printed).into_owned();
        match outcome.map_err(raise) {
            Ok(()) => Ok(printed),
            Err(error) => error.value(py).setattr("output", printed).and(Err(error)),
        }
    }
}

/// With the name of its device.
#[pyclass(frozen)]
struct Program(brilgpu::Program, String);

#[pymethods]
impl Program {
    fn kernel(&self, name: &str) -> PyResult<kernel::Kernel> {
        Ok(kernel::Kernel(self.0.kernel(name).map_err(raise)?, self.1.clone()))
    }

    fn data(&self, name: &str) -> PyResult<buffer::Buffer> {
        Ok(buffer::Buffer(self.0.data(name).map_err(raise)?, None))
    }
}

#[pyfunction]
fn command_line(py: Python, words: Vec<OsString>) -> u8 {
    py.detach(|| brilgpu::internal::command_line(words, None))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::buffer::Buffer;
    #[pymodule_export]
    use super::kernel::{Kernel, SizedFloat};
    #[pymodule_export]
    use super::{Device, Module, Program, command_line};
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
