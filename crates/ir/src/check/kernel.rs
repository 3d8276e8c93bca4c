//! Reads the markers: which functions are kernels or declarations, and what a kernel declares
//! about its parameters and its launches.

use super::Errors;
use super::constants::{self, Constancy, known_index};
use crate::{
    Aggregate, AggregateKind, FuncId, Function, FunctionKind, Instr, Item, Kernel, KernelParam,
    Limits, Module, Op, Opcode, Space, Target, Type, Var,
};
use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};

pub(super) fn classify(function: &mut Function, errors: &mut Errors) {
    let marked = |code| function.instrs().find(|instr| instr.op.code == code);
    if let Some(marker) = marked(Opcode::Extern) {
        if function.body.len() > 1 {
            errors.report(&marker.position, "`extern` must be the whole body of its function");
        }
        function.kind = FunctionKind::Extern;
        return;
    }
    let mut kernel = marked(Opcode::Kernel).map(|_| start_kernel(function, errors));
    let mut reassigned = EntitySet::new();
    function.instrs().filter_map(|instr| instr.dest).for_each(|dest| _ = reassigned.insert(dest));
    constants::walk(function, |instr, operands| {
        let outcome = match (instr.op.code, &mut kernel) {
            (Opcode::AllocShared | Opcode::AllocPrivate, _) => {
                array_size(function, instr, operands)
            }
            (Opcode::Specialize, Some(kernel)) => specialize(kernel, function, instr, &reassigned),
            (Opcode::ParamRestrict | Opcode::ParamAligned, Some(kernel)) => {
                describe_pointers(kernel, function, instr, operands)
            }
            (Opcode::ParamStruct | Opcode::ParamVector, Some(kernel)) => {
                aggregate(kernel, function, instr)
            }
            (Opcode::ParamGap, Some(kernel)) => gap(kernel, function, instr, operands),
            (Opcode::ParamUntyped, Some(kernel)) => untyped(kernel, function, instr),
            (Opcode::SourceType, Some(_)) => param_index(function, instr, instr.args[0]).map(drop),
            (Opcode::SourceSymbol, None) => Err(format!("`{}` applies only to a kernel", instr.op)),
            (Opcode::Specialize | Opcode::ParamRestrict | Opcode::ParamAligned, None)
            | (Opcode::ParamUntyped | Opcode::SourceType, None)
            | (Opcode::ParamStruct | Opcode::ParamVector | Opcode::ParamGap, None) => {
                Err(format!("`{}` applies only to a kernel's parameters", instr.op))
            }
            _ => Ok(()),
        };
        outcome.unwrap_or_else(|message| errors.report(&instr.position, message));
    });
    if let Some(mut kernel) = kernel {
        kernel.lay_out_params();
        function.kind = FunctionKind::Kernel(kernel);
    }
}

fn start_kernel(function: &Function, errors: &mut Errors) -> Kernel {
    if function.result.is_some() {
        errors.report(
            &function.position,
            format!("the kernel `@{}` cannot have a result", function.name),
        );
    }
    let param = |&var: &Var| {
        let ty = function.type_of(var);
        if ty.space() == Some(Space::Private) {
            let name = &function.vars[var].name;
            errors.report(&function.position, format!("no launch can pass `{name}`, a `{ty}`"));
        }
        KernelParam::plain(ty)
    };
    Kernel { params: function.params.iter().map(param).collect(), ..Kernel::default() }
}

fn array_size(function: &Function, instr: &Instr, operands: &[Constancy]) -> Result<(), String> {
    let name = &function.vars[instr.args[0]].name;
    match known_index(function, instr, operands, 0) {
        Some(count) if count <= 0 => {
            Err(format!("`{}` needs at least 1 element, not {count}", instr.op))
        }
        None if operands[0] == Constancy::Varies => Err(format!(
            "the size of `{}` must be a constant, and `{name}` is not: \
             constants come from `const`, `specialize` and arithmetic on those",
            instr.op
        )),
        _ => Ok(()),
    }
}

/// Parameters are a function's first variables.
fn param_index(function: &Function, instr: &Instr, var: Var) -> Result<usize, String> {
    if var.index() >= function.params.len() {
        let name = &function.vars[var].name;
        return Err(format!("`{}` needs a parameter, and `{name}` is not one", instr.op));
    }
    Ok(var.index())
}

