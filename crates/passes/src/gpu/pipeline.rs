//! The order of the passes for a GPU.

use super::{Family, Gpu, Hidden, Interface, ItemProgram, Launcher, Storage, records};
use crate::analysis::{Aliases, Cfg, Origins};
use crate::pipeline::{SCALAR_PASSES, check, optimise, refuse_undefined, split_at_barriers};
use crate::ssa::Function;
use crate::{Known, scalar, split};
use brilgpu_ir::{Diagnostic, FuncId, Module, Opcode, Space};
use cranelift_entity::PrimaryMap;

/// `known` must give the subgroup size, which is at most the hardware's. For our own runtime it
/// must give the group size and the axes too.
pub fn compile_for_gpu(
    module: &Module,
    kernel: FuncId,
    known: &Known,
    gpu: &Gpu,
) -> Result<ItemProgram, Diagnostic> {
    module.require_supported(kernel)?;
    let mut function = optimise(module, kernel, known, gpu.computes, SCALAR_PASSES)?;
    refuse_undefined(module, &function, gpu.computes)?;
    split::make_barriers_plain(&mut function);
    let declared = module[kernel].kernel().expect("only kernels are compiled");
    let mut interface = Interface::new(declared, known, gpu);

    // First, since the passes that follow use whole addresses.
    let storage = Storage::new(&function, module);
    super::number_shared_addresses(&mut function, &storage, &mut interface, gpu);
    super::simplify_accesses(&mut function, &storage);
    scalar::narrow_indices(&mut function, known);
    if gpu.family == Family::OpenCl && gpu.launcher == Launcher::Runtime {
        if known.allocations.is_none() {
            interface.pass_untyped_pointers_as_integers(&mut function);
        }
        // Intel's CPU runtime takes it that nothing else reaches a kernel's only buffer.
        if function.makes_pointers_of_integers() {
            interface.hidden(&mut function, Hidden::Data);
        }
    }
    tidy(&mut function, "addresses");

    let (mut reports, mut texts) = (Vec::new(), PrimaryMap::new());
    if gpu.launcher == Launcher::Runtime {
        reports = records::leave_records(&mut function, module, &mut interface);
        super::pass_data(&mut function, module, &mut interface);
    } else if gpu.family == Family::Hsa {
        reports = records::leave_records(&mut function, module, &mut interface);
    } else {
        texts = super::print_through_driver(&mut function, module, gpu.family, true)?;
    }
    tidy(&mut function, "reports");

    let subgroup_size = known.subgroup_size.expect("the subgroup size is known");
    if super::lower_subgroups(&mut function, subgroup_size, known.group_size, gpu) {
        interface.signature.subgroup_size = Some(gpu.wave);
    }
    super::lower_positions(&mut function, &mut interface, gpu);
    tidy(&mut function, "positions");

    let mut divergent_barriers = super::reached_apart(&function, Opcode::is_barrier);
    if gpu.family != Family::Nvidia && !divergent_barriers.is_empty() {
        function = super::converge_barriers(&split_at_barriers(module, kernel, function)?);
        scalar::place_arrays(&mut function)?;
        divergent_barriers.clear();
    }
    let storage = Storage::new(&function, module);
    let (dynamic_shared_align, moved_shared_bytes) =
        storage.place_shared(&mut function, &mut interface, gpu);
    tidy(&mut function, "barriers");

    let Interface { mut signature, hidden } = interface;
    signature.lay_out_params();
    let cfg = Cfg::new(&function);
    Ok(ItemProgram {
        kernel,
        origins: Origins::new(&function, &cfg),
        aliases: Aliases::new(&function, &signature.params, known.allocations.as_deref()),
        data: super::data_used(&function, module),
        function,
        cfg,
        signature,
        hidden,
        reports,
        texts,
        divergent_barriers,
        shared_bytes: storage.bytes(Space::Shared),
        private_bytes: storage.bytes(Space::Private),
        offsets: storage.offsets(),
        shared_align: storage.align(Space::Shared),
        private_align: storage.align(Space::Private),
        moved_shared_bytes,
        dynamic_shared_align,
        known: known.clone(),
    })
}

fn tidy(function: &mut Function, after: &str) {
    check(function, after);
    scalar::simplify(function);
    scalar::number_values(function);
    scalar::remove_dead_code(function);
    check(function, after);
}
