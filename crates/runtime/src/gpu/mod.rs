//! The devices behind a driver. Each driver does the little that `driver` lists, and the rest is
//! the same for all.

mod compiler;
mod cuda_hip;
mod device;
mod driver;
mod opencl;
mod program;
mod records;

pub use compiler::{Built, build};
pub(crate) use driver::Found;

use crate::choice::Pick;
use crate::{Device, DeviceName, Fault, Options};
use driver::{Driver, Outcome};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    Cuda,
    Hip,
    OpenCl,
}

impl Backend {
    /// In order of preference.
    pub const ALL: &[Self] = &[Self::Cuda, Self::Hip, Self::OpenCl];

    pub fn name(self) -> &'static str {
        match self {
            Self::Cuda => "cuda",
            Self::Hip => "hip",
            Self::OpenCl => "opencl",
        }
    }

    /// Its devices, of which there is at least one.
    pub(crate) fn find(self) -> Outcome<Vec<Found>> {
        match self {
            Self::Cuda => cuda_hip::CudaHip::find(cuda_hip::Api::Cuda),
            Self::Hip => cuda_hip::CudaHip::find(cuda_hip::Api::Hip),
            Self::OpenCl => opencl::OpenCl::find(),
        }
    }

    pub(crate) fn open(self, index: usize, options: &Options) -> Result<Arc<dyn Device>, Fault> {
        let name = DeviceName::Driven(self, Pick::Index(index));
        match self {
            Self::Cuda => over(cuda_hip::CudaHip::open(cuda_hip::Api::Cuda, index), name, options),
            Self::Hip => over(cuda_hip::CudaHip::open(cuda_hip::Api::Hip, index), name, options),
            Self::OpenCl => over(opencl::OpenCl::open(index), name, options),
        }
    }
}

fn over(
    driver: Outcome<impl Driver>,
    name: DeviceName,
    options: &Options,
) -> Result<Arc<dyn Device>, Fault> {
    Ok(Arc::new(device::Gpu::new(driver.map_err(Fault::new)?, name, options)?))
}
