//! Replaces builtins with a user's or a vendor's own definitions.
//!
//! A function defines an opcode at one type if it has the name of a library entry, such as
//! `math.exp.f32`, or a builtin's foreign name and signature, such as `__nv_expf`. It is then called
//! for that opcode in the user's code only: our library keeps its own, and so its accuracy, and the
//! replacement may itself use the opcode that it replaces.

use crate::foreign::{Declaration, Shape, entry_defined_by};
use brilgpu_ir::build::ProgramBuilder;
use brilgpu_ir::{
    Diagnostic, FunctionKind, Instr, Loader, Module, Op, Opcode, Scalar, Space, Type, Var, ast,
    check, link,
};
use rustc_hash::FxHashMap;

/// An opcode, its `T`, and the types of its operands and result.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Use {
    op: Op,
    t: Type,
    operands: Vec<Type>,
    result: Option<Type>,
}

impl Use {
    fn of(instr: &Instr, type_of: impl Fn(Var) -> Type) -> Self {
        let general = |var| type_of(var).in_space(Space::Generic);
        let operands = instr.args.iter().copied().map(general).collect();
        Self { op: instr.op, t: instr.ty, operands, result: instr.dest.map(general) }
    }
}

/// `libraries` are files with their identities, as for [`link()`]. Where two define one builtin, the
/// later wins. This comes before [`link`](crate::link()).
pub fn replace(
    module: &mut Module,
    mut libraries: Vec<(String, ast::Program)>,
    loader: &mut dyn Loader,
) -> Result<(), Vec<Diagnostic>> {
    let definitions = find_definitions(&mut libraries)?;
    let mut callers = ProgramBuilder::default();
    libraries
        .iter()
        .flat_map(|(_, file)| &file.functions)
        .for_each(|f| callers.names.reserve(&f.name));
    let mut caller_names = FxHashMap::<Use, String>::default();
    for function in module.functions().values() {
        for instr in function.instrs() {
            if let Some(definition) = definitions.get(&(instr.op, instr.ty)) {
                let used = Use::of(instr, |var| function.type_of(var));
                caller_names
                    .entry(used)
                    .or_insert_with_key(|used| write_caller(&mut callers, used, definition));
            }
        }
    }
    libraries.push((String::new(), callers.finish()));
    let mut program = link(libraries, loader)?;
    // First under the names that the user wrote, which are what messages should say.
    check(&program)?;
    let renamed = crate::rename(&mut program, module);
    let library = check(&program)?;
    let id_of = |(used, name): (Use, String)| Some((used, library.find(&renamed[&name])?));
    let ids: FxHashMap<_, _> = caller_names.into_iter().filter_map(id_of).collect();
    module.absorb_library(library, |instr, function| {
        let is_users = function.kind != FunctionKind::Library;
        ids.get(&Use::of(instr, |var| function.type_of(var))).copied().filter(|_| is_users)
    });
    Ok(())
}

/// Each replacement's name and position, by what it defines.
type Definitions = FxHashMap<(Op, Type), ast::Function>;

fn find_definitions(
    libraries: &mut [(String, ast::Program)],
) -> Result<Definitions, Vec<Diagnostic>> {
    let mut definitions = Definitions::default();
    for function in libraries.iter_mut().flat_map(|(_, file)| &mut file.functions) {
        let Some(builtin) = builtin_defined_by(function) else { continue };
        // Vendors mark these as they do inline functions, which other files cannot see.
        let marker = Opcode::Internal.info().name;
        function.body.retain(|item| !matches!(item, ast::Item::Instr(instr) if instr.op == marker));
        let (name, position) = (function.name.clone(), function.position.clone());
        definitions.insert(builtin, ast::Function { name, position, ..Default::default() });
    }
    if definitions.is_empty() {
        let error = Diagnostic::new("the device library given defines no builtin");
        return Err(vec![
            error.note("a replacement has a name such as `math.exp.f32` or `__nv_expf`"),
        ]);
    }
    Ok(definitions)
}

fn builtin_defined_by(function: &ast::Function) -> Option<(Op, Type)> {
    if function.is_marked(Opcode::Extern) {
        return None;
    }
    let by_our_name = function
        .name
        .rsplit_once('.')
        .and_then(|(op, t)| Op::parse(op).ok().zip(Scalar::from_name(t)));
    let computes = |op: &Op| op.signature().irregular.is_none() && op.signature().labels == 0;
    if let Some((op, t)) =
        by_our_name.filter(|(op, t)| computes(op) && op.class().contains(Type::of(*t)))
    {
        return Some((op, Type::of(t)));
    }
    let shape = |written: &ast::TypeName| Type::from_name(written).ok().map(Shape::Scalar);
    let params =
        function.params.iter().map(|param| shape(&param.ty)).collect::<Option<Vec<_>>>()?;
    let result = function.result.as_ref().map_or(Some(Shape::Void), shape)?;
    entry_defined_by(&Declaration {
        name: &function.name,
        attribute: None,
        params: &params,
        variadic: false,
        result: &result,
    })
}

/// Writes a function with the opcode's own signature that calls the replacement, and a kernel that
/// calls that. So the checker holds the replacement to the signature, and to device code's rules.
fn write_caller(program: &mut ProgramBuilder, used: &Use, definition: &ast::Function) -> String {
    let name = program.names.fresh(&format!("as.{}", used.op));
    let kernel = program.names.fresh(&format!("{name}.kernel"));
    for (caller, callee, is_kernel) in [(&name, &definition.name, false), (&kernel, &name, true)] {
        let mut b = program.function(
            caller,
            used.result.filter(|_| !is_kernel),
            definition.position.clone(),
        );
        let params: Vec<_> = used.operands.iter().map(|&ty| b.param("operand", ty)).collect();
        let result = used.result.map(|ty| b.variable("result", ty));
        b.emit(Opcode::Call, result.as_ref(), Some(callee), &params);
        if is_kernel {
            b.effect(Opcode::Kernel, [])
        } else {
            b.effect(Opcode::Ret, &result)
        }
        b.finish();
    }
    name
}
