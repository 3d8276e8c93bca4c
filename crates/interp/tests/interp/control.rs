//! Calls, both forms of SSA, speculation, and the instruction count.

use crate::*;

const SUM: &str = "@sum(n: int): int {
    zero: int = const 0; one: int = const 1; done: bool = eq n zero; br done .base .step;
    .base: ret zero;
    .step: m: int = sub n one; s: int = call @sum m; s: int = add s n; ret s; }";

#[test]
fn a_million_frames_fit() {
    let main = host("n: int = const 1000000; s: int = call @sum n; print s;");
    prints(&(main + SUM), "500000500000");
}

#[test]
fn endless_recursion_faults() {
    faults("@main { call @main; }", "stack overflow");
    let hungry = "@main { n: int = const 1000000; p: ptr<int> = alloc.private n; call @main; }";
    faults(hungry, "stack overflow");
}

#[test]
fn labels_and_the_implicit_return_are_not_counted() {
    let source = "@f { .a: nop; } @g { ret; } @main { call @f; call @g; jmp .x; .x: .y: }";
    assert_eq!(run(module(source), &[]).unwrap().1, 5);
}

#[test]
fn kernels_are_not_counted() {
    let count = |body| run(module(&kernel(3, 3, body)), &[]).unwrap().1;
    assert_eq!((count(""), count("nop; nop;")), (11, 11));
}

#[test]
fn each_call_starts_with_no_variables() {
    let f = "@f(first: bool) { br first .set .use; .set: x: int = const 1; .use: print x; }";
    faults(&(host("call @f yes; call @f no;") + f), "`x` is read before it is assigned");
}

#[test]
fn a_result_must_be_returned() {
    let f = "@f(c: bool): bool { br c .a .b; .a: ret c; .b: }";
    faults(&(host("r: bool = call @f no;") + f), "`@f` ended without returning its `bool`");
}

#[test]
fn a_declaration_cannot_be_called() {
    faults("@f { extern; } @main { call @f; }", "`@f` is declared, but not defined");
}

#[test]
fn a_fault_has_its_place_and_its_callers() {
    let fault = run(module("@f {\n  trap;\n}\n@main {\n  call @f;\n}"), &[]).unwrap_err();
    let expected = "2:3: the program reached a `trap`\n  note: called from 5:3 in `@main`";
    assert_eq!(fault.to_string(), expected);
}

#[test]
fn shadows_swap_values() {
    let body = "set x one; set y two;
        .loop: x: int = get; y: int = get; print x y; set x y; set y x;
        again: bool = eq x one; br again .loop .end; .end:";
    prints(&host(body), "1 2|2 1");
    faults(&host("x: int = get;"), "`get` of `x` comes before any `set`");
}

#[test]
fn undef_may_only_be_copied() {
    prints(&host("u: int = undef; v: int = id u; set w v; w: int = get; print one;"), "1");
    for using in [
        "v: int = add u one;",
        "print u;",
        "v: int = select yes one u;",
        "p: ptr<int> = alloc one; store p u;",
        "call @f u;",
    ] {
        faults(&(host(&format!("u: int = undef; {using}")) + "@f(x: int) {}"), "`u` is `undef`");
    }
}

#[test]
fn phi_takes_the_operand_of_the_previous_label() {
    let body = ".entry: jmp .loop;
        .loop: i: int = phi zero .entry next .body; last: int = phi nothing .entry i .body;
        more: bool = lt i two; br more .body .end;
        .body: next: int = add i one; jmp .loop;
        .end: print i;";
    prints(&host(body), "2");
    faults(&host(".a: .b: x: int = phi nothing .a; print x;"), "`x` is `undef`");
    faults(&host(".a: x: int = phi one .a;"), "before two labels");
    faults(&host(".a: .b: .c: x: int = phi one .a;"), "no operand for `.b`");
}

#[test]
fn a_failed_guard_restores_variables_but_not_memory() {
    let body = "p: ptr<int> = alloc one; x: int = id one;
        speculate; x: int = id two; store p x; guard yes .out; guard no .out; print four;
        .out: y: int = load p; print x y; free p;";
    prints(&host(body), "1 2");
}

#[test]
fn commit_leaves_one_level() {
    let body = "x: int = id zero; speculate; x: int = id one; speculate; x: int = id two; commit;
        print x; guard no .out; .out: print x;";
    prints(&host(body), "2|0");
}

#[test]
fn speculation_has_rules() {
    faults(&host("commit;"), "`commit` outside speculation");
    faults(&host("guard no .a; .a:"), "failed outside speculation");
    faults(&host("speculate; call @main;"), "cannot call a function during speculation");
    faults(&host("speculate; ret;"), "cannot return during speculation");
    faults(&(host("call @f;") + "@f { speculate; }"), "cannot return during speculation");
    faults("@main { .a: speculate; jmp .a; }", "speculations are nested");
}
