//! Finds the opcodes that the device library should have replaced, and did not.

use brilgpu_ir::{Diagnostic, FuncId, Instr, Module};

/// Reports each such instruction in `root` and in what it calls. A launch is not a call.
pub fn find_unimplemented(module: &Module, root: FuncId) -> Vec<Diagnostic> {
    let instrs = module.reachable_from(root).into_iter().flat_map(|id| module[id].instrs());
    let missing = instrs.filter(|instr| instr.op.info().library);
    missing.map(|instr| Diagnostic::at(&instr.position, message(instr))).collect()
}

pub(crate) fn message(instr: &Instr) -> String {
    format!("the device library has no `{}` for `{}`", instr.op, instr.ty)
}
