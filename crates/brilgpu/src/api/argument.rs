//! A launch's arguments, and which parameters they fit.

use super::{Buffer, Device, Element, ElementType};
use brilgpu_ir::eval::from_f64;
use brilgpu_ir::{KernelParam, Space, Type};
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

/// What a launch passes for one parameter. It is made with `into()`, of:
///
/// - a number, which takes the parameter's type if it fits. For a `ptr.shared` it counts elements;
/// - a `&Buffer<T>`;
/// - a `&[T]` or a `&mut [T]`. On `cpu` it is used where it is, if that is aligned. Otherwise it is
///   copied to the device and back.
#[derive(Clone, Debug)]
pub struct Arg<'a> {
    pub(super) given: Given<'a>,
    element: Option<ElementType>,
    borrow: PhantomData<&'a mut [u8]>,
}

#[derive(Clone, Debug)]
pub(super) enum Given<'a> {
    Integer(i128),
    Float(f64),
    Buffer(&'a Device, u64),
    Host { bytes: Range<u64>, is_writable: bool },
    Null,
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
        let start = start.expose_provenance() as u64;
        Self::new(Given::Host { bytes: start..start + bytes as u64, is_writable }, None)
    }

    /// Says what a buffer or an array really holds, or that it fits any pointer.
    #[must_use]
    pub fn holding(self, element: Option<ElementType>) -> Self {
        Self { element, ..self }
    }

    /// For the host's memory, its own address.
    pub(super) fn bits(
        &self,
        param: &KernelParam,
        device: &Device,
        is_written: bool,
    ) -> Result<u64, String> {
        let takes_an_array = param.ty.space().is_some_and(|space| space != Space::Shared)
            || param.untyped && param.ty.size() == 8;
        let address = match &self.given {
            Given::Integer(_) | Given::Float(_) => return self.number(param),
            _ if param.ty.space() == Some(Space::Shared) => {
                return Err("it takes a number of elements".to_owned());
            }
            _ if !takes_an_array => return Err("it takes a number, not an array".to_owned()),
            Given::Null => return Ok(0),
            Given::Buffer(own, _) if !Arc::ptr_eq(&own.inner, &device.inner) => {
                return Err("the buffer is on another device".to_owned());
            }
            Given::Host { is_writable: false, .. } if is_written => {
                return Err("the array is read-only, and the kernel may write to it".to_owned());
            }
            Given::Buffer(_, address) | Given::Host { bytes: Range { start: address, .. }, .. } => {
                *address
            }
        };
        let (given, wanted) = (self.element.map(ElementType::ty), element_of(param));
        if let Some((given, wanted)) =
            given.zip(wanted).filter(|&(given, wanted)| !stands_for(given, wanted))
        {
            return Err(format!("the array holds `{given}`, not `{wanted}`"));
        }
        Ok(address)
    }

    /// What its address must be a multiple of, which is 1 for a number.
    pub(super) fn align(&self, param: &KernelParam) -> u64 {
        let element = element_of(param).or(self.element.map(ElementType::ty));
        match self.given {
            Given::Buffer(..) | Given::Host { .. } => {
                param.pointee_align.into_iter().chain(element.map(Type::size)).fold(1, u64::max)
            }
            _ => 1,
        }
    }

    fn number(&self, param: &KernelParam) -> Result<u64, String> {
        let ty = match (param.ty, &self.given) {
            (ty, Given::Float(_)) if param.untyped && !ty.is_float() => {
                [Type::F16, Type::F32, Type::FLOAT]
                    .into_iter()
                    .find(|float| float.size() == ty.size())
                    .unwrap_or(ty)
            }
            (ty, _) if ty.is_pointer() && (param.untyped || ty.space() == Some(Space::Shared)) => {
                Type::INT
            }
            (ty, _) if ty.is_pointer() => return Err("it takes an array, not a number".to_owned()),
            (ty, _) => ty,
        };
        match self.given {
            Given::Float(number) if ty.is_float() => Ok(from_f64(ty.repr(), number)),
            Given::Integer(number) if ty.is_float() => Ok(from_f64(ty.repr(), number as f64)),
            Given::Integer(number) => {
                let (span, is_count) =
                    (1i128 << ty.bits(), param.ty.space() == Some(Space::Shared));
                let least = if ty.is_int() && !is_count { -span / 2 } else { 0 };
                let is_valid = (least..span).contains(&number)
                    && (ty != Type::CHAR || char::from_u32(number as u32).is_some());
                is_valid
                    .then(|| ty.repr().wrap(number as u64))
                    .ok_or_else(|| format!("{number} does not fit"))
            }
            _ => Err("it takes an integer".to_owned()),
        }
    }
}

/// A pointer to bytes takes anything, unless its source says more.
fn element_of(param: &KernelParam) -> Option<Type> {
    let declared = param.ty.pointee().filter(|&element| element != Type::I8 && !param.untyped);
    declared.or_else(|| {
        let pointee = param.source_type.as_deref()?.strip_suffix('*')?.trim_end_matches(" const");
        match pointee.trim_start_matches("unsigned ") {
            "short" => Some(Type::I16),
            "int" => Some(Type::I32),
            "long" | "long long" => Some(Type::INT),
            "float" => Some(Type::F32),
            "double" => Some(Type::FLOAT),
            _ => None,
        }
    })
}

/// An integer of its size stands for what hosts seldom have a type for.
fn stands_for(given: Type, wanted: Type) -> bool {
    let is_rare = !matches!(wanted, Type::F32 | Type::FLOAT) && !wanted.is_int();
    given == wanted || is_rare && given.is_int() && given.size() == wanted.size()
}

macro_rules! numbers {
    ($kind:ident as $wide:ty: $($rust:ty)*) => {$(
        impl From<$rust> for Arg<'_> {
            fn from(number: $rust) -> Self {
                Self::new(Given::$kind(number as $wide), None)
            }
        }
    )*};
}
numbers!(Integer as i128: bool i8 i16 i32 i64 isize u8 u16 u32 u64 usize);
numbers!(Float as f64: f32 f64);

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
