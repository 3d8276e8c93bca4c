//! Runs a launch from another device's memory, at that device's addresses, and compares the results.

use crate::engine::{Engine, Program};
use crate::kernel::Launch;
use crate::memory::{Extent, Kind, Memory};
use crate::value::Value;
use crate::{Checks, Fault};
use brilgpu_ir::eval::to_f64;
use brilgpu_ir::{DataId, Diagnostic, FaultKind, FuncId, Geometry, Limits, Module, Type, format};
use cranelift_entity::SecondaryMap;

/// A buffer, or one of the module's data.
pub struct Region {
    pub address: u64,
    pub bytes: Vec<u8>,
    pub data: Option<DataId>,
}

pub struct Comparison<'a> {
    pub module: &'a Module,
    pub limits: Limits,
    pub checks: Checks,
    pub device: &'a str,
    /// Floats may differ by this fraction of the larger.
    pub tolerance: f64,
}

impl Comparison<'_> {
    /// The interpreter goes first, so that a faulty kernel never reaches the device. `on_device`
    /// then launches it, and gives the regions again.
    pub fn run(
        &self,
        (kernel, geometry, args): (FuncId, &Geometry, &[u64]),
        before: Vec<Region>,
        on_device: impl FnOnce() -> Result<Vec<Region>, Fault>,
    ) -> Result<(), Fault> {
        let (mut memory, mut data) = (Memory::device(), SecondaryMap::new());
        for region in before {
            let kind = region.data.map_or(Kind::Buffer, |id| Kind::of_data(&self.module[id]));
            let pointer = memory.place(kind, region.address, &region.bytes)?;
            region.data.inspect(|&id| data[id] = Some(pointer));
        }
        let (program, mut unseen) = (Program::new(self.module, kernel), std::io::sink());
        let mut launch =
            Launch::new(&self.module[kernel], geometry, &self.limits, &data, self.checks)?;
        let mut engine = Engine::new(self.module, &program, &mut memory, &mut unseen);
        launch.run(&mut engine, args)?;
        on_device()?
            .iter()
            .try_for_each(|region| self.compare(&mut engine, &launch, (kernel, region)))
    }

    fn compare(
        &self,
        engine: &mut Engine,
        launch: &Launch,
        (kernel, region): (FuncId, &Region),
    ) -> Result<(), Fault> {
        let size = region.bytes.len() as u64;
        let Ok(place) = engine.memory.locate(Value::of(region.address), Extent::bytes(size)) else {
            return Ok(());
        };
        for offset in 0..size {
            let ours = engine.memory.contents(place).load(offset, 1);
            if !ours.is_known() || ours.bits == u64::from(region.bytes[offset as usize]) {
                continue;
            }
            let writer =
                engine.memory.races.as_mut().and_then(|races| races.last_write(place.slot, offset));
            let stored = writer
                .map(|access| engine.program.source(engine.module, access.site as usize).1.ty);
            let ty = stored
                .filter(|ty| ty.is_float() || ty.is_int())
                .filter(|ty| offset / ty.size() < size / ty.size())
                .unwrap_or(Type::I8);
            let (index, mut theirs) = (offset / ty.size(), [0; 8]);
            theirs[..ty.size() as usize].copy_from_slice(
                &region.bytes[(index * ty.size()) as usize..][..ty.size() as usize],
            );
            let values = [
                u64::from_le_bytes(theirs),
                engine.memory.contents(place).load(index * ty.size(), ty.size()).bits,
            ];
            if ty.is_float() && self.are_close(values.map(|bits| to_f64(ty.repr(), bits))) {
                continue;
            }
            let (name, [theirs, ours]) =
                (launch.name_of(engine, place.slot), values.map(|bits| shown(ty, bits)));
            let array = name.as_ref().map_or("a buffer".to_owned(), |name| format!("`{name}`"));
            let (text, site) = writer.map(|access| launch.describe_access(engine, &access)).unzip();
            let message = format!(
                "element {index} of {array} is {theirs} on `{}`, and {ours} on `interp`",
                self.device
            );
            let mut found =
                Diagnostic::at(&site.as_ref().and_then(|site| site.position.clone()), message)
                    .of_kind(FaultKind::Difference);
            found.notes.extend(text);
            found.notes.push(format!("after the kernel `@{}`", self.module[kernel].name));
            found.notes.extend(
                ty.is_float()
                    .then(|| "`--compare=TOLERANCE` lets floats differ by a fraction".to_owned()),
            );
            let details = found.details.get_or_insert_default();
            (details.kernel, details.buffer, details.index) =
                (Some(self.module[kernel].name.clone()), name, Some(index as i64));
            details.sites.extend(site);
            return Err(found.into());
        }
        Ok(())
    }

    fn are_close(&self, [a, b]: [f64; 2]) -> bool {
        let is_finite = a.is_finite() && b.is_finite();
        a == b
            || a.is_nan() && b.is_nan()
            || is_finite && (a - b).abs() <= self.tolerance * a.abs().max(b.abs())
    }
}

fn shown(ty: Type, bits: u64) -> String {
    let mut text = Vec::new();
    _ = format::print(&mut text, [(ty, bits)]);
    String::from_utf8_lossy(&text).trim_end().to_owned()
}
