//! Modules from several toolchains together, and users' names beside the builtins'.

use crate::common::{Folder, repository};

const LIBRARY: &str = "
    float wave(float x, int limit, uint mask) {
        return cos(x) + hypot(x, 4.0f) + max(limit, -1) + max(mask, 1u) + get_group_id(0);
    }";

const KERNEL: &str = r#"
    float wave(float x, int limit, uint mask);
    kernel void k(float x, int limit) {
        float own = cos(x) + hypot(x, 3.0f) + max(limit, -5) + max((uint)limit, 2u) / 0x80000000u;
        printf("%g %g\n", wave(x, limit, 0) + get_group_id(0), own);
    }"#;

const HOST: &str =
    "@main { one: int = const 1; x: f32 = const 0; n: i32 = const -3; launch @k one one x n; }";

fn declarations(ir: &str) -> Vec<&str> {
    let lines = ir.lines().filter(|line| line.starts_with("declare"));
    let mut symbols: Vec<_> = lines
        .map(|line| line.split(['@', '(']).find(|it| it.starts_with(['_', 'l', 'p'])).unwrap())
        .collect();
    symbols.sort();
    symbols
}

fn with_spirv_library() -> Folder {
    let folder = Folder::with(&[("library.cl", LIBRARY), ("k.cl", KERNEL), ("host.bril", HOST)]);
    folder.tool("clang-22 --target=spirv64v1.2 -cl-std=CL1.2 -O2 -c library.cl -o library.spv");
    folder
}

#[test]
#[ignore = "needs clang-22"]
fn a_spirv_library_and_an_opencl_kernel_share_their_builtins() {
    let folder = with_spirv_library();
    // 1 + 4 - 1 + 1, and 1 + 3 - 3 + 1.
    folder.brilgpu("build k.cl library.spv --target llvm -o both.ll").succeeds();
    let canonical = [
        "__spirv.BuiltInWorkgroupId.i64",
        "__spirv.ocl_cos.f32",
        "__spirv.ocl_hypot.f32",
        "__spirv.ocl_printf.i32.p2",
        "llvm.smax.i32",
        "llvm.umax.i32",
    ];
    assert_eq!(declarations(&folder.text("both.ll")), canonical);
    let opencl =
        folder.brilgpu("build k.cl library.spv --target llvm --builtins opencl").succeeds();
    assert_eq!(
        declarations(&opencl),
        ["_Z12get_group_idj", "_Z3cosf", "_Z3maxii", "_Z3maxjj", "_Z5hypotff", "printf"]
    );
    for files in ["k.cl library.spv", "both.ll"] {
        let linked = folder.brilgpu("convert --to json host.bril").words(files).succeeds();
        assert_eq!(folder.brilgpu("run -").input(&linked).succeeds(), "5 2\n");
    }
}

#[test]
#[ignore = "needs clang-22"]
fn a_spirv_library_and_a_sycl_kernel_share_their_builtins() {
    let (folder, sycl) =
        (with_spirv_library(), repository().join("tests/foreign/spirv/sycl-calls.bc"));
    let ir = folder.brilgpu("build --target llvm library.spv").arg(&sycl).succeeds();
    let declared = declarations(&ir);
    for builtin in ["BuiltInWorkgroupId", "ocl_hypot", "ocl_cos"] {
        assert_eq!(
            declared.iter().filter(|symbol| symbol.contains(builtin)).count(),
            1,
            "{declared:?}"
        );
    }
    assert!(!ir.contains("@_Z1") && ir.contains("void @_ZTS5calls("));
    folder.write("host.sexp", format!(
        r#"(import "{}" (calls ((out (ptr f32)) (x f32)))) (import "library.spv" (wave ((x f32) (n i32) (m i32)) -> f32))
           (kernel show ((p (ptr f32))) (print (at p)))
           (function main () (let ((p (alloc.device f32 1))) (launch calls 1 1 p 0) (launch show 1 1 p) (free p)))"#,
        sycl.display()
    ));
    // 1 + 4 - 1 + 1 from the library, and 1 + 3 from the kernel.
    assert_eq!(folder.brilgpu("run host.sexp").succeeds(), "9.00000000000000000\n");
}

