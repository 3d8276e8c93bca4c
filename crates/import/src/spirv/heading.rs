//! What a module says before it defines anything: entry points, names and decorations.

use super::binary::{Id, Instruction};
use super::{Refusable, invalid, unsupported};
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::FunctionParameterAttribute as Attribute;
use spirv::{
    AddressingModel, Capability, Decoration, ExecutionMode, ExecutionModel, LinkageType, Op, Word,
};
use std::rc::Rc;

/// The name that our own writer gives to the members of a struct that only fill a gap.
const PADDING: &str = "brilgpu.padding";

#[derive(Default)]
pub(super) struct Heading<'a> {
    pub entry_points: Vec<(Id, String)>,
    pub modes: FxHashMap<Id, Vec<(ExecutionMode, Instruction<'a>)>>,
    pub names: FxHashMap<Id, String>,
    /// Each `OpString`, and the name of each set of extended instructions.
    pub strings: FxHashMap<Id, String>,
    /// Structs, with the index of a member.
    pub padding: FxHashSet<(Id, Word)>,
    pub has_lines: bool,
    decorations: FxHashMap<Id, Decorations>,
}

/// Those that change what a module means. The rest are hints.
#[derive(Clone, Default)]
pub(super) struct Decorations {
    pub linkage: Option<(Rc<str>, LinkageType)>,
    pub builtin: Option<Word>,
    pub spec_id: Option<Word>,
    pub align: Option<Word>,
    pub align_id: Option<Id>,
    pub rounding: Option<Word>,
    pub saturates: bool,
    pub never_fuses: bool,
    pub is_packed: bool,
    pub is_constant: bool,
    pub is_restrict: bool,
    pub is_by_value: bool,
    pub has_explicit_layout: bool,
}

impl<'a> Heading<'a> {
    pub fn read(instructions: &[Instruction<'a>]) -> Refusable<Self> {
        if !instructions.iter().any(|instruction| instruction.op() == Op::MemoryModel) {
            return Err(invalid("it has no `OpMemoryModel`"));
        }
        let mut heading = Self::default();
        instructions.iter().try_for_each(|&instruction| heading.note(instruction))?;
        Ok(heading)
    }

    pub fn decorations(&self, id: Id) -> Decorations {
        self.decorations.get(&id).cloned().unwrap_or_default()
    }

    pub fn is_entry_point(&self, id: Id) -> bool {
        self.modes.contains_key(&id)
    }

    pub fn linked_names(&self) -> impl Iterator<Item = &str> {
        let linked = self.decorations.values().filter_map(|it| Some(&*it.linkage.as_ref()?.0));
        linked.chain(self.entry_points.iter().map(|(_, name)| name.as_str()))
    }

    /// A library does not say, and a function may serve several kernels, so all must agree.
    pub fn allows_fusing(&self) -> bool {
        let mut modes = self.modes.values().flatten();
        !self.entry_points.is_empty()
            && !modes.any(|(mode, _)| *mode == ExecutionMode::ContractionOff)
    }

    fn note(&mut self, mut it: Instruction<'a>) -> Refusable<()> {
        let shader = || Err(unsupported("a shader module, as for Vulkan or OpenGL,"));
        match it.op() {
            Op::Capability if it.word()? == Capability::Shader as Word => return shader(),
            Op::MemoryModel => match AddressingModel::from_u32(it.word()?) {
                Some(AddressingModel::Physical64) => {}
                Some(AddressingModel::Physical32) => {
                    return Err(unsupported("a module with 32-bit addresses"));
                }
                _ => return shader(),
            },
            Op::EntryPoint if it.word()? != ExecutionModel::Kernel as Word => return shader(),
            Op::EntryPoint => {
                let function = it.word()?;
                self.entry_points.push((function, it.string()?));
                self.modes.entry(function).or_default();
            }
            Op::ExecutionMode | Op::ExecutionModeId => {
                let (entry, mode) = (it.word()?, ExecutionMode::from_u32(it.word()?));
                self.modes.entry(entry).or_default().extend(mode.map(|mode| (mode, it)));
            }
            Op::Name => _ = self.names.insert(it.word()?, it.string()?),
            Op::MemberName => {
                let [whole, member] = it.words()?;
                self.padding.extend((it.string()? == PADDING).then_some((whole, member)));
            }
            Op::String | Op::ExtInstImport => {
                let (id, text) = (it.word()?, it.string()?);
                self.has_lines |= text.starts_with(super::function::DEBUG_SET);
                self.strings.insert(id, text);
            }
            Op::Line => self.has_lines = true,
            Op::Decorate | Op::DecorateId => {
                self.decorations.entry(it.word()?).or_default().add(it)?;
            }
            Op::MemberDecorate => {
                let [whole, _, kind] = it.words()?;
                let is_offset = kind == Decoration::Offset as Word;
                self.decorations.entry(whole).or_default().has_explicit_layout |= is_offset;
            }
            Op::GroupDecorate => {
                let group = self.decorations(it.word()?);
                for &target in it.rest {
                    self.decorations.entry(target).or_default().join(&group);
                }
            }
            _ => {}
        }
        Ok(())
    }
}

impl Decorations {
    fn add(&mut self, mut it: Instruction) -> Refusable<()> {
        match Decoration::from_u32(it.word()?) {
            Some(Decoration::LinkageAttributes) => {
                let (name, kind) = (it.string()?, LinkageType::from_u32(it.word()?));
                self.linkage = Some((name.into(), kind.unwrap_or(LinkageType::Export)));
            }
            Some(Decoration::BuiltIn) => self.builtin = Some(it.word()?),
            Some(Decoration::SpecId) => self.spec_id = Some(it.word()?),
            Some(Decoration::Alignment) => self.align = Some(it.word()?),
            Some(Decoration::AlignmentId) => self.align_id = Some(it.word()?),
            Some(Decoration::FPRoundingMode) => self.rounding = Some(it.word()?),
            Some(Decoration::SaturatedConversion) => self.saturates = true,
            Some(Decoration::NoContraction) => self.never_fuses = true,
            Some(Decoration::CPacked) => self.is_packed = true,
            Some(Decoration::Constant) => self.is_constant = true,
            Some(Decoration::Restrict) => self.is_restrict = true,
            Some(Decoration::FuncParamAttr) => match Attribute::from_u32(it.word()?) {
                Some(Attribute::ByVal) => self.is_by_value = true,
                Some(Attribute::NoAlias) => self.is_restrict = true,
                _ => {}
            },
            _ => {}
        }
        Ok(())
    }

    fn join(&mut self, group: &Self) {
        *self = Self {
            linkage: self.linkage.take().or_else(|| group.linkage.clone()),
            builtin: self.builtin.or(group.builtin),
            spec_id: self.spec_id.or(group.spec_id),
            align: self.align.or(group.align),
            align_id: self.align_id.or(group.align_id),
            rounding: self.rounding.or(group.rounding),
            saturates: self.saturates | group.saturates,
            never_fuses: self.never_fuses | group.never_fuses,
            is_packed: self.is_packed | group.is_packed,
            is_constant: self.is_constant | group.is_constant,
            is_restrict: self.is_restrict | group.is_restrict,
            is_by_value: self.is_by_value | group.is_by_value,
            has_explicit_layout: self.has_explicit_layout | group.has_explicit_layout,
        };
    }
}
