//! Takes each spelling of a builtin apart, into a stem that the table lists and what surrounds it.

use super::callee::{Lanes, Sign, integer_of, require};
use super::{Declaration, itanium};
use brilgpu_ir::Type;
use brilgpu_ir::opcode::Rounding;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Language {
    #[default]
    OpenCl,
    Spirv,
    /// libdevice or OCML, whose regular names are built from OpenCL C's.
    MathsLibrary,
}

#[derive(Default)]
pub struct Name<'a> {
    pub language: Language,
    /// How messages name the builtin.
    pub written: &'a str,
    pub stem: String,
    /// It is a C++ name, which the user may have given to a function of their own types.
    pub may_be_overloaded: bool,
    /// The types that the canonical form lists before any pointer.
    pub types: Vec<Lanes>,
    /// What `convert_uchar4` gives.
    pub target: Option<(Lanes, Option<Sign>)>,
    /// The number in `vload4`.
    pub count: Option<usize>,
    pub axis: Option<u8>,
    pub saturates: bool,
    pub rounding: Option<Rounding>,
    /// An atomic ends in `_explicit`.
    pub explicit: bool,
}

/// What `GROUP` stands for in the table: one of these, then one of [`GROUP_OPERATIONS`].
const GROUPS: [&str; 5] = [
    "work_group_",
    "sub_group_",
    "intel_sub_group_",
    "sub_group_non_uniform_",
    "sub_group_clustered_",
];

/// In the order of SPIR-V's numbers for them.
pub const GROUP_OPERATIONS: [&str; 3] = ["reduce_", "scan_inclusive_", "scan_exclusive_"];

impl<'a> Name<'a> {
    pub fn of(declaration: &Declaration<'a>) -> Option<Self> {
        if let Some(attribute) = declaration.attribute {
            let is_spirv =
                attribute.starts_with("ocl_") || attribute.starts_with(char::is_uppercase);
            return match attribute {
                _ if attribute.starts_with("__spirv") => Self::unmangled(attribute),
                _ if is_spirv => Self::spirv(attribute, attribute),
                _ => Self::opencl(attribute),
            };
        }
        let Some(symbol) = itanium::demangle(declaration.name) else {
            let first = declaration.params.first().and_then(Lanes::of);
            let library = first.and_then(|first| Self::maths_library(declaration.name, first));
            return library.or_else(|| Self::unmangled(declaration.name));
        };
        match symbol.name? {
            name if name.starts_with("__spirv_") => Self::unmangled(name),
            _ if symbol.is_template => None,
            name => Some(Self { may_be_overloaded: true, ..Self::opencl(name)? }),
        }
    }

    /// C has one `cos`, so that is the user's. Names with two underscores are the toolchain's.
    fn unmangled(symbol: &'a str) -> Option<Self> {
        if let Some(name) = symbol.strip_prefix("__spirv_") {
            Self::spirv(symbol, name)
        } else if let Some(name) = symbol.strip_prefix("__spirv.") {
            Self::canonical(symbol, name)
        } else {
            require(symbol == "printf" || symbol.starts_with("__"))?;
            Self::opencl(symbol)
        }
    }

    fn new(language: Language, written: &'a str, stem: &str) -> Self {
        Self { language, written, stem: stem.to_owned(), ..Self::default() }
    }

    fn opencl(written: &'a str) -> Option<Self> {
        let mut name = Self::new(Language::OpenCl, written, written);
        if let Some(rest) = written.strip_prefix("convert_") {
            let mut words = rest.split('_');
            name.target = Some(opencl_type(words.next()?)?);
            words.try_for_each(|word| name.decorate(word))?;
            name.stem = "convert".to_owned();
        } else if ["vload", "vstore", "intel_sub_group_block"]
            .iter()
            .any(|p| written.starts_with(p))
        {
            let rounded =
                written.rsplit_once('_').filter(|(_, last)| name.decorate(last).is_some());
            let (stem, count) = split_number(rounded.map_or(written, |(rest, _)| rest));
            name.stem = if count.is_some() { format!("{stem}N") } else { stem.to_owned() };
            name.count = count;
        } else if let Some(stem) = written.strip_suffix("_explicit") {
            (name.stem, name.explicit) = (stem.to_owned(), true);
        } else if let Some(combine) = GROUPS.iter().find_map(|group| {
            let rest = written.strip_prefix(group)?;
            GROUP_OPERATIONS.iter().find_map(|operation| rest.strip_prefix(operation))
        }) {
            name.stem = format!("GROUP_{combine}");
        }
        Some(name)
    }

