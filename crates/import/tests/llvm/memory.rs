//! Layout, addresses and accesses.

use crate::{AMDGCN, UNTOUCHED, import, kernel, opcodes, run};

#[test]
fn an_array_of_structs_steps_over_tail_padding() {
    let body = "%i = load i32, ptr %in
                %p = getelementptr {double, i8}, ptr %out, i32 %i
                store {double, i8} {double 0.0, i8 7}, ptr %p";
    assert_eq!(run(&kernel(body, ""), &[1], 4), [UNTOUCHED, UNTOUCHED, 0, UNTOUCHED << 8 | 7]);
}

#[test]
fn three_lanes_take_the_room_of_four_and_touch_three() {
    let body = "%i = load i64, ptr %in
                %p = getelementptr <3 x i32>, ptr %out, i64 %i
                store <3 x i32> <i32 1, i32 2, i32 3>, ptr %p";
    assert_eq!(
        run(&kernel(body, ""), &[1], 4),
        [UNTOUCHED, UNTOUCHED, 2 << 32 | 1, UNTOUCHED << 32 | 3]
    );
}

#[test]
fn odd_widths_and_packed_members_touch_only_their_bytes() {
    let body = "%v = load <{i8, i32, i24}>, ptr %in, align 1
                %odd = extractvalue <{i8, i32, i24}> %v, 2
                %member = extractvalue <{i8, i32, i24}> %v, 1
                %p = getelementptr i8, ptr %out, i64 5
                store i24 %odd, ptr %out, align 1
                store i32 %member, ptr %p, align 1";
    let expected = [0x0403_02ee_ee08_0706, UNTOUCHED << 8 | 5];
    assert_eq!(run(&kernel(body, ""), &[0x0807_0605_0403_0201], 2), expected);
}

#[test]
fn a_split_access_stays_together_with_each_alignment() {
    let body = "%v = load volatile <4 x float>, ptr %in, align 16
                store <4 x float> %v, ptr %out, align 2";
    let written = opcodes(&import(kernel(body, "")), "k").join(" ");
    assert!(
        written.contains("load.volatile.align16 load.volatile load.volatile.align8 load.volatile"),
        "{written}"
    );
    assert!(written.contains(&["store.align2"; 4].join(" ")), "{written}");
}

#[test]
fn a_narrow_index_is_signed_and_does_not_wrap_when_scaled() {
    let body = "%i = load i8, ptr %in
                %end = getelementptr i64, ptr %out, i64 300
                %p = getelementptr [3 x i64], ptr %end, i8 %i, i32 1
                store i64 5, ptr %p";
    assert_eq!(run(&kernel(body, ""), &[-100i8 as u8 as u64], 2), [UNTOUCHED, 5]);
}

#[test]
fn a_vector_of_addresses() {
    let body = "%i = load <2 x i32>, ptr %in, align 8
                %ps = getelementptr {i64, i64}, ptr %out, <2 x i32> %i, <2 x i32> splat (i32 1)
                %p = extractelement <2 x ptr> %ps, i32 1
                store i64 5, ptr %p";
    assert_eq!(run(&kernel(body, ""), &[1 << 32], 4), [UNTOUCHED, UNTOUCHED, UNTOUCHED, 5]);
}

#[test]
fn blocks_are_filled_and_moved() {
    let body = "%n = load i32, ptr %in
                %a = alloca [4 x i64]
                call void @llvm.memset.p0.i32(ptr %a, i8 1, i32 %n, i1 false)
                store i64 2, ptr %a
                %next = getelementptr i8, ptr %a, i64 8
                call void @llvm.memmove.p0.p0.i32(ptr align 8 %next, ptr %a, i32 %n, i1 false)
                call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %a, i64 24, i1 false)";
    let volatile = body.replace("24, i1 false", "24, i1 true").replacen("false", "true", 1);
    for body in [body, &volatile] {
        assert_eq!(run(&kernel(body, ""), &[16], 3), [2, 2, 0x0101_0101_0101_0101]);
    }
}

#[test]
fn pointers_are_compared_and_masked() {
    let body = "%n = load i64, ptr %in
                %inside = getelementptr i8, ptr %out, i64 %n
                %word = call ptr @llvm.ptrmask.p0.i64(ptr %inside, i64 -8)
                %below = icmp ult ptr %word, %inside
                %p = select i1 %below, ptr %word, ptr null
                store i64 1, ptr %p";
    assert_eq!(run(&kernel(body, ""), &[13], 2), [UNTOUCHED, 1]);
}

#[test]
fn an_amd_shared_pointer_takes_four_bytes() {
    let source = format!(
        "{AMDGCN}
         @tile = internal addrspace(3) global i64 undef
         define amdgpu_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {{
           %slot = alloca {{ptr addrspace(3), i32}}, addrspace(5)
           store volatile {{ptr addrspace(3), i32}} {{ptr addrspace(3) @tile, i32 7}}, ptr addrspace(5) %slot
           %p = load volatile ptr addrspace(3), ptr addrspace(5) %slot
           %after = getelementptr i8, ptr addrspace(5) %slot, i32 4
           %seven = load volatile i32, ptr addrspace(5) %after
           store i32 %seven, ptr addrspace(3) %p
           %found = load i32, ptr addrspace(3) @tile
           store i32 %found, ptr addrspace(1) %out
           ret void
         }}"
    );
    assert_eq!(run(&source, &[], 1), [UNTOUCHED << 32 | 7]);
}
