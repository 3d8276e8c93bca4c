//! What lets files of different languages meet: `ptr<i8>`, `internal`, `unsupported` and
//! `--device-lib`.

use crate::common::Folder;

fn prints_everywhere(folder: &Folder, words: &str, expected: &str) {
    for device in ["interp", "cpu"] {
        assert_eq!(
            folder.brilgpu(words).words("--device").arg(device).succeeds(),
            expected,
            "{device}"
        );
    }
}

#[test]
fn a_pointer_to_bytes_converts_at_calls_and_launches() {
    let main = "
        (extern second ((p (ptr i32))) -> (ptr i32))
        (kernel k ((bytes (ptr.global i8)))
          (let ((p (ptrcast (ptr i32) bytes)))
            (set! (at p 1) 7)
            (print (at (second p)))))
        (flat main ()
          (def one int (const 1)) (def two int (const 2))
          (def d (ptr i32) (alloc.device two)) (launch @k one one d) (free d))";
    let other = "(function second ((p (ptr.global i8))) -> (ptr.global i8) (address (at p 4)))";
    let folder = Folder::with(&[("main.sexp", main), ("other.sexp", other)]);
    prints_everywhere(&folder, "run main.sexp --link other.sexp", "7\n");

    folder.write("other.sexp", "(function second ((p (ptr f32))) -> (ptr f32) p)");
    folder.brilgpu("check main.sexp other.sexp").fails(1, "declared here with other types");
}

#[test]
fn internal_names_stay_in_their_file() {
    let main = "@helper: int { internal; x: int = const 1; ret x; }
                @other: int { extern; }
                @main { a: int = call @helper; b: int = call @other; print a b; }";
    let other = "@helper: int { internal; x: int = const 2; ret x; }
                 @other: int { x: int = call @helper; ret x; }";
    let folder = Folder::with(&[("main.bril", main), ("other.bril", other)]);
    assert_eq!(folder.brilgpu("run main.bril --link other.bril").succeeds(), "1 2\n");

    folder.write("main.bril", "@main { a: int = call @helper; }");
    folder.brilgpu("check main.bril other.bril").fails(1, "`@helper` is not defined");
    folder.write("main.bril", "from \"other.bril\" import @helper; @main {}");
    folder.brilgpu("check main.bril").fails(1, "has no function `@helper`");
}

#[test]
fn a_count_of_shared_elements_cannot_change_its_unit() {
    let main =
        "(import \"k.sexp\" (k ((cells (ptr.shared i32))))) (function main () (launch k 1 1 8))";
    let folder =
        Folder::with(&[("main.sexp", main), ("k.sexp", "(kernel k ((cells (ptr.shared i8))))")]);
    folder.brilgpu("check main.sexp").fails(1, "is a `ptr.shared<i8>`, not a `ptr.shared<i32>`");
}

#[test]
fn an_imported_file_can_call_back() {
    let main = "from \"k.bril\" import @k; from \"two.bril\" import @two;
                @one: int { x: int = const 1; ret x; }
                @main { n: int = const 1; launch @k n n; }";
    let kernel = "@one: int { extern; } @two: int { extern; }
                  @k { kernel; a: int = call @one; b: int = call @two; print a b; }";
    let two = "@two: int { x: int = const 2; ret x; }";
    let folder = Folder::with(&[("main.bril", main), ("k.bril", kernel), ("two.bril", two)]);
    prints_everywhere(&folder, "run main.bril", "1 2\n");
}

#[test]
fn an_unsupported_construct_refuses_only_the_kernels_that_reach_it() {
    let source = "(data why (ptr.constant i8) () \"textures are not supported\")
        (flat sample () (unsupported @why))
        (kernel bad () (print 1) (when (= (local_id.x) 5) (sample)))
        (kernel good () (print 2))
        (function main ((is-bad bool)) (if is-bad (launch bad 1 1) (launch good 1 1)))";
    let folder = Folder::with(&[("k.sexp", source)]);
    prints_everywhere(&folder, "run k.sexp false", "2\n");
    for device in ["interp", "cpu"] {
        let refused =
            folder.brilgpu("run k.sexp true --device").arg(device).fails(2, "textures are not");
        assert!(refused.stdout.is_empty() && refused.stderr.contains("k.sexp:2:"), "{refused}");
    }
    folder.brilgpu("check k.sexp").fails(1, "textures are not supported");
}

/// It has a function named like a replacement, and uses `exp` at two types and inside `sinh`.
const USER: &str = r#"
    (function __nv_expf ((x f32)) -> f32 (- x))
    (kernel k ((x f32))
      (printf "%.1f %.1f %.1f %.1f\n" (math.exp x) (math.exp (float x)) (math.sinh x) (__nv_expf x)))
    (function main () (launch k 1 1 1))"#;

#[test]
fn a_device_library_in_bril_replaces_one_builtin_at_one_type() {
    let library = "(function math.exp.f32 ((x f32)) -> f32 (+ (math.exp x) 100))";
    let folder = Folder::with(&[("k.sexp", USER), ("lib.sexp", library)]);
    prints_everywhere(&folder, "run k.sexp", "2.7 2.7 1.2 -1.0\n");
    prints_everywhere(&folder, "run k.sexp --device-lib lib.sexp", "102.7 2.7 1.2 -1.0\n");
}

#[test]
fn a_device_library_in_llvm_leaves_a_user_function_of_its_name_alone() {
    let library = r#"
        target triple = "nvptx64-nvidia-cuda"
        define linkonce_odr float @__nv_expf(float %x) {
          %y = fadd float %x, 41.0
          ret float %y
        }"#;
    let folder = Folder::with(&[("k.sexp", USER), ("lib.ll", library)]);
    prints_everywhere(&folder, "run k.sexp --device-lib lib.ll", "42.0 2.7 1.2 -1.0\n");
}

#[test]
fn a_wrong_device_library_is_refused() {
    for (library, message) in [
        ("(function exp ((x f32)) -> f32 x)", "defines no builtin"),
        ("(function math.exp.f32 ((x i32)) -> f32 0)", "`@math.exp.f32` needs `i32`"),
        ("(function math.exp.f32 ((x f32)) -> f32 (math.exp.f32 x))", "recurses"),
    ] {
        let folder = Folder::with(&[("k.sexp", USER), ("lib.sexp", library)]);
        folder.brilgpu("check k.sexp --device-lib lib.sexp").fails(1, message);
    }
}

#[test]
fn a_struct_by_value_has_no_parameters_for_its_padding() {
    let source = r#"
        target triple = "spir64"
        %S = type { i8, <3 x float>, i8, <2 x i16> }
        define spir_kernel void @k(ptr byval(%S) align 16 %s) { ret void }"#;
    let folder = Folder::with(&[("k.ll", source)]);
    let info: serde_json::Value =
        serde_json::from_str(&folder.brilgpu("info k.ll --json").succeeds()).unwrap();
    let kernel = &info["kernels"][0];
    let offsets: Vec<_> =
        kernel["params"].as_array().unwrap().iter().map(|param| &param["offset"]).collect();
    assert_eq!(offsets, [0, 16, 20, 24, 32, 36, 38]);
    assert_eq!(kernel["params_bytes"], 48);
}
