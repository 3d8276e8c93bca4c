//! Keeps host and device apart. Device code is whatever a kernel can call, and host code is
//! whatever `@main` can.

use super::Errors;
use crate::opcode::Side;
use crate::{FuncId, Function, Instr, Module, Opcode, Space, Target};
use cranelift_entity::SecondaryMap;

#[derive(Clone, Copy, Default, PartialEq)]
enum Visit {
    #[default]
    NotYet,
    Open,
    Done,
}

pub(super) fn check(module: &Module, errors: &mut Errors) {
    let mut visits = SecondaryMap::new();
    for (kernel, ..) in module.kernels() {
        check_device_code(module, kernel, &mut visits, errors);
    }
    let main = module.find("main").filter(|&main| module[main].kernel().is_none());
    for id in main.map_or(Vec::new(), |main| module.reachable_from(main)) {
        for instr in module[id].instrs().filter(|instr| side_of(module, instr) == Side::Device) {
            errors.report(&instr.position, format!("this `{}` can run only in a kernel", instr.op));
            errors.note(format!("`@{}` runs on the host", module[id].name));
        }
    }
}

fn side_of(module: &Module, instr: &Instr) -> Side {
    match instr.target {
        Target::Data(id) if module[id].ty.space() == Some(Space::Shared) => Side::Device,
        _ => instr.op.info().side,
    }
}

fn check_device_code(
    module: &Module,
    kernel: FuncId,
    visits: &mut SecondaryMap<FuncId, Visit>,
    errors: &mut Errors,
) {
    let why = format!("it runs in the kernel `@{}`", module[kernel].name);
    let mut path = vec![(kernel, module[kernel].instrs())];
    visits[kernel] = Visit::Open;
    while let Some((id, rest)) = path.last_mut() {
        let Some(instr) = rest.next() else {
            refuse_any(&module[*id], &why, errors);
            visits[*id] = Visit::Done;
            path.pop();
            continue;
        };
        match instr.callee().map(|callee| (callee, visits[callee])) {
            Some((callee, Visit::NotYet)) => {
                visits[callee] = Visit::Open;
                path.push((callee, module[callee].instrs()));
            }
            Some((callee, Visit::Open)) => {
                let name = &module[callee].name;
                errors.report(
                    &instr.position,
                    format!("`@{name}` recurses, which device code may not"),
                );
                errors.note(&why);
            }
            _ if side_of(module, instr) == Side::Host => {
                errors.report(&instr.position, format!("`{}` can run only on the host", instr.op));
                errors.note(&why);
                if instr.op.code == Opcode::Alloc {
                    errors.note("kernels have `alloc.private` and `alloc.shared`");
                }
            }
            _ => {}
        }
    }
}

fn refuse_any(function: &Function, why: &str, errors: &mut Errors) {
    let dests = function.instrs().filter_map(|instr| Some((instr.dest?, &instr.position)));
    for (var, at) in function.params.iter().map(|&param| (param, &function.position)).chain(dests) {
        if function.type_of(var).mentions_any() {
            let name = &function.vars[var].name;
            errors.report(at, format!("`{name}` uses `any`, which device code may not"));
            errors.note(why);
        }
    }
    if function.result.is_some_and(|ty| ty.mentions_any()) {
        errors.report(&function.position, "the result uses `any`, which device code may not");
        errors.note(why);
    }
}
