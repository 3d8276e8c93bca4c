//! The table read backward: the call that stands for an opcode, in each spelling.
//!
//! [`recognise`](super::recognise) turns any of these calls into the same opcode again.

mod atomic;
mod collective;
mod reference;

pub use reference::reference_table;

use super::callee::Sign;
use super::expand::Meaning;
use super::mangle::{CType, address_space, mangle};
use super::table::{self, Row};
use brilgpu_ir::opcode::{Rounding, Slot};
use brilgpu_ir::{Op, Opcode, Scalar, Space, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    /// `__spirv.ocl_cos.f32`
    Canonical,
    /// `_Z15__spirv_ocl_cosf`
    Spirv,
    /// `_Z3cosf`
    OpenCl,
}

/// An instruction to be spelled.
#[derive(Clone, Copy)]
pub struct Use<'a> {
    pub op: Op,
    /// Without a mask.
    pub operands: &'a [Type],
    pub result: Option<Type>,
    pub team: Team,
}

/// Who takes part in a subgroup operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Team {
    Whole,
    /// All, and they name the same lane.
    WholeAndAgreed,
    /// The lanes that are there.
    Partial,
}

pub struct Call {
    pub symbol: String,
    /// The value of its `lang_builtin` attribute, in the canonical form.
    pub attribute: Option<String>,
    pub arguments: Vec<Argument>,
    /// The sign matters only for how a narrow integer is passed.
    pub result: Option<Passed>,
}

/// A parameter or a result. A truth value may have become an `i32`, and an integer another width.
#[derive(Clone, Debug)]
pub struct Passed {
    pub ty: Type,
    pub lanes: Option<u32>,
    pub is_unsigned: bool,
}

#[derive(Clone, Debug)]
pub struct Argument {
    pub source: Source,
    pub passed: Passed,
    in_c: CType,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// That operand, and for a vector those that follow.
    Operand(usize),
    Word(u32),
    /// The address of a copy of that operand, which afterwards holds the result.
    Exchanged(usize),
    /// All the other operands, as in C's `...`.
    Rest,
}

impl Passed {
    fn new(ty: Type, sign: Sign) -> Self {
        Self { ty, lanes: None, is_unsigned: sign == Sign::Unsigned }
    }
}

impl Argument {
    fn new(source: Source, ty: Type, sign: Sign) -> Self {
        let number = |ty: Type| CType::Number(ty.repr(), sign);
        let in_c = match ty.space().zip(ty.pointee()) {
            Some((space, to)) => {
                CType::Pointer { to: number(to).into(), space, is_volatile: false }
            }
            None => number(ty),
        };
        Self { source, passed: Passed::new(ty, sign), in_c }
    }

    fn operand(index: usize, ty: Type, sign: Sign) -> Self {
        Self::new(Source::Operand(index), ty, sign)
    }

    fn word(value: u32, sign: Sign) -> Self {
        Self::new(Source::Word(value), Type::I32, sign)
    }

    fn written(self, in_c: CType) -> Self {
        Self { in_c, ..self }
    }
}

/// A call before its symbol is written.
struct Draft {
    name: String,
    /// What SPIR-V's mangled form adds to the name, since a symbol does not hold its result type.
    result_suffix: String,
    suffix: String,
    arguments: Vec<Argument>,
    result: Option<Passed>,
}

impl Draft {
    fn new(name: &str, arguments: Vec<Argument>, result: Option<Passed>) -> Self {
        let (result_suffix, suffix) = Default::default();
        Self { name: name.to_owned(), result_suffix, suffix, arguments, result }
    }
}

impl Spelling {
    pub const ALL: [Self; 3] = [Self::Canonical, Self::Spirv, Self::OpenCl];

    /// Nothing if this spelling has no builtin for it, at these types.
    pub fn spell(self, used: &Use) -> Option<Call> {
        let is_bf16 = |ty: &Type| ty.pointee().unwrap_or(*ty) == Type::BF16;
        if self != Self::Canonical && used.operands.iter().chain(&used.result).any(is_bf16) {
            return None;
        }
        let draft = match used.op.info().family.name {
            "atomic" | "waiting" => atomic::draft(self, used),
            "group" | "subgroup" if !used.operands.is_empty() => collective::draft(self, used),
            _ => self.draft(used),
        };
        draft.map(|draft| self.finish(draft))
    }

