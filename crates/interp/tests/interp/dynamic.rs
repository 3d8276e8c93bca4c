//! The run-time type checks of `any`.

use crate::*;

#[test]
fn a_value_keeps_its_type() {
    let body = "a: any = const 4; b: any = const 1.5; c: any = lt a two; d: any = add a a;
        e: any = call @same c; f: bool = call @same yes; g: int = id d; print a b c d e f g;";
    let same = "@same(x: any): any { ret x; }";
    prints(&(host(body) + same), "4 1.50000000000000000 false 8 false true 8");
}

#[test]
fn a_wrong_type_faults_wherever_it_arrives() {
    let functions = "@take(x: int) {} @give(x: any): int { ret x; } @same(x: any): any { ret x; }";
    for using in [
        "x: int = add a one;",
        "x: int = id a;",
        "br a .l .l; .l:",
        "assert a;",
        "call @take a;",
        "x: int = call @give a;",
        "x: int = call @same a;",
        "x: int = select yes a one;",
        "set x a; x: int = get;",
        "p: ptr<int> = alloc a;",
        "p: ptr<int> = alloc one; store p a;",
        "p: ptr<int> = id a;",
    ] {
        faults(&(host(&format!("a: any = const 'c'; {using}")) + functions), "type `char`");
    }
    faults(&host("a: any = const 1; x: float = select no a one;"), "type `int`");
}

#[test]
fn an_array_of_any_holds_mixed_values() {
    let filled = "p: ptr<any> = alloc two; q: ptr<any> = ptradd p one; store p yes; store q p;";
    let body = "r: ptr<any> = load q; b: bool = load r; print b; free r;";
    prints(&host(&format!("{filled} {body}")), "true");
    faults(&host(&format!("{filled} x: int = load p;")), "type `bool`, but `int` is needed");
}

#[test]
fn a_typed_array_seen_as_any_keeps_its_type() {
    let viewed = "p: ptr<bool> = alloc two; a: ptr<any> = id p; b: ptr<any> = ptradd a one;";
    let body = "store b yes; q: ptr<bool> = ptradd p one; x: bool = load q; y: any = load b;
        print x y; free a;";
    prints(&host(&format!("{viewed} {body}")), "true true");
    faults(&host(&format!("{viewed} store b one;")), "the array's elements are `bool`");
    faults(&host(&format!("{viewed} store b no; x: int = load b;")), "type `bool`");
    faults(&host(&format!("{viewed} c: ptr<int> = id a;")), "type `ptr<bool>`");
}

#[test]
fn an_array_of_any_seen_as_typed_is_still_checked() {
    let viewed = "a: ptr<any> = alloc two; p: ptr<bool> = id a; q: ptr<bool> = ptradd p one;
        b: ptr<any> = ptradd a one;";
    prints(&host(&format!("{viewed} store q yes; x: any = load b; print x; free p;")), "true");
    faults(&host(&format!("{viewed} store b one; x: bool = load q;")), "type `int`");
    faults(&host(&format!("{viewed} bytes: ptr<i8> = ptrcast p;")), "type `ptr<any>`");
    faults(&host(&format!("{viewed} mem.fill p yes two;")), "type `ptr<any>`");
}
