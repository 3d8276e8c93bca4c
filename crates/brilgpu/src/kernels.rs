//! A module's kernels, as a user names and checks them.

use crate::failure::Failure;
use brilgpu_ir::{FuncId, Module};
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
