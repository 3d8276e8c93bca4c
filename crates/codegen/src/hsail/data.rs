//! The module's data, as variables that its kernels share.

use super::admit_align;
use super::code::{Class, Code, Operand};
use crate::Symbols;
use brilgpu_ir::{DataId, Diagnostic, Module, Opcode, Space};
use brilgpu_passes::analysis::Object;
use brilgpu_passes::gpu::{ItemProgram, padded};
use brilgpu_passes::ssa::Value;
use std::collections::BTreeSet;
use std::fmt::Write;

/// What stands for an address until a kernel fills it in, since no initial value can name one.
const UNLINKED: u64 = 0xdead << 48;

pub(super) struct ModuleData<'m> {
    pub module: &'m Module,
    symbols: &'m Symbols,
    used: BTreeSet<DataId>,
    /// No flat address reaches that segment, so it has only constants whose every access we know.
    readonly: BTreeSet<DataId>,
}

impl<'m> ModuleData<'m> {
    pub fn new(module: &'m Module, symbols: &'m Symbols, kernels: &[ItemProgram]) -> Self {
        let all = kernels.iter().flat_map(|program| &program.data).copied();
        let used: BTreeSet<_> =
            all.filter(|&id| module[id].ty.space() != Some(Space::Shared)).collect();
        let mut readonly = used.clone();
        readonly.retain(|&id| {
            module[id].ty.space() == Some(Space::Constant) && module[id].relocations.is_empty()
        });
        let pointed_to = used.iter().flat_map(|&id| &module[id].relocations).map(|it| it.target);
        pointed_to
            .chain(kernels.iter().flat_map(lost_track_of))
            .for_each(|id| _ = readonly.remove(&id));
        Self { module, symbols, used, readonly }
    }

    pub fn is_readonly(&self, id: DataId) -> bool {
        self.readonly.contains(&id)
    }

    fn segment(&self, id: DataId) -> &'static str {
        if self.is_readonly(id) { "readonly" } else { "global" }
    }

    pub fn define(&self, text: &mut String) -> Result<(), Diagnostic> {
        for &id in &self.used {
            let data = &self.module[id];
            let (size, align) = padded((data.size.max(1), data.align));
            let align = admit_align(
                if data.relocations.is_empty() { align } else { align.max(8) },
                &data.position,
            )?;
            _ = write!(
                text,
                "\nprog align({align}) {}_u8 &{}[{size}]",
                self.segment(id),
                self.symbols.data(id)
            );
            let mut bytes = data.bytes.clone();
            bytes.resize(size as usize, 0);
            for relocation in &data.relocations {
                bytes[relocation.offset as usize..][..8].copy_from_slice(&UNLINKED.to_le_bytes());
            }
            let row = |bytes: &[u8]| bytes.iter().map(u8::to_string).collect::<Vec<_>>().join(", ");
            _ = writeln!(
                text,
                " = u8[](\n  {});",
                bytes.chunks(20).map(row).collect::<Vec<_>>().join(",\n  ")
            );
        }
        Ok(())
    }

    pub fn address(&self, code: &mut Code, id: DataId, offset: u64) -> Operand {
        let start = Operand::Text(format!("[&{}]", self.symbols.data(id)));
        let start = code.compute(format!("lda_{}_u64", self.segment(id)), Class::Double, &[start]);
        if offset == 0 {
            start
        } else {
            code.compute("add_u64", Class::Double, &[start, offset.into()])
        }
    }

    /// Fills in the addresses that this data holds, unless an earlier item has.
    pub fn link(&self, code: &mut Code, used: &[DataId]) -> Result<(), Diagnostic> {
        for &id in used {
            for relocation in &self.module[id].relocations {
                if relocation.offset % 8 != 0 {
                    return Err(Diagnostic::at(
                        &self.module[id].position,
                        "in HSAIL, an address among data must be aligned",
                    ));
                }
                let place = self.address(code, id, relocation.offset);
                let place = Operand::At(code.in_register(place, Class::Double));
                let target = self.address(code, relocation.target, relocation.addend as u64);
                code.compute(
                    "atomic_cas_global_scar_agent_b64",
                    Class::Double,
                    &[place, UNLINKED.into(), target],
                );
            }
        }
        Ok(())
    }
}

/// The data whose address is used for more than to load, or to make another address in it.
fn lost_track_of(ItemProgram { function, cfg, origins, .. }: &ItemProgram) -> Vec<DataId> {
    let data_of = |value: Value| match function[value]
        .ty
        .filter(|ty| ty.is_pointer())
        .and_then(|_| origins.of(function, value).object)
    {
        Some(Object::Data(id)) => Some(id),
        _ => None,
    };
    let plain = cfg.insts(function).filter(|&(_, value)| !function[value].is(Opcode::Load));
    let by_insts =
        plain.flat_map(|(_, value)| function[value].uses().map(move |used| (value, used)));
    let edges = cfg.order().iter().flat_map(|&block| function[block].exit.edges());
    let by_edges = edges
        .flat_map(|edge| function[edge.to].params.iter().copied().zip(edge.args.iter().copied()));
    by_insts
        .chain(by_edges)
        .filter_map(|(user, used)| data_of(used).filter(|&id| data_of(user) != Some(id)))
        .collect()
}
