//! Vectors and aggregates in variables.

use crate::{evaluate, pack};

const LANES: u128 = 0x0000_0004_0000_0003_0000_0002_0000_0001;

#[test]
fn lanes_are_chosen_at_run_time() {
    let index = "%i = extractelement <4 x i32> %b, i32 0";
    let extract = format!("{index}\n%r = extractelement <4 x i32> %a, i32 %i");
    let insert = format!("{index}\n%r = insertelement <4 x i32> %a, i32 9, i32 %i");
    for lane in 0..4 {
        assert_eq!(evaluate("<4 x i32>", "i32", &extract, [LANES, lane, 0]), lane + 1);
        let mut expected = [1, 2, 3, 4];
        expected[lane as usize] = 9;
        assert_eq!(
            evaluate("<4 x i32>", "<4 x i32>", &insert, [LANES, lane, 0]),
            pack(32, &expected)
        );
    }
}

#[test]
fn a_shuffle_takes_from_both_and_poison_is_zero() {
    let body =
        "%r = shufflevector <4 x i32> %a, <4 x i32> %b, <3 x i32> <i32 3, i32 poison, i32 4>";
    assert_eq!(evaluate("<4 x i32>", "<3 x i32>", body, [LANES, 7, 0]), pack(32, &[4, 0, 7]));
}

#[test]
fn a_bitcast_keeps_the_bits() {
    let types =
        ["i96", "<3 x float>", "<12 x i8>", "<96 x i1>", "<4 x i24>", "<6 x half>", "<32 x i3>"];
    let bits = 0x1234_5678_3abc_def0_1fed_3ba9;
    for from in types {
        for to in types {
            let body = format!("%r = bitcast {from} %a to {to}");
            assert_eq!(evaluate(from, to, &body, [bits, 0, 0]), bits, "{body}");
        }
    }
}

#[test]
fn a_comparison_gives_a_mask() {
    let mask = "%m = icmp ugt <4 x i32> %a, splat (i32 2)";
    let packed = format!("{mask}\n%r = bitcast <4 x i1> %m to i4");
    assert_eq!(evaluate("<4 x i32>", "i4", &packed, [LANES, 0, 0]), 0b1100);
    let chosen = format!(
        "{mask}\n%r = select <4 x i1> %m, <4 x i32> %a, <4 x i32> <i32 5, i32 6, i32 7, i32 8>"
    );
    assert_eq!(evaluate("<4 x i32>", "<4 x i32>", &chosen, [LANES, 0, 0]), pack(32, &[5, 6, 3, 4]));
    let widened = format!("{mask}\n%r = sext <4 x i1> %m to <4 x i8>");
    assert_eq!(evaluate("<4 x i32>", "<4 x i8>", &widened, [LANES, 0, 0]), 0xffff_0000);
}

#[test]
fn reductions() {
    for (name, expected) in [("add", 10), ("mul", 24), ("xor", 4), ("umin", 1), ("smax", 4)] {
        let body = format!("%r = call i32 @llvm.vector.reduce.{name}.v4i32(<4 x i32> %a)");
        assert_eq!(evaluate("<4 x i32>", "i32", &body, [LANES, 0, 0]), expected, "{name}");
    }
    // In any other order the ones would be lost.
    let lanes = pack(32, &[-1e8f32, 1.0, 1.0].map(|lane| lane.to_bits().into()));
    let body = "%r = call float @llvm.vector.reduce.fadd.v3f32(float 1.0e8, <3 x float> %a)";
    assert_eq!(evaluate("<3 x float>", "float", body, [lanes, 0, 0]), 2f32.to_bits().into());
}

#[test]
fn members_are_found_through_nesting_and_empty_structs() {
    let ty = "{i8, {}, [2 x {i16, i8}], i32}";
    let body = format!(
        "%inner = extractvalue {ty} %a, 2, 1
         %r = insertvalue {ty} %b, {{i16, i8}} %inner, 2, 0"
    );
    let (a, b) = (pack(16, &[1, 2, 3, 4, 5, 0, 6]), pack(16, &[11, 12, 13, 14, 15, 0, 16]));
    assert_eq!(evaluate(ty, ty, &body, [a, b, 0]), pack(16, &[11, 4, 5, 14, 15, 0, 16]));
}