fn specialize(
    kernel: &mut Kernel,
    function: &Function,
    instr: &Instr,
    reassigned: &EntitySet<Var>,
) -> Result<(), String> {
    let var = instr.args[0];
    let param = &mut kernel.params[param_index(function, instr, var)?];
    let name = &function.vars[var].name;
    if param.ty.is_pointer() {
        return Err(format!("`specialize` cannot take `{name}`, a pointer"));
    }
    let only_specialized = |other: &Instr| other.op == instr.op && other.args == instr.args;
    if reassigned.contains(var)
        && !function.instrs().filter(|i| i.dest == Some(var)).all(only_specialized)
    {
        return Err(format!("`specialize` cannot take `{name}`, which the kernel assigns to"));
    }
    param.specialized = true;
    Ok(())
}

fn describe_pointers(
    kernel: &mut Kernel,
    function: &Function,
    instr: &Instr,
    operands: &[Constancy],
) -> Result<(), String> {
    if instr.op.code == Opcode::ParamAligned {
        let bytes = known_index(function, instr, operands, 1).map(|bytes| bytes as u64);
        let bytes = bytes.filter(|&bytes| bytes.is_power_of_two() && bytes <= Op::MAX_ALIGN.into());
        let problem =
            || format!("an alignment is a constant power of two, up to {}", Op::MAX_ALIGN);
        let param = &mut kernel.params[param_index(function, instr, instr.args[0])?];
        param.pointee_align = Some(bytes.ok_or_else(problem)?);
        return Ok(());
    }
    for &var in &instr.args {
        let param = &mut kernel.params[param_index(function, instr, var)?];
        if !param.ty.is_pointer() {
            return Err(format!("`{}` is not a pointer", function.vars[var].name));
        }
        param.restrict = true;
    }
    Ok(())
}

fn untyped(kernel: &mut Kernel, function: &Function, instr: &Instr) -> Result<(), String> {
    for &var in &instr.args {
        let param = &mut kernel.params[param_index(function, instr, var)?];
        if !param.ty.is_plain_bits() {
            let (name, ty) = (&function.vars[var].name, param.ty);
            return Err(format!(
                "`{}` takes numbers and pointers to device memory, and `{name}` is a `{ty}`",
                instr.op
            ));
        }
        param.untyped = true;
    }
    Ok(())
}

fn gap(
    kernel: &mut Kernel,
    function: &Function,
    instr: &Instr,
    operands: &[Constancy],
) -> Result<(), String> {
    let index = param_index(function, instr, instr.args[0])?;
    let holds_it =
        |whole: &Aggregate| whole.kind == AggregateKind::Struct && whole.members.contains(&index);
    if !kernel.aggregates.iter().any(holds_it) {
        return Err("`param.gap` needs a member of an earlier `param.struct`".to_owned());
    }
    let bytes =
        known_index(function, instr, operands, 1).and_then(|bytes| u16::try_from(bytes).ok());
    kernel.params[index].gap = bytes.ok_or("a gap is a constant from 0 to 65535")?.into();
    Ok(())
}

fn aggregate(kernel: &mut Kernel, function: &Function, instr: &Instr) -> Result<(), String> {
    let indices = instr.args.iter().map(|&var| param_index(function, instr, var));
    let indices = indices.collect::<Result<Vec<_>, _>>()?;
    let members = indices.first().map_or(0..0, |&first| first..first + indices.len());
    if members.is_empty() || !members.clone().eq(indices) {
        return Err(format!("`{}` needs consecutive parameters, in order", instr.op));
    }
    let overlaps =
        |other: &Aggregate| other.members.start < members.end && members.start < other.members.end;
    if kernel.aggregates.iter().any(overlaps) {
        return Err("a parameter can be in only one struct or vector".to_owned());
    }
    let types: Vec<Type> = kernel.params[members.clone()].iter().map(|param| param.ty).collect();
    if types.iter().any(|ty| ty.space() == Some(Space::Shared)) {
        return Err("a struct or vector cannot hold a shared-memory parameter".to_owned());
    }
    let (kind, align) = if instr.op.code == Opcode::ParamStruct {
        let natural = types.iter().map(|ty| ty.size()).max().unwrap_or(1);
        (AggregateKind::Struct, instr.op.align.map_or(natural, u64::from))
    } else {
        let numbers = types.iter().all(|&ty| ty == types[0] && (ty.is_int() || ty.is_float()));
        if !numbers || ![2, 3, 4, 8, 16].contains(&types.len()) {
            return Err("a vector has 2, 3, 4, 8 or 16 numbers of one type".to_owned());
        }
        (AggregateKind::Vector, types[0].size() * types.len().next_power_of_two() as u64)
    };
    kernel.aggregates.push(Aggregate { kind, members, offset: 0, size: 0, align });
    Ok(())
}

