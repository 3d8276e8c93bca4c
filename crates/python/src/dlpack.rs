//! Other libraries' tensors, as DLPack lends them.

use brilgpu::{Arg, ElementType};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;
use std::ffi::c_void;

/// `DLTensor`, with which the unversioned `DLManagedTensor` starts.
#[repr(C)]
struct Described {
    data: *mut c_void,
    device_type: i32,
    device_id: i32,
    axes: i32,
    type_code: u8,
    bits: u8,
    lanes: u16,
    shape: *const i64,
    /// In elements. Null means contiguous.
    strides: *const i64,
    byte_offset: u64,
}

/// `DLManagedTensorVersioned`.
#[repr(C)]
struct Versioned {
    major: u32,
    minor: u32,
    manager: *mut c_void,
    deleter: *mut c_void,
    flags: u64,
    tensor: Described,
}

const READ_ONLY: u64 = 1;
/// What a kernel wrote to such a tensor would be lost.
const IS_COPIED: u64 = 2;

pub struct Tensor {
    /// We never mark it as used, so dropping it gives the tensor back.
    _capsule: Py<PyCapsule>,
    /// As we name it, unless it is the host.
    pub gpu: Option<String>,
    address: u64,
    bytes: usize,
    is_writable: bool,
    element: ElementType,
}

impl Tensor {
    pub fn new(capsule: &Bound<PyCapsule>) -> Result<Self, &'static str> {
        let named = |name| capsule.pointer_checked(Some(name));
        // SAFETY: a capsule's name says what it points to, which lasts as long as the capsule.
        let (tensor, flags): (&Described, _) = unsafe {
            match (named(c"dltensor_versioned"), named(c"dltensor")) {
                (Ok(lent), _) if lent.cast::<u32>().read() == 1 => {
                    let lent = lent.cast::<Versioned>().as_ref();
                    (&lent.tensor, lent.flags)
                }
                (_, Ok(lent)) => (lent.cast().as_ref(), 0),
                _ => return Err("the capsule holds no tensor of DLPack 0 or 1"),
            }
        };
        let gpu = match tensor.device_type {
            // The last two are the host's memory, pinned by CUDA or ROCm.
            1 | 3 | 11 => None,
            2 | 13 => Some(format!("cuda:{}", tensor.device_id)),
            10 => Some(format!("hip:{}", tensor.device_id)),
            _ => return Err("the tensor is in no host, CUDA or ROCm memory"),
        };
        let element = tensor.element().ok_or("kernels cannot use the tensor's elements")?;
        let count = tensor.contiguous_count().ok_or("the tensor is not C-contiguous")?;
        Ok(Self {
            _capsule: capsule.clone().unbind(),
            gpu,
            address: tensor.data as u64 + tensor.byte_offset,
            bytes: count * usize::from(tensor.bits / 8) * usize::from(tensor.lanes),
            is_writable: flags & (READ_ONLY | IS_COPIED) == 0,
            element,
        })
    }

    /// For a kernel on the tensor's GPU, if it has one.
    pub fn arg(&self) -> Arg<'_> {
        // SAFETY: the capsule keeps the bytes in place while it is borrowed.
        let arg = unsafe {
            match self.gpu {
                Some(_) => Arg::device(self.address, self.bytes, self.is_writable),
                None => Arg::host(self.address as *const u8, self.bytes, self.is_writable),
            }
        };
        arg.holding(Some(self.element))
    }
}

impl Described {
    fn element(&self) -> Option<ElementType> {
        let [int, uint, float, bfloat, bool] = [0, 1, 2, 4, 6].map(|code| self.type_code == code);
        Some(match self.bits {
            8 if bool => ElementType::Bool,
            8 if int || uint => ElementType::I8,
            16 if int || uint => ElementType::I16,
            32 if int || uint => ElementType::I32,
            64 if int || uint => ElementType::I64,
            16 if bfloat => ElementType::Bf16,
            16 if float => ElementType::F16,
            32 if float => ElementType::F32,
            64 if float => ElementType::F64,
            _ => return None,
        })
    }

    /// How many elements it has, if they lie one after another in C's order.
    fn contiguous_count(&self) -> Option<usize> {
        let (mut count, mut is_contiguous) = (1, true);
        for axis in (0..self.axes as usize).rev() {
            // SAFETY: there is a size for each axis, and a stride too if there are any.
            let (size, stride) = unsafe {
                (*self.shape.add(axis), self.strides.as_ref().map(|_| *self.strides.add(axis)))
            };
            is_contiguous &= size == 1 || stride.is_none_or(|stride| stride == count);
            count *= size;
        }
        (is_contiguous || count == 0).then_some(count as usize)
    }
}
