//! Builtins whose results differ between work-items. Subgroups have four lanes.

use crate::harness::{call, output, per_item};
use brilgpu_ir::build::{Builder, Operand};
use brilgpu_ir::{Geometry, Opcode, Type};

fn item(b: &mut Builder) -> Operand {
    let item = call(b, "i64 _Z19get_local_linear_idv()", "", &[]);
    b.resize(&item[0], Type::I32, false)
}

/// The results in a group of `count` items, each of which gives its number for every `_`.
fn results(count: u64, declaration: &str, args: &str) -> String {
    per_item([count, 1, 1], |b| {
        let item = item(b);
        call(b, declaration, args, &[&item; 2])
    })
}

/// The same for the items 1, 2, 3, 5 and 6 of seven, which reach the call when 0 and 4 do not.
fn results_of_some(declaration: &str, args: &str) -> String {
    per_item([7, 1, 1], |b| {
        let (item, result, absent) =
            (item(b), b.variable("result", Type::I32), b.int(Type::I32, -1));
        let lane = b.with(Opcode::And, &item, 3);
        let takes_part = b.with(Opcode::Ne, &lane, 0);
        b.assign(&result, &absent);
        b.when(&takes_part, |b| {
            let parts = call(b, declaration, args, &[&item]);
            b.assign(&result, &parts[0]);
        });
        call(b, "void _Z7barrierj(i32)", "1", &[]);
        vec![result]
    })
}

#[test]
fn an_axis_may_be_unknown_or_out_of_range() {
    assert_eq!(results(4, "i64 _Z14get_local_sizej(i32)", "_"), "4, 1, 1, 1");
    assert_eq!(results(4, "i64 _Z12get_local_idj(i32)", "_"), "0, 0, 0, 0");
    assert_eq!(results(2, "i64 _Z14get_num_groupsj(i32)", "256"), "1, 1");
    assert_eq!(results(2, "i64 _Z13get_global_idj(i32)", "256"), "0, 0");
}

#[test]
fn the_dimensions_are_those_that_are_used() {
    for (items, expected) in
        [([1, 1, 1], "1"), ([2, 1, 1], "1, 1"), ([1, 2, 1], "2, 2"), ([1, 1, 2], "3, 3")]
    {
        assert_eq!(per_item(items, |b| call(b, "i32 _Z12get_work_dimv()", "", &[])), expected);
    }
}

#[test]
fn a_linear_id_leaves_out_the_offset() {
    let geometry = Geometry { offset: [10, 20, 30], ..Geometry::new([2, 1, 2], [1, 3, 1]) };
    let printed = output(geometry, |b| {
        let linear = call(b, "i64 _Z20get_global_linear_idv()", "", &[]);
        let place = call(b, "v3i64 __spirv_BuiltInGlobalInvocationId()", "", &[]);
        b.effect(Opcode::Print, linear.iter().chain(&place));
    });
    for line in ["0 10 20 30", "5 11 22 30", "9 11 21 31"] {
        assert!(printed.lines().any(|found| found == line), "{printed}");
    }
}

#[test]
fn the_last_subgroup_may_be_short() {
    assert_eq!(results(6, "i32 _Z18get_sub_group_sizev()", ""), "4, 4, 4, 4, 2, 2");
    assert_eq!(results(5, "i32 _Z22get_max_sub_group_sizev()", ""), "4, 4, 4, 4, 4");
    let at_or_above = results(5, "v4i32 _Z21get_sub_group_ge_maskv()", "");
    assert_eq!(at_or_above, "15 0 0 0, 14 0 0 0, 12 0 0 0, 8 0 0 0, 1 0 0 0");
}

#[test]
fn reductions_and_scans_have_a_scope_and_an_operation() {
    assert_eq!(results(6, "i32 _Z21work_group_reduce_addi(i32)", "_"), "15, 15, 15, 15, 15, 15");
    assert_eq!(results(6, "i32 _Z28sub_group_scan_inclusive_addi(i32)", "_"), "0, 1, 3, 6, 4, 9");
    assert_eq!(results(3, "i32 _Z28sub_group_scan_exclusive_minj(i32)", "_"), "-1, 0, 0");
    assert_eq!(results(2, "i32 _Z28sub_group_scan_exclusive_mini(i32)", "_"), "2147483647, 0");
    assert_eq!(results(6, "i32 __spirv_GroupIAdd(i32, i32, i32)", "2, 2, _"), "0, 0, 1, 3, 6, 10");
    assert_eq!(results(6, "i32 __spirv_GroupSMax(i32, i32, i32)", "3, 0, _"), "3, 3, 3, 3, 5, 5");
    let clustered = "1, 1, 5, 5, 9, 9";
    assert_eq!(results(6, "i32 _Z30sub_group_clustered_reduce_addij(i32, i32)", "_, 2"), clustered);
    assert_eq!(
        results(6, "i32 __spirv_GroupNonUniformIAdd(i32, i32, i32, i32)", "3, 3, _, 2"),
        clustered
    );
}

