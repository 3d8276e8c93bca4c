//! Unwritten and unspecified values spread, and fault only where something depends on them.

use crate::*;

const USED: &str = "is unwritten or unspecified";

/// A kernel in which `u` is an unwritten `int`, and `c` an unwritten `bool`.
fn with_unwritten(body: &str) -> String {
    kernel(1, 1, &format!("u: int = load buffer; c: bool = eq u zero; {body}"))
}

#[test]
fn they_may_be_copied_stored_and_computed_with() {
    let body = "v: int = div one u; v: int = call @same v; store buffer v; v: int = load buffer;
        p: ptr<int> = ptradd buffer v; h: char = int2char v; atomic.add buffer one; print one;";
    prints(&(with_unwritten(body) + "@same(x: int): int { ret x; }"), "1");
}

#[test]
fn nothing_may_depend_on_them() {
    for using in [
        "br c .a .a; .a:",
        "assert c;",
        "print u;",
        "p: ptr<int> = ptradd buffer u; store p one;",
        "p: ptr<int> = inttoptr u; x: int = load p;",
        "mem.fill buffer one u;",
        "v: int = mul u two; store buffer v; v: int = load buffer; print v;",
        "v: int = select c one two; print v;",
        "atomic.cas buffer zero one; v: int = load buffer; print v;",
    ] {
        faults(&with_unwritten(using), USED);
    }
    faults(&with_unwritten("v: int = div u zero;"), "division by zero");
}

#[test]
fn a_known_operand_may_decide_the_result() {
    let body = "ones: int = const -1; a: int = and u zero; b: int = or ones u; d: bool = and no c;
        e: bool = or c yes; f: int = select yes two u; print a b d e f;";
    prints(&with_unwritten(body), "0 -1 false true 2");
    for spoiled in ["v: int = and u one;", "v: bool = or c no;", "v: int = select no two u;"] {
        faults(&with_unwritten(&format!("{spoiled} print v;")), USED);
    }
}

#[test]
fn a_written_field_survives_beside_padding() {
    let packed = "halves: ptr<i32> = ptrcast buffer; high: ptr<i32> = ptradd halves one;
        x: i32 = const 9; store high x; word: int = load buffer; next: ptr<int> = ptradd buffer one;
        store next word; word: int = load next; half: int = const 32;";
    let body = "y: int = lshr word half; z: i32 = trunc y; print z;";
    prints(&kernel(1, 1, &format!("{packed} {body}")), "9");
    faults(&kernel(1, 1, &format!("{packed} z: i32 = trunc word; print z;")), USED);
}

#[test]
fn an_unspecified_value_behaves_likewise_on_the_host() {
    let made = "f: float = const 1e30; x: int = fptosi f; p: ptr<int> = alloc one; store p x;
        x: int = load p; free p;";
    prints(&host(&format!("{made} print one;")), "1");
    faults(&host(&format!("{made} print x;")), USED);
}

#[test]
fn a_byte_that_is_no_bool_is_unspecified() {
    let body = "store buffer two; p: ptr<bool> = ptrcast buffer; b: bool = load p; print b;";
    faults(&kernel(1, 1, body), USED);
}

#[test]
fn private_memory_is_unwritten_for_each_item() {
    let body = "p: ptr<int> = alloc.private one; first: bool = eq me zero; br first .fill .read;
        .fill: store p one; .read: x: int = load p; print x;";
    faults(&kernel(1, 2, body), "item 1");
}

#[test]
fn the_state_of_bytes_travels_with_copies() {
    let round_trip = "h: ptr<int> = alloc two; store h four; d: ptr<int> = alloc.device two;
        e: ptr<int> = alloc.device two; mem.fill back one two;
        copy d h two; copy e d two; copy back e two; free h; free d; free e;";
    let program = |body| host(&format!("back: ptr<int> = alloc two; {round_trip} {body}"));
    prints(&program("x: int = load back; print x; free back;"), "4");
    faults(&program("p: ptr<int> = ptradd back one; x: int = load p;"), "never written");
}
