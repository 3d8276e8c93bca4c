//! What linking adds to a module, and what it leaves alone.

use crate::{linked, run};
use brilgpu_ir::{FunctionKind, Module};

fn library_names(module: &Module) -> Vec<&str> {
    let added =
        module.functions().values().filter(|function| function.kind == FunctionKind::Library);
    let mut names: Vec<_> = added.map(|function| function.name.as_str()).collect();
    names.sort_unstable();
    names
}

#[test]
fn a_module_that_needs_nothing_gains_nothing() {
    assert_eq!(linked("(function main () (print (math.sqrt 2)))").functions().len(), 1);
}

#[test]
fn each_entry_comes_once_with_only_what_it_needs() {
    let module = linked(
        "(function f ((x i8)) -> i8 (umad_sat x x (sadd_sat x x)))
         (function main () (print (uadd_sat (f 1) 2) (sadd_sat (f 3) 4)))",
    );
    let names = ["lib.limit_toward.i8", "lib.sadd_sat.i8", "lib.uadd_sat.i8", "lib.umad_sat.i8"];
    assert_eq!(library_names(&module), names);
    assert!(module.functions().values().all(|f| f.instrs().all(|instr| !instr.op.info().library)));
    assert_eq!(library_names(&brilgpu_builtins::link(module)), names);
}

#[test]
fn a_users_names_neither_collide_with_the_library_nor_replace_it() {
    let source = "(function lib.rotate.int () -> int 1)
                  (function rotate.int ((x int) (n int)) -> int 2)
                  (function main () (print (lib.rotate.int) (rotate.int 0 0) (rotate 3 1)))";
    assert_eq!(library_names(&linked(source)), ["lib.rotate.int.1"]);
    assert_eq!(run(source, 1), "1 2 6\n");
}

#[test]
fn operands_of_type_any_get_the_stock_types_entry() {
    let source =
        "(function main () (let ((n any 9) (x any 2.5)) (print (uhadd n n) (math.round x))))";
    assert_eq!(run(source, 1), "9 3.00000000000000000\n");
}
