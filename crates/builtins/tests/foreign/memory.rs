//! Builtins that take pointers. The interpreter faults on any access outside an array.

use crate::harness::{array, assert_near, builtin, call, constants, contents, output, per_item};
use brilgpu_builtins::foreign::Argument;
use brilgpu_ir::{Geometry, Opcode, Space, Type};

/// Calls a builtin on an array, and asserts its result followed by what the array then holds.
#[track_caller]
fn assert_leaves(declaration: &str, args: &str, (ty, before): (Type, &str), expected: &str) {
    assert_near(0, expected, |b| {
        let memory = array(b, ty, before);
        let result = call(b, declaration, args, &[&memory]);
        [result, contents(b, &memory, before.split(' ').count())].concat()
    });
}

#[test]
fn three_lanes_fit_at_the_end_of_a_buffer() {
    let six = (Type::I16, "0 1 2 3 4 5");
    assert_leaves("v3i16 _Z6vload3mPU3AS4Ks(i64, ptr)", "1, _", six, "3 4 5 0 1 2 3 4 5");
    let spirv = "v3i16 _Z26__spirv_ocl_vloadn_Rshort3mPU3AS4Ksi(i64, ptr, i32)";
    assert_leaves(spirv, "1, _, 3", six, "3 4 5 0 1 2 3 4 5");
    assert_leaves(
        "void _Z7vstore3Dv3_smPs(v3i16, i64, private)",
        "7 8 9, 1, _",
        six,
        "0 1 2 7 8 9",
    );
}

#[test]
fn aligned_halves_take_the_room_of_four() {
    let seven = (Type::F16, "0 1 2 3 4 5 6");
    assert_leaves("v3f32 _Z11vload_half3mPKDh(i64, private)", "1, _", seven, "3 4 5 0 1 2 3 4 5 6");
    assert_leaves(
        "v3f32 _Z12vloada_half3mPKDh(i64, private)",
        "1, _",
        seven,
        "4 5 6 0 1 2 3 4 5 6",
    );
    let store = "void _Z13vstorea_half3Dv3_fmPDh(v3f32, i64, private)";
    assert_leaves(store, "7 8 9, 1, _", seven, "0 1 2 3 7 8 9");
}

#[test]
fn halves_are_rounded_once_as_told() {
    let one = (Type::F16, "0");
    // Through `f32` this would become a tie, and go down.
    assert_leaves(
        "void _Z11vstore_halfdmPDh(f64, i64, private)",
        "2049.00000001, 0, _",
        one,
        "2050",
    );
    assert_leaves("void _Z15vstore_half_rtzfmPDh(f32, i64, private)", "1e9, 0, _", one, "65504");
    let spirv = "void __spirv_ocl_vstore_half_r(f32, i64, private, i32)";
    assert_leaves(spirv, "2048.5, 0, _, 2", one, "2050");
    assert_leaves(spirv, "-2048.5, 0, _, 3", one, "-2050");
}

#[test]
fn a_second_result_goes_to_each_lane() {
    let frexp = "v3f64 _Z5frexpDv3_dPDv3_i(v3f64, private)";
    assert_leaves(frexp, "1 6 -0.25, _", (Type::I32, "9 9 9"), "0.5 0.75 -0.5 1 3 -1");
    let fract = "v2f16 _Z5fractDv2_DhPS_(v2f16, private)";
    assert_leaves(fract, "1.25 -1.25, _", (Type::F16, "9 9"), "0.25 0.75 1 -2");
}

#[test]
fn atomics_follow_their_sign() {
    let minus_one = (Type::I32, "-1");
    assert_leaves("i32 _Z10atomic_maxPVii(ptr, i32)", "_, 1", minus_one, "-1 1");
    assert_leaves("i32 _Z10atomic_maxPVjj(ptr, i32)", "_, 1", minus_one, "-1 -1");
    assert_leaves("i32 __spirv_AtomicSMin(ptr, i32, i32, i32)", "_, 1, 0, 1", minus_one, "-1 -1");
    assert_leaves("i32 __spirv_AtomicUMin(ptr, i32, i32, i32)", "_, 1, 0, 1", minus_one, "-1 1");
    assert_leaves("i32 _Z10atomic_decPVi(ptr)", "_", minus_one, "-1 -2");
    assert_leaves(
        "f32 _Z16atomic_fetch_subPVU7_Atomicff(ptr, f32)",
        "_, 1",
        (Type::F32, "4"),
        "4 3",
    );
    assert_leaves(
        "bool _Z24atomic_flag_test_and_setPVU7_Atomici(ptr)",
        "_",
        (Type::I32, "0"),
        "0 1",
    );
}

