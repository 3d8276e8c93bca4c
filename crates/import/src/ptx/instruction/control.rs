//! Branches, and the ways to stop.

use super::form::Form;
use crate::ptx::syntax::Arg;
use crate::ptx::translator::Translator;
use crate::{Refusable, unsupported};
use brilgpu_ir::build::{Builder, Operand};
use brilgpu_ir::{Opcode, Type};

pub fn jump(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    form.has("uni");
    let [target] = form.operands()?;
    let target = t.target(target)?;
    t.b.jump(&target);
    Ok(())
}

pub fn jump_by_index(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    form.require("idx")?;
    form.has("uni");
    let [index, Arg::List(targets)] = form.operands()? else {
        return Err("it needs the label of a `.branchtargets`".to_owned());
    };
    let index = t.read(index, Type::I32)?;
    let targets = targets.iter().map(|target| t.target(target)).collect::<Refusable<Vec<_>>>()?;
    search(t.b, &index, 0, &targets);
    Ok(())
}

/// Jumps to the target for `index`, where the first is for the number `first`.
fn search(b: &mut Builder, index: &Operand, first: usize, targets: &[String]) {
    let (low, high) = match targets {
        [] => return b.effect(Opcode::Trap, []),
        [only] => return b.jump(only),
        _ => targets.split_at(targets.len() / 2),
    };
    let is_low = b.with(Opcode::Ult, index, (first + low.len()) as i64);
    b.when(&is_low, |b| search(b, index, first, low));
    search(b, index, first + low.len(), high);
}

pub fn end(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    form.has("uni");
    let [] = form.operands()?;
    let is_inline = t.source.file_name.is_none();
    match (form.name, &t.exited) {
        ("trap", _) => {
            t.b.effect(Opcode::Trap, []);
            return Ok(());
        }
        _ if is_inline && !t.function.is_kernel => {
            return Err(unsupported("leaving a function that is not inlined into its kernel"));
        }
        ("exit", Some(flag)) => {
            let yes = t.b.constant(Type::BOOL, 1);
            t.b.effect(Opcode::Store, [flag, &yes]);
        }
        _ => {}
    }
    t.leave()
}

/// A sleep may be of any length, and nothing counts events.
pub fn nothing(_: &mut Translator, form: &mut Form) -> Refusable<()> {
    form.one_of("u32 mask");
    Ok(())
}
