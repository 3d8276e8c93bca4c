//! Typed device memory.

use super::{Device, Error};
use brilgpu_ir::Type;
use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};
use std::slice::{from_raw_parts, from_raw_parts_mut};
use std::sync::Arc;

/// What an array holds, where that is known only at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each is the type that it names")]
pub enum ElementType {
    Bool,
    /// Integers have no sign of their own.
    I8,
    I16,
    I32,
    I64,
    F16,
    Bf16,
    F32,
    F64,
    /// Members of several types, which fit only a pointer whose elements are not known.
    Struct,
}

impl ElementType {
    pub(super) fn ty(self) -> Option<Type> {
        Some(match self {
            Self::Bool => Type::BOOL,
            Self::I8 => Type::I8,
            Self::I16 => Type::I16,
            Self::I32 => Type::I32,
            Self::I64 => Type::INT,
            Self::F16 => Type::F16,
            Self::Bf16 => Type::BF16,
            Self::F32 => Type::F32,
            Self::F64 => Type::FLOAT,
            Self::Struct => return None,
        })
    }
}

mod sealed {
    /// It has no padding, and any bits are a value of it.
    pub trait Sealed {}
}

/// The numbers that a buffer can hold.
pub trait Element: sealed::Sealed + Copy + Default + Send + Sync + 'static {
    /// What kernels see.
    const TYPE: ElementType;
}

macro_rules! elements {
    ($($name:ident: $($rust:ty)*,)*) => {$($(
        impl sealed::Sealed for $rust {}
        impl Element for $rust {
            const TYPE: ElementType = ElementType::$name;
        }
    )*)*};
}
elements! { I8: i8 u8, I16: i16 u16, I32: i32 u32, I64: i64 u64, F32: f32, F64: f64, }

/// Memory on a device, which may outlive any module. Clones and views share it, and the last frees it.
#[derive(Clone)]
pub struct Buffer<T> {
    pub(super) device: Device,
    /// What keeps the memory.
    _owner: Arc<dyn Send + Sync>,
    address: u64,
    len: usize,
    element: PhantomData<T>,
}

impl<T: Element> Buffer<T> {
    /// That many elements, which are unwritten.
    pub fn new(device: &Device, len: usize) -> Result<Self, Error> {
        let bytes = (len as u64).saturating_mul(size_of::<T>() as u64);
        let whole = brilgpu_runtime::Buffer::new(&device.inner, bytes).map_err(Error::of)?;
        Ok(Self::at(whole.address(), len, device, Arc::new(whole)))
    }

    pub(super) fn at(
        address: u64,
        len: usize,
        device: &Device,
        owner: Arc<dyn Send + Sync>,
    ) -> Self {
        Self { device: device.clone(), _owner: owner, address, len, element: PhantomData }
    }

    /// A copy of the host's elements.
    pub fn from_slice(device: &Device, elements: &[T]) -> Result<Self, Error> {
        let buffer = Self::new(device, elements.len())?;
        buffer.write(elements).map(|()| buffer)
    }

    /// In elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Where kernels see its first element. On `cpu`, so does the host.
    pub fn address(&self) -> u64 {
        self.address
    }

    /// Some of its elements, as a buffer. `interp` holds a kernel only to the whole.
    pub fn view(&self, range: impl RangeBounds<usize>) -> Result<Self, Error> {
        let edge = |bound: Bound<&usize>, included, open| match bound {
            Bound::Included(&at) => at.saturating_add(included),
            Bound::Excluded(&at) => at.saturating_add(1 - included),
            Bound::Unbounded => open,
        };
        let (start, end) = (edge(range.start_bound(), 0, 0), edge(range.end_bound(), 1, self.len));
        if start > end || end > self.len {
            return Err(Error::new(format!(
                "{start}..{end} is not within a buffer of length {}",
                self.len
            )));
        }
        let address = self.address + (start * size_of::<T>()) as u64;
        Ok(Self { address, len: end - start, ..self.clone() })
    }

    /// Replaces all its elements, after earlier launches.
    pub fn write(&self, elements: &[T]) -> Result<(), Error> {
        self.expect_len(elements.len())?;
        // SAFETY: as `Sealed` says.
        let bytes = unsafe { from_raw_parts(elements.as_ptr().cast(), size_of_val(elements)) };
        self.device.inner.write(self.address, bytes, None).map_err(Error::of)
    }

    /// Copies all its elements to the host, after earlier launches.
    pub fn read(&self, elements: &mut [T]) -> Result<(), Error> {
        self.expect_len(elements.len())?;
        let (start, size) = (elements.as_mut_ptr().cast(), size_of_val(elements));
        // SAFETY: as `Sealed` says.
        let bytes = unsafe { from_raw_parts_mut(start, size) };
        self.device.inner.read(self.address, bytes).map(drop).map_err(Error::of)
    }

    /// As [`read`](Self::read), into a new vector.
    pub fn to_vec(&self) -> Result<Vec<T>, Error> {
        let mut elements = vec![T::default(); self.len];
        self.read(&mut elements).map(|()| elements)
    }

    fn expect_len(&self, len: usize) -> Result<(), Error> {
        if len == self.len {
            Ok(())
        } else {
            Err(Error::new(format!("the buffer has {} elements, not {len}", self.len)))
        }
    }
}

impl<T: Element> std::fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Buffer of {} {:?} on {:?}", self.len, T::TYPE, self.device)
    }
}