#[test]
fn each_compare_and_swap_has_its_own_order_of_operands() {
    let five = (Type::I32, "5");
    assert_leaves("i32 _Z14atomic_cmpxchgPViii(ptr, i32, i32)", "_, 5, 7", five, "5 7");
    let spirv = "i32 __spirv_AtomicCompareExchange(ptr, i32, i32, i32, i32, i32)";
    assert_leaves(spirv, "_, 1, 0, 0, 7, 5", five, "5 7");
    let c11 = "bool _Z30atomic_compare_exchange_strongPVU7_AtomicfPff(ptr, ptr, f32)";
    for (held, guess, expected) in
        [("5", "5", "1 7 5"), ("5", "6", "0 5 5"), ("-0", "0", "0 -0 -0")]
    {
        assert_near(0, expected, |b| {
            let [object, guess] = [held, guess].map(|value| array(b, Type::F32, value));
            let swapped = call(b, c11, "_, _, 7", &[&object, &guess]);
            [swapped, contents(b, &object, 1), contents(b, &guess, 1)].concat()
        });
    }
}

#[test]
fn a_group_shares_a_strided_copy() {
    let spellings = [
        (
            "ptr _Z29async_work_group_strided_copyPU3AS3Dv2_sPU3AS4KS_mm9ocl_event(shared, ptr, i64, i64, ptr)",
            "",
        ),
        (
            "ptr _Z22__spirv_GroupAsyncCopyIDv2_sEPvN5__spv5Scope4FlagEPU3AS3T_PU3AS4KS5_mmS1_(i32, shared, ptr, i64, i64, ptr)",
            "2, ",
        ),
        ("ptr __spirv.OpGroupAsyncCopy.v2i16(i32, shared, ptr, i64, i64, ptr)", "2, "),
    ];
    for (copy, scope) in spellings {
        let seen = per_item([1, 2, 1], |b| {
            let (from, six) = (array(b, Type::I16, "0 1 2 3 4 5 6 7 8 9"), b.int(Type::INT, 6));
            let to = b.op_as(Opcode::AllocShared, Type::I16.pointer(Space::Shared), [&six]);
            call(b, copy, &format!("{scope}_, _, 3, 2, 0"), &[&to, &from]);
            call(b, "void _Z17wait_group_eventsiP9ocl_event(i32, ptr)", "1, 0", &[]);
            contents(b, &to, 6)
        });
        assert_eq!(seen, "0 1 4 5 8 9, 0 1 4 5 8 9");
    }
}

#[test]
fn a_block_is_interleaved_by_lane() {
    let seen = per_item([4, 1, 1], |b| {
        let block = array(b, Type::I32, "0 1 2 3 4 5 6 7");
        call(b, "v2i32 _Z27intel_sub_group_block_read2PKj(ptr)", "_", &[&block])
    });
    assert_eq!(seen, "0 4, 1 5, 2 6, 3 7");
}

fn printf(format: &str, values: &[(Type, &str)]) -> Result<String, String> {
    let mut outcome = Ok(Vec::new());
    let printed = output(Geometry::new([1; 3], [1; 3]), |b| {
        let pointer = b.constant(Type::I8.pointer(Space::Constant), 0);
        let mut args = vec![Argument { parts: vec![pointer], text: Some(format.into()) }];
        args.extend(
            values.iter().map(|&(ty, text)| Argument { parts: constants(b, ty, text), text: None }),
        );
        outcome = builtin("i32 printf(constant, ...)").unwrap().expand(b, &args);
    });
    assert_eq!(outcome?[0].bits, Some(0));
    Ok(printed)
}

#[test]
fn printf_separates_lanes_with_commas() {
    let values =
        [(Type::F32, "1 2 3 4"), (Type::I8, "250 251"), (Type::I32, "-7"), (Type::I32, "0")];
    let printed = printf("f4 = %2.2v4hlf, uc = %#v2hhx, 100%%v2 %3d\n", &values);
    assert_eq!(printed.unwrap(), "f4 = 1.00,2.00,3.00,4.00, uc = 0xfa,0xfb, 100%v2  -7\n");
}

#[test]
fn printf_refuses_values_that_its_format_does_not_describe() {
    for (format, words) in [
        ("%d %d", "more conversions"),
        ("%f", "value 1"),
        ("%v2hld", "value 1"),
        ("%v5hld", "`v5`"),
        ("%n", "`n`"),
        ("%", "ends inside"),
    ] {
        let message = printf(format, &[(Type::I32, "1")]).unwrap_err();
        assert!(message.contains(words), "{message}");
    }
}
