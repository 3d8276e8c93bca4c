//! `brilgpu._native`, a thin binding of the Rust API. The package's Python code gives it its manners,
//! and `_native.pyi` its types.

mod kernel;

use brilgpu::serde_json::Value;
use brilgpu::{Format, Source};
use pyo3::prelude::*;
use std::ffi::OsString;
use std::path::PathBuf;

pyo3::import_exception!(brilgpu._error, Error);

fn raise(error: brilgpu::Error) -> PyErr {
    let diagnostics: Value = error.diagnostics().iter().map(brilgpu::Diagnostic::to_json).collect();
    Error::new_err((error.to_string(), diagnostics.to_string()))
}

#[pyclass(frozen)]
struct Module(brilgpu::Module);

#[derive(FromPyObject)]
enum GivenSource {
    Memory(String, Vec<u8>),
    File(PathBuf),
}

#[pymethods]
impl Module {
    #[new]
    fn new(py: Python, sources: Vec<GivenSource>, options: Vec<String>) -> PyResult<Self> {
        let source = |given| match given {
            GivenSource::Memory(format, bytes) => {
                format.parse().map(|format: Format| Source::memory(format, bytes))
            }
            GivenSource::File(path) => Ok(Source::file(path)),
        };
        let sources = sources.into_iter().map(|given| Ok(source(given)?.options(&options)));
        let sources = sources.collect::<Result<Vec<_>, _>>().map_err(raise)?;
        py.detach(|| brilgpu::Module::link(sources)).map(Self).map_err(raise)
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
        self.0.load(&module.0).map(Program).map_err(raise)
    }
}

#[pyclass(frozen)]
struct Program(brilgpu::Program);

#[pymethods]
impl Program {
    fn kernel(&self, name: &str) -> PyResult<kernel::Kernel> {
        self.0.kernel(name).map(kernel::Kernel).map_err(raise)
    }
}

#[pyfunction]
fn command_line(py: Python, words: Vec<OsString>) -> u8 {
    py.detach(|| brilgpu::internal::command_line(words, None))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::kernel::{Buffer, Kernel};
    #[pymodule_export]
    use super::{Device, Module, Program, command_line};
}
