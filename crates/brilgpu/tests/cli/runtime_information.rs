//! `info --json`, `build --info`, hidden parameters, and the stages that `build` keeps.

use crate::common::{Brilgpu, Folder, example, repository};
use serde_json::{Value, json};

const SOURCE: &str = r#"
typedef struct { char tag; double weight; } entry;
kernel void k(global const uint *in, global float *out, local short *scratch, entry e, global int *both, global int *unused) {
    scratch[0] = 1;
    out[get_global_id(1)] = in[0] * e.weight + both[0]++;
}
kernel void talks(int n) { printf("%d\n", n); }
kernel void quiet(global int *p) { p[get_local_id(0)] = 1; }"#;

fn kernels(command: Brilgpu) -> Value {
    serde_json::from_str::<Value>(&command.succeeds()).unwrap()["kernels"].take()
}

fn each(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|entry| entry[key].clone()).collect()
}

#[test]
#[ignore = "needs Clang"]
fn parameters_are_described() {
    let cuda = "__global__ void k(const unsigned *in, float2 at, int n) {}";
    let folder = Folder::with(&[("k.cl", SOURCE), ("k.cu", cuda)]);
    let kernel = &kernels(folder.brilgpu("info --json k.cl"))[0];
    let of = |key| {
        let params = kernel["params"].as_array().unwrap().iter();
        params
            .filter(|param| !param["space"].is_null())
            .map(|param| param[key].clone())
            .collect::<Value>()
    };
    assert_eq!(of("source_type"), json!(["uint*", "float*", "short*", "int*", "int*"]));
    assert_eq!(of("space"), json!(["global", "global", "shared", "global", "global"]));
    assert_eq!(of("access"), json!(["read", "write", "write", "read_write", "none"]));
    assert_eq!(of("offset"), json!([0, 8, 16, 40, 48]));
    let whole = &kernel["aggregates"][0];
    assert_eq!(
        json!([whole["source_type"], whole["offset"], whole["size"], whole["align"]]),
        json!(["entry", 24, 16, 8])
    );
    let kernel = &kernels(folder.brilgpu("info --json k.cu"))[0];
    assert_eq!(
        each(&kernel["params"], "source_type"),
        json!(["unsigned int const*", null, null, "int"])
    );
}

#[test]
#[ignore = "needs Clang"]
fn a_kernel_with_a_plain_symbol_has_its_source_types() {
    let source = r#"typedef float real; typedef struct { int n; } Anonymous;
        extern "C" __global__ void k(const real *__restrict__ a, volatile float4 *b, void *c,
                                     const size_t n, Anonymous *d, float (*e)[4], bool **f) {}"#;
    let folder = Folder::with(&[("k.cu", source), ("k.hip", source)]);
    for file in ["k.cu", "k.hip"] {
        let kernel = &kernels(folder.brilgpu("info --json").arg(file))[0];
        assert_eq!(
            each(&kernel["params"], "source_type"),
            json!([
                "float const*",
                "float4 volatile*",
                "void*",
                "unsigned long",
                "Anonymous*",
                null,
                "bool**"
            ])
        );
    }
}

#[test]
#[ignore = "needs Clang"]
fn a_parameter_is_hidden_only_where_there_is_no_other_way() {
    let folder = Folder::with(&[("k.cl", SOURCE)]);
    let hidden = |options| {
        let all = kernels(folder.brilgpu("build k.cl -o code --info - --target").words(options));
        all.as_array()
            .unwrap()
            .iter()
            .map(|kernel| each(&kernel["hidden"], "kind"))
            .collect::<Value>()
    };
    assert_eq!(hidden("hsail"), json!([["global_offset"], ["printf_buffer"], []]));
    assert_eq!(hidden("hsail --assume no-offset"), json!([[], ["printf_buffer"], []]));
    assert_eq!(hidden("ptx --global-offset"), json!([["global_offset"], [], []]));
    for options in ["ptx", "amdgpu --arch gfx942", "spirv", "llvm", "cpu"] {
        assert_eq!(hidden(options), json!([[], [], []]), "{options}");
    }
}

