//! The strings that `vprintf` and `__assertfail` are given, which Bril needs as constants.

use super::pointers::Step;
use super::syntax::{Arg, Var};
use super::translator::Translator;
use crate::Refusable;
use brilgpu_ir::{Opcode, Type};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

/// A pointer that moves in a loop has no end of places.
const MAX_STEPS: usize = 256;

impl<'t> Translator<'t, '_> {
    /// Calls `write` with the text that `arg` points at, or with nothing if that is not evident.
    /// Compilers merge calls that differ only in their text, so there may be one for each of several.
    pub fn for_text_at(
        &mut self,
        arg: &'t Arg<'t>,
        mut write: impl FnMut(&mut Self, Option<&[u8]>) -> Refusable<()>,
    ) -> Refusable<()> {
        let texts = self.possible_texts(arg).unwrap_or_default();
        if texts.len() <= 1 {
            return write(self, texts.values().next().map(Vec::as_slice));
        }
        let (given, done) = (self.read(arg, Type::INT)?, self.b.label("done"));
        for (&(variable, offset), text) in &texts {
            let place = Arg::Plus(Arg::Variable(variable).into(), offset);
            let place = self.address_number(&place, Type::INT)?;
            let is_it = self.b.op(Opcode::Eq, [&given, &place]);
            let [this, other] = ["text", "other"].map(|hint| self.b.label(hint));
            self.b.branch(&is_it, &this, &other);
            self.b.place(&this);
            write(self, Some(text))?;
            self.b.jump(&done);
            self.b.place(&other);
        }
        self.b.effect(Opcode::Trap, []);
        self.b.place(&done);
        Ok(())
    }

    /// By variable and offset.
    fn possible_texts(&self, arg: &'t Arg<'t>) -> Option<BTreeMap<(Var, i64), Vec<u8>>> {
        let (mut texts, mut seen) = (BTreeMap::new(), FxHashSet::default());
        let mut pending = vec![(arg, 0i64)];
        while let Some((arg, offset)) = pending.pop() {
            let register = match arg.split_offset() {
                (&Arg::Variable(id), more) => {
                    let start = offset.checked_add(more)?;
                    let text = self.source.module.variables[id].text(start.try_into().ok()?)?;
                    texts.insert((id, start), text);
                    continue;
                }
                (&Arg::Register(register), 0) if seen.len() < MAX_STEPS => register,
                _ => return None,
            };
            if !seen.insert((register, offset)) {
                continue;
            }
            let is_param = |param: &Arg| matches!(*param, Arg::Register(own) if own == register);
            if self.function.params.iter().any(is_param) {
                return None;
            }
            for writer in &self.uses.writers[register] {
                match Step::of(writer, self.function)?.1 {
                    Step::Copy(x) | Step::ChangeSpace(x, _) => pending.push((x, offset)),
                    Step::Select(both, _) => pending.extend(both.map(|x| (x, offset))),
                    Step::Add(x, &Arg::Int(more)) => {
                        pending.push((x, offset.checked_add(more as i64)?));
                    }
                    _ => return None,
                }
            }
        }
        Some(texts)
    }
}
