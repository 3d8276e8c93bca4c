//! Results that OpenCL C's specification gives.

use crate::harness::{assert_gives, assert_near, call};

#[test]
fn integers_follow_their_sign() {
    assert_gives("i8 _Z3maxcc(i8, i8)", "-1, 1", "1");
    assert_gives("i8 _Z3maxhh(i8, i8)", "255, 1", "255");
    assert_gives("i8 _Z3absc(i8)", "-100", "100");
    assert_gives("i8 _Z3absh(i8)", "156", "156");
    assert_gives("i16 _Z7add_satss(i16, i16)", "30000, 30000", "32767");
    assert_gives("i16 _Z7add_sattt(i16, i16)", "30000, 30000", "60000");
    assert_gives("i32 _Z6mul_hiii(i32, i32)", "-1, 2", "-1");
    assert_gives("i32 _Z6mul_hijj(i32, i32)", "0xffffffff, 2", "1");
    assert_gives("i32 _Z5mad24iii(i32, i32, i32)", "-2, 3, 1", "-5");
    assert_gives("v2i16 _Z8upsampleDv2_cDv2_h(v2i8, v2i8)", "-1 1, 2 255", "0xff02 0x01ff");
}

#[test]
fn bit_fields_may_be_empty_or_whole() {
    let insert = "i8 _Z15bitfield_inserthhjj(i8, i8, i32, i32)";
    assert_gives(insert, "0xff, 0xf2, 2, 3", "0xeb");
    assert_gives(insert, "0xff, 0x12, 0, 8", "0x12");
    assert_gives(insert, "0xff, 0x12, 8, 0", "0xff");
    let signed = "i8 _Z23bitfield_extract_signedhjj(i8, i32, i32)";
    assert_gives(signed, "0x38, 2, 4", "-2");
    assert_gives(signed, "0x38, 0, 8", "0x38");
    assert_gives(signed, "0xff, 3, 0", "0");
    assert_gives("i8 __spirv_BitFieldUExtract(i8, i32, i32)", "0x38, 2, 4", "14");
}

#[test]
fn a_scalar_operand_serves_every_lane() {
    assert_gives("v3i32 _Z5clampDv3_jjj(v3i32, i32, i32)", "1 5 0xffffffff, 2, 7", "2 5 7");
    assert_gives("v2f32 _Z4stepfDv2_f(f32, v2f32)", "1, 0.5 1", "0 1");
    assert_gives("v2f64 _Z5ldexpDv2_di(v2f64, i32)", "1 -3, 2", "4 -12");
    assert_gives("v2f16 _Z3mixDv2_DhS_Dh(v2f16, v2f16, f16)", "0 4, 8 0, 0.25", "2 3");
}

#[test]
fn truth_is_one_for_a_scalar_and_all_ones_in_a_vector() {
    assert_gives("i32 _Z5isnand(f64)", "nan", "1");
    assert_gives("v2i64 _Z5isnanDv2_d(v2f64)", "nan 1", "-1 0");
    assert_gives("v2i16 _Z7signbitDv2_Dh(v2f16)", "-0 0", "-1 0");
    assert_gives("v2bool __spirv_IsInf(v2f32)", "1 -inf", "0 1");
    let (x, y) = ("1 2 3 nan", "2 2 2 2");
    for (name, expected) in [
        ("_Z10isnotequal", "-1 0 -1 -1"),
        ("_Z13islessgreater", "-1 0 -1 0"),
        ("_Z9isordered", "-1 -1 -1 0"),
        ("_Z11isunordered", "0 0 0 -1"),
    ] {
        assert_gives(&format!("v4i32 {name}Dv4_fS_(v4f32, v4f32)"), &format!("{x}, {y}"), expected);
    }
}