    /// `ocl_vloadn_Rint4`, `ConvertFToU_Ruint_sat_rtz`, `BuiltInWorkgroupId_x`, `OpControlBarrier`.
    fn spirv(written: &'a str, text: &str) -> Option<Self> {
        if text.starts_with("ocl_") {
            let (stem, result) = text.split_once("_R").unzip();
            require(result.is_none_or(|result| opencl_type(result).is_some()))?;
            return Some(Self::new(
                Language::Spirv,
                written,
                stem.unwrap_or(text).trim_end_matches('_'),
            ));
        }
        let mut words = text.split('_');
        let stem = words.next()?;
        let mut name = Self::new(Language::Spirv, written, stem.strip_prefix("Op").unwrap_or(stem));
        for word in words {
            match word {
                "x" | "y" | "z" => name.axis = Some(word.as_bytes()[0] - b'x'),
                // The signature says the same.
                _ if word.starts_with('R') || word.starts_with("To") => {}
                _ => name.decorate(word)?,
            }
        }
        // DPC++ once wrote `__spirv_WorkgroupId_x`.
        if name.axis.is_some() && !name.stem.starts_with("BuiltIn") {
            name.stem.insert_str(0, "BuiltIn");
        }
        Some(name)
    }

    /// `ocl_cos.v4f32`, `OpConvertFToU.sat.i8.f32`.
    fn canonical(written: &'a str, text: &str) -> Option<Self> {
        let mut words = text.split('.');
        let mut name = Self::spirv(written, words.next()?)?;
        let mut is_after_pointer = false;
        for word in words {
            match llvm_type(word) {
                Some(_) if is_after_pointer => {}
                Some(ty) => name.types.push(ty),
                None if word.starts_with('p') => is_after_pointer = true,
                // LLVM adds a number to a name that is taken.
                None if word.parse::<u32>().is_ok() => {}
                None => name.decorate(word)?,
            }
        }
        Some(name)
    }

    /// `__nv_cosf`, `__nv_fast_cosf`, `__ocml_native_cos_f32`. Only the type of the first parameter
    /// tells whether the last letter of `__nv_modf` is a suffix.
    fn maths_library(written: &'a str, first: Lanes) -> Option<Self> {
        let (libdevice, ocml) = match (first.ty, first.count) {
            (Type::F16, 1) => (None, "_f16"),
            (Type::F16, 2) => (None, "_2f16"),
            (Type::F32, 1) => (Some("f"), "_f32"),
            (Type::FLOAT, 1) => (Some(""), "_f64"),
            _ => return None,
        };
        let stem = match written.strip_prefix("__nv_") {
            Some(rest) => rest.strip_suffix(libdevice?)?.replacen("fast_", "native_", 1),
            None => written.strip_prefix("__ocml_")?.strip_suffix(ocml)?.to_owned(),
        };
        // That one is not OpenCL C's, so it has a row of its own.
        require(!written.starts_with("__nv_ilogb"))?;
        Some(Self::new(Language::MathsLibrary, written, &stem))
    }

    fn decorate(&mut self, word: &str) -> Option<()> {
        match word {
            "sat" => self.saturates = true,
            _ => self.rounding = Some(Rounding::from_word(word)?),
        }
        Some(())
    }
}

fn split_number(word: &str) -> (&str, Option<usize>) {
    let letters = word.trim_end_matches(|c: char| c.is_ascii_digit());
    word[letters.len()..].parse().map_or((word, None), |number| (letters, Some(number)))
}

/// `uchar`, `float4`.
fn opencl_type(word: &str) -> Option<(Lanes, Option<Sign>)> {
    let (scalar, count) = split_number(word);
    let (ty, sign) = match scalar {
        "half" => (Type::F16, None),
        "float" => (Type::F32, None),
        "double" => (Type::FLOAT, None),
        "char" | "schar" => (Type::I8, Some(Sign::Signed)),
        "short" => (Type::I16, Some(Sign::Signed)),
        "int" => (Type::I32, Some(Sign::Signed)),
        "long" => (Type::INT, Some(Sign::Signed)),
        "uchar" => (Type::I8, Some(Sign::Unsigned)),
        "ushort" => (Type::I16, Some(Sign::Unsigned)),
        "uint" => (Type::I32, Some(Sign::Unsigned)),
        "ulong" => (Type::INT, Some(Sign::Unsigned)),
        _ => return None,
    };
    Some((count.map_or(Some(Lanes::one(ty)), |count| Lanes::vector(ty, count))?, sign))
}

/// `i8`, `v4f32`.
fn llvm_type(word: &str) -> Option<Lanes> {
    let (count, scalar) = word.split_at(word.find(['i', 'f', 'b'])?);
    let ty = match scalar {
        "i1" => Type::BOOL,
        "f16" => Type::F16,
        "bf16" => Type::BF16,
        "f32" => Type::F32,
        "f64" => Type::FLOAT,
        _ => integer_of(scalar.strip_prefix('i')?.parse().ok()?)?,
    };
    match count {
        "" => Some(Lanes::one(ty)),
        _ => Lanes::vector(ty, count.strip_prefix('v')?.parse().ok()?),
    }
}