#[test]
fn votes_and_broadcasts() {
    assert_eq!(results(5, "i32 _Z13sub_group_alli(i32)", "_"), "0, 0, 0, 0, 1");
    assert_eq!(results(5, "i32 _Z14work_group_alli(i32)", "_"), "0, 0, 0, 0, 0");
    assert_eq!(results(6, "i32 _Z19sub_group_broadcastij(i32, i32)", "_, 1"), "1, 1, 1, 1, 5, 5");
    for (declaration, args) in [
        ("i32 _Z20work_group_broadcastimm(i32, i64, i64)", "_, 0, 2"),
        ("i32 __spirv_GroupBroadcast(i32, i32, v3i64)", "2, _, 0 2 0"),
    ] {
        let seen = per_item([2, 3, 1], |b| {
            let item = item(b);
            call(b, declaration, args, &[&item])
        });
        assert_eq!(seen, "4, 4, 4, 4, 4, 4");
    }
}

#[test]
fn non_uniform_operations_count_only_the_lanes_that_reach_them() {
    for (declaration, args, expected) in [
        ("i32 _Z32sub_group_non_uniform_reduce_muli(i32)", "_", "-1, 6, 6, 6, -1, 30, 30"),
        ("i32 _Z40sub_group_non_uniform_reduce_logical_andi(i32)", "_", "-1, 1, 1, 1, -1, 1, 1"),
        ("i32 _Z15sub_group_electv()", "", "-1, 1, 0, 0, -1, 1, 0"),
        ("i32 _Z25sub_group_broadcast_firsti(i32)", "_", "-1, 1, 1, 1, -1, 5, 5"),
        ("i32 _Z25sub_group_non_uniform_alli(i32)", "_", "-1, 1, 1, 1, -1, 1, 1"),
        ("i32 _Z31sub_group_non_uniform_all_equali(i32)", "_", "-1, 0, 0, 0, -1, 0, 0"),
        ("i32 _Z31sub_group_non_uniform_all_equali(i32)", "7", "-1, 1, 1, 1, -1, 1, 1"),
        ("i32 _Z17sub_group_shuffleij(i32, i32)", "_, 2", "-1, 2, 2, 2, -1, 6, 6"),
        ("v4i32 _Z16sub_group_balloti(i32)", "_", "-1, 14, 14, 14, -1, 6, 6"),
    ] {
        assert_eq!(results_of_some(declaration, args), expected, "{declaration}");
    }
}

#[test]
fn shuffles_name_a_lane_relative_to_the_caller() {
    assert_eq!(
        results(4, "i32 __spirv_GroupNonUniformShuffleXor(i32, i32, i32)", "3, _, 1"),
        "1, 0, 3, 2"
    );
    assert_eq!(results(4, "i32 _Z20sub_group_shuffle_upij(i32, i32)", "_, _"), "0, 0, 0, 0");
    assert_eq!(results(4, "i32 _Z16sub_group_rotateii(i32, i32)", "_, -1"), "3, 0, 1, 2");
    assert_eq!(
        results(4, "i32 _Z26sub_group_clustered_rotateiij(i32, i32, i32)", "_, 1, 2"),
        "1, 0, 3, 2"
    );
    assert_eq!(
        results(4, "i32 __spirv_SubgroupShuffleDownINTEL(i32, i32, i32)", "_, 9, 2"),
        "2, 3, 9, 9"
    );
    assert_eq!(
        results(4, "i32 __spirv_SubgroupShuffleUpINTEL(i32, i32, i32)", "9, _, 1"),
        "9, 0, 1, 2"
    );
}

#[test]
fn a_ballot_has_only_the_bits_of_its_subgroup() {
    for (name, expected) in [
        ("_Z24sub_group_inverse_ballot", "0, 1, 1, 0"),
        ("_Z26sub_group_ballot_bit_count", "2, 2, 2, 2"),
        ("_Z31sub_group_ballot_inclusive_scan", "0, 1, 2, 2"),
        ("_Z31sub_group_ballot_exclusive_scan", "0, 0, 1, 2"),
        ("_Z25sub_group_ballot_find_lsb", "1, 1, 1, 1"),
        ("_Z25sub_group_ballot_find_msb", "2, 2, 2, 2"),
    ] {
        assert_eq!(
            results(4, &format!("i32 {name}Dv4_j(v4i32)"), "0xf6 1 1 1"),
            expected,
            "{name}"
        );
    }
}
