//! A `.npy` file. It is kept whole, so an output has its input's header.

use super::file::Element;
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};
use std::path::{Path, PathBuf};

pub struct Array {
    pub path: PathBuf,
    pub is_output: bool,
    pub file: Vec<u8>,
    header_bytes: usize,
}

impl Array {
    pub fn read(path: &Path, element: Element, is_output: bool) -> Result<Self, String> {
        let name = path.display();
        let file = std::fs::read(path).map_err(|cause| format!("cannot read {name}: {cause}"))?;
        let mut elements = &file[..];
        let header = NpyHeader::from_reader(&mut elements)
            .map_err(|cause| format!("{name} is not a .npy file: {cause}"))?;
        if !holds(&header.dtype(), element) {
            return Err(format!(
                "{name} holds {}, not little-endian `{}`",
                header.dtype().descr(),
                element.name()
            ));
        }
        if header.order() == Order::Fortran
            && header.shape().iter().filter(|&&size| size > 1).count() > 1
        {
            return Err(format!(
                "{name} is in Fortran order; save `numpy.ascontiguousarray` of it"
            ));
        }
        let expected = header
            .shape()
            .iter()
            .fold(element.ty().size(), |bytes, &size| bytes.saturating_mul(size));
        if elements.len() as u64 != expected {
            return Err(format!(
                "{name} has {} bytes of data, and its shape needs {expected}",
                elements.len()
            ));
        }
        let header_bytes = file.len() - elements.len();
        Ok(Self { path: path.to_owned(), is_output, file, header_bytes })
    }

    pub fn elements(&self) -> &[u8] {
        &self.file[self.header_bytes..]
    }

    pub fn elements_mut(&mut self) -> &mut [u8] {
        &mut self.file[self.header_bytes..]
    }
}

fn holds(dtype: &DType, element: Element) -> bool {
    let DType::Plain(found) = dtype else { return false };
    let kind_fits = match found.type_char() {
        TypeChar::Float => element.ty().is_float(),
        TypeChar::Uint => element.is_unsigned(),
        TypeChar::Int => element.ty().is_int() && !element.is_unsigned(),
        TypeChar::Bool => true,
        _ => false,
    };
    kind_fits && found.size_field() == element.ty().size() && found.endianness() != Endianness::Big
}
