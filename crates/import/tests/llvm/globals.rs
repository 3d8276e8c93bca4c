//! Global variables and constant expressions.

use crate::{AMDGCN, SPIR, check, import, kernel, opcodes, run};

#[test]
fn an_initialiser_keeps_its_layout() {
    let global = r#"@g = addrspace(1) global {i8, i32, [2 x i16], <4 x i1>, [3 x i8], i64}
        {i8 1, i32 2, [2 x i16] [i16 3, i16 4], <4 x i1> <i1 1, i1 0, i1 0, i1 1>, [3 x i8] c"ab\00", i64 0}"#;
    let body = "call void @llvm.memcpy.p0.p1.i64(ptr %out, ptr addrspace(1) @g, i64 24, i1 false)";
    assert_eq!(run(&kernel(body, global), &[], 3), [2 << 32 | 1, 0x0062_6109_0004_0003, 0]);
}

#[test]
fn data_holds_addresses_of_data() {
    let globals = "@numbers = internal addrspace(4) constant [3 x i64] [i64 10, i64 20, i64 30]
        @alias = alias [3 x i64], ptr addrspace(4) @numbers
        @0 = private addrspace(1) global [2 x {i8, ptr}] [
          {i8, ptr} {i8 1, ptr addrspacecast (ptr addrspace(4) @alias to ptr)},
          {i8, ptr} {i8 2, ptr getelementptr (i64, ptr addrspacecast (ptr addrspace(4) @numbers to ptr), i64 2)}]";
    let body = "%i = load i64, ptr %in
                %slot = getelementptr {i8, ptr}, ptr addrspace(1) @0, i64 %i, i32 1
                %p = load ptr, ptr addrspace(1) %slot
                %n = load i64, ptr %p
                store i64 %n, ptr %out";
    assert_eq!([0, 1].map(|i| run(&kernel(body, globals), &[i], 1)[0]), [10, 30]);
}

#[test]
fn arithmetic_on_constant_addresses() {
    let body = "store i64 sub (i64 ptrtoint (ptr getelementptr (i32, ptr @g, i64 3) to i64), i64 ptrtoint (ptr @g to i64)), ptr %out";
    assert_eq!(run(&kernel(body, "@g = global [4 x i32] zeroinitializer"), &[], 1), [12]);
}

#[test]
fn an_array_of_numbers_keeps_their_type() {
    let global = "@weights = addrspace(4) global [2 x [2 x float]] zeroinitializer, align 16";
    let module = check(&import(kernel("", global)));
    let data = module.data().values().next().unwrap();
    assert_eq!(
        (data.ty.to_string().as_str(), data.size, data.align),
        ("ptr.constant<f32>", 16, 16)
    );
}

#[test]
fn every_extern_shared_array_is_the_dynamic_one() {
    let globals =
        "@a = external addrspace(3) global [0 x i64]\n@b = external addrspace(3) global [0 x i8]";
    let program = import(kernel(
        "store i64 1, ptr addrspace(3) @a\nstore i8 1, ptr addrspace(3) @b",
        globals,
    ));
    check(&program);
    assert_eq!(opcodes(&program, "k").iter().filter(|op| *op == "shared.dynamic").count(), 2);
}

#[test]
fn spir_may_keep_a_table_in_address_space_zero() {
    let source = format!(
        "{SPIR}
         @table = private constant [2 x i64] [i64 5, i64 6]
         define spir_func i64 @at(ptr %table, i64 %i) noinline {{
           %p = getelementptr i64, ptr %table, i64 %i
           %n = load i64, ptr %p
           ret i64 %n
         }}
         define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {{
           %n = call spir_func i64 @at(ptr @table, i64 1)
           store i64 %n, ptr addrspace(1) %out
           ret void
         }}"
    );
    assert_eq!(run(&source, &[], 1), [6]);
}

#[test]
fn an_amd_constant_may_be_read_as_global() {
    let source = format!(
        "{AMDGCN}
         @five = private addrspace(4) constant i64 5
         define amdgpu_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {{
           %slot = alloca ptr addrspace(4), addrspace(5)
           store volatile ptr addrspace(4) @five, ptr addrspace(5) %slot
           %constant = load volatile ptr addrspace(4), ptr addrspace(5) %slot
           %global = addrspacecast ptr addrspace(4) %constant to ptr addrspace(1)
           %n = load i64, ptr addrspace(1) %global
           store i64 %n, ptr addrspace(1) %out
           ret void
         }}"
    );
    assert_eq!(run(&source, &[], 1), [5]);
}
