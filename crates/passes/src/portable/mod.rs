//! A function as LLVM IR can say it, for another compiler to finish.
//!
//! Builtins stay opcodes, and little is optimised. What comes out is a normal form: written as LLVM
//! IR, imported and put through here again, it is the same.

mod collectives;
mod legalise;
mod pointers;

use crate::analysis::{Cfg, Origins};
use crate::gpu::{self, Family, Gpu, Hidden, Interface, Launcher, Storage};
use crate::pipeline::{NOTHING, around_one_barrier, check, split_at_barriers};
use crate::scalar::{self, ArraySources};
use crate::ssa::{Edge, Exit, Function, Rewrite, Text, Value, expand};
use crate::{Known, split};
use brilgpu_ir::opcode::Variant;
use brilgpu_ir::{Diagnostic, FuncId, Kernel, Module, Op, Opcode, Space, Type, Vendor};
use cranelift_entity::{EntitySet, PrimaryMap};
use rustc_hash::FxHashMap;

/// Who will read the output.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    /// Whether it has this opcode of the library, for these operands and this result.
    pub has: &'a dyn Fn(Op, &[Type], Type) -> bool,
    /// It goes by OpenCL's rules, which promise less than ours.
    pub is_opencl: bool,
}

/// One function, with all that it calls inlined but for declarations.
///
/// No pointer is cast to another element type or to the generic space. So only the type of a
/// `ptradd` itself says what it counts, and a pointer may stand where a generic one is wanted.
/// Accesses are of numbers and pointers, and no subgroup operation has a mask.
pub struct Portable {
    pub id: FuncId,
    pub function: Function,
    pub cfg: Cfg,
    /// Only a kernel has one.
    pub signature: Option<Kernel>,
    pub hidden: Vec<Hidden>,
    pub texts: PrimaryMap<Text, Vec<u8>>,
    pub array_sources: ArraySources,
    /// The subgroup operations that are among only the lanes that are there.
    pub partial: EntitySet<Value>,
    /// For each store of a pointer, the space that memory holds it in.
    pub stored_spaces: FxHashMap<Value, Space>,
}

/// Of what is `known`, only the specialised arguments are folded in.
pub fn make_portable(
    module: &Module,
    id: FuncId,
    known: &Known,
    reader: Reader,
) -> Result<Portable, Diagnostic> {
    module.require_supported(id)?;
    let kernel = module[id].kernel();
    let (mut function, mut array_sources) = start(module, id, known, reader, &[])?;
    let expanded = collectives::families_to_expand(&function, reader.is_opencl && kernel.is_some());
    if !expanded.is_empty() {
        (function, array_sources) = start(module, id, known, reader, &expanded)?;
    }
    let gpu = Gpu { family: Family::OpenCl, wave: 1, launcher: Launcher::User, computes: NOTHING };
    let mut interface = Interface::new(kernel.unwrap_or(&Kernel::default()), known, &gpu);
    interface.signature.subgroup_size = known.subgroup_size;
    let has_joint_barriers = split::make_barriers_plain(&mut function);
    let texts = gpu::print_through_driver(&mut function, module, gpu.family, reader.is_opencl)?;
    match kernel {
        None => refuse_what_needs_a_kernel(&function, has_joint_barriers, reader, module, id)?,
        Some(_) if reader.is_opencl => {
            function = for_opencl(function, module, id, &mut interface, &gpu)?
        }
        Some(_) if has_joint_barriers && split::may_wait_apart(&function) => {
            function = around_one_barrier(module, id, function)?;
        }
        Some(_) => {}
    }
    legalise::legalise(&mut function, module, reader.is_opencl);
    let partial = collectives::unmask(&mut function, reader.is_opencl && kernel.is_some());
    join_returns(&mut function, module[id].result);
    for _ in 0..2 {
        legalise::legalise(&mut function, module, reader.is_opencl);
        tidy(&mut function);
    }
    if reader.is_opencl {
        collectives::broadcast_by_axes(&mut function, known.group_size);
    }
    let stored_spaces = pointers::erase_casts(&mut function);
    let Interface { mut signature, hidden } = interface;
    signature.lay_out_params();
    let (cfg, signature) = (Cfg::new(&function), kernel.map(|_| signature));
    Ok(Portable {
        id,
        function,
        cfg,
        signature,
        hidden,
        texts,
        array_sources,
        partial,
        stored_spaces,
    })
}