pub(super) fn gather_source_names(module: &mut Module) {
    for Function { kind, body, .. } in module.functions.values_mut() {
        let FunctionKind::Kernel(kernel) = kind else { continue };
        for item in body {
            let Item::Instr(Instr { op, args, target: Target::Data(id), .. }) = item else {
                continue;
            };
            let text =
                || Some(String::from_utf8_lossy(module.data[*id].as_c_string()).into_owned());
            match (op.code, args.first().and_then(|var| kernel.params.get_mut(var.index()))) {
                (Opcode::SourceSymbol, _) => kernel.source_symbol = text(),
                (Opcode::SourceType, Some(param)) => param.source_type = text(),
                _ => {}
            }
        }
    }
}

/// Gives each kernel the sizes required by it and by the functions that it calls.
pub(super) fn gather_requirements(module: &mut Module, errors: &mut Errors) {
    let mut stated = SecondaryMap::<FuncId, Vec<(Instr, Vec<u64>)>>::new();
    for (id, function) in &module.functions {
        constants::walk(function, |instr, operands| {
            use Opcode::{GroupLimit, GroupRequire, SubgroupRequire};
            if matches!(instr.op.code, GroupRequire | GroupLimit | SubgroupRequire) {
                match required_sizes(function, instr, operands) {
                    Ok(sizes) => stated[id].push((instr.clone(), sizes)),
                    Err(message) => errors.report(&instr.position, message),
                }
            }
        });
    }
    if stated.is_empty() {
        return;
    }
    for id in module.kernels().map(|(id, ..)| id).collect::<Vec<_>>() {
        let reachable = module.reachable_from(id);
        let Function { name, kind: FunctionKind::Kernel(kernel), .. } = &mut module.functions[id]
        else {
            continue;
        };
        for (instr, sizes) in reachable.into_iter().flat_map(|callee| &stated[callee]) {
            let agrees = match (instr.op.code, sizes.as_slice()) {
                (Opcode::GroupRequire, &[x, y, z]) => {
                    *kernel.group_size.get_or_insert([x, y, z]) == [x, y, z]
                }
                (Opcode::SubgroupRequire, &[size]) => {
                    *kernel.subgroup_size.get_or_insert(size) == size
                }
                _ => {
                    kernel.group_limit = sizes.iter().copied().chain(kernel.group_limit).min();
                    true
                }
            };
            if !agrees {
                errors.report(
                    &instr.position,
                    format!("`@{name}` already has a different `{}`", instr.op),
                );
            }
        }
    }
}

fn required_sizes(
    function: &Function,
    instr: &Instr,
    operands: &[Constancy],
) -> Result<Vec<u64>, String> {
    let size = |index| known_index(function, instr, operands, index).filter(|&size| size > 0);
    let sizes: Option<Vec<u64>> =
        (0..operands.len()).map(|index| Some(size(index)? as u64)).collect();
    let sizes = sizes.ok_or_else(|| {
        format!("`{}` needs positive sizes from `const`, or from arithmetic on `const`", instr.op)
    })?;
    let most = Limits::MAX_SUBGROUP_SIZE;
    if instr.op.code == Opcode::SubgroupRequire && !(sizes[0].is_power_of_two() && sizes[0] <= most)
    {
        return Err(format!("a subgroup size is a power of two up to {most}, not {}", sizes[0]));
    }
    Ok(sizes)
}
