//! Replaces builtins with a user's or a vendor's own definitions.
//!
//! A function defines an opcode at one type if it has the name of a library entry, such as
//! `math.exp.f32`, or a builtin's foreign name and signature, such as `__nv_expf`. It is then called
//! for that opcode in the user's code only: our library keeps its own, and so its accuracy, and the
//! replacement may itself use the opcode that it replaces.

use crate::foreign::{Declaration, Shape, entry_defined_by};
use brilgpu_ir::build::ProgramBuilder;
use brilgpu_ir::{
    Diagnostic, FuncId, FunctionKind, Instr, Loader, Module, Op, Opcode, Scalar, Space, Type, Var,
    ast, check, link,
};
use rustc_hash::{FxHashMap, FxHashSet};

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
///
/// Gives a warning for each builtin that stays ours because its replacement could not run.
pub fn replace(
    module: &mut Module,
    mut libraries: Vec<(String, ast::Program)>,
    loader: &mut dyn Loader,
) -> Result<Vec<String>, Vec<Diagnostic>> {
    let definitions = find_definitions(&mut libraries)?;
    let (program, mut callers) = write_callers(module, &libraries, &definitions);
    libraries.push((String::new(), program));
    let mut program = link(libraries, loader)?;
    // First whole, and under the names that the user wrote, which are what messages should say.
    let whole = check(&program)?;
    let mut warnings = Vec::new();
    callers.retain(|used, caller| {
        let Some(why) = whole.find(caller).and_then(|id| obstacle(&whole, id)) else { return true };
        let (name, op) = (&definitions[&(used.op, used.t)].name, used.op);
        warnings.push(format!("warning: `{name}` does not replace `{op}`: {why}"));
        false
    });
    warnings.sort();
    warnings.dedup();

    keep_reachable(&mut program, callers.values());
    saturate_conversions(&mut program);
    let renamed = crate::rename(&mut program, module);
    let library = check(&program)?;
    let id_of = |(used, name): (Use, String)| Some((used, library.find(&renamed[&name])?));
    let ids: FxHashMap<_, _> = callers.into_iter().filter_map(id_of).collect();
    module.absorb_library(library, |instr, function| {
        let is_users = function.kind != FunctionKind::Library;
        ids.get(&Use::of(instr, |var| function.type_of(var))).copied().filter(|_| is_users)
    });
    Ok(warnings)
}

pub fn replaces_any(library: &ast::Program) -> bool {
    library.functions.iter().any(|function| builtin_defined_by(function).is_some())
}

/// Why a function cannot run, if it reaches something that was not imported or is not defined.
fn obstacle(library: &Module, root: FuncId) -> Option<String> {
    let undefined = || {
        let mut reached = library.reachable_from(root).into_iter().map(|id| &library[id]);
        let function = reached.find(|function| function.kind == FunctionKind::Extern)?;
        Some(format!("`{}` is not defined", function.name))
    };
    library.require_supported(root).err().map(|refusal| refusal.message).or_else(undefined)
}

/// A vendor's library has hundreds of functions, and a module uses a few.
fn keep_reachable<'a>(program: &mut ast::Program, roots: impl Iterator<Item = &'a String>) {
    let mut unseen: FxHashMap<_, _> = program.functions.iter().map(|f| (&f.name, f)).collect();
    let mut pending: Vec<_> = roots.cloned().collect();
    let mut reached = FxHashSet::default();
    while let Some(name) = pending.pop() {
        let instrs = unseen.remove(&name).into_iter().flat_map(ast::Function::instrs);
        pending.extend(instrs.flat_map(|instr| &instr.funcs).cloned());
        reached.insert(name);
    }
    program.functions.retain(|function| reached.contains(&function.name));
}

/// The vendors convert NaN and huge values to integers, and count on their hardware to saturate.
fn saturate_conversions(program: &mut ast::Program) {
    let pairs = [(Opcode::Fptosi, Opcode::FptosiSat), (Opcode::Fptoui, Opcode::FptouiSat)];
    for instr in program.functions.iter_mut().flat_map(ast::Function::instrs_mut) {
        if let Some((_, saturating)) = pairs.iter().find(|(plain, _)| instr.op == plain.info().name)
        {
            instr.op = saturating.info().name.to_owned();
        }
    }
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

/// A caller for each way in which the module uses a replaced builtin, and their names.
fn write_callers(
    module: &Module,
    libraries: &[(String, ast::Program)],
    definitions: &Definitions,
) -> (ast::Program, FxHashMap<Use, String>) {
    let (mut program, mut callers) = (ProgramBuilder::default(), FxHashMap::default());
    let functions = libraries.iter().flat_map(|(_, file)| &file.functions);
    functions.for_each(|function| program.names.reserve(&function.name));
    for function in module.functions().values() {
        for instr in function.instrs() {
            if let Some(definition) = definitions.get(&(instr.op, instr.ty)) {
                callers
                    .entry(Use::of(instr, |var| function.type_of(var)))
                    .or_insert_with_key(|used| write_caller(&mut program, used, definition));
            }
        }
    }
    (program.finish(), callers)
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
