//! A launch's arguments.

use super::{Buffer, Device, Element, ElementType};
use std::marker::PhantomData;
use std::ops::Range;

/// What a launch passes for one parameter. It is made with `into()`, of:
///
/// - a number, which takes the parameter's type if it fits. For a `ptr.shared` it counts elements;
/// - a `&Buffer<T>`;
/// - a borrowed slice, array or `Vec`, which must be `&mut` if the kernel may write to it. On `cpu` it
///   is used where it is, if that is aligned. Otherwise all of it is copied to the device and back.
///
/// PTX gives a parameter only a size. An integer then stays an integer, and a float must have that size.
#[derive(Clone, Debug)]
pub struct Arg<'a> {
    pub(super) given: Given<'a>,
    pub(super) element: Option<ElementType>,
    borrow: PhantomData<&'a mut [u8]>,
}

#[derive(Clone, Debug)]
pub(super) enum Given<'a> {
    Integer(i128),
    Float(f64),
    Buffer(&'a Device, u64),
    Borrowed { owner: Owner, bytes: Range<u64>, is_writable: bool },
    Null,
}

/// Whose memory an argument borrows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Owner {
    Host,
    /// It is on the GPU.
    OtherLibrary,
}

impl<'a> Arg<'a> {
    fn new(given: Given<'a>, element: Option<ElementType>) -> Self {
        Self { given, element, borrow: PhantomData }
    }

    /// A null pointer.
    pub fn null() -> Self {
        Self::new(Given::Null, None)
    }

    /// The host's memory, as a slice is passed, with elements of any type.
    ///
    /// # Safety
    ///
    /// The bytes must stay valid for `'a`, and be writable if that is said.
    pub unsafe fn host(start: *const u8, bytes: usize, is_writable: bool) -> Self {
        Self::borrowed(Owner::Host, start.expose_provenance() as u64, bytes, is_writable)
    }

    /// Memory that another library has allocated on `cuda` or `hip`. The launch waits for all that
    /// the process has asked of that device, and then for the kernel.
    ///
    /// # Safety
    ///
    /// As for [`host`](Self::host), and the bytes must be on the kernel's device.
    pub unsafe fn device(address: u64, bytes: usize, is_writable: bool) -> Self {
        Self::borrowed(Owner::OtherLibrary, address, bytes, is_writable)
    }

    fn borrowed(owner: Owner, start: u64, bytes: usize, is_writable: bool) -> Self {
        let bytes = start..start.saturating_add(bytes as u64);
        Self::new(Given::Borrowed { owner, bytes, is_writable }, None)
    }

    /// Says what a buffer or an array really holds, or how wide a float is. `None` leaves that open,
    /// and an array then fits any pointer.
    #[must_use]
    pub fn holding(self, element: Option<ElementType>) -> Self {
        Self { element, ..self }
    }
}

macro_rules! integers {
    ($($rust:ty)*) => {$(
        impl From<$rust> for Arg<'_> {
            fn from(number: $rust) -> Self {
                Self::new(Given::Integer(number as i128), None)
            }
        }
    )*};
}
integers!(bool i8 i16 i32 i64 isize u8 u16 u32 u64 usize);

impl From<f32> for Arg<'_> {
    fn from(number: f32) -> Self {
        Self::new(Given::Float(number.into()), Some(ElementType::F32))
    }
}

impl From<f64> for Arg<'_> {
    fn from(number: f64) -> Self {
        Self::new(Given::Float(number), Some(ElementType::F64))
    }
}

impl<'a, T: Element> From<&'a Buffer<T>> for Arg<'a> {
    fn from(buffer: &'a Buffer<T>) -> Self {
        Self::new(Given::Buffer(&buffer.device, buffer.address()), Some(T::TYPE))
    }
}

impl<'a, T: Element> From<&'a [T]> for Arg<'a> {
    fn from(elements: &'a [T]) -> Self {
        // SAFETY: the slice is borrowed for `'a`.
        unsafe { Self::host(elements.as_ptr().cast(), size_of_val(elements), false) }
            .holding(Some(T::TYPE))
    }
}

impl<'a, T: Element> From<&'a mut [T]> for Arg<'a> {
    fn from(elements: &'a mut [T]) -> Self {
        // SAFETY: the slice is borrowed mutably for `'a`.
        unsafe { Self::host(elements.as_mut_ptr().cast(), size_of_val(elements), true) }
            .holding(Some(T::TYPE))
    }
}

macro_rules! like_slices {
    ($([$($generics:tt)*] $owner:ty,)*) => {$(
        impl<'a, $($generics)*> From<&'a $owner> for Arg<'a> {
            fn from(elements: &'a $owner) -> Self {
                elements.as_slice().into()
            }
        }

        impl<'a, $($generics)*> From<&'a mut $owner> for Arg<'a> {
            fn from(elements: &'a mut $owner) -> Self {
                elements.as_mut_slice().into()
            }
        }
    )*};
}
like_slices! { [T: Element] Vec<T>, [T: Element, const N: usize] [T; N], }
