//! Arithmetic on numbers of many words: `.cc` sets the carry flag, and a final `c` uses it.
//!
//! As on the hardware, `a - b` is `a + ~b + 1`, so the flag is set when there is no borrow. That
//! shows only where a chain mixes additions with subtractions.

use super::form::Form;
use super::integer::half_product;
use crate::Refusable;
use crate::ptx::translator::Translator;
use brilgpu_ir::{Opcode, Type};

pub fn chain(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    let ty = form.ty("u32 s32 u64 s64")?;
    let (name, takes_carry) =
        form.name.strip_suffix('c').map_or((form.name, false), |name| (name, true));
    let (dest, sources) = form.with_sources(if name == "mad" { 3 } else { 2 })?;
    let [mut x, mut y] = t.read_all([&sources[0], &sources[1]], ty.lane())?;
    match name {
        "add" => {}
        "sub" => y = t.b.op(Opcode::Not, [&y]),
        "mad" => {
            x = half_product(t.b, ty, form.require("lo hi")?, &[x, y]);
            y = t.read(&sources[2], ty.lane())?;
        }
        _ => return Err("`.cc` is not supported here".to_owned()),
    }
    let b = &mut *t.b;
    let flag = t.carry.get_or_insert_with(|| {
        let flag = b.variable("carry", Type::BOOL);
        b.start_at_zero(&flag);
        flag
    });
    let carried =
        if takes_carry { b.resize(flag, x.ty, false) } else { b.int(x.ty, (name == "sub").into()) };
    let partial = b.op(Opcode::Add, [&x, &y]);
    let sum = b.op(Opcode::Add, [&partial, &carried]);
    if form.has("cc") {
        let wrapped = [b.op(Opcode::Ult, [&partial, &x]), b.op(Opcode::Ult, [&sum, &partial])];
        let either = b.op(Opcode::Or, &wrapped);
        b.assign(flag, &either);
    }
    t.write(dest, &sum)
}
