//! The crate against a real libLLVM, which is the judge of everything that it prints.

mod constants;
mod errors;
mod execution;
mod instructions;
mod symbols;
mod targets;

use brilgpu_llvm::*;

fn llvm() -> &'static Llvm {
    Llvm::get().unwrap_or_else(|error| panic!("{error}"))
}

fn host_machine() -> TargetMachine {
    llvm().target_machine(&llvm().host(), OptLevel::Default).unwrap()
}

fn without_passes() -> CompileOptions<'static> {
    CompileOptions { passes: "", ..CompileOptions::default() }
}

/// Has LLVM parse and verify the module, and returns it as LLVM prints it.
#[track_caller]
fn reprint(module: &Module) -> String {
    let text = module.to_string();
    host_machine()
        .optimized_ir(&text, &without_passes())
        .unwrap_or_else(|error| panic!("{error}\n{text}"))
}

#[track_caller]
fn assert_contains(text: &str, pieces: &[&str]) {
    for piece in pieces {
        assert!(text.contains(piece), "no `{piece}` in:\n{text}");
    }
}

#[track_caller]
fn load(machine: &TargetMachine, module: &Module) -> LoadedObject {
    let text = module.to_string();
    let object = machine.object(&text, &CompileOptions::default());
    llvm().load_object(&object.unwrap_or_else(|error| panic!("{error}\n{text}"))).unwrap()
}

/// # Safety
///
/// `F` must be the function's pointer type, and the result must not outlive `code`.
unsafe fn entry<F>(code: &LoadedObject, name: &str) -> F {
    // SAFETY: as the caller promises.
    unsafe { std::mem::transmute_copy(&code.symbol(name).unwrap()) }
}