#[test]
fn vectors_choose_by_the_top_bit() {
    assert_gives("f32 _Z6selectffi(f32, f32, i32)", "1, 2, 1", "2");
    assert_gives(
        "v2f32 _Z6selectDv2_fS_Dv2_j(v2f32, v2f32, v2i32)",
        "1 1, 2 2, 1 0x80000000",
        "1 2",
    );
    assert_gives("i32 _Z3anyDv2_c(v2i8)", "1 2", "0");
    assert_gives("i32 _Z3anyDv2_c(v2i8)", "1 -2", "1");
    assert_gives("i32 _Z3allDv2_c(v2i8)", "1 -2", "0");
    assert_gives("bool __spirv_All(v2i8)", "1 -1", "1");
    assert_gives("f32 _Z9bitselectfff(f32, f32, f32)", "3, -1, -0", "-3");
}

#[test]
fn a_shuffle_ignores_the_high_bits_of_an_index() {
    assert_gives("v2f32 _Z7shuffleDv4_fDv2_j(v4f32, v2i32)", "10 11 12 13, 2 7", "12 13");
    let two = "v4i8 _Z8shuffle2Dv2_cS_Dv4_h(v2i8, v2i8, v4i8)";
    assert_gives(two, "10 11, 12 13, 3 0 6 253", "13 10 12 11");
}

#[test]
fn integer_conversions_saturate_between_every_pair_of_types() {
    let types = [("char", 'c', 8), ("short", 's', 16), ("int", 'i', 32), ("long", 'l', 64)];
    let unsigned = [("uchar", 'h', 8), ("ushort", 't', 16), ("uint", 'j', 32), ("ulong", 'm', 64)];
    let range = |name: &str, bits: u32| match name.starts_with('u') {
        true => (0, (1i128 << bits) - 1),
        false => (-1 << (bits - 1), (1 << (bits - 1)) - 1),
    };
    for (from, code, from_bits) in types.into_iter().chain(unsigned) {
        for (to, _, to_bits) in types.into_iter().chain(unsigned) {
            let ((least, greatest), (low, high)) = (range(from, from_bits), range(to, to_bits));
            let values = [least, least / 2, 100, greatest];
            let show = |values: [i128; 4]| values.map(|value| value.to_string()).join(" ");
            for (suffix, expected) in [("", values), ("_sat", values.map(|v| v.clamp(low, high)))] {
                let name = format!("convert_{to}4{suffix}");
                let declaration =
                    format!("v4i{to_bits} _Z{}{name}Dv4_{code}(v4i{from_bits})", name.len());
                assert_gives(&declaration, &show(values), &show(expected));
            }
        }
    }
    assert_gives("i8 __spirv_SatConvertSToU_Ruchar(i32)", "-5", "0");
    assert_gives("i8 __spirv_SatConvertUToS_Rchar(i32)", "-5", "127");
    assert_gives("i64 __spirv_SConvert_Rulong(i8)", "-5", "-5");
}

#[test]
fn conversions_round_as_they_are_told() {
    for (mode, integers, floats) in [
        ("rte", "2 -2 4 -1", "16777216 -16777220"),
        ("rtz", "2 -2 3 0", "16777216 -16777218"),
        ("rtp", "3 -2 4 0", "16777218 -16777218"),
        ("rtn", "2 -3 3 -1", "16777216 -16777220"),
    ] {
        assert_gives(
            &format!("v4i32 _Z16convert_int4_{mode}Dv4_f(v4f32)"),
            "2.5 -2.5 3.5 -0.75",
            integers,
        );
        let inexact = "16777217 -16777219";
        assert_gives(&format!("v2f32 _Z18convert_float2_{mode}Dv2_i(v2i32)"), inexact, floats);
        assert_gives(&format!("v2f32 __spirv_FConvert_Rfloat2_{mode}(v2f64)"), inexact, floats);
    }
    for declaration in [
        "v4i8 _Z22convert_uchar4_sat_rtpDv4_f(v4f32)",
        "v4i8 __spirv_ConvertFToU_Ruchar4_sat_rtp(v4f32)",
        "v4i8 __spirv.OpConvertFToU_sat_rtp.v4i8.v4f32(v4f32)",
        "v4i8 __spirv.OpConvertFToU.sat.rtp.v4i8.v4f32(v4f32)",
    ] {
        assert_gives(declaration, "-3 nan 1.25 inf", "0 0 2 255");
    }
    assert_gives("f32 _Z13convert_floatj(i32)", "0x80000000", "2147483648");
}

