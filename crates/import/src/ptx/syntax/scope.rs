//! What names mean, in the blocks that are open.

use super::{Arg, Reg, Register};
use crate::ptx::types::Ty;
use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

/// A vector register, or one of 128 bits, is several of ours.
#[derive(Clone, Copy)]
pub struct RegisterType {
    pub part: Ty,
    pub parts: u64,
}

#[derive(Default)]
pub struct Scope<'a> {
    pub names: FxHashMap<&'a str, Arg<'a>>,
    /// `%r<100>`, by its prefix. Each of those registers is made when it is first used.
    families: FxHashMap<&'a str, (u64, RegisterType)>,
    /// A label may be used before it is placed, so these are resolved when the block ends.
    pub labels: FxHashMap<&'a str, Arg<'a>>,
    /// The statements of the block that refer to a label not found yet.
    pub jumps: Vec<usize>,
}

#[derive(Default)]
pub struct Scopes<'a> {
    /// Those of the function being read.
    pub registers: PrimaryMap<Reg, Register>,
    module: Scope<'a>,
    blocks: Vec<Scope<'a>>,
}

impl<'a> Scopes<'a> {
    pub fn open(&mut self) {
        self.blocks.push(Scope::default());
    }

    pub fn close(&mut self) -> Scope<'a> {
        self.blocks.pop().unwrap_or_default()
    }

    /// How many blocks are open, a function's own included.
    pub fn depth(&self) -> usize {
        self.blocks.len()
    }

    pub fn innermost(&mut self) -> &mut Scope<'a> {
        self.blocks.last_mut().unwrap_or(&mut self.module)
    }

    pub fn declare_register(&mut self, name: &'a str, ty: RegisterType) -> Arg<'a> {
        let register = make(&mut self.registers, name, ty);
        self.innermost().names.insert(name, register.clone());
        register
    }

    pub fn declare_family(&mut self, prefix: &'a str, count: u64, ty: RegisterType) {
        self.innermost().families.insert(prefix, (count, ty));
    }

    pub fn resolve(&mut self, name: &'a str) -> Arg<'a> {
        for scope in self.blocks.iter_mut().rev().chain([&mut self.module]) {
            if let Some(found) = scope.names.get(name) {
                return found.clone();
            }
            if let Some(ty) = scope.family_of(name) {
                let register = make(&mut self.registers, name, ty);
                scope.names.insert(name, register.clone());
                return register;
            }
        }
        Arg::Name(name)
    }
}

impl Scope<'_> {
    fn family_of(&self, name: &str) -> Option<RegisterType> {
        let prefix = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let &(count, ty) = self.families.get(prefix)?;
        name[prefix.len()..].parse().is_ok_and(|number: u64| number < count).then_some(ty)
    }
}

fn make<'a>(registers: &mut PrimaryMap<Reg, Register>, name: &str, ty: RegisterType) -> Arg<'a> {
    let mut part =
        || Arg::Register(registers.push(Register { name: name.to_owned(), ty: ty.part }));
    if ty.parts == 1 { part() } else { Arg::Vector((0..ty.parts).map(|_| part()).collect()) }
}
