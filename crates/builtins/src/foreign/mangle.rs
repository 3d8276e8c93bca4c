//! Writes Itanium C++ symbols, as Clang does for OpenCL C's overloaded functions.

use super::callee::Sign;
use brilgpu_ir::{Scalar, Space};

/// A parameter's type in OpenCL C.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CType {
    Void,
    Number(Scalar, Sign),
    Vector(Box<Self>, usize),
    Enum(&'static str),
    Atomic(Box<Self>),
    Pointer { to: Box<Self>, space: Space, is_volatile: bool },
    Ellipsis,
}

/// As SPIR numbers them.
pub fn address_space(space: Space) -> u32 {
    match space {
        Space::Private => 0,
        Space::Global => 1,
        Space::Constant => 2,
        Space::Shared => 3,
        Space::Generic => 4,
    }
}

pub fn mangle(name: &str, params: &[CType]) -> String {
    let mut seen = Seen::default();
    let params: String = params.iter().map(|param| seen.write(param).1).collect();
    format!("_Z{}{name}{}", name.len(), if params.is_empty() { "v" } else { &params })
}

/// The types so far that a later one may refer to, each spelled in full.
#[derive(Default)]
struct Seen(Vec<String>);

impl Seen {
    /// Gives the type in full, and as it is written here.
    fn write(&mut self, ty: &CType) -> (String, String) {
        let (prefix, inner) = match ty {
            CType::Void => return ("v".into(), "v".into()),
            CType::Ellipsis => return ("z".into(), "z".into()),
            &CType::Number(scalar, sign) => {
                return (code(scalar, sign).into(), code(scalar, sign).into());
            }
            CType::Enum(name) => (format!("{}{name}", name.len()), Default::default()),
            CType::Vector(lane, count) => (format!("Dv{count}_"), self.write(lane)),
            CType::Atomic(inner) => ("U7_Atomic".to_owned(), self.write(inner)),
            CType::Pointer { to, space, is_volatile } => {
                let space = Some(address_space(*space)).filter(|&number| number != 0);
                let mut qualifiers = space.map_or(String::new(), |number| format!("U3AS{number}"));
                qualifiers.extend(is_volatile.then_some('V'));
                let pointee = self.write(to);
                ("P".to_owned(), self.wrap(&qualifiers, pointee))
            }
        };
        self.wrap(&prefix, inner)
    }

    fn wrap(&mut self, prefix: &str, (full, written): (String, String)) -> (String, String) {
        let full = format!("{prefix}{full}");
        let written = match self.0.iter().position(|earlier| *earlier == full) {
            Some(0) => "S_".to_owned(),
            Some(place) => format!("S{}_", place - 1),
            None => {
                self.0.push(full.clone());
                format!("{prefix}{written}")
            }
        };
        (full, written)
    }
}

fn code(scalar: Scalar, sign: Sign) -> &'static str {
    let [signed, unsigned] = match scalar {
        Scalar::Bool => ["b"; 2],
        Scalar::I8 => ["c", "h"],
        Scalar::I16 => ["s", "t"],
        Scalar::I32 | Scalar::Char => ["i", "j"],
        Scalar::Int | Scalar::Any => ["l", "m"],
        Scalar::F16 => ["Dh"; 2],
        Scalar::Bf16 => ["DF16b"; 2],
        Scalar::F32 => ["f"; 2],
        Scalar::Float => ["d"; 2],
    };
    if sign == Sign::Signed { signed } else { unsigned }
}
