//! Builtins as other toolchains spell them, and the opcodes that they become.
//!
//! `name` reduces every spelling to a stem, `table` gives the meanings that the stem may have, and
//! `expand` finds the one that has the declaration's signature. `vendor` holds the builtins that
//! OpenCL C and SPIR-V have no name for. `spell` goes the other way, from an opcode to a call.

mod call;
mod callee;
mod expand;
mod itanium;
mod mangle;
mod name;
mod spell;
mod table;
mod vendor;

pub use call::{Argument, Declaration, Shape};
pub use mangle::address_space;
pub use spell::{
    Call, Passed, Source, Spelling, Team, Use, canonical_type, opencl_type, reference_table,
};

use brilgpu_ir::build::{Builder, Operand};
use brilgpu_ir::opcode::{Class, Output};
use brilgpu_ir::{Op, Opcode, Space, Type};
use callee::{Callee, Lanes, require};
use expand::Meaning;
use name::{Language, Name};
use table::Row;

type Expand = dyn Fn(&mut Builder, &[Argument]) -> Result<Vec<Operand>, String>;

/// A declaration that has been recognised.
pub struct Builtin(Box<Expand>);

impl Builtin {
    fn new(
        expand: impl Fn(&mut Builder, &[Argument]) -> Result<Vec<Operand>, String> + 'static,
    ) -> Self {
        Self(Box::new(expand))
    }

    /// One that we know and do not support.
    pub fn refused(message: String) -> Self {
        Self::new(move |_, _| Err(message.clone()))
    }

    /// Writes one call, and gives the parts of its result, or says why it cannot be imported.
    /// A pointer may come back with any element type.
    pub fn expand(&self, builder: &mut Builder, args: &[Argument]) -> Result<Vec<Operand>, String> {
        (self.0)(builder, args)
    }
}

/// The builtin that a declaration is, or nothing if it is the user's own. One that we know and do
/// not support is recognised, and fails to expand.
pub fn recognise(declaration: &Declaration) -> Option<Builtin> {
    let listed = Name::of(declaration).and_then(|name| in_table(&name, declaration));
    listed.or_else(|| vendor::recognise(declaration))
}

/// Whether it is one of OpenCL C's or SPIR-V's builtins, rather than a vendor's or the user's.
pub fn is_in_table(declaration: &Declaration) -> bool {
    let name = Name::of(declaration).filter(|name| name.language != Language::MathsLibrary);
    name.is_some_and(|name| in_table(&name, declaration).is_some())
}

/// The SPIR-V builtin that is this opcode in each lane.
pub fn spirv_name(code: Opcode) -> Option<&'static str> {
    let row = table::rows().find(|row| matches!(row.meaning, Meaning::Is(own) if own == code))?;
    row.spirv.split_whitespace().next()
}

/// Whether the SPIR-V instruction's second operand is a literal that picks a reduction or a scan.
pub fn takes_group_operation(instruction: &str) -> bool {
    let stem = instruction.trim_start_matches("Op");
    let reduces = |row: &&Row| matches!(row.meaning, Meaning::Reduce(_) | Meaning::ReduceTruths(_));
    stem == "GroupNonUniformBallotBitCount"
        || table::rows().filter(reduces).any(|row| row.has_spirv(stem))
}

/// The builtin that reading a declared global is, such as `__spirv_BuiltInGlobalInvocationId`. It
/// takes no arguments, and gives the whole of `shape`.
pub fn recognise_variable(name: &str, shape: &Shape) -> Option<Builtin> {
    let reading =
        Declaration { name, attribute: None, params: &[], variadic: false, result: shape };
    match Name::of(&reading).filter(|name| name.stem.starts_with("BuiltIn")) {
        Some(name) => in_table(&name, &reading),
        None => vendor::control_variable(name, shape),
    }
}

/// The opcode, with its `T`, that a scalar function of this name and signature is. The function's
/// parameters are that opcode's operands, in order, except that a pointer's element is not known.
pub fn entry_defined_by(declaration: &Declaration) -> Option<(Op, Type)> {
    let name = Name::of(declaration)?;
    let callee = Callee::new(&name, declaration)?;
    let (row, _) = find_row(&callee)?;
    let Meaning::Is(code) = row.meaning else { return None };
    // An entry serves pointers into every space, and a test gives a `bool` rather than an `int`.
    let is_general = |lanes: &Lanes| {
        lanes.count == 1 && lanes.ty.space().is_none_or(|space| space == Space::Generic)
    };
    let is_test = code.info().signature.output == Output::Is(Type::BOOL);
    require(callee.params.iter().all(is_general) && !lacks_sign(row, &callee))?;
    require(is_test == (callee.result?.ty == Type::BOOL))?;
    // The checker gives `int` as the `T` of an opcode that has none.
    let has_t = code.info().signature.t != Class::NONE;
    Some((code.into(), if has_t { callee.params[0].ty } else { Type::INT }))
}

fn in_table(name: &Name, declaration: &Declaration) -> Option<Builtin> {
    let found = Callee::new(name, declaration).and_then(|callee| {
        let (row, builtin) = find_row(&callee)?;
        if lacks_sign(row, &callee) {
            return Some(callee.refuse_for_unknown_sign());
        }
        Some(checking_arguments(builtin, &callee))
    });
    found.or_else(|| refusal(name, declaration))
}

fn find_row(callee: &Callee) -> Option<(&'static Row, Builtin)> {
    let sign = callee.sign(0).filter(|_| !callee.is_spirv());
    table::rows_named(callee.name)
        .filter(|row| row.sign.zip(sign).is_none_or(|(wanted, given)| wanted == given))
        .find_map(|row| Some((row, row.meaning.bind(callee)?)))
}

fn lacks_sign(row: &Row, callee: &Callee) -> bool {
    row.sign.is_some() && !callee.is_spirv() && callee.sign(0).is_none()
}

/// LLVM lets a call disagree with its callee. Expansions rely on that not being so.
fn checking_arguments(builtin: Builtin, callee: &Callee) -> Builtin {
    let (name, params, variadic) =
        (callee.name.written.to_owned(), callee.params.clone(), callee.variadic);
    Builtin::new(move |builder, args| {
        let fits = |(arg, param): (&Argument, &Lanes)| {
            let is_lane =
                |ty: Type| ty == param.ty || ty.is_pointer() && ty.space() == param.ty.space();
            arg.parts.len() == param.count && arg.parts.iter().all(|part| is_lane(part.ty))
        };
        let enough = args.len() == params.len() || variadic && args.len() > params.len();
        if !enough || !args.iter().zip(&params).all(fits) {
            return Err(format!("`{name}` is called with other types than it is declared with"));
        }
        builtin.expand(builder, args)
    })
}

fn refusal(name: &Name, declaration: &Declaration) -> Option<Builtin> {
    let is_opaque = |shape: &Shape| matches!(shape, Shape::Other(_));
    let takes_handle = match name.language {
        _ if name.may_be_overloaded => declaration.name.contains("ocl_"),
        Language::Spirv => true,
        _ => declaration.params.iter().any(is_opaque),
    };
    let feature = table::rows_named(name).find_map(|row| match row.meaning {
        Meaning::Refused(feature) => Some(feature),
        Meaning::RefusedForHandles(feature) if takes_handle => Some(feature),
        _ => None,
    })?;
    Some(Builtin::refused(format!(
        "`{}` cannot be used: {feature} are not supported",
        name.written
    )))
}
