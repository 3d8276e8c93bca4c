//! A module on a GPU, and its launches.

use super::compiler::Compiler;
use super::device::Gpu;
use super::driver::{Dispatch, Driver, Properties};
use crate::device::lock;
use crate::placed::Placed;
use crate::variants::Variants;
use crate::{Device, Fault, LastWords, Launch, Output, Program, Ready};
use brilgpu_codegen::Symbols;
use brilgpu_ir::{DataId, Diagnostic, FuncId, Geometry, Kernel, Module, Space};
use brilgpu_passes::Known;
use brilgpu_passes::gpu::{Hidden, ItemProgram, Launcher, Report};
use std::sync::Arc;

pub(super) struct GpuProgram<D: Driver> {
    variants: Variants<Compiled<D::Kernel>>,
    placed: Placed,
    gpu: Arc<Gpu<D>>,
}

/// Loaded code, and what is needed of its [`ItemProgram`] to launch it.
struct Compiled<K> {
    kernel: K,
    signature: Kernel,
    hidden: Vec<Hidden>,
    reports: Vec<Report>,
    static_shared_bytes: u64,
    moved_shared_bytes: u64,
}

impl<D: Driver> GpuProgram<D> {
    pub fn new(gpu: Arc<Gpu<D>>, module: Arc<Module>) -> Result<Self, Fault> {
        let architecture = &gpu.driver.properties().architecture;
        let placed = Placed::new(gpu.clone(), module, |primitive| architecture.lacks(primitive))?;
        Ok(Self { variants: Variants::default(), placed, gpu })
    }

    fn compile(&self, id: FuncId, known: &Known) -> Result<Compiled<D::Kernel>, Fault> {
        let (Gpu { driver, cache, .. }, module) = (&*self.gpu, &*self.placed.module);
        let &Properties { ref architecture, limits, max_params_bytes, .. } = driver.properties();
        let launcher = Launcher::Runtime;
        let compiler = Compiler { architecture, limits, max_params_bytes, launcher, cache };
        let program = compiler.lower(module, id, known)?;
        let code = compiler.write(module, &program)?;
        let last_words = LastWords::new(2, || {
            Diagnostic::at(
                &module[id].position,
                format!(
                    "the driver of `{}` crashed while compiling `@{}`",
                    self.gpu.name(),
                    module[id].name
                ),
            )
        });
        let loaded = LastWords::cover(&last_words, || {
            driver.load(&code, Symbols::new(module).kernel(id), cache)
        });
        let kernel = self.gpu.explain(loaded, || format!("load `@{}`", module[id].name))?;
        let ItemProgram { signature, hidden, reports, moved_shared_bytes, .. } = program;
        let static_shared_bytes = if moved_shared_bytes == 0 { program.shared_bytes } else { 0 };
        Ok(Compiled { kernel, signature, hidden, reports, static_shared_bytes, moved_shared_bytes })
    }

    /// The buffer for records is left for later.
    fn dispatch(
        &self,
        launch: &Launch,
        kernel: &Kernel,
        code: &Compiled<D::Kernel>,
    ) -> Result<Dispatch, String> {
        const LEAST_ALIGN: u64 = brilgpu_passes::WIDE_ALIGN;
        let Geometry { groups, items, offset, dynamic_shared_bytes, .. } = launch.geometry;
        let bytes_of = |index: usize| {
            let element = kernel.params[index].ty.pointee().map_or(0, |element| element.size());
            launch.args[index].saturating_mul(element)
        };
        let mut end = code.moved_shared_bytes + dynamic_shared_bytes;
        let mut args = Vec::with_capacity(code.signature.params.len());
        for (index, (declared, passed)) in
            kernel.params.iter().zip(&code.signature.params).enumerate()
        {
            let mut bits = launch.args[index];
            if declared.ty.space() == Some(Space::Shared) {
                self.gpu.limits().admit_shared(bytes_of(index))?;
                let start =
                    end.next_multiple_of(LEAST_ALIGN.max(declared.pointee_align.unwrap_or(1)));
                end = start + bytes_of(index);
                bits = if passed.ty.is_pointer() {
                    bytes_of(index).next_multiple_of(4)
                } else {
                    start
                };
            }
            args.push((passed.ty, bits));
        }
        let hidden = code.hidden.iter().map(|hidden| match *hidden {
            Hidden::Data => self.placed.data_start(),
            Hidden::Records => 0,
            Hidden::Offset(axis) => offset[axis],
            Hidden::DynamicShared => dynamic_shared_bytes.next_multiple_of(4),
            Hidden::DynamicSharedBytes => dynamic_shared_bytes,
            Hidden::SharedBytes(index) => bytes_of(index),
        });
        args.extend(code.signature.params[args.len()..].iter().map(|param| param.ty).zip(hidden));
        let end = end.next_multiple_of(4);
        self.gpu.limits().admit_shared(code.static_shared_bytes + end)?;
        let is_sized_by_params = self.gpu.vendor() == brilgpu_ir::Vendor::Intel;
        Ok(Dispatch {
            groups,
            items: code.signature.group_size.unwrap_or(items),
            dynamic_shared_bytes: if is_sized_by_params { 0 } else { end },
            args,
        })
    }

