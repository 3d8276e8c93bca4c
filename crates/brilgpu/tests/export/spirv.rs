//! SPIR-V's own features, from assembly, and modules that make the trip in and out.

use crate::common::{Folder, repository};
use serde_json::Value;

fn assembled(name: &str, version: &str) -> Folder {
    let source =
        std::fs::read_to_string(repository().join(format!("tests/foreign/spirv/{name}.spvasm")));
    from_text(&source.unwrap(), version)
}

fn from_text(text: &str, version: &str) -> Folder {
    let folder = Folder::with(&[("k.spvasm", text)]);
    folder.tool(&format!("spirv-as --target-env spv{version} k.spvasm -o k.spv"));
    folder
}

impl Folder {
    /// Launches a kernel of `k.spv` that has no parameters.
    fn launch(&self, kernel: &str, device: &str) -> crate::common::Brilgpu {
        self.write(
            "host.sexp",
            format!(
                r#"(import "k.spv" ({kernel} as k ())) (function main () (launch k 1 4) (sync))"#
            ),
        );
        self.brilgpu("run host.sexp --device").arg(device)
    }
}

/// Each comment that starts with `OUT:` is a line that the kernel prints.
#[test]
#[ignore = "needs spirv-as and spirv-val"]
fn instructions_give_the_specifications_values() {
    for version in ["1.5", "1.6"] {
        let folder = assembled("instructions", version);
        folder.tool("spirv-val k.spv");
        let text = folder.text("k.spvasm");
        let expected: Vec<_> =
            text.lines().filter_map(|line| line.strip_prefix("; OUT: ")).collect();
        for device in ["interp", "cpu"] {
            assert_eq!(
                folder.launch("all", device).succeeds().lines().collect::<Vec<_>>(),
                expected
            );
        }
    }
}

#[test]
#[ignore = "needs spirv-as"]
fn the_source_language_and_the_byte_order_change_nothing() {
    let text = assembled("instructions", "1.4").text("k.spvasm");
    let imported = |folder: &Folder| folder.brilgpu("convert k.spv --to text").succeeds();
    let first = from_text(&text, "1.4");
    for source in ["OpSource OpenCL_CPP 100000", "OpSource Unknown 0", ""] {
        assert_eq!(
            imported(&from_text(&text.replace("OpSource OpenCL_C 200000", source), "1.4")),
            imported(&first)
        );
    }
    let swapped = Folder::with(&[]);
    swapped.write(
        "k.spv",
        first
            .read("k.spv")
            .chunks(4)
            .flat_map(|word| word.iter().rev().copied())
            .collect::<Vec<_>>(),
    );
    assert_eq!(imported(&swapped), imported(&first));
}

#[test]
#[ignore = "needs spirv-as"]
fn specialisation_constants_take_values() {
    let folder = assembled("constants", "1.2");
    let printed = |options: &str| folder.launch("sized", "cpu").words(options).succeeds();
    assert_eq!(printed(""), "12 bytes, 1.5, -1\n");
    assert_eq!(
        printed("--spec-const 1=10 --spec-const 2=-0.25 --spec-const 3=false"),
        "44 bytes, -0.25, 1\n"
    );
    let refused =
        |option: &str, why| folder.brilgpu("check k.spv --spec-const").arg(option).fails(1, why);
    refused("1=4294967296", "constant 1 is a `i32`");
    refused("3=maybe", "constant 3 is a `bool`");
    refused("9=1", "no SPIR-V module has the specialisation constant 9");
}

