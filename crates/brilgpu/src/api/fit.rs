//! Which parameters an argument fits, and its bits there.

use super::argument::{Given, Owner};
use super::{Arg, Device, ElementType};
use brilgpu_import::source_types::{CUDA_LANES, is_signed, pointee_named};
use brilgpu_ir::eval::{from_f64, to_f64};
use brilgpu_ir::{KernelParam, Space, Type};

/// A kernel's parameter, with what its source and its uses tell.
#[derive(Debug)]
pub(super) struct Parameter {
    declared: KernelParam,
    /// What it points to. Plain Bril's pointer to bytes takes anything.
    element: Option<Type>,
    is_signed: Option<bool>,
    pub is_written: bool,
}

impl Parameter {
    pub fn new(declared: &KernelParam, is_stored_to: bool) -> Self {
        let source_type = declared.source_type.as_deref();
        let typed = declared.ty.pointee().filter(|&to| to != Type::I8 && !declared.untyped);
        Self {
            element: typed.or_else(|| pointee_named(source_type?, CUDA_LANES)),
            is_signed: source_type.and_then(is_signed),
            // An integer that is given an array may be used for anything.
            is_written: is_stored_to || !declared.ty.is_pointer(),
            declared: declared.clone(),
        }
    }

    pub fn type_name(&self) -> String {
        self.declared.source_type.clone().unwrap_or_else(|| self.declared.ty.to_string())
    }

    /// For the host's memory, its own address.
    pub fn bits(&self, arg: &Arg, device: &Device) -> Result<u64, String> {
        let KernelParam { ty, untyped, .. } = self.declared;
        let takes_an_array = ty.is_pointer() || untyped && ty.size() == 8;
        let address = match &arg.given {
            &Given::Integer(number) => return self.integer(number),
            &Given::Float(number) => return self.float(number, arg.element),
            _ if self.is_count() => Err("it takes a number of elements"),
            _ if !takes_an_array => Err("it takes a number, not an array"),
            Given::Null => return Ok(0),
            Given::Buffer(own, _) if *own != device => Err("the buffer is on another device"),
            Given::Buffer(_, address) => Ok(*address),
            Given::Borrowed { owner: Owner::OtherLibrary, .. } if !device.is_shared() => {
                Err("only `cuda` and `hip` take another library's device memory")
            }
            Given::Borrowed { is_writable: false, .. } if self.is_written => {
                Err("the array is read-only, and the kernel may write to it")
            }
            Given::Borrowed { bytes, .. } => Ok(bytes.start),
        }?;
        match arg.element.zip(self.element) {
            Some((given, wanted)) if !stands_for(given, wanted) => {
                let given = given.ty().map_or("structs".to_owned(), sized_name);
                Err(format!("the array holds {given}, not {}", sized_name(wanted)))
            }
            _ => Ok(address),
        }
    }

    /// What the argument's bits must be a multiple of.
    pub fn align(&self, arg: &Arg) -> u64 {
        if !matches!(arg.given, Given::Buffer(..) | Given::Borrowed { .. }) {
            return 1;
        }
        let element = self.element.or_else(|| arg.element?.ty());
        self.declared.pointee_align.into_iter().chain(element.map(Type::size)).fold(1, u64::max)
    }

    fn is_count(&self) -> bool {
        self.declared.ty.space() == Some(Space::Shared)
    }

    fn number_type(&self) -> Result<Type, String> {
        match self.declared.ty {
            ty if !ty.is_pointer() => Ok(ty),
            _ if self.declared.untyped || self.is_count() => Ok(Type::INT),
            _ => Err("it takes an array, not a number".to_owned()),
        }
    }

    fn integer(&self, number: i128) -> Result<u64, String> {
        let ty = self.number_type()?;
        if ty.is_float() {
            return self.float(number as f64, None);
        }
        let span = 1i128 << ty.bits();
        let range = match self.is_signed {
            _ if self.is_count() || !ty.is_int() => 0..span,
            Some(true) => -span / 2..span / 2,
            Some(false) => 0..span,
            None => -span / 2..span,
        };
        let fits = range.contains(&number)
            && (ty != Type::CHAR || char::from_u32(number as u32).is_some());
        fits.then(|| ty.repr().wrap(number as u64)).ok_or_else(|| format!("{number} does not fit"))
    }

    fn float(&self, number: f64, stated: Option<ElementType>) -> Result<u64, String> {
        let ty = match (self.number_type()?, stated.and_then(ElementType::ty)) {
            (ty, _) if ty.is_float() => ty,
            (_, Some(own)) if own.is_float() && self.declared.reinterprets(own) => own,
            (ty, _) if self.declared.untyped && ty.size() > 1 => {
                let bits = 8 * ty.size();
                return Err(format!(
                    "it takes an integer, or a float that is stated to have {bits} bits"
                ));
            }
            _ => return Err("it takes an integer".to_owned()),
        };
        let bits = from_f64(ty.repr(), number);
        let overflows = number.is_finite() && !to_f64(ty.repr(), bits).is_finite();
        if overflows { Err(format!("{number:e} does not fit")) } else { Ok(bits) }
    }
}

fn stands_for(given: ElementType, wanted: Type) -> bool {
    let Some(given) = given.ty() else { return false };
    let [is_integer, is_wanted] = [given, wanted].map(|ty| !ty.is_float());
    // Hosts seldom have a type for `bf16`.
    given == wanted
        || is_integer && (is_wanted || wanted == Type::BF16) && given.size() == wanted.size()
}

/// Bril's `int` and `float` would mislead someone who knows C or NumPy.
fn sized_name(ty: Type) -> String {
    match ty {
        Type::INT => "`i64`".to_owned(),
        Type::FLOAT => "`f64`".to_owned(),
        _ => format!("`{ty}`"),
    }
}
