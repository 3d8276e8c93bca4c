//! `launch`, with its launch files and `.npy` data.

use crate::common::Folder;
use serde_json::{Value, json};

const SAXPY: &str = "
(kernel saxpy ((a f32) (x (ptr f32)) (y (ptr f32)) (n i32))
  (let ((i (global_id.x i32)))
    (when (< i n)
      (set! (at y i) (math.fma a (at x i) (at y i))))))";

/// A file in version 1.0 of NumPy's format.
fn npy(descr: &str, fortran_order: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let fields =
        format!("{{'descr': '{descr}', 'fortran_order': {fortran_order}, 'shape': {shape}, }}");
    [b"\x93NUMPY\x01\x00\x76\x00", format!("{fields:117}\n").as_bytes(), data].concat()
}

fn floats(values: [f32; 6]) -> Vec<u8> {
    npy("<f4", "False", "(2, 3)", &values.map(f32::to_le_bytes).concat())
}

fn integers(values: [i64; 4]) -> Vec<u8> {
    npy("<i8", "False", "(4,)", &values.map(i64::to_le_bytes).concat())
}

const Y: [f32; 6] = [10.0, 20.0, 30.0, 40.0, 50.0, 60.0];
/// 2x + y for the first five.
const RESULT: [f32; 6] = [12.0, 24.0, 36.0, 48.0, 60.0, 60.0];

/// Everything is in `job/`, so paths must be taken from the launch file.
fn saxpy(change: impl FnOnce(&mut Value)) -> Folder {
    let mut file = json!({
        "source": "saxpy.sexp", "kernel": "saxpy", "grid": [2, 1, 1], "block": [4, 1, 1],
        "tolerance": 1e-6,
        "args": [
            {"type": "f32", "value": 2.0},
            {"type": "f32", "file": "x.npy"},
            {"type": "f32", "file": "y.npy", "out": true},
            {"type": "u32", "value": 5},
        ],
    });
    change(&mut file);
    let folder = Folder::with(&[("job/saxpy.sexp", SAXPY), ("job/launch.json", &file.to_string())]);
    folder.write("job/x.npy", floats([1.0, 2.0, 3.0, 4.0, 5.0, 6.0]));
    folder.write("job/y.npy", floats(Y));
    folder
}

/// Launches `@k` on four items, with `out.npy` as its first argument, and returns that afterwards.
fn launch_on_integers(source: &str, more_args: &[Value], flags: &str) -> (Vec<u8>, String) {
    let args = [&[json!({"type": "i64", "file": "out.npy", "out": true})], more_args].concat();
    let file = json!({
        "source": "k.sexp", "kernel": "k", "grid": [1], "block": [4],
        "shared_bytes": 24, "args": args,
    });
    let folder = Folder::with(&[("k.sexp", source), ("launch.json", &file.to_string())]);
    folder.write("out.npy", integers([0; 4]));
    let output = folder.brilgpu("launch launch.json --out results").words(flags).succeeds();
    (folder.read("results/out.npy"), output)
}

#[test]
fn out_gets_only_the_outputs_and_inputs_stay() {
    for device in ["interp", "cpu"] {
        let folder = saxpy(|_| {});
        folder.brilgpu("launch job/launch.json --out new/results --device").arg(device).succeeds();
        assert_eq!(folder.read("new/results/y.npy"), floats(RESULT));
        assert!(!folder.path("new/results/x.npy").exists());
        assert_eq!(folder.read("job/y.npy"), floats(Y));
    }
}

#[test]
fn out_never_replaces_an_input() {
    let folder = saxpy(|_| {});
    for out in ["job", "./job/../job/", "job/not-yet-made/.."] {
        folder.brilgpu("launch job/launch.json --out").arg(out).fails(1, "replace the input");
        assert_eq!(folder.read("job/y.npy"), floats(Y));
    }
}

#[test]
fn two_outputs_may_not_share_a_name() {
    let folder = saxpy(|file| file["args"][1] = file["args"][2].clone());
    folder.brilgpu("launch job/launch.json --out results").fails(1, "two buffers");
}

#[test]
fn each_repeat_starts_from_the_same_buffers_and_data() {
    let source = "
        (data count (ptr.global int) () 5)
        (kernel k ((out (ptr int)))
          (when (= (local_id.x) 0)
            (+= (at count) 1)
            (+= (at out) (at count))
            (print (at out))))";
    for flags in ["--repeat 3 --device interp", "--repeat 3 --device cpu"] {
        let (result, output) = launch_on_integers(source, &[], flags);
        assert_eq!(result, integers([6, 0, 0, 0]));
        assert!(output.starts_with("6\nk on ") && output.contains("of 3 launches"), "{output}");
    }
}