#[test]
#[ignore = "needs spirv-as"]
fn a_refusal_has_a_name_and_a_line_and_spares_other_kernels() {
    let folder = assembled("refusals", "1.2");
    for (kernel, name, place) in [
        ("timed", "`OpReadClockKHR`", "user.cl:12:3"),
        ("sampled", "`OpConstantSampler`", "user.cl:20:5"),
    ] {
        let outcome = folder.launch(kernel, "interp").fails(2, name);
        assert!(outcome.stderr.contains(place), "{outcome}");
    }
    folder.launch("strays", "interp").fails(2, "user.cl:31:9");
    folder.launch("plain", "cpu").succeeds();
    folder.brilgpu("check k.spv").fails(1, "an image is not supported");

    let shader = "OpCapability Shader\nOpMemoryModel Logical GLSL450";
    from_text(shader, "1.0").brilgpu("check k.spv").fails(1, "a shader module");
    from_text("OpMemoryModel Physical32 OpenCL", "1.0")
        .brilgpu("check k.spv")
        .fails(1, "32-bit addresses");
}

#[test]
fn damage_is_an_error_and_never_a_crash() {
    let whole = std::fs::read(repository().join("tests/foreign/spirv/sycl.spv")).unwrap();
    let check =
        |bytes: &[u8]| brilgpu_import::spirv::import(bytes, "k.spv", &mut Default::default());
    let message = |bytes: &[u8]| check(bytes).unwrap_err().remove(0).message;
    assert!(message(b"; SPIR-V\n").contains("not a SPIR-V binary"));
    assert!(message(&whole[..whole.len() - 2]).contains("cut short"));
    assert!(message(&[&whole[..5], &[9], &whole[6..]].concat()).contains("SPIR-V 1.9"));
    for at in (20..whole.len()).step_by(whole.len() / 300 * 4) {
        let mut damaged = whole.clone();
        damaged[at] = damaged[at].wrapping_add(1);
        if let Ok(program) = check(&damaged) {
            brilgpu_ir::check(&program).unwrap_or_else(|errors| panic!("at {at}: {}", errors[0]));
        }
    }
}

/// Each kernel's name, and what `clSetKernelArg` must pass.
fn interface(folder: &Folder, file: &str) -> Vec<Value> {
    let mut info: Value =
        serde_json::from_str(&folder.brilgpu("info --json").arg(file).succeeds()).unwrap();
    let describe = |kernel: &mut Value| {
        let params =
            kernel["params"].as_array().unwrap().iter().map(|it| [&it["offset"], &it["size"]]);
        let aggregates = kernel["aggregates"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| [&it["kind"], &it["size"], &it["align"]]);
        serde_json::json!([
            kernel["name"],
            params.collect::<Vec<_>>(),
            aggregates.collect::<Vec<_>>(),
            kernel["group_size"]
        ])
    };
    info["kernels"].as_array_mut().unwrap().iter_mut().map(describe).collect()
}

#[test]
#[ignore = "needs clang-22 and spirv-val"]
fn in_and_out_again_keeps_names_and_layouts() {
    let source = "
        struct Inner { char tag; double weight; };
        struct Outer { char first; float4 lanes; short last; struct Inner inner; };
        struct __attribute__((packed)) Tight { char a; int b; };
        kernel __attribute__((reqd_work_group_size(4, 2, 1)))
        void every_kind(char c, struct Outer outer, float3 v, global half *h, struct Tight tight,
                        local int *scratch, constant long *table, global float *out) {
            scratch[0] = c + outer.first + outer.last + outer.inner.tag + tight.b;
            *out = outer.lanes.z + outer.inner.weight + v.z + vload_half(0, h) + *scratch + *table;
        }";
    let folder = Folder::with(&[("k.cl", source)]);
    folder.tool("clang-22 --target=spirv64v1.2 -cl-std=CL1.2 -O2 -c k.cl -o clang.spv");
    folder.brilgpu("build k.cl --target spirv -o ours.spv").succeeds();
    assert_eq!(interface(&folder, "ours.spv"), interface(&folder, "k.cl"));
    folder.write(
        "sycl.spv",
        std::fs::read(repository().join("tests/foreign/spirv/sycl.spv")).unwrap(),
    );
    for file in ["clang.spv", "ours.spv", "sycl.spv"] {
        folder.brilgpu("build --target spirv -o out.spv").arg(file).succeeds();
        folder.tool("spirv-val out.spv");
        assert_eq!(interface(&folder, "out.spv"), interface(&folder, file));
    }
}
