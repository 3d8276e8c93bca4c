//! Typed device memory.

use super::{Device, Error};
use brilgpu_ir::Type;
use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};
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
}

impl ElementType {
    pub(super) fn ty(self) -> Type {
        [
            Type::BOOL,
            Type::I8,
            Type::I16,
            Type::I32,
            Type::INT,
            Type::F16,
            Type::BF16,
            Type::F32,
            Type::FLOAT,
        ][self as usize]
    }
}

mod sealed {
    pub trait Sealed: bytemuck::Pod + Send + Sync {}
}

/// The numbers that a buffer can hold.
pub trait Element: sealed::Sealed {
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

/// Memory on a device, which belongs to no module. Clones and views share it, and the last frees it.
#[derive(Clone)]
pub struct Buffer<T> {
    pub(super) device: Device,
    whole: Arc<brilgpu_runtime::Buffer>,
    start: usize,
    len: usize,
    element: PhantomData<T>,
}

impl<T: Element> Buffer<T> {
    /// That many elements, which are unwritten.
    pub fn new(device: &Device, len: usize) -> Result<Self, Error> {
        let whole = brilgpu_runtime::Buffer::new(
            &device.inner,
            (len as u64).saturating_mul(size_of::<T>() as u64),
        )
        .map_err(Error::of)?;
        Ok(Self {
            device: device.clone(),
            whole: Arc::new(whole),
            start: 0,
            len,
            element: PhantomData,
        })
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
        self.whole.address() + (self.start * size_of::<T>()) as u64
    }

    /// Some of its elements, as a buffer.
    pub fn view(&self, range: impl RangeBounds<usize>) -> Result<Self, Error> {
        let edge = |bound: Bound<&usize>, included, open| match bound {
            Bound::Included(&at) => at.saturating_add(included),
            Bound::Excluded(&at) => at.saturating_add(1 - included),
            Bound::Unbounded => open,
        };
        let (start, end) = (edge(range.start_bound(), 0, 0), edge(range.end_bound(), 1, self.len));
        if start > end || end > self.len {
            return Err(Error::new(format!(
                "{start}..{end} is not within a buffer of {} elements",
                self.len
            )));
        }
        Ok(Self { start: self.start + start, len: end - start, ..self.clone() })
    }

    /// Replaces all its elements, after earlier launches.
    pub fn write(&self, elements: &[T]) -> Result<(), Error> {
        self.expect_len(elements.len())?;
        self.device
            .inner
            .write(self.address(), bytemuck::cast_slice(elements), None)
            .map_err(Error::of)
    }

    /// Copies all its elements to the host, after earlier launches.
    pub fn read(&self, elements: &mut [T]) -> Result<(), Error> {
        self.expect_len(elements.len())?;
        self.device
            .inner
            .read(self.address(), bytemuck::cast_slice_mut(elements))
            .map(drop)
            .map_err(Error::of)
    }

    /// As [`read`](Self::read), into a new vector.
    pub fn to_vec(&self) -> Result<Vec<T>, Error> {
        let mut elements = vec![T::zeroed(); self.len];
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
