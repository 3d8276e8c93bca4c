//! Prints a module with its kernels as they are after some pass.

use crate::Known;
use crate::analysis::Lanes;
use crate::pipeline::{NOTHING, SCALAR_PASSES, around_one_barrier, compile_for_cpu, optimise};
use crate::split::make_barriers_plain;
use crate::ssa::{Function, Value, print};
use crate::vector::{Machine, Region};
use brilgpu_ir::ast::{self, TypeName};
use brilgpu_ir::{Diagnostic, FuncId, Module, Names, Opcode, Type, spell_constant};

const FIRST: &str = "inline";
pub const LAST_SCALAR_STAGE: &str = SCALAR_PASSES[SCALAR_PASSES.len() - 1].name;
const SPLIT: &str = "split";
/// The one stage that is only for reading, and that needs the launch's sizes.
pub const VECTORISE: &str = "vectorise";

pub fn stage_names() -> Vec<&'static str> {
    [FIRST]
        .into_iter()
        .chain(SCALAR_PASSES.iter().map(|pass| pass.name))
        .chain([SPLIT, VECTORISE])
        .collect()
}

/// The functions that stand for `kernel` after the pass `stage`, which is one of [`stage_names`].
pub fn kernel_after(
    stage: &str,
    module: &Module,
    kernel: FuncId,
    known: &Known,
    machine: &Machine,
) -> Result<Vec<ast::Function>, Diagnostic> {
    let source = module.unparse_function(kernel);
    if stage == VECTORISE {
        let regions = compile_for_cpu(module, kernel, known, machine)?.regions;
        return Ok(regions
            .iter()
            .enumerate()
            .map(|(index, region)| print_region(module, &source, index, region))
            .collect());
    }
    let count =
        stage_names().iter().take_while(|&&name| name != stage).count().min(SCALAR_PASSES.len());
    let mut function = optimise(module, kernel, known, NOTHING, &SCALAR_PASSES[..count])?;
    if stage == SPLIT {
        make_barriers_plain(&mut function);
        function = around_one_barrier(module, kernel, function)?;
    }
    let mut names = param_names(&source);
    let mut body = markers(module, kernel, &source, known, &mut names);
    body.extend(print(&function, module, &source.params, &mut names, |_, _| {}));
    Ok(vec![ast::Function { body, ..source }])
}

fn param_names(source: &ast::Function) -> Names {
    let mut names = Names::default();
    source.params.iter().for_each(|param| names.reserve(&param.name));
    names
}

/// The kernel's own markers, and a requirement for each size that has been folded in.
fn markers(
    module: &Module,
    id: FuncId,
    source: &ast::Function,
    known: &Known,
    names: &mut Names,
) -> Vec<ast::Item> {
    let kernel = module[id].kernel().expect("only kernels are compiled");
    let lists_params = |instr: &&ast::Instr| {
        let codes =
            [Opcode::ParamRestrict, Opcode::ParamStruct, Opcode::ParamVector, Opcode::ParamUntyped];
        codes.iter().any(|code| instr.op.starts_with(code.info().name))
    };
    let mut instrs: Vec<_> = source.instrs().filter(lists_params).cloned().collect();
    let mut mark = |code: Opcode, mut args: Vec<String>, numbers: &[u64]| {
        for &number in numbers {
            args.push(names.fresh("n"));
            instrs.extend(spell_constant(&args[args.len() - 1], Type::INT, number, names));
        }
        instrs.push(ast::Instr { op: code.info().name.to_owned(), args, ..ast::Instr::default() });
    };
    mark(Opcode::Kernel, vec![], &[]);
    known
        .group_size
        .or(kernel.group_size)
        .inspect(|sizes| mark(Opcode::GroupRequire, vec![], sizes));
    known
        .subgroup_size
        .or(kernel.subgroup_size)
        .inspect(|&size| mark(Opcode::SubgroupRequire, vec![], &[size]));
    kernel.group_limit.inspect(|&limit| mark(Opcode::GroupLimit, vec![], &[limit]));
    for (param, written) in kernel.params.iter().zip(&source.params) {
        param
            .pointee_align
            .inspect(|&align| mark(Opcode::ParamAligned, vec![written.name.clone()], &[align]));
        if param.gap > 0 {
            mark(Opcode::ParamGap, vec![written.name.clone()], &[param.gap]);
        }
    }
    instrs.into_iter().map(ast::Item::Instr).collect()
}

/// Writes each value's shape as a wrapper around its type: `rows<stride.4<ptr<f32>>>`.
fn print_region(
    module: &Module,
    source: &ast::Function,
    index: usize,
    region: &Region,
) -> ast::Function {
    let function: &Function = &region.function;
    let add_shape = |value: Value, instr: &mut ast::Instr| {
        let shape = region.shape(value);
        let along_row = match shape.lanes {
            Lanes::Uniform => None,
            Lanes::Affine { stride, .. } => Some(format!("stride.{stride}").replace('-', "minus")),
            Lanes::Varying => Some("varying".to_owned()),
        };
        for wrapper in along_row.into_iter().chain(shape.rows.then(|| "rows".to_owned())) {
            instr.ty = instr.ty.take().map(|inner| TypeName::wrapping(wrapper, inner));
        }
    };
    let body = print(function, module, &source.params, &mut param_names(source), add_shape);
    ast::Function { name: format!("{}.region{index}", source.name), body, ..source.clone() }
}
