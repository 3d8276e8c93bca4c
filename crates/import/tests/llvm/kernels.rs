//! A kernel's name, parameters and requirements.

use crate::{AMDGCN, NVPTX, SPIR, check, import, launch};
use brilgpu_import::plain_name;
use brilgpu_ir::Kernel;

fn only_kernel(source: &str) -> Kernel {
    let module = check(&import(source));
    module.kernels().next().and_then(|(id, ..)| module[id].kernel()).unwrap().clone()
}

/// Each parameter as `type@offset`, and the size of them all.
fn layout(params: &str) -> (String, u64) {
    let kernel = only_kernel(&format!("{SPIR}define spir_kernel void @k({params}) {{ ret void }}"));
    let params: Vec<_> = kernel.params.iter().map(|p| format!("{}@{}", p.ty, p.offset)).collect();
    (params.join(" "), kernel.params_size)
}

#[test]
fn aggregates_lie_where_the_source_put_them() {
    for (params, expected, size) in [
        ("i8, ptr byval({double, i8}), i8", "i8@0 float@8 i8@16 i8@24", 25),
        ("i8, <3 x float>, i8", "i8@0 f32@16 f32@20 f32@24 i8@32", 33),
        ("i8, ptr byval(<{i8, i32}>) align 1", "i8@0 i8@1 i32@2", 6),
        ("i8, ptr byval(<{i8, i16, i8}>) align 4", "i8@0 i8@4 i8@5 i8@6 i8@7", 8),
        ("i8, ptr byval({i32}) align 16, i8", "i8@0 i32@16 i8@32", 33),
        ("{{i32, i16}, i16}", "i32@0 i16@4 i16@8", 12),
        ("{i8, <2 x i16>}, i1", "i8@0 i16@4 i16@6 bool@8", 9),
        ("ptr byval({ptr addrspace(4), ptr addrspace(1)}), {}", "ptr<i8>@0 ptr.global<i8>@8", 16),
    ] {
        assert_eq!(layout(params), (expected.to_owned(), size), "{params}");
    }
}

#[test]
fn a_struct_arrives_however_it_is_passed() {
    let ty = "{i8, [2 x i64]}";
    let through = |pointer: &str| {
        format!(
            "%i = load i8, {pointer} %s
             %p = getelementptr {ty}, {pointer} %s, i32 0, i32 1, i8 %i
             %n = load i64, {pointer} %p"
        )
    };
    for (header, convention, param, body) in [
        (NVPTX, "ptx_kernel", format!("ptr byval({ty})"), through("ptr")),
        (
            AMDGCN,
            "amdgpu_kernel",
            format!("ptr addrspace(4) byref({ty})"),
            through("ptr addrspace(4)"),
        ),
        (AMDGCN, "amdgpu_kernel", ty.to_owned(), format!("%n = extractvalue {ty} %s, 1, 1")),
    ] {
        let source = format!(
            "{header}define {convention} void @k(ptr %in, ptr %out, {param} %s) {{
               {body}
               store i64 %n, ptr %out
               ret void
             }}"
        );
        let members = ["i8 = const 1", "int = const 20", "int = const 30"];
        assert_eq!(launch(source, ("k", 1), &members, &[], 1), Ok(vec![30]), "{param}");
    }
}

#[test]
fn opencl_metadata_gives_names_types_and_sizes() {
    let source = format!(
        r#"{SPIR}
        define spir_kernel void @k(ptr addrspace(1) noalias, ptr addrspace(3), ptr addrspace(2), ptr addrspace(1))
            !kernel_arg_base_type !0 !kernel_arg_name !1 !reqd_work_group_size !2 !intel_reqd_sub_group_size !3 {{
          ret void
        }}
        !0 = !{{!"float __attribute__((ext_vector_type(4)))*", !"ushort16*", !"long*", !"struct int4*"}}
        !1 = !{{!"v", !"tile", !"c", !"cells"}}
        !2 = !{{i32 8, i32 4, i32 1}}
        !3 = !{{i32 16}}"#
    );
    let program = import(&source);
    let params: Vec<_> =
        program.functions[0].params.iter().map(|p| format!("{}: {}", p.name, p.ty)).collect();
    assert_eq!(
        params,
        [
            "v: ptr.global<f32>",
            "tile: ptr.shared<i16>",
            "c: ptr.constant<int>",
            "cells: ptr.global<i8>"
        ]
    );
    let kernel = only_kernel(&source);
    assert_eq!((kernel.group_size, kernel.subgroup_size), (Some([8, 4, 1]), Some(16)));
    assert!(kernel.params[0].restrict && !kernel.params[3].restrict);
}

#[test]
fn nvvm_annotations_make_a_kernel_and_limit_it() {
    let source = format!(
        r#"{NVPTX}
        define internal void @k() {{ ret void }}
        !nvvm.annotations = !{{!0, !1}}
        !0 = !{{ptr @k, !"kernel", i32 1}}
        !1 = !{{ptr @k, !"maxntidx", i32 32, !"maxntidy", i32 4}}"#
    );
    assert_eq!(only_kernel(&source).group_limit, Some(128));
}

#[test]
fn a_kernel_has_its_source_name_unless_that_is_shared() {
    let symbols = ["_Z5saxpyfPf", "_ZN2ns6reduceIfEEvPT_", "_Z4fillPi", "_Z4fillPf", "plain"];
    let kernels =
        symbols.map(|symbol| format!("define ptx_kernel void @{symbol}() {{ ret void }}\n"));
    let program = import(format!("{NVPTX}{}", kernels.concat()));
    let module = brilgpu_ir::check(&program).unwrap();
    let names: Vec<_> = module.kernels().map(|(_, function, _)| function.name.as_str()).collect();
    assert_eq!(names, ["saxpy", "ns::reduce<float>", "_Z4fillPi", "_Z4fillPf", "plain"]);
    assert_eq!(plain_name("_ZN12_GLOBAL__N_14scanEPf").as_deref(), Some("scan"));
    assert_eq!(plain_name("_ZTS6Reduce").as_deref(), Some("Reduce"));
    assert_eq!([plain_name("f"), plain_name("_Z")], [None, None]);
}

#[test]
fn amd_code_that_crosses_lanes_keeps_its_wave_size() {
    let size = |attributes: &str, body: &str| {
        let kernel =
            format!("define amdgpu_kernel void @k(ptr %out) {attributes} {{ {body} ret void }}");
        only_kernel(&format!("{AMDGCN}{kernel}")).subgroup_size
    };
    let lane = "%n = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)\nstore i32 %n, ptr %out\n";
    assert_eq!(size(r#""target-cpu"="gfx1100""#, lane), Some(32));
    assert_eq!(
        size(r#""target-cpu"="gfx1100" "target-features"="+dpp,+wavefrontsize64""#, lane),
        Some(64)
    );
    assert_eq!(size(r#""target-cpu"="gfx942""#, ""), None);
}
