//! Bounds, lifetimes, bytes and pointer casts, on the host and in kernels.

use crate::*;

/// The body, after `p` is made an array of four `int`s, on each side in turn.
fn on_both_sides(body: &str) -> [String; 2] {
    let on_host = host(&format!("p: ptr<int> = alloc four; {body} free p;"));
    [on_host, kernel(1, 1, &format!("p: ptr<int> = id buffer; {body}"))]
}

#[track_caller]
fn both_print(body: &str, expected: &str) {
    for source in on_both_sides(body) {
        prints(&source, expected);
    }
}

#[track_caller]
fn both_fault(body: &str, expected: &str) {
    for source in on_both_sides(body) {
        faults(&source, expected);
    }
}

#[test]
fn accesses_stay_in_bounds() {
    both_fault("q: ptr<int> = ptradd p four; store q one;", "element 4 of an array of 4 elements");
    both_fault("n: i8 = const -1; q: ptr<int> = ptradd p n; x: int = load q;", "element -1 of");
    both_fault("n: int = const 5; mem.fill p one n;", "elements 0 to 4 of");
    both_fault("n: int = const 9223372036854775807; mem.copy p p n;", "out of bounds");
}

#[test]
fn a_pointer_may_go_any_distance_and_return() {
    for distance in [1i64 << 20, 1 << 40, 1 << 61, -(1 << 62), i64::MAX] {
        let away = format!(
            "store p two; far: int = const {distance}; q: ptr<int> = ptradd p far;
            cell: ptr<ptr<int>> = alloc.private one; store cell q; q: ptr<int> = load cell;"
        );
        let back = "far: int = sub zero far; q: ptr<int> = ptradd q far; x: int = load q; print x;";
        both_print(&format!("{away} {back}"), "2");
        both_fault(&format!("{away} x: int = load q;"), "out of bounds");
    }
}

#[test]
fn straying_into_another_array_is_caught() {
    let body = "other: ptr<i8> = alloc.private one; from: ptr<i8> = ptrcast p;
        a: int = ptrtoint from; b: int = ptrtoint other; gap: int = sub b a;
        stray: ptr<i8> = ptradd from gap; same: bool = eq stray other; assert same;
        byte: i8 = const 1; store stray byte;";
    both_fault(body, "`stray` is out of bounds");
}

#[test]
fn freed_memory_is_never_confused_with_newer() {
    // More reuses than one slot has generations.
    let body = "old: ptr<int> = alloc one; free old; i: int = const 70000;
        .loop: p: ptr<int> = alloc one; same: bool = eq p old; differs: bool = not same;
        assert differs; free p; i: int = sub i one; more: bool = gt i zero; br more .loop .end;
        .end: p: ptr<int> = alloc one; store p one; x: int = load old;";
    faults(&host(body), "`old` points to memory that was freed");
}

#[test]
fn alloc_and_free_have_rules() {
    faults(&host("p: ptr<int> = alloc zero;"), "`zero` is 0, but `alloc` needs at least 1");
    faults(&host("p: ptr<int> = alloc one; free p; free p;"), "was freed");
    faults(&host("p: ptr<int> = alloc two; p: ptr<int> = ptradd p one; free p;"), "8 bytes past");
    faults(&host("p: ptr<int> = alloc.private one; free p;"), "cannot be freed");
    faults(&host("p: ptr<int> = alloc one; x: int = load p;"), "never written");
    faults("@main { n: int = const 1;\np: ptr<int> = alloc n; }", "2:1: this host memory is never");
}

#[test]
fn impossible_allocations_fault() {
    for op in ["alloc", "alloc.device"] {
        for count in [1 << 40, i64::MAX] {
            faults(
                &host(&format!("n: int = const {count}; p: ptr<int> = {op} n;")),
                "out of memory",
            );
        }
    }
}

#[test]
fn a_large_array_may_be_used_sparsely() {
    let body = "n: int = const 1000000000; p: ptr<i8> = alloc n; n: int = sub n one;
        q: ptr<i8> = ptradd p n; b: i8 = const 7; store q b; b: i8 = load q; print b; free p;";
    prints(&host(body), "7");
}

#[test]
fn memory_is_little_endian_bytes() {
    let body = "x: int = const 578437695752307201; store p x; q: ptr<int> = ptradd p one;
        store q x; bytes: ptr<i8> = ptrcast p; six: int = const 6; at: ptr<i8> = ptradd bytes six;
        b: i8 = load at; wide: ptr<i32> = ptrcast at; w: i32 = load.align2 wide;
        ones: i32 = const -1; store.align1 wide ones; y: int = load q; print b w y;";
    both_print(body, "7 33622023 578437695752372223");
}

