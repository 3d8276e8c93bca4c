//! Atomic accesses and fences.

use crate::{import, kernel, opcodes, run};

/// What memory holds after an update of an `i64`-sized value, which must also give the old one.
fn update(operation: &str, ty: &str, old: u64, operand: u64) -> u64 {
    let body = format!(
        "%old = load i64, ptr %in
         %p = getelementptr i64, ptr %in, i64 1
         %operand = load {ty}, ptr %p
         %cell = getelementptr i64, ptr %out, i64 1
         store i64 %old, ptr %cell
         %found = atomicrmw {operation} ptr %cell, {ty} %operand monotonic
         store {ty} %found, ptr %out"
    );
    let words = run(&kernel(&body, ""), &[old, operand], 2);
    assert_eq!(words[0], old, "{operation}");
    words[1]
}

#[test]
fn integer_updates() {
    let top = u64::MAX;
    for (operation, old, operand, expected) in [
        ("xchg", 5, 3, 3),
        ("sub", 5, 3, 2),
        ("max", top, 3, 3),
        ("umax", top, 3, top),
        ("min", top, 3, top),
        ("umin", top, 3, 3),
        ("nand", 6, 3, !2),
        ("uinc_wrap", 2, 3, 3),
        ("uinc_wrap", 3, 3, 0),
        ("udec_wrap", 3, 3, 2),
        ("udec_wrap", 4, 3, 3),
        ("udec_wrap", 0, 3, 3),
        ("usub_cond", 2, 3, 2),
        ("usub_cond", 3, 3, 0),
        ("usub_sat", 2, 3, 0),
    ] {
        assert_eq!(update(operation, "i64", old, operand), expected, "{operation} of {old}");
    }
}

#[test]
fn float_updates() {
    let [one, two, nan] = [1.0, 2.0, f64::NAN].map(f64::to_bits);
    assert_eq!(update("fsub", "double", two, one), one);
    assert_eq!(update("fmaximum", "double", one, two), two);
    assert!(f64::from_bits(update("fminimum", "double", nan, two)).is_nan());
    let pair = |x: f32, y: f32| u64::from(x.to_bits()) | u64::from(y.to_bits()) << 32;
    assert_eq!(update("fadd", "<2 x float>", pair(1.0, 2.0), pair(3.0, 5.0)), pair(4.0, 7.0));
}

#[test]
fn compare_and_exchange_says_whether_it_did() {
    let body = "%both = cmpxchg ptr %in, i32 5, i32 9 monotonic monotonic
                %now = load atomic i64, ptr %in acquire, align 8
                %p = getelementptr i64, ptr %out, i64 1
                store i64 0, ptr %out
                store {i32, i1} %both, ptr %out
                store atomic i64 %now, ptr %p release, align 8";
    assert_eq!(run(&kernel(body, ""), &[5], 2), [1 << 32 | 5, 9]);
    assert_eq!(run(&kernel(body, ""), &[6], 2), [6, 6]);
}

#[test]
fn orders_and_scopes_are_kept() {
    let body = r#"%a = atomicrmw add ptr %out, i32 1 syncscope("block") acquire
                  %b = cmpxchg ptr %out, i32 0, i32 1 syncscope("agent") release acquire
                  fence syncscope("wavefront-one-as") release
                  fence syncscope("unheard-of") seq_cst"#;
    let written = opcodes(&import(kernel(body, "")), "k");
    for op in [
        "atomic.add.acquire.group",
        "atomic.cas.acq_rel",
        "fence.release.subgroup",
        "fence.seq_cst.system",
    ] {
        assert!(written.iter().any(|own| own == op), "{op} in {written:?}");
    }
}
