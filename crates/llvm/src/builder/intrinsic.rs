//! Calls to intrinsics, whose names spell the types that they are overloaded on.

use std::fmt::{self, Display, Formatter, Write};

use super::FunctionBuilder;
use crate::ir::{Attribute, Call, FloatType, Function, Type, Value};

impl FunctionBuilder<'_> {
    /// Calls an intrinsic, which the module then declares once. `llvm.fma` overloaded on
    /// `<8 x float>` becomes `llvm.fma.v8f32`. LLVM supplies the attributes.
    pub fn intrinsic<'a>(
        &mut self,
        name: &str,
        overloads: impl IntoIterator<Item = &'a Type>,
        result: &Type,
        arguments: impl IntoIterator<Item = &'a Value>,
    ) -> Value {
        let call = self.intrinsic_call(name, overloads, result, arguments);
        self.call_with(call)
    }

    /// The call that [`intrinsic`](Self::intrinsic) would make, to adjust and then give to
    /// [`call_with`](Self::call_with).
    pub fn intrinsic_call<'a>(
        &mut self,
        name: &str,
        overloads: impl IntoIterator<Item = &'a Type>,
        result: &Type,
        arguments: impl IntoIterator<Item = &'a Value>,
    ) -> Call {
        assert!(name.starts_with("llvm."), "{name} is not an intrinsic");
        let mut name = name.to_owned();
        for ty in overloads {
            write!(name, ".{}", Mangled(ty)).expect("a string accepts any text");
        }
        let arguments: Vec<&Value> = arguments.into_iter().collect();
        let parameters = arguments.iter().map(|argument| argument.ty.clone());
        let callee = self.module.add_function(Function::new(name, result.clone(), parameters));
        Call::new(&callee, arguments)
    }

    /// `llvm.memmove` if `source` is a pointer, and `llvm.memset` if it is a byte.
    pub fn move_or_set(&mut self, [to, source, bytes]: [&Value; 3], align: u64) -> Value {
        let (name, pointers) = match source.ty {
            Type::Pointer(_) => ("llvm.memmove", &[&to.ty, &source.ty][..]),
            _ => ("llvm.memset", &[&to.ty][..]),
        };
        let overloads = pointers.iter().copied().chain([&bytes.ty]);
        let operands = [to, source, bytes, &Value::bool(false)];
        let mut call = self.intrinsic_call(name, overloads, &Type::Void, operands);
        for pointer in &mut call.arguments[..pointers.len()] {
            pointer.attributes.push(Attribute::Align(align));
        }
        self.call_with(call)
    }
}

struct Mangled<'t>(&'t Type);

impl Display for Mangled<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let write_all = |f: &mut Formatter, separator: &str, types: &[Type]| {
            types.iter().try_for_each(|ty| write!(f, "{separator}{}", Mangled(ty)))
        };
        match self.0 {
            Type::Void => f.write_str("isVoid"),
            Type::Int(bits) => write!(f, "i{bits}"),
            Type::Float(float) => f.write_str(match float {
                FloatType::Half => "f16",
                FloatType::BFloat => "bf16",
                FloatType::Single => "f32",
                FloatType::Double => "f64",
                FloatType::X86Extended => "f80",
                FloatType::Quad => "f128",
                FloatType::PpcDoubleDouble => "ppcf128",
            }),
            Type::Pointer(space) => write!(f, "p{space}"),
            Type::Vector(vector) => {
                let prefix = if vector.scalable { "nxv" } else { "v" };
                write!(f, "{prefix}{}{}", vector.lanes, Mangled(&vector.element))
            }
            Type::Array(length, element) => write!(f, "a{length}{}", Mangled(element)),
            Type::Struct(structure) => match &structure.name {
                Some(name) => write!(f, "s_{}s", name.as_str()),
                None => {
                    f.write_str("sl_")?;
                    write_all(f, "", &structure.fields)?;
                    f.write_str("s")
                }
            },
            Type::Opaque(name) => write!(f, "s_{}s", name.as_str()),
            Type::Function(function) => {
                write!(f, "f_{}", Mangled(&function.result))?;
                write_all(f, "", &function.parameters)?;
                f.write_str(if function.variadic { "varargf" } else { "f" })
            }
            Type::Target(target) => {
                write!(f, "t{}", target.name.as_str())?;
                write_all(f, "_", &target.types)?;
                target.integers.iter().try_for_each(|integer| write!(f, "_{integer}"))?;
                f.write_str("t")
            }
            Type::Metadata => f.write_str("Metadata"),
            Type::X86Amx => f.write_str("x86amx"),
            Type::Label | Type::Token => panic!("no intrinsic is overloaded on {}", self.0),
        }
    }
}
