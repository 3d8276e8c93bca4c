//! Calls between the user's functions, and of builtins.

use crate::{SPIR, check, import, kernel, launch, opcodes, run};

#[test]
fn aggregates_go_in_and_come_back() {
    let body = "%v = load <2 x i64>, ptr %in, align 8
                %r = call {i64, <2 x i32>} @f(<2 x i64> %v, {i1, i64} {i1 true, i64 100})
                store {i64, <2 x i32>} %r, ptr %out";
    let callee = "define {i64, <2 x i32>} @f(<2 x i64> %v, {i1, i64} %s) noinline {
                    %n = extractvalue {i1, i64} %s, 1
                    %narrow = trunc <2 x i64> %v to <2 x i32>
                    %half = insertvalue {i64, <2 x i32>} poison, i64 %n, 0
                    %whole = insertvalue {i64, <2 x i32>} %half, <2 x i32> %narrow, 1
                    ret {i64, <2 x i32>} %whole
                  }";
    assert_eq!(run(&kernel(body, callee), &[3, 4], 2), [100, 4 << 32 | 3]);
}

#[test]
fn a_callee_changes_only_its_own_copy() {
    for ty in ["{i64, i64}", "{i64, i8}"] {
        let body = format!(
            "%r = call i64 @bump(ptr byval({ty}) %in)
             %kept = load i64, ptr %in
             %p = getelementptr i64, ptr %out, i64 1
             store i64 %r, ptr %out
             store i64 %kept, ptr %p"
        );
        let callee = format!(
            "define i64 @bump(ptr byval({ty}) %s) noinline {{
               %old = atomicrmw add ptr %s, i64 1 monotonic
               %new = load i64, ptr %s
               ret i64 %new
             }}"
        );
        assert_eq!(run(&kernel(&body, &callee), &[5, 0], 2), [6, 5]);
    }
}

#[test]
fn a_function_with_a_body_is_the_users_whatever_its_name() {
    for name in ["sin", "_Z3sind", "main"] {
        let body = format!("%r = call double @{name}(double 0.0)\nstore double %r, ptr %out");
        let callee = format!("define double @{name}(double %x) noinline {{ ret double 7.0 }}");
        assert_eq!(run(&kernel(&body, &callee), &[], 1), [7f64.to_bits()], "{name}");
    }
}

#[test]
fn a_kernel_can_be_both_launched_and_called() {
    let inner = "define ptx_kernel void @inner(ptr %in, ptr %out) noinline {
                   store i64 3, ptr %out
                   ret void
                 }";
    let source = kernel("call void @inner(ptr %in, ptr %out)", inner);
    assert_eq!(run(&source, &[], 1), [3]);
    assert_eq!(launch(&source, ("inner", 1), &[], &[], 1), Ok(vec![3]));
}

#[test]
fn linkage_becomes_markers() {
    let rest = "declare void @elsewhere(<2 x float>)
                define linkonce_odr void @shared() noinline { ret void }
                define void @exported() noinline { ret void }";
    let program = import(kernel(
        "call void @elsewhere(<2 x float> zeroinitializer)\ncall void @shared()",
        rest,
    ));
    check(&program);
    assert_eq!(opcodes(&program, "elsewhere"), ["extern"]);
    assert_eq!(opcodes(&program, "shared"), ["internal", "ret"]);
    assert_eq!(opcodes(&program, "exported"), ["ret"]);
}

#[test]
fn a_builtin_variable_is_read_through_casts_and_at_any_index() {
    let source = format!(
        "{SPIR}
         @__spirv_BuiltInWorkgroupSize = external addrspace(1) constant <3 x i64>
         define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {{
           %y = load i64, ptr addrspace(4) getelementptr (i8, ptr addrspace(4) addrspacecast (ptr addrspace(1) @__spirv_BuiltInWorkgroupSize to ptr addrspace(4)), i64 8)
           %axis = load i64, ptr addrspace(1) %in
           %p = getelementptr i64, ptr addrspace(1) @__spirv_BuiltInWorkgroupSize, i64 %axis
           %x = load i64, ptr addrspace(1) %p
           %q = getelementptr i64, ptr addrspace(1) %out, i64 %y
           store atomic i64 %x, ptr addrspace(1) %q monotonic, align 8
           ret void
         }}"
    );
    assert_eq!(launch(source, ("k", 5), &[], &[0], 2).unwrap()[1], 5);
}