#[test]
fn products_of_vectors() {
    assert_gives("f32 _Z3dotDv3_fS_(v3f32, v3f32)", "1 2 3, 4 5 6", "32");
    assert_gives("v4f64 _Z5crossDv4_dS_(v4f64, v4f64)", "1 2 3 9, 4 5 7 9", "-1 5 -3 0");
}

#[test]
fn each_side_of_a_product_of_bytes_has_its_own_sign() {
    let bytes = "255 2 3 4, 254 1 1 1";
    assert_gives("i32 _Z3dotDv4_cS_(v4i8, v4i8)", bytes, "11");
    assert_gives("i32 _Z3dotDv4_hS_(v4i8, v4i8)", bytes, "64779");
    assert_gives("i32 _Z3dotDv4_hDv4_c(v4i8, v4i8)", bytes, "-501");
    assert_gives("i32 __spirv_SUDotKHR(i32, i32, i32)", "0x040302ff, 0x010101fe, 0", "-245");
    let signed = "i32 _Z28dot_acc_sat_4x8packed_ss_intjji(i32, i32, i32)";
    assert_gives(signed, "2, 3, 0x7ffffffe", "0x7fffffff");
    let unsigned = "i32 _Z11dot_acc_satDv4_hS_j(v4i8, v4i8, i32)";
    assert_gives(unsigned, "2 0 0 0, 3 0 0 0, 0xfffffffe", "0xffffffff");
}

#[test]
fn the_exponent_of_nan_depends_on_the_language() {
    assert_gives("i32 _Z5ilogbf(f32)", "nan", "0x7fffffff");
    assert_gives("i32 __nv_ilogbf(f32)", "nan", "0x80000000");
    assert_gives("i32 __nv_ilogb(f64)", "9", "3");
}

#[test]
fn lengths_neither_overflow_nor_vanish() {
    for (ty, code, exponents) in [
        ("f16", "Dh", [-3, 0, 3, 4]),
        ("f32", "f", [-37, -15, 15, 37]),
        ("f64", "d", [-307, -150, 150, 307]),
    ] {
        for exponent in exponents {
            let vector = format!("3e{exponent} -4e{exponent}");
            let length = format!("{ty} _Z6lengthDv2_{code}(v2{ty})");
            assert_near(2, &format!("5e{exponent}"), |b| call(b, &length, &vector, &[]));
            let normalize = format!("v2{ty} _Z9normalizeDv2_{code}(v2{ty})");
            assert_near(2, "0.6 -0.8", |b| call(b, &normalize, &vector, &[]));
        }
    }
    assert_gives("f32 _Z6lengthDv2_f(v2f32)", "0x3 0x4", "0x5");
    assert_gives("f32 _Z8distanceDv2_fS_(v2f32, v2f32)", "1 1, 4 5", "5");
    assert_gives("f32 _Z11fast_lengthDv2_f(v2f32)", "3 4", "5");
}

#[test]
fn normalize_has_the_specified_special_values() {
    let normalize = "v3f32 _Z9normalizeDv3_f(v3f32)";
    assert_gives(normalize, "0 -0 0", "0 -0 0");
    assert_gives(normalize, "1 nan inf", "nan nan nan");
    assert_gives(normalize, "-5 inf 7", "-0 1 0");
    assert_near(1, "1 1e-33 0", |b| call(b, normalize, "1e16 1e-17 0", &[]));
    assert_gives("v2f32 _Z14fast_normalizeDv2_f(v2f32)", "0 0", "0 0");
}
