//! The order of the passes.

use crate::analysis::{Aliases, Cfg, Loops};
use crate::split::{self, Regions};
use crate::ssa::{Block, Function, Kind, verify};
use crate::vector::{self, GroupProgram, Machine};
use crate::{Known, Level, scalar};
use brilgpu_ir::{Diagnostic, FuncId, Module, Op, Opcode, Target, Type};

const MAX_LOOP_DEPTH: usize = 64;
const MAX_REGION_INSTRUCTIONS: usize = 2_000_000;

/// Which of the library's opcodes, by their `T`, a back end would rather write itself.
pub type Computes = fn(Op, Type) -> bool;

pub(crate) const NOTHING: Computes = |_, _| false;

/// A step that keeps the kernel one scalar function.
pub(crate) struct Pass {
    pub name: &'static str,
    from: Level,
    run: fn(&mut Function),
}

/// What follows [`build`], for every target.
pub(crate) const SCALAR_PASSES: &[Pass] = &[
    Pass { name: "reducible", from: Level::O0, run: scalar::make_reducible },
    Pass { name: "copies", from: Level::O2, run: scalar::expand_short_copies },
    Pass { name: "unroll", from: Level::O2, run: scalar::unroll_array_loops },
    Pass { name: "private-arrays", from: Level::O2, run: scalar::promote_private_arrays },
    Pass { name: "if-convert", from: Level::O2, run: scalar::convert_branches },
    Pass { name: "hoist", from: Level::O2, run: scalar::hoist_invariants },
    Pass { name: "number-values", from: Level::O1, run: scalar::number_values },
    Pass { name: "spaces", from: Level::O0, run: scalar::infer_spaces },
    Pass { name: "fold", from: Level::O0, run: scalar::simplify },
    Pass { name: "dead-code", from: Level::O0, run: scalar::remove_dead_code },
];

/// Compiles a kernel to run a group on one CPU thread. `known` must give both sizes.
pub fn compile_for_cpu(
    module: &Module,
    kernel: FuncId,
    known: &Known,
    machine: &Machine,
) -> Result<GroupProgram, Diagnostic> {
    module.require_supported(kernel)?;
    let mut function = optimise(module, kernel, known, NOTHING, SCALAR_PASSES)?;
    refuse_undefined(module, &function, NOTHING)?;
    let has_joint_barriers = split::make_barriers_plain(&mut function);
    scalar::recover_sums(&mut function);
    scalar::separate_offsets(&mut function);
    check(&function, "offsets");
    if has_joint_barriers && split::may_wait_apart(&function) {
        function = around_one_barrier(module, kernel, function)?;
    }
    scalar::narrow_indices(&mut function, known);
    check(&function, "indices");
    let params = &module[kernel].kernel().expect("only kernels are compiled").params;
    let aliases = Aliases::new(&function, params, known.allocations.as_deref());
    let regions = split_at_barriers(module, kernel, function)?;
    let program = vector::vectorise(regions, aliases, known, machine);
    for region in &program.regions {
        check(&region.function, "vectorise");
        let is_uniform = |block: Block| {
            region.function[block].exit.operand().is_none_or(|c| region.shape(c).is_uniform())
        };
        assert!(region.cfg.order().iter().copied().all(is_uniform), "a divergent branch was left");
    }
    Ok(program)
}

/// Builds the kernel's SSA form, then runs `passes`.
pub(crate) fn optimise(
    module: &Module,
    kernel: FuncId,
    known: &Known,
    computes: Computes,
    passes: &[Pass],
) -> Result<Function, Diagnostic> {
    let mut function = build(module, kernel, known, computes)?;
    for pass in passes.iter().filter(|pass| pass.from <= known.level) {
        (pass.run)(&mut function);
        check(&function, pass.name);
    }
    Ok(function)
}

/// These steps go together: an array's size is known only after folding, and the function means
/// what the kernel does only once each array is in its place.
fn build(
    module: &Module,
    kernel: FuncId,
    known: &Known,
    computes: Computes,
) -> Result<Function, Diagnostic> {
    let (mut function, _) = scalar::inline(module, kernel, &|op, _, result| computes(op, result))?;
    scalar::specialise(&mut function, known);
    scalar::simplify(&mut function);
    scalar::place_arrays(&mut function)?;
    check(&function, "inline");
    refuse_deep_loops(module, kernel, &function)?;
    Ok(function)
}

pub(crate) fn refuse_deep_loops(
    module: &Module,
    kernel: FuncId,
    function: &Function,
) -> Result<(), Diagnostic> {
    if Loops::nest_deeper_than(&Cfg::new(function), MAX_LOOP_DEPTH) {
        return Err(too_large(
            module,
            kernel,
            format!("nests loops more than {MAX_LOOP_DEPTH} deep"),
        ));
    }
    Ok(())
}

pub(crate) fn split_at_barriers(
    module: &Module,
    kernel: FuncId,
    function: Function,
) -> Result<Regions, Diagnostic> {
    let regions = split::split(function, MAX_REGION_INSTRUCTIONS).ok_or_else(|| {
        too_large(
            module,
            kernel,
            format!(
                "has more than {MAX_REGION_INSTRUCTIONS} instructions once split at its barriers"
            ),
        )
    })?;
    regions.functions.iter().for_each(|region| check(region, "split"));
    Ok(regions)
}

pub(crate) fn around_one_barrier(
    module: &Module,
    kernel: FuncId,
    function: Function,
) -> Result<Function, Diagnostic> {
    let mut function = split::rejoin(&split_at_barriers(module, kernel, function)?);
    scalar::place_arrays(&mut function)?;
    Ok(function)
}

pub(crate) fn too_large(module: &Module, kernel: FuncId, problem: String) -> Diagnostic {
    Diagnostic::at(
        &module[kernel].position,
        format!("the kernel `@{}` {problem}", module[kernel].name),
    )
}

/// Refuses what has no definition, now that folding has removed the branches that are not taken.
pub(crate) fn refuse_undefined(
    module: &Module,
    function: &Function,
    computes: Computes,
) -> Result<(), Diagnostic> {
    for (_, value) in Cfg::new(function).insts(function) {
        let message = match function[value].kind {
            Kind::Op(op, Target::Func(callee)) if op.code == Opcode::Call => {
                format!(
                    "`@{}` is declared `extern`, and no linked file defines it",
                    module[callee].name
                )
            }
            Kind::Op(op, _)
                if op.info().library && !function[value].ty.is_some_and(|ty| computes(op, ty)) =>
            {
                format!("the device library has no `{op}` for this type")
            }
            _ => continue,
        };
        return Err(Diagnostic::at(&function[value].position, message));
    }
    refuse_unsized_arrays(function)
}

pub(crate) fn refuse_unsized_arrays(function: &Function) -> Result<(), Diagnostic> {
    Cfg::new(function).insts(function).try_for_each(|(_, value)| match function[value].kind {
        Kind::Array(op, _) if function.bits(function[value].args[0]).is_none() => {
            let message = format!("the size of this `{op}` is not known from the arguments given");
            Err(Diagnostic::at(&function[value].position, message))
        }
        _ => Ok(()),
    })
}

/// Runs the verifier, in debug builds and so in the tests.
pub(crate) fn check(function: &Function, pass: &str) {
    if cfg!(debug_assertions)
        && let Err(problem) = verify(function)
    {
        panic!("after the pass `{pass}`: {problem}");
    }
}
