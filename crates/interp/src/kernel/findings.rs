//! Puts a kernel's faults in the user's terms: which items, which array, and which lines.

use super::Launch;
use super::arrays::SharedArray;
use crate::Fault;
use crate::engine::Engine;
use crate::races::{Access, Action, Race};
use brilgpu_ir::{Diagnostic, FaultKind, Site};

impl Launch<'_> {
    pub(super) fn site(&self, engine: &Engine, group: u64, item: u32, pc: Option<usize>) -> Site {
        let geometry = &self.grid.geometry;
        let position = pc.and_then(|pc| engine.position(pc));
        Site {
            action: None,
            group: geometry.group_id(group),
            item: geometry.local_id(item.into()),
            position,
        }
    }

    /// Adds to a fault which item met it.
    pub(super) fn attribute(&self, engine: &Engine, mut fault: Fault, item: u32) -> Fault {
        let Fault::Program(diagnostic) = &mut fault else { return fault };
        let group = self.grid.group_number;
        let site =
            Site { position: diagnostic.position.clone(), ..self.site(engine, group, item, None) };
        let details = diagnostic.details.get_or_insert_default();
        details.kernel = Some(self.kernel.name.clone());
        details.sites.insert(0, site);
        details.buffer = details.array.and_then(|slot| self.name_of(engine, slot));
        diagnostic
            .notes
            .extend(details.buffer.as_ref().map(|name| format!("the array is `{name}`")));
        fault.note(self.grid.geometry.describe_place(&self.kernel.name, group, item.into()))
    }

    /// What the kernel calls the live array in that slot.
    pub(crate) fn name_of(&self, engine: &Engine, slot: usize) -> Option<String> {
        let is_it = |pointer: crate::value::Value| {
            pointer.origin().is_some_and(|origin| origin.slot == slot)
        };
        let variable = |pc| {
            let (function, instr) = engine.program.source(engine.module, pc);
            Some(function.vars[instr.dest?].name.clone())
        };
        if let Some(index) = self.arguments.iter().position(|&argument| is_it(argument)) {
            return Some(self.kernel.vars[self.kernel.params[index]].name.clone());
        }
        let data = self
            .data
            .iter()
            .find(|(_, pointer)| pointer.is_some_and(is_it))
            .map(|(id, _)| SharedArray::Data(id));
        match data.or_else(|| self.arrays.find(is_it)) {
            Some(SharedArray::Data(id)) => Some(engine.module[id].name.clone()),
            Some(SharedArray::Instruction(pc)) => variable(pc),
            Some(_) => Some("dynamic shared memory".to_owned()),
            None => variable(engine.memory.private_array_made_at(slot)?),
        }
    }

    /// Must be called while the group's arrays are live.
    pub(super) fn describe_fresh_races(&mut self, engine: &mut Engine) {
        let fresh = engine.memory.races.as_mut().map(|races| std::mem::take(&mut races.fresh));
        for race in fresh.into_iter().flatten() {
            self.races.push(self.describe_race(engine, &race));
        }
    }

    /// "`k.cl:3:5`, by group 1, item 2", and the same as data.
    pub(crate) fn describe_access(&self, engine: &Engine, access: &Access) -> (String, Site) {
        let group =
            engine.memory.races.as_ref().map_or(0, |races| races.order.group_at(access.time));
        let action = match access.action {
            Action::Read => "read",
            Action::Write => "write",
            Action::AtomicRead | Action::AtomicWrite => "atomic",
        };
        let (pc, geometry) = (access.site as usize, &self.grid.geometry);
        let (by_group, by_item) =
            (geometry.describe_group(group), geometry.describe_item(access.item.into()));
        let text = format!("{action} by {by_group}, {by_item} at {}", engine.describe_step(pc));
        (
            text,
            Site { action: Some(action), ..self.site(engine, group, access.item.into(), Some(pc)) },
        )
    }

    fn describe_race(&self, engine: &Engine, race: &Race) -> Diagnostic {
        let [(earlier, first), (later, second)] =
            race.accesses.each_ref().map(|access| self.describe_access(engine, access));
        let (name, memory) =
            (self.name_of(engine, race.slot), engine.memory.kind_of(race.slot).name());
        let (index, noun) = match race.size {
            2 | 4 | 8 => (race.offset / race.size, "element"),
            _ => (race.offset, "byte"),
        };
        let array = name.as_ref().map_or("an array".to_owned(), |name| format!("`{name}`"));
        let why = if first.group == second.group {
            "no barrier, or release and acquire, orders them"
        } else {
            "only a release and an acquire can order different groups"
        };
        let mut diagnostic = Diagnostic::at(
            &second.position,
            format!("race on {noun} {index} of {array} in {memory}"),
        )
        .note(earlier)
        .note(later)
        .note(format!("in the kernel `@{}`; {why}", self.kernel.name))
        .of_kind(FaultKind::Race);
        let details = diagnostic.details.get_or_insert_default();
        (details.kernel, details.buffer, details.index) =
            (Some(self.kernel.name.clone()), name, Some(index as i64));
        details.sites = vec![second, first];
        diagnostic
    }

    /// The launch's races, and then what stopped it.
    pub(super) fn conclude(&mut self, outcome: Result<(), Fault>) -> Result<(), Fault> {
        let (mut all, mut places) =
            (std::mem::take(&mut self.races), rustc_hash::FxHashSet::default());
        // One access in the source may be several steps.
        all.retain(|race| {
            let sites = race.details.iter().flat_map(|details| &details.sites);
            let mut lines: Vec<_> =
                sites.map(|site| site.position.as_ref().map(ToString::to_string)).collect();
            lines.sort();
            lines.contains(&None) || places.insert(lines)
        });
        match outcome {
            Err(Fault::Program(last)) if !all.is_empty() => all.push(*last),
            outcome if all.is_empty() || outcome.is_err() => return outcome,
            _ => {}
        }
        Err(Fault::several(all))
    }
}