    /// A row's usual name, or the one at `place`.
    fn name_in(self, row: &Row, place: usize) -> Option<&'static str> {
        let names = if self == Self::OpenCl { row.opencl } else { row.spirv };
        names.split_whitespace().nth(place).or(names.split_whitespace().next())
    }

    fn truth(self) -> Type {
        if self == Self::OpenCl { Type::I32 } else { Type::BOOL }
    }

    fn draft(self, used: &Use) -> Option<Draft> {
        use Opcode::{
            FptosiSat, FptouiSat, Fptrunc, InSpace, Printf, SharedDynamicBytes, Sitofp, Uitofp,
        };
        match used.op.code {
            Sitofp | Uitofp | Fptrunc | FptosiSat | FptouiSat => return self.conversion(used),
            InSpace => return Some(self.space_test(used.op.space())),
            Printf => return Some(self.printf()),
            _ if used.op.rounding != Rounding::NearestEven => return None,
            _ => {}
        }
        let means_it = |row: &&Row| match row.meaning {
            Meaning::Is(code) | Meaning::PerAxis(code) | Meaning::Position(code) => {
                code == used.op.code
            }
            _ => false,
        };
        let row = table::rows().find(means_it)?;
        let (name, unsigned) = (self.name_in(row, 0)?, |ty| Some(Passed::new(ty, Sign::Unsigned)));
        match row.meaning {
            Meaning::PerAxis(_) => {
                let sign = if self == Self::OpenCl { Sign::Unsigned } else { Sign::Signed };
                let axis = Argument::word(used.op.axis() as u32, sign);
                Some(Draft::new(name, vec![axis], unsigned(Type::INT)))
            }
            Meaning::Position(_)
                if used.op.code == SharedDynamicBytes && self != Self::Canonical =>
            {
                None
            }
            Meaning::Position(_) => Some(Draft::new(name, Vec::new(), unsigned(Type::I32))),
            _ => self.lanewise(name, row, used),
        }
    }

    fn lanewise(self, name: &str, row: &Row, used: &Use) -> Option<Draft> {
        use Opcode::{Abs, SabsDiff, Upsample};
        let (code, result) = (used.op.code, used.result?);
        if self != Self::Canonical
            && used.op.info().family.name == "approximate"
            && result != Type::F32
        {
            return None;
        }
        let sign = row.sign.unwrap_or(if code == Upsample { Sign::Unsigned } else { Sign::Signed });
        let argument = |(index, (&ty, slot)): (usize, (&Type, &Slot))| {
            let element = if *slot == Slot::I32Place { Type::I32 } else { used.operands[0] };
            Argument::operand(index, ty.space().map_or(ty, |space| element.pointer(space)), sign)
        };
        let arguments =
            used.operands.iter().zip(used.op.signature().operands).enumerate().map(argument);
        let result_sign = if matches!(code, Abs | SabsDiff) { Sign::Unsigned } else { sign };
        let result = if result == Type::BOOL { self.truth() } else { result };
        Some(Draft::new(name, arguments.collect(), Some(Passed::new(result, result_sign))))
    }

    fn conversion(self, used: &Use) -> Option<Draft> {
        let signs = match used.op.code {
            Opcode::Sitofp => (Some(Sign::Signed), None),
            Opcode::Uitofp => (Some(Sign::Unsigned), None),
            Opcode::FptosiSat => (None, Some(Sign::Signed)),
            Opcode::FptouiSat => (None, Some(Sign::Unsigned)),
            _ => (None, None),
        };
        let row = table::rows()
            .find(|row| matches!(row.meaning, Meaning::Convert(from, to) if (from, to) == signs))?;
        let [from, to] = [signs.0, signs.1].map(|sign| sign.unwrap_or(Sign::Signed));
        let (result, argument) = (used.result?, Argument::operand(0, used.operands[0], from));
        let target =
            format!("{}{}", if to == Sign::Unsigned { "u" } else { "" }, opencl_type(result));
        Some(Draft {
            result_suffix: format!("_{}{target}", if self == Self::OpenCl { "" } else { "R" }),
            suffix: format!("_{}", if signs.1.is_some() { "sat" } else { used.op.rounding.word() }),
            ..Draft::new(self.name_in(row, 0)?, vec![argument], Some(Passed::new(result, to)))
        })
    }

    /// It gives the pointer, or null.
    fn space_test(self, space: Space) -> Draft {
        let (place, word, class) = match space {
            Space::Shared => (1, "_ToLocal", 4),
            Space::Private => (2, "_ToPrivate", 7),
            _ => (0, "_ToGlobal", 5),
        };
        let name = self.name_in(table::row("GenericCastToPtrExplicit"), place).unwrap_or_default();
        let any =
            CType::Pointer { to: CType::Void.into(), space: Space::Generic, is_volatile: false };
        let pointer =
            Argument::operand(0, Type::I8.pointer(Space::Generic), Sign::Signed).written(any);
        let class = (self != Self::OpenCl).then(|| Argument::word(class, Sign::Signed));
        let result = Some(Passed::new(Type::I8.pointer(space), Sign::Signed));
        let result_suffix = if self == Self::OpenCl { "" } else { word }.to_owned();
        Draft {
            result_suffix,
            ..Draft::new(name, [pointer].into_iter().chain(class).collect(), result)
        }
    }

    fn printf(self) -> Draft {
        let format = Argument::operand(0, Type::I8.pointer(Space::Constant), Sign::Signed);
        let rest = Argument::new(Source::Rest, Type::I32, Sign::Signed).written(CType::Ellipsis);
        let name = self.name_in(table::row("ocl_printf"), 0).unwrap_or_default();
        Draft::new(name, vec![format, rest], Some(Passed::new(Type::I32, Sign::Signed)))
    }

    fn finish(self, Draft { name, result_suffix, suffix, arguments, result }: Draft) -> Call {
        let params: Vec<CType> = arguments.iter().map(|argument| argument.in_c.clone()).collect();
        let is_instruction = !name.starts_with("ocl_") && !name.starts_with("BuiltIn");
        let attribute = format!("{}{name}{suffix}", if is_instruction { "Op" } else { "" });
        let symbol = match self {
            Self::OpenCl if name == "printf" || name.starts_with("__") => name,
            Self::OpenCl => mangle(&format!("{name}{result_suffix}{suffix}"), &params),
            Self::Spirv => mangle(&format!("__spirv_{name}{result_suffix}{suffix}"), &params),
            Self::Canonical => {
                let operands =
                    arguments.iter().filter(|it| matches!(it.source, Source::Operand(_)));
                let mut types: Vec<String> = Vec::new();
                for passed in result.iter().chain(operands.map(|argument| &argument.passed)) {
                    let word = match passed.ty.space() {
                        Some(space) => format!(".p{}", address_space(space)),
                        None => format!(".{}", canonical_type(passed.ty.repr(), passed.lanes)),
                    };
                    types.extend(Some(word).filter(|word| !types.contains(word)));
                }
                format!("__spirv.{attribute}{}", types.concat())
            }
        };
        Call {
            symbol,
            attribute: (self == Self::Canonical).then_some(attribute),
            arguments,
            result,
        }
    }
}

/// As LLVM's intrinsics spell a type: `f32`, `v4i8`.
pub fn canonical_type(lane: Scalar, lanes: Option<u32>) -> String {
    let kind = match lane {
        Scalar::Bf16 => "bf",
        _ if lane.is_float() => "f",
        _ => "i",
    };
    format!("{}{kind}{}", lanes.map_or(String::new(), |count| format!("v{count}")), lane.bits())
}

/// The nearest name in OpenCL C, which takes integers to be signed.
pub fn opencl_type(ty: Type) -> String {
    let Some(element) = ty.pointee() else {
        return match ty.repr() {
            Scalar::Bool => "bool",
            Scalar::I8 => "char",
            Scalar::I16 | Scalar::Bf16 => "short",
            Scalar::I32 | Scalar::Char => "int",
            Scalar::Int | Scalar::Any => "long",
            Scalar::F16 => "half",
            Scalar::F32 => "float",
            Scalar::Float => "double",
        }
        .to_owned();
    };
    let is_number = element.is_int() || element.is_float() && element != Type::BF16;
    format!("{}*", opencl_type(if is_number { element } else { Type::I8 }))
}