#[test]
fn misaligned_accesses_fault() {
    let odd = "b: ptr<i8> = ptrcast p; b: ptr<i8> = ptradd b one; q: ptr<int> = ptrcast b;";
    both_fault(&format!("{odd} store q one;"), "`q` is misaligned");
    both_fault("q: ptr<int> = ptradd p one; store.align16 q one;", "`q` is misaligned");
    both_fault("q: ptr<int> = ptradd p one; mem.fill.align16 q one two;", "`q` is misaligned");
}

#[test]
fn pointers_survive_integer_arithmetic() {
    let body = "a: int = ptrtoint p; step: int = const 32; a: int = add a step;
        end: ptr<int> = inttoptr a; back: int = const -3; q: ptr<int> = ptradd end back;
        store q four; r: ptr<int> = ptradd p one; x: int = load r; print x;";
    both_print(body, "4");
    both_fault("q: ptr<int> = inttoptr zero; x: int = load q;", "`q` is null");
    both_fault("a: int = const 123456; q: ptr<int> = inttoptr a; store q a;", "in no live array");
}

#[test]
fn stored_pointers_survive_being_copied_as_other_things() {
    let cells = "store p four; a: ptr<ptr<int>> = alloc.private one;
        b: ptr<ptr<int>> = alloc.private one; store a p;
        other: ptr<int> = alloc.private one; store b other;";
    let as_integer =
        "x: ptr<int> = ptrcast a; y: ptr<int> = ptrcast b; v: int = load x; store y v;";
    let as_bytes = "x: ptr<i8> = ptrcast a; y: ptr<i8> = ptrcast b; mem.copy y x four;
        x: ptr<i8> = ptradd x four; y: ptr<i8> = ptradd y four; mem.copy y x four;";
    for copying in [as_integer, as_bytes, "mem.copy b a one;"] {
        both_print(
            &format!("{cells} {copying} q: ptr<int> = load b; r: int = load q; print r;"),
            "4",
        );
    }
}

#[test]
fn a_cast_must_name_the_right_space() {
    both_fault("q: ptr.shared<int> = ptrcast p;", "cannot be a `ptr.shared<int>`");
    both_fault(
        "q: ptr<int> = alloc.private one; r: ptr.global<int> = ptrcast q;",
        "private memory",
    );
    let null = "n: ptr<int> = inttoptr zero; q: ptr.shared<int> = ptrcast n; print q;";
    both_print(null, "0x0");
    prints(&kernel(1, 1, "g: ptr.global<int> = ptrcast buffer; print one;"), "1");
}

#[test]
fn block_copies_may_overlap_or_be_empty() {
    let body = "mem.fill p one four; store p two; q: ptr<int> = ptradd p one; mem.copy q p two;
        a: int = load q; r: ptr<int> = ptradd p two; b: int = load r; print a b;
        null: ptr<int> = inttoptr zero; mem.copy null null zero; mem.fill null one zero;";
    both_print(body, "2 1");
    both_fault("n: int = const -1; mem.copy p p n;", "`n` is -1");
}

#[test]
fn long_copies_may_overlap_in_either_direction() {
    let body = "n: int = const 524288; size: int = mul n two; p: ptr<int> = alloc size;
        q: ptr<int> = ptradd p one; seam: ptr<int> = ptradd p n; after: ptr<int> = ptradd seam one;
        mem.fill p zero size; store seam four; size: int = sub size one;
        mem.copy q p size; a: int = load seam; b: int = load after; print a b;
        mem.copy p q size; a: int = load seam; b: int = load after; print a b; free p;";
    prints(&host(body), "0 4|4 0");
}

#[test]
fn atomics_give_the_old_value() {
    let body = "atomic.store p one; a: int = atomic.add p four; atomic.smin p two; fence;
        b: int = atomic.cas p one zero; c: int = atomic.cas p two four;
        d: int = atomic.exchange p zero; e: int = atomic.load.acquire p; print a b c d e;";
    both_print(body, "1 2 2 4 0");
    let floats = "f: ptr<f32> = ptrcast p; x: f32 = const 1.5; store f x; atomic.fadd f x;
        x: f32 = load f; print x;";
    both_print(floats, "3.00000000000000000");
}

#[test]
fn a_private_array_lasts_for_its_call() {
    let again = "i: int = id zero; .top: a: ptr<int> = alloc.private one; first: bool = eq i zero;
        br first .fill .read; .fill: store a four; i: int = id one; jmp .top;
        .read: x: int = load a; print x;";
    both_print(again, "4");
    let leak = "@f: ptr<int> { n: int = const 1; a: ptr<int> = alloc.private n; ret a; }";
    for source in on_both_sides("a: ptr<int> = call @f; b: ptr<int> = call @f; store a one;") {
        faults(&(source + leak), "whose function has returned");
    }
    let growing =
        "n: int = id one; .top: a: ptr<int> = alloc.private n; n: int = id two; jmp .top;";
    both_fault(growing, "it was 8 bytes and is now 16");
}