#[test]
fn json_is_all_that_standard_output_has() {
    let source = "(kernel k ((out (ptr int))) (print 1))";
    let (_, output) = launch_on_integers(source, &[], "--json --repeat 2");
    let times: Value = serde_json::from_str(&output).unwrap();
    assert_eq!((&times["device"], &times["kernel"]), (&json!("cpu"), &json!("k")));
    let [compile, least, median] =
        ["compile_ms", "min_ms", "median_ms"].map(|key| times[key].as_f64().unwrap());
    assert!(compile > 0.0 && least <= median, "{times}");
}

#[test]
fn shared_memory_and_exact_scalars_reach_the_kernel() {
    let source = "
        (kernel k ((out (ptr int)) (cells (ptr.shared int)) (big int) (half f16) (flag bool))
          (let ((me (local_id.x)))
            (set! (at cells me) (cond ((= me 0) (shared.dynamic_bytes))
                                      ((= me 1) big)
                                      ((= me 2) (int (bitcast i16 half)))
                                      (else (int flag))))
            (barrier)
            (set! (at out me) (at cells (- 3 me)))))";
    let args = [
        json!({"local_bytes": 32}),
        json!({"type": "u64", "value": u64::MAX - 1}),
        json!({"type": "f16", "value": 1.5}),
        json!({"type": "u8", "value": 1}),
    ];
    for flags in ["--device interp", "--device cpu"] {
        assert_eq!(launch_on_integers(source, &args, flags).0, integers([1, 0x3e00, -2, 24]));
    }
}

#[test]
fn unsuitable_data_is_refused() {
    let whole = floats(Y);
    for (contents, part) in [
        (npy("<f8", "False", "(3,)", &[0; 24]), "<f8"),
        (npy("<i4", "False", "(6,)", &[0; 24]), "<i4"),
        (npy(">f4", "False", "(6,)", &[0; 24]), "little-endian"),
        (npy("<f4", "True", "(2, 3)", &[0; 24]), "Fortran"),
        (npy("<f4", "False", "(5,)", &[0; 24]), "needs 20"),
        (npy("<f4", "False", "(4611686018427387904,)", &[]), "0 bytes"),
        (whole[..whole.len() - 1].to_vec(), "23 bytes"),
        (whole[..40].to_vec(), "not a .npy file"),
        (b"1, 2, 3".to_vec(), "not a .npy file"),
        (Vec::new(), "not a .npy file"),
    ] {
        let folder = saxpy(|_| {});
        folder.write("job/x.npy", contents);
        let outcome = folder.brilgpu("launch job/launch.json").fails(1, part);
        assert!(outcome.stderr.contains("argument 2"), "{outcome}");
    }
}

#[test]
fn fortran_order_is_accepted_where_it_changes_nothing() {
    let folder = saxpy(|_| {});
    folder.write("job/x.npy", npy("<f4", "True", "(6, 1)", &[0; 24]));
    folder.brilgpu("launch job/launch.json --out results").succeeds();
    assert_eq!(folder.read("results/y.npy"), floats(Y));
}

#[test]
fn a_wrong_launch_file_is_refused() {
    for (place, value, part) in [
        ("/args", json!([]), "has 0 arguments"),
        ("/args/0/type", json!("f64"), "`f64` is not `f32`"),
        ("/args/0/type", json!("quad"), "quad"),
        ("/args/0/value", json!(1e39), "not a value of type"),
        ("/args/0", json!({"type": "f32", "file": "x.npy"}), "\"value\""),
        ("/args/0", json!({"type": "f32", "vlaue": 1}), "vlaue"),
        ("/args/1", json!({"local_bytes": 4}), "\"file\""),
        ("/args/1/file", json!("absent.npy"), "absent.npy"),
        ("/args/3/value", json!(-1), "not a value of type"),
        ("/args/3/value", json!(2.5), "not a value of type"),
        ("/kernel", json!("daxpy"), "the module has `@saxpy`"),
        ("/source", json!("absent.sexp"), "absent.sexp"),
        ("/grid", json!([1, 1, 1, 1]), "one to three sizes"),
        ("/grid", json!([-1]), "-1"),
        ("/grid", json!([1u64 << 40]), "too many"),
        ("/block", json!([0]), "empty"),
        ("/block", json!([64, 64]), "limit of 1024"),
        ("", json!({}), "source"),
    ] {
        let folder = saxpy(|file| *file.pointer_mut(place).unwrap() = value);
        folder.brilgpu("launch job/launch.json").fails(1, part);
    }
}