#[test]
#[ignore = "needs Clang"]
fn hsail_carries_its_information() {
    let folder = Folder::with(&[("k.cl", SOURCE)]);
    let text = folder.brilgpu("build k.cl --target hsail").succeeds();
    let pragmas = text
        .lines()
        .filter_map(|line| line.strip_prefix("  pragma \"brilgpu.kernel\", ")?.strip_suffix(';'));
    let carried: Value = pragmas
        .map(|quoted| serde_json::from_str::<String>(quoted).unwrap().parse::<Value>().unwrap())
        .collect();
    assert_eq!(carried, kernels(folder.brilgpu("info --json k.cl --target hsail")));
    assert_eq!(
        carried[0]["hidden"],
        json!([{"kind": "global_offset", "axis": 1, "offset": 56, "size": 8}])
    );
}

#[test]
#[ignore = "needs Clang"]
fn the_schema_names_every_key() {
    fn check(value: &Value, schema: &str) {
        value.as_array().into_iter().flatten().for_each(|entry| check(entry, schema));
        for (key, inner) in value.as_object().into_iter().flatten() {
            assert!(schema.contains(&format!("`{key}`")), "{key}");
            check(inner, schema);
        }
    }
    let schema = std::fs::read_to_string(repository().join("docs/runtime-information.md")).unwrap();
    check(
        &kernels(Folder::with(&[("k.cl", SOURCE)]).brilgpu("info --json k.cl --target hsail")),
        &schema,
    );
}

#[test]
#[ignore = "needs Clang"]
fn each_stage_is_kept_even_if_a_later_one_fails() {
    let folder =
        Folder::with(&[("k.cl", SOURCE), ("bad.cl", "void f(void); kernel void k() { f(); }")]);
    let code = folder.brilgpu("build k.cl --target ptx --keep stages").succeeds();
    assert_eq!(folder.read("stages/5-code.ptx"), code.as_bytes());
    for stage in ["1-k.cl.ll", "2-module.bril", "3-optimised.bril"] {
        assert!(
            folder.brilgpu(&format!("info stages/{stage}")).succeeds().contains("kernel @quiet")
        );
    }
    assert!(String::from_utf8(folder.read("stages/4-for-llvm.ll")).unwrap().contains("ptx_kernel"));
    folder.brilgpu("build bad.cl --target hsail --keep failed").fails(1, "extern");
    assert!(folder.path("failed/2-module.bril").exists());
}

#[test]
#[ignore = "needs Clang"]
fn a_higher_level_optimises_more() {
    let source = "kernel void k(global int *p) { int a[4]; for (int i = 0; i < 4; i++) a[i] = p[i]; p[0] = a[0] + a[3]; }";
    let folder = Folder::with(&[("k.cl", source)]);
    for (target, private) in [("hsail", "st_private"), ("ptx", ".local")] {
        let has_array = |level| {
            folder
                .brilgpu(&format!("build k.cl --target {target} {level}"))
                .succeeds()
                .contains(private)
        };
        assert_eq!(
            ["-O0", "-O2", "-O3", ""].map(has_array),
            [true, false, false, false],
            "{target}"
        );
    }
    folder.brilgpu("build k.cl --target hsail -O4").fails(1, "0..=3");
}

fn launch_with_offset(launch: Brilgpu) {
    let source = r#"kernel void k() {
        if (get_global_id(0) == 5000000003 && get_global_id(1) == 8)
            printf("%lu %lu %lu %u\n", get_global_offset(0), get_global_offset(1), get_group_id(0), get_work_dim());
    }"#;
    let file = json!({"source": "k.cl", "kernel": "k", "grid": [2], "block": [2, 2], "offset": [5_000_000_000u64, 7]});
    let folder = Folder::with(&[("k.cl", source), ("k.json", &file.to_string())]);
    assert_eq!(launch.arg(folder.path("k.json")).succeeds(), "5000000000 7 1 2\n");
}

#[test]
#[ignore = "needs Clang"]
fn a_launch_file_gives_an_offset() {
    for device in ["interp", "cpu"] {
        launch_with_offset(crate::common::brilgpu("launch --device").arg(device));
    }
}

#[test]
#[ignore = "needs an OpenCL runtime, HSAILasm and gccbrig-11"]
fn an_offset_is_the_same_on_opencl_and_in_hsail() {
    launch_with_offset(crate::common::brilgpu("launch --device opencl"));
    launch_with_offset(example("hsail_launcher", "launch"));
}
