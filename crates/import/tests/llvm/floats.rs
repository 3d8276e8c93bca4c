//! Float comparisons, fusing, and LLVM's maths intrinsics.

use crate::{evaluate, import, kernel, opcodes, pack, tabulate};

fn bits(value: f32) -> u128 {
    value.to_bits().into()
}

fn float(body: &str, row: [f32; 3]) -> f32 {
    f32::from_bits(evaluate("float", "float", body, row.map(bits)) as u32)
}

fn opcodes_of(body: &str) -> Vec<String> {
    let body = format!("%a = load float, ptr %in\n{body}\nstore float %r, ptr %out");
    let builtins = "declare float @_Z3sinf(float)\ndeclare float @__nv_fsqrt_rn(float)";
    opcodes(&import(kernel(&body, builtins)), "k")
}

#[test]
fn every_predicate_treats_nan_as_llvm_does() {
    // Bit by bit, a predicate's number says whether it holds for each of these.
    let rows =
        [[1.0, 1.0], [2.0, 1.0], [1.0, 2.0], [f32::NAN, 1.0]].map(|[a, b]| [bits(a), bits(b), 0]);
    let names = "false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true";
    for (name, number) in names.split(' ').zip(0..) {
        let found = tabulate("float", "i1", &format!("%r = fcmp {name} float %a, %b"), &rows);
        assert_eq!(pack(1, &found), number, "{name}");
    }
}

#[test]
fn each_class_has_its_own_values() {
    let positive = [0.0, 1e-40, f32::MAX, f32::INFINITY].map(bits);
    let negative = positive.iter().rev().map(|bits| bits | 1 << 31);
    let values = [0xff80_0001, 0x7fc0_0000].into_iter().chain(negative).chain(positive);
    let rows: Vec<_> = values.map(|value| [value; 3]).collect();
    for classes in (0..10).map(|class| 1 << class).chain([0b10_0000_0111]) {
        let body = format!("%r = call i1 @llvm.is.fpclass.f32(float %a, i32 {classes})");
        assert_eq!(pack(1, &tabulate("float", "i1", &body, &rows)), classes);
    }
}

#[test]
fn only_contractible_pairs_are_fused() {
    let fused = |multiply, add| {
        let body = format!("%p = fmul {multiply} float %a, 3.0\n%r = fadd {add} float %p, 5.0");
        opcodes_of(&body).contains(&"math.mad".to_owned())
    };
    assert!(fused("contract", "contract"));
    assert!(!fused("contract", "") && !fused("", "contract"));
    for (sum, expected) in [
        ("fadd contract float %c, %p", 16.0),
        ("fsub contract float %c, %p", 4.0),
        ("fsub contract float %p, %c", -4.0),
    ] {
        assert_eq!(
            float(&format!("%p = fmul contract float %a, %b\n%r = {sum}"), [2.0, 3.0, 10.0]),
            expected
        );
    }
}

#[test]
fn only_afn_allows_an_approximation() {
    for (call, opcode) in [
        ("afn float @llvm.exp.f32", "fast.exp"),
        ("nnan float @llvm.exp.f32", "math.exp"),
        ("afn float @_Z3sinf", "fast.sin"),
        ("float @_Z3sinf", "math.sin"),
        ("afn float @__nv_fsqrt_rn", "math.sqrt"),
    ] {
        assert!(
            opcodes_of(&format!("%r = call {call}(float %a)")).contains(&opcode.to_owned()),
            "{call}"
        );
    }
}

#[test]
fn maths() {
    let call =
        |name: &str, args: &str, row| float(&format!("%r = call float @llvm.{name}({args})"), row);
    let (one, two) = ("float %a", "float %a, float %b");
    assert_eq!(call("round.f32", one, [2.5; 3]), 3.0);
    assert_eq!(call("roundeven.f32", one, [2.5; 3]), 2.0);
    assert_eq!(call("pow.f32", two, [-2.0, 3.0, 0.0]), -8.0);
    assert_eq!(call("powi.f32.i32", "float %a, i32 -2", [2.0; 3]), 0.25);
    assert_eq!(call("ldexp.f32.i64", "float %a, i64 4294967296", [2.0; 3]), f32::INFINITY);
    assert_eq!(call("minnum.f32", two, [f32::NAN, 3.0, 0.0]), 3.0);
    assert!(call("minimum.f32", two, [f32::NAN, 3.0, 0.0]).is_nan());
    assert_eq!(bits(call("minimum.f32", two, [0.0, -0.0, 0.0])), bits(-0.0));
    assert_eq!(bits(call("maximumnum.f32", two, [-0.0, 0.0, 0.0])), 0);
    assert_eq!(float("%r = frem float %a, %b", [-7.0, 4.0, 0.0]), -3.0);
}

#[test]
fn intrinsics_with_two_results() {
    let both = |ty: &str, name: &str| {
        evaluate("float", ty, &format!("%r = call {ty} @llvm.{name}(float %a)"), [bits(6.5); 3])
    };
    assert_eq!(both("{float, i32}", "frexp.f32.i32"), pack(32, &[bits(0.8125), 3]));
    assert_eq!(both("{float, float}", "modf.f32"), pack(32, &[bits(0.5), bits(6.0)]));
}

#[test]
fn constants_keep_their_bits() {
    let ty = "<{half, bfloat, float, double}>";
    let body = format!(
        "%r = freeze {ty} <{{half 0xH7E01, bfloat 0xR3FC0, float -0.0, double 0x7FF0000000000001}}>"
    );
    assert_eq!(evaluate("i8", ty, &body, [0; 3]), 0x7ff0_0000_0000_0001_8000_0000_3fc0_7e01);
}
