//! What is not supported is named, and stops only the kernels that reach it.

use crate::{AMDGCN, SPIR, UNTOUCHED, kernel, launch, run};

const INNOCENT: &str = "define ptx_kernel void @innocent(ptr %in, ptr %out) { ret void }";

fn refusal(source: &str) -> String {
    let source = format!("{source}\n{INNOCENT}");
    assert_eq!(launch(&source, ("innocent", 1), &[], &[], 1), Ok(vec![UNTOUCHED]), "{source}");
    launch(&source, ("k", 1), &[], &[0], 1).expect_err(&source)
}

#[test]
fn each_construct_is_named() {
    let nothing = "define void @f() noinline { ret void }";
    let load = |ty| format!("%x = load volatile {ty}, ptr %in");
    for (name, body, rest) in [
        ("`brkpt`", r#"call void asm sideeffect "brkpt;", ""()"#, ""),
        ("function pointer", "%f = load ptr, ptr %in\ncall void %f()", ""),
        ("function pointer", "store ptr @f, ptr %out", nothing),
        ("function pointer", "store ptr @a, ptr %out", "@a = global ptr @b\n@b = global ptr @k"),
        ("other types", "call void @f(i32 1)", nothing),
        ("recursion", "call void @f()", "define void @f() { call void @f()\nret void }"),
        ("variadic function `f`", "call void (...) @f(i32 1)", "declare void @f(...)"),
        (
            "variable-length array",
            "%n = load i32, ptr %in\n%a = alloca i8, i32 %n\nstore ptr %a, ptr %out",
            "",
        ),
        ("`fp128`", &load("fp128"), ""),
        ("`fp128`", "call void @f(fp128 0xL0)", "define void @f(fp128) noinline { ret void }"),
        ("`i4096`", &load("i4096"), ""),
        ("vscale", &load("<vscale x 4 x i32>"), ""),
        ("4000000 bytes", &load("[1000000 x i32]"), ""),
        ("address space 9", &load("ptr addrspace(9)"), ""),
        ("128 bits", "%x = atomicrmw xchg ptr %out, i128 1 monotonic", ""),
        ("constant memory", "store i8 1, ptr addrspace(4) @c", "@c = addrspace(4) global i8 0"),
        ("`elsewhere`", "store i8 1, ptr @elsewhere", "@elsewhere = external global i8"),
        ("shared `s`", "store i8 2, ptr addrspace(3) @s", "@s = addrspace(3) global i8 1"),
        (
            "`llvm.readcyclecounter`",
            "%t = call i64 @llvm.readcyclecounter()\nstore i64 %t, ptr %out",
            "",
        ),
    ] {
        let message = refusal(&kernel(body, rest));
        assert!(message.contains(name) && message.contains("test.ll"), "{name}: {message}");
    }
}

#[test]
fn images_and_samplers_are_named() {
    let parameter =
        |ty| format!("{SPIR}define spir_kernel void @k({ty} %x, ptr %out) {{ ret void }}");
    assert!(
        refusal(&parameter(r#"target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0)"#))
            .contains("an image")
    );
    assert!(refusal(&parameter(r#"target("spirv.Sampler")"#)).contains("a sampler"));
}

#[test]
fn an_amd_private_pointer_cannot_come_from_memory() {
    let source = format!(
        "{AMDGCN}define amdgpu_kernel void @k(ptr %in, ptr %out) {{
           %p = load ptr addrspace(5), ptr %in
           store i8 0, ptr addrspace(5) %p
           ret void
         }}"
    );
    let message = launch(source, ("k", 1), &[], &[0], 1).unwrap_err();
    assert!(message.contains("32-bit private pointer"), "{message}");
}

#[test]
fn what_a_constant_condition_skips_is_not_refused() {
    let body = r#"br i1 false, label %never, label %fine
                  never:
                    call void asm sideeffect "", ""()
                    br label %fine
                  fine:
                    store i64 1, ptr %out"#;
    assert_eq!(run(&kernel(body, ""), &[], 1), [1]);
}

#[test]
fn a_refusal_in_a_header_points_at_the_users_line() {
    let source = format!(
        r#"{SPIR}
        define spir_kernel void @k(ptr %in, ptr %out) !dbg !4 {{
          call void asm sideeffect "", ""(), !dbg !7
          ret void
        }}
        !llvm.dbg.cu = !{{!0}}
        !llvm.module.flags = !{{!1}}
        !0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !2, emissionKind: LineTablesOnly)
        !1 = !{{i32 2, !"Debug Info Version", i32 3}}
        !2 = !DIFile(filename: "user.cl", directory: "")
        !3 = !DIFile(filename: "header.h", directory: "")
        !4 = distinct !DISubprogram(name: "k", file: !2, line: 20, unit: !0, spFlags: DISPFlagDefinition)
        !5 = distinct !DISubprogram(name: "own", file: !2, line: 10, unit: !0, spFlags: DISPFlagDefinition)
        !6 = distinct !DISubprogram(name: "theirs", file: !3, line: 90, unit: !0, spFlags: DISPFlagDefinition)
        !7 = !DILocation(line: 91, column: 1, scope: !6, inlinedAt: !8)
        !8 = distinct !DILocation(line: 12, column: 7, scope: !5, inlinedAt: !9)
        !9 = distinct !DILocation(line: 21, column: 3, scope: !4)"#
    );
    let message = refusal(&source);
    assert!(message.contains("user.cl:12:7"), "{message}");
}
