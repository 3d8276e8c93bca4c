//! A module's kernels and data, as a user names and checks them.

use crate::failure::Failure;
use brilgpu_ir::{DataId, FuncId, Module, Opcode, Target};
use std::collections::HashSet;

/// Loading has done most of the checking, but it lets through a module of which some kernels can run.
pub fn unsupported_in(module: &Module) -> Result<(), Failure> {
    let roots = module.kernels().map(|(id, ..)| id).chain(module.find("main"));
    let mut seen = HashSet::new();
    let refusals = roots.flat_map(|root| module.unsupported_from(root));
    let refusals: Vec<_> = refusals.filter(|refusal| seen.insert(refusal.to_string())).collect();
    if refusals.is_empty() { Ok(()) } else { Err(refusals.into()) }
}

pub fn find_kernel(module: &Module, name: &str) -> Result<FuncId, Failure> {
    let name = name.strip_prefix('@').filter(|_| module.find(name).is_none()).unwrap_or(name);
    let by_plain_name = || module.find(&brilgpu_import::plain_name(name)?);
    let unspaced = |name: &str| name.replace(' ', "");
    let however_spaced = || {
        let plain = |own: &str| brilgpu_import::plain_name(own).unwrap_or_else(|| own.to_owned());
        let mut alike =
            module.kernels().filter(|(_, f, _)| unspaced(&plain(&f.name)) == unspaced(name));
        alike.next().filter(|_| alike.next().is_none()).map(|(id, ..)| id)
    };
    module
        .find(name)
        .or_else(by_plain_name)
        .or_else(however_spaced)
        .filter(|&id| module[id].kernel().is_some())
        .ok_or_else(|| {
            let names: Vec<String> =
                module.kernels().map(|(_, function, _)| format!("`@{}`", function.name)).collect();
            let others = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
            Failure::refusal(format!("there is no kernel `@{name}`; the module has {others}"))
        })
}

/// By its symbol, or by its name in the source.
pub fn find_data(module: &Module, name: &str) -> Result<DataId, Failure> {
    let code = module.functions().values().flat_map(|function| function.instrs());
    let addressed = code.filter(|instr| instr.op.code == Opcode::Address).map(|instr| instr.target);
    let pointers = module.data().values().flat_map(|data| &data.relocations);
    let used: HashSet<_> = addressed.chain(pointers.map(|to| Target::Data(to.target))).collect();
    let is_named = |symbol: &str, is_internal: bool| {
        // The linker numbers the namesakes that files hide from each other.
        let unnumbered = symbol.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix('.');
        let unnumbered = unnumbered.filter(|_| is_internal).unwrap_or(symbol);
        [symbol, unnumbered].contains(&name)
            || brilgpu_import::plain_name(unnumbered).is_some_and(|plain| plain == name)
    };
    // Hidden data that nothing points to is an importer's note.
    let found = module.data().iter().filter(|&(id, data)| {
        !data.library
            && (!data.internal || used.contains(&Target::Data(id)))
            && is_named(&data.name, data.internal)
    });
    match &Vec::from_iter(found)[..] {
        [] => Err(Failure::refusal(format!("the module has no data `@{name}`"))),
        [(id, _)] => Ok(*id),
        several => {
            let names = Vec::from_iter(several.iter().map(|(_, data)| format!("`@{}`", data.name)));
            Err(Failure::refusal(format!("`{name}` may be any of {}", names.join(", "))))
        }
    }
}
