//! `convert`, `info`, `build`, `devices` and `ops`.

use crate::common::{Folder, brilgpu};
use serde_json::{Value, json};

fn parse(text: &str) -> Value {
    serde_json::from_str(text).expect(text)
}

#[test]
fn convert_goes_round_the_forms_and_the_result_runs() {
    let text = brilgpu("convert examples/mandelbrot.sexp --to text").succeeds();
    let json = brilgpu("convert - --from text --to json").input(&text).succeeds();
    let sexp = brilgpu("convert - --to sexp").input(&json).succeeds();
    assert_eq!(brilgpu("convert - --from sexp --to text").input(&sexp).succeeds(), text);
    let picture = brilgpu("run examples/mandelbrot.sexp").succeeds();
    assert_eq!(brilgpu("run -").input(&json).succeeds(), picture);
}

#[test]
fn convert_keeps_unknown_opcodes_and_writes_positions_on_request() {
    let instr = |flags| {
        let convert = brilgpu("convert - --from text --to json").words(flags);
        parse(&convert.input("@f {\n  novel;\n}").succeeds())["functions"][0]["instrs"][0].take()
    };
    assert_eq!(instr(""), json!({"op": "novel"}));
    assert_eq!(instr("-p"), json!({"op": "novel", "pos": {"row": 2, "col": 3}}));
    assert_eq!(instr("-pp")["pos_end"]["row"], 2);
}

#[test]
fn a_failed_command_leaves_its_output_file_alone() {
    let folder = Folder::with(&[("bad.bril", "@f {"), ("good.bril", "@f {}"), ("out.json", "old")]);
    folder.brilgpu("convert bad.bril --to json -o out.json").fails(1, "bad.bril");
    assert_eq!(folder.read("out.json"), b"old");
    folder.brilgpu("convert good.bril --to json -o absent/out.json").fails(1, "cannot write");
}

#[test]
fn info_lays_parameters_out_as_c_does() {
    // struct { char b; double c; short d; } has its members at 0, 8 and 16, and is 24 bytes long.
    // A float3 is 16 bytes long, and as aligned.
    let source = "
        (kernel k ((a i8) (b i8) (c float) (d i16) (e i8) (x f32) (y f32) (z f32) (p (ptr i32)))
          (param.struct b c d)
          (param.vector x y z)
          (param.restrict p)
          (param.aligned p 64)
          (group.require 4 2 1)
          (subgroup.require 8)
          (set! (at (alloc.shared i32 10)) (i32 (specialize a)))
          (set! (at (alloc.private i16 3)) d))";
    let info = parse(&brilgpu("info - --from sexp --json").input(source).succeeds());
    let kernel = &info["kernels"][0];
    let offsets: Value = (0..9).map(|index| kernel["params"][index]["offset"].clone()).collect();
    assert_eq!(offsets, json!([0, 8, 16, 24, 32, 48, 52, 56, 64]));
    assert_eq!(kernel["params_bytes"], 72);
    assert_eq!(kernel["params"][0]["specialized"], true);
    assert_eq!(kernel["params"][8]["restrict"], true);
    assert_eq!(kernel["params"][8]["pointee_align"], 64);
    assert_eq!((&kernel["group_size"], &kernel["subgroup_size"]), (&json!([4, 2, 1]), &json!(8)));
    assert_eq!((&kernel["shared_bytes"], &kernel["private_bytes"]), (&json!(40), &json!(6)));
}

#[test]
fn info_describes_a_kernel_for_a_reader() {
    let info = brilgpu("info examples/matmul.sexp").succeeds();
    for part in ["kernel @matmul", "c: ptr<f32>", "2048 bytes", "16×16×1", "barrier"] {
        assert!(info.contains(part), "{part:?} is not in\n{info}");
    }
}

const TWO_KERNELS: &str = "
(kernel first ((out (ptr int))) (set! (at out (global_id.x)) 1))
(kernel second ((out (ptr int)) (n int))
  (let ((cells (alloc.shared int (specialize n))))
    (set! (at cells (local_id.x)) 1)
    (barrier)
    (set! (at out (global_id.x)) (at cells 0))))";

#[test]
fn build_writes_assembly_for_the_chosen_kernels() {
    let folder = Folder::with(&[("two.sexp", TWO_KERNELS)]);
    let build = |flags| folder.brilgpu("build two.sexp --target cpu").words(flags);
    let one = build("--kernel first --block 32 --width 4").succeeds();
    assert!(one.contains("brilgpu_first:") && !one.contains("brilgpu_second"), "{one}");
    assert_eq!(build("--specialize n=256 -o two.s").succeeds(), "");
    let both = String::from_utf8(folder.read("two.s")).unwrap();
    assert!(both.contains("brilgpu_first:") && both.contains("brilgpu_second:"), "{both}");
}

#[test]
fn build_says_what_it_lacks() {
    for (flags, part) in [
        ("", "not known"),
        ("--kernel third", "`@first`, `@second`"),
        ("--specialize m=1", "`m`"),
        ("--specialize n=many", "`many`"),
        ("--kernel first --block 64,64", "limit of 1024"),
    ] {
        brilgpu("build - --from sexp --target cpu").words(flags).input(TWO_KERNELS).fails(1, part);
    }
    brilgpu("build - --from text --target cpu").input("@main {}").fails(1, "no kernels");
}

#[test]
fn devices_lists_the_cpu_and_the_interpreter() {
    let devices = brilgpu("devices").succeeds();
    let row = |name| devices.lines().find(|row| row.starts_with(name)).expect(&devices);
    assert!(row("cpu ").contains("LLVM"), "{devices}");
    assert!(row("interp ").contains("interpreter"), "{devices}");
}

#[test]
fn ops_lists_the_same_opcodes_as_text_and_as_json() {
    let ops = parse(&brilgpu("ops --json").succeeds());
    let ops = ops.as_array().unwrap();
    let op = |name: &str| ops.iter().find(|op| op["name"] == name).expect(name);
    assert_eq!((&op("add")["extension"], &op("add")["effect"]), (&json!("core"), &json!("pure")));
    assert_eq!(op("add")["types"]["T"], json!(["i8", "i16", "i32", "int"]));
    assert_eq!(op("local_id.y")["side"], "device");
    assert_eq!(op("atomic.fadd")["suffixes"], json!(["ORDER", "SCOPE"]));
    let table = brilgpu("ops").succeeds();
    let names: Vec<_> = table.lines().skip(1).map(|row| row.split([' ', '[']).next()).collect();
    assert_eq!(names, ops.iter().map(|op| op["name"].as_str()).collect::<Vec<_>>());
}