#[test]
fn a_fault_in_the_kernel_writes_nothing() {
    let folder = saxpy(|file| file["args"][3]["value"] = json!(7));
    folder
        .brilgpu("launch job/launch.json --device interp --out results")
        .fails(2, "group 1, item 2");
    assert!(!folder.path("results/y.npy").exists());
}

#[test]
fn a_list_gives_several_parameters() {
    let source = "(kernel k ((out (ptr int)) (x i32) (y i32) (z i16))
                    (param.vector x y)
                    (set! (at out (local_id.x)) (+ (* 100 (int x)) (* 10 (int y)) (int z))))";
    let args = [json!({"type": "i32", "value": [1, 2]}), json!({"type": "i16", "value": 3})];
    assert_eq!(launch_on_integers(source, &args, "").0, integers([123; 4]));
}

/// Was `struct { float scale; char unread; long *p; short last; }`, and then an `int`.
const UNTYPED: &str = "
(kernel k ((out int) (scale i32) (low i32) (high i32) (last i16) (end i8) (n i32))
  (param.untyped out scale low high last end n)
  (param.struct.align8 scale low high last end)
  (param.gap low 4)
  (param.gap end 5)
  (let ((out (inttoptr (ptr int) out))
        (p (inttoptr (ptr int) (or (zext int low) (shl (zext int high) 32)))))
    (set! (at out 0) (fptosi int (bitcast f32 scale)))
    (set! (at out 1) (at p 3))
    (set! (at out 2) (sext int last))
    (set! (at out 3) (sext int n))))";

fn value(ty: &str, value: impl Into<Value>) -> Value {
    json!({"type": ty, "value": value.into()})
}

fn untyped_launch(source: &str, args: &[Value]) -> Folder {
    let file = json!({"source": "k.sexp", "kernel": "k", "grid": [1], "block": [1], "args": args});
    let folder = Folder::with(&[("k.sexp", source), ("launch.json", &file.to_string())]);
    folder.write("out.npy", integers([0; 4]));
    folder.write("in.npy", integers([5, 6, 7, 8]));
    folder
}

#[test]
fn an_untyped_struct_is_given_as_its_source_had_it() {
    let out = json!({"type": "i64", "file": "out.npy", "out": true});
    let input = json!({"type": "i64", "file": "in.npy"});
    let args = [out, value("f32", 3.0), value("u8", 1), input, value("i16", -2), value("i32", 9)];
    for device in ["interp", "cpu"] {
        let folder = untyped_launch(UNTYPED, &args);
        folder.brilgpu("launch launch.json --out results --device").arg(device).succeeds();
        assert_eq!(folder.read("results/out.npy"), integers([3, 8, -2, 9]));
    }
    untyped_launch(UNTYPED, &args[..4]).brilgpu("launch launch.json").fails(1, "do not fill");
    let shown = untyped_launch(UNTYPED, &[]).brilgpu("info k.sexp").succeeds();
    assert!(shown.contains("at byte 16, untyped"), "{shown}");
}

#[test]
fn an_untyped_parameter_takes_only_its_own_size() {
    let source = "(kernel k ((n i32) (p (ptr i8))) (param.untyped n p))";
    let launch = |args: [Value; 2]| untyped_launch(source, &args);
    launch([value("f32", 1.5), value("u64", 0)]).brilgpu("launch launch.json").succeeds();
    launch([value("f64", 1.5), value("u64", 0)]).brilgpu("launch launch.json").fails(1, "32 bits");
    launch([value("i32", 1), value("u32", 0)]).brilgpu("launch launch.json").fails(1, "8 bytes");
}

#[test]
fn members_that_could_be_of_either_struct_are_refused() {
    let source = "
        (kernel k ((a i8) (b i8) (c i8) (d i8))
          (param.untyped a b c d)
          (param.struct.align4 a b) (param.gap b 6)
          (param.struct.align4 c d) (param.gap d 6))";
    let args = [value("i32", 1), value("i8", [2, 3, 4].to_vec()), value("i32", 5)];
    untyped_launch(source, &args).brilgpu("launch launch.json").fails(1, "several ways");
}