/// The library's code stands in for the families of opcodes that are `expanded`.
fn start(
    module: &Module,
    id: FuncId,
    known: &Known,
    reader: Reader,
    expanded: &[&str],
) -> Result<(Function, ArraySources), Diagnostic> {
    let stays = |op: Op, operands: &[Type], result| {
        let unmasked = &operands[..op.signature().operands.len()];
        !expanded.contains(&op.info().family.name) && (reader.has)(op, unmasked, result)
    };
    let (mut function, array_sources) = scalar::inline(module, id, &stays)?;
    expand(&mut function, |cursor, op, _| match op.variant {
        Variant::Vendor(vendor) => Rewrite::With(cursor.function.boolean(vendor == Vendor::Intel)),
        _ => Rewrite::Keep,
    });
    // For the CPU, `global_id` is not taken apart.
    scalar::specialise(
        &mut function,
        &Known { args: known.args.clone(), ..Known::only(Vendor::Cpu) },
    );
    scalar::simplify(&mut function);
    scalar::place_arrays(&mut function)?;
    crate::pipeline::refuse_unsized_arrays(&function)?;
    crate::pipeline::refuse_deep_loops(module, id, &function)?;
    expand(&mut function, |cursor, op, value| match op.code {
        Opcode::Specialize => Rewrite::With(cursor.function[value].args[0]),
        _ => Rewrite::Keep,
    });
    if reader.is_opencl || function.has(Opcode::JointBarrier) {
        scalar::make_reducible(&mut function);
    }
    tidy(&mut function);
    Ok((function, array_sources))
}

fn tidy(function: &mut Function) {
    scalar::simplify(function);
    scalar::promote_private_arrays(function);
    scalar::infer_spaces(function);
    scalar::simplify(function);
    check(function, "portable");
}

/// Makes up what OpenCL lacks, where the kernel needs it.
fn for_opencl(
    mut function: Function,
    module: &Module,
    id: FuncId,
    interface: &mut Interface,
    gpu: &Gpu,
) -> Result<Function, Diagnostic> {
    let storage = Storage::new(&function, module);
    if function.makes_pointers_of_integers() {
        gpu::number_shared_addresses(&mut function, &storage, interface, gpu);
    }
    let (cfg, has_private) = (Cfg::new(&function), storage.bytes(Space::Private) > 0);
    let origins = Origins::new(&function, &cfg);
    let may_be_private_atomic = |(_, value): (_, Value)| {
        function[value].op().is_some_and(|op| op.info().family.name == "atomic")
            && matches!(
                origins.of(&function, function[value].args[0]).space,
                Space::Private | Space::Generic
            )
    };
    if has_private && cfg.insts(&function).any(may_be_private_atomic) {
        gpu::simplify_accesses(&mut function, &storage);
    }
    gpu::lower_positions(&mut function, interface, gpu);
    scalar::simplify(&mut function);
    if !gpu::reached_apart(&function, Opcode::is_barrier).is_empty() {
        function = gpu::converge_barriers(&split_at_barriers(module, id, function)?);
        scalar::place_arrays(&mut function)?;
    }
    Storage::new(&function, module).place_shared(&mut function, interface, gpu);
    Ok(function)
}

fn refuse_what_needs_a_kernel(
    function: &Function,
    has_joint_barriers: bool,
    reader: Reader,
    module: &Module,
    id: FuncId,
) -> Result<(), Diagnostic> {
    let is_dynamic =
        function.has(Opcode::SharedDynamic) || function.has(Opcode::SharedDynamicBytes);
    if !(has_joint_barriers || is_dynamic && reader.is_opencl) {
        return Ok(());
    }
    let what = if has_joint_barriers { "`barrier.joint`" } else { "dynamic shared memory" };
    let message =
        format!("`@{}` uses {what}, which can be exported only within a kernel", module[id].name);
    Err(Diagnostic::at(&module[id].position, message))
}

fn join_returns(function: &mut Function, result: Option<Type>) {
    let (cfg, end) = (Cfg::new(function), function.add_block());
    function[end].exit = Exit::Return(result.map(|ty| function.add_param(end, ty)));
    for &block in cfg.order() {
        if let Exit::Return(value) = function[block].exit {
            let args = result.map(|ty| value.unwrap_or_else(|| function.constant(ty, 0)));
            function[block].exit = Exit::Jump(Edge { to: end, args: args.into_iter().collect() });
        }
    }
}
