//! Which instructions write and read each register.

use super::syntax::{Arg, Function, Instruction, Reg, Var};
use cranelift_entity::SecondaryMap;
use std::collections::BTreeSet;

#[derive(Default)]
pub struct Uses<'a> {
    pub writers: SecondaryMap<Reg, Vec<&'a Instruction<'a>>>,
    /// An instruction is listed once for each operand that is the register.
    pub readers: SecondaryMap<Reg, Vec<&'a Instruction<'a>>>,
    pub variables: BTreeSet<Var>,
}

impl<'a> Uses<'a> {
    pub fn new(function: &'a Function<'a>) -> Self {
        let mut uses = Self::default();
        for instruction in function.instructions() {
            let (dest, sources) = instruction.dest_and_sources();
            dest.inspect(|dest| dest.each_register(|own| uses.writers[own].push(instruction)));
            for source in sources.iter().chain(&instruction.guard) {
                source.each_register(|own| uses.readers[own].push(instruction));
            }
            for arg in &instruction.args {
                arg.each_leaf(&mut |leaf| {
                    if let Arg::Variable(variable) = *leaf {
                        uses.variables.insert(variable);
                    }
                });
            }
        }
        uses
    }

    pub fn only_writer(&self, register: Reg) -> Option<&'a Instruction<'a>> {
        if let [only] = self.writers[register][..] { Some(only) } else { None }
    }
}