    /// A kernel that may print or stop is waited for, so that it does so in program order.
    fn run(
        &self,
        launch: &Launch,
        code: &Compiled<D::Kernel>,
        mut dispatch: Dispatch,
        out: Output,
    ) -> Result<(), Fault> {
        let module = &*self.placed.module;
        let name = &module[launch.kernel].name;
        let Some(place) = code.hidden.iter().position(|&hidden| hidden == Hidden::Records) else {
            return self.gpu.launch(name, &code.kernel, &dispatch);
        };
        let records = super::records::collect(&self.gpu, |buffer| {
            dispatch.args[launch.args.len() + place].1 = buffer;
            self.gpu.launch(name, &code.kernel, &dispatch)
        })?;
        records.tell(module, launch, &code.reports, out)
    }
}

/// What [`Limits`](brilgpu_ir::Limits) does not cover, since only GPUs limit each axis.
fn admit_axes(properties: &Properties, geometry: &Geometry) -> Result<(), String> {
    let limits = [
        ("groups", geometry.groups, properties.max_groups),
        ("items in a group", geometry.items, properties.max_items),
        ("items", geometry.global_size(), properties.max_global),
    ];
    for (what, sizes, most) in limits {
        if let Some(axis) = (0..3).find(|&axis| sizes[axis] > most[axis]) {
            let (size, name, most) = (sizes[axis], ["x", "y", "z"][axis], most[axis]);
            return Err(format!(
                "{size} {what} along {name} are over the device's limit of {most}"
            ));
        }
    }
    Ok(())
}

impl<D: Driver> Program for GpuProgram<D> {
    fn data_address(&self, data: DataId) -> Result<u64, Fault> {
        self.placed.data_address(data)
    }

    fn prepare<'a>(&'a self, launch: &'a Launch) -> Result<Ready<'a>, Fault> {
        let (placed, refuse) = (&self.placed, |why| self.placed.refusal(launch, why));
        let kernel = placed.admit(launch)?;
        if launch.geometry.group_count() == 0 {
            return Ok(Box::new(|_| Ok(())));
        }
        admit_axes(self.gpu.driver.properties(), &launch.geometry).map_err(refuse)?;
        let known =
            placed.known(launch, kernel, |address| lock(&self.gpu.allocations).around(address));
        let compile = |known: &_| self.compile(launch.kernel, known);
        let code = self.variants.get(&placed.module, launch, known, compile)?;
        let dispatch = self.dispatch(launch, kernel, &code).map_err(refuse)?;
        if launch.borrowed.is_empty() {
            return Ok(Box::new(move |out| self.run(launch, &code, dispatch, out)));
        }
        // The memory's owner may be using it on any stream, before and after.
        let others = self.gpu.driver.wait_for_others();
        self.gpu.explain(others, || "wait for other libraries".to_owned())?;
        Ok(Box::new(move |out| {
            self.run(launch, &code, dispatch, out).and_then(|()| self.gpu.sync())
        }))
    }
}