#[test]
#[ignore = "needs clang-22 and llvm-link-22"]
fn sycl_with_opencl_builtins_links_against_opencl_c() {
    let library = "
        float __attribute__((overloadable)) hypot(float x, float y) { return 100 * x + y; }";
    let (folder, tests) =
        (Folder::with(&[("library.cl", library)]), repository().join("tests/foreign/reduction"));
    folder
        .brilgpu("build --target llvm --builtins opencl -o exported.ll")
        .arg(tests.join("sycl.bc"))
        .succeeds();
    assert!(!folder.text("exported.ll").contains("__spirv"));
    folder
        .tool("clang-22 --target=spir64 -cl-std=CL1.2 -cl-no-stdinc -O2 -c -emit-llvm library.cl");
    folder.tool("llvm-link-22 exported.ll library.bc -o sycl.bc");
    folder.write("host.sexp", std::fs::read(tests.join("sycl-collectives.sexp")).unwrap());
    let expected = "group 0: 32640, length 0.00\ngroup 1: 98176, length 304.00\ngroup 2: 48884, length 608.00\ntotal: 179700\n";
    assert_eq!(folder.brilgpu("run host.sexp").succeeds(), expected);
}

#[test]
fn a_users_function_is_renamed_and_never_captured() {
    let program = "
        @_Z3cosf(x: f32): f32 { ret x; }
        @_Z3sinf(x: f32): f32 { extern; }
        @__spirv.ocl_cos.f32(x: i32): i32 { ret x; }
        @llvm.trap { ret; }
        @printf(x: f32) {
          kernel;
          a: f32 = math.cos x;  b: f32 = call @_Z3cosf x;  c: f32 = math.sin x;
          print a b c;
        }
        @unused(x: f32): f32 { y: f32 = call @_Z3sinf x; ret y; }";
    let host =
        r#"(import "out.ll" (k_printf ((x f32)))) (function main () (launch k_printf 1 1 0))"#;
    let folder = Folder::with(&[("k.bril", program), ("host.sexp", host)]);
    for spelling in ["canonical", "spirv", "opencl"] {
        folder.brilgpu("build k.bril --target llvm -o out.ll --builtins").arg(spelling).succeeds();
        let ir = folder.text("out.ll");
        for renamed in [
            "float @user._Z3cosf(",
            "float @user._Z3sinf(",
            "@user.spirv.ocl_cos.f32(",
            "@user.llvm.trap(",
        ] {
            assert!(ir.contains(renamed), "{ir}");
        }
        let printed = folder.brilgpu("run host.sexp --device interp").succeeds();
        assert_eq!(printed, "1.00000000000000000 0.00000000000000000 0.00000000000000000\n");
    }
}

#[test]
fn a_device_library_is_linked_into_the_output() {
    let program = "(kernel k ((x f32)) (printf \"%g %d\\n\" (math.cos x) (global_id.y)))";
    let library = "
        @_Z3cosf(x: f32): f32 { y: f32 = fadd x x; ret y; }
        @_Z13get_global_idj(axis: i32): int { wide: int = zext axis; n: int = const 40; y: int = add wide n; ret y; }";
    let host = r#"(import "out.ll" (k ((x f32)))) (function main () (launch k 1 1 3))"#;
    let wrong = "@_Z13get_global_idj(axis: i32): i32 { ret axis; }";
    let folder = Folder::with(&[
        ("k.sexp", program),
        ("lib.bril", library),
        ("host.sexp", host),
        ("wrong.bril", wrong),
    ]);
    let build =
        || folder.brilgpu("build k.sexp --target llvm --builtins opencl -o out.ll --device-lib");
    build().arg("lib.bril").succeeds();
    assert_eq!(declarations(&folder.text("out.ll")), ["printf"]);
    assert_eq!(folder.brilgpu("run host.sexp").succeeds(), "6 41\n");
    build().arg("wrong.bril").fails(1, "must have the type `i64 (i32)`");
}

#[test]
fn functions_keep_sharing_an_array_and_their_callers_pointers() {
    let library = "
        (function cell () -> (ptr.shared i32) (internal) (alloc.shared i32 1))
        (function put ((from (ptr i32))) (set! (at (cell)) (at from)))
        (function take () -> i32 (at (cell)))";
    let host = r#"
        (import "out.ll" (put ((from (ptr i32)))) (take () -> i32))
        (kernel k () (let ((mine (alloc.private i32 1))) (set! (at mine) 7) (put mine) (print (take))))
        (function main () (launch k 1 1))"#;
    let folder = Folder::with(&[("lib.sexp", library), ("host.sexp", host)]);
    folder.brilgpu("build lib.sexp --target llvm -o out.ll").succeeds();
    assert_eq!(folder.brilgpu("run host.sexp --device interp").succeeds(), "7\n");
}

#[test]
fn options_that_do_not_apply_are_refused() {
    let folder = Folder::with(&[("k.bril", "@k { kernel; }"), ("host.bril", "@main { }")]);
    folder.brilgpu("build k.bril --target ptx --builtins opencl").fails(1, "`--builtins` is for");
    folder.brilgpu("build k.bril --target llvm --arch sm_90").fails(1, "takes no `--arch`");
    folder.brilgpu("build host.bril --target llvm").fails(1, "no kernels or device functions");
}
