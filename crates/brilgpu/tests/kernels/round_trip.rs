//! A program's host code, with what `build` makes of its kernels imported in their place.

use crate::common::{Folder, Outcome};
use crate::program::Runs;
use serde_json::{Value, json};
use std::path::Path;

/// The programs whose host code cannot launch what `build` writes: why, in which ways, and which.
const LEFT_OUT: &[(&str, &str, &str)] = &[
    ("the host reads the kernel's data", ALL, "data-with-relocations"),
    ("`build` refuses to print a `char`", ALL, "launch-parameters-of-every-type"),
    ("it needs a build for each value", ALL, "launch-specialize"),
    ("`build` refuses a kernel that is never launched", ALL, "launch-target-is"),
    ("CUDA's launches have three axes and no offset", "ptx", "launch-axes launch-offset"),
    ("a `bool` has become a byte", "ptx spirv llvm-spirv llvm-opencl", "loop-without-exit"),
    ("an `f16` has become an integer", "spirv", "fold-narrowed-product"),
    (
        "only PTX has untyped parameters",
        "spirv llvm-spirv llvm-opencl llvm-canonical",
        "launch-untyped-host-memory launch-untyped-parameters",
    ),
    (
        "shared memory is passed in another way",
        "ptx spirv llvm-spirv llvm-opencl",
        "pointer-generic-as-integer shared-sized-at-launch",
    ),
    (
        "dynamic shared memory has become a parameter",
        "spirv llvm-spirv llvm-opencl",
        "pointer-in-space",
    ),
    (
        "OpenCL cannot stop a launch",
        "spirv",
        "loop-left-only-by-trap report-assert report-assert-guards-access report-trap",
    ),
    ("OpenCL prints only literal strings", "spirv", "report-strings"),
];
const ALL: &str = "ptx spirv llvm-spirv llvm-opencl llvm-canonical";

const WAYS: &[(&str, Runs)] = &[
    ("ptx", |file, _| run_as_built(file, "--target ptx", "built.ptx").1),
    ("spirv", |file, _| run_as_built(file, "--target spirv", "built.spv").1),
    ("llvm-spirv", |file, _| run_as_built(file, "--target llvm --builtins spirv", "built.bc").1),
    ("llvm-opencl", |file, _| run_as_built(file, "--target llvm --builtins opencl", "built.ll").1),
    ("llvm-canonical", as_canonical),
];

pub fn ways_for(file: &Path) -> impl Iterator<Item = (&'static str, Runs)> {
    let (stem, lists) = (file.file_stem().unwrap().to_str().unwrap(), |all: &str, one: &str| {
        all.split(' ').any(|it| it == one)
    });
    let is_left_out = move |way: &str| {
        LEFT_OUT.iter().any(|(_, ways, stems)| lists(ways, way) && lists(stems, stem))
    };
    WAYS.iter().copied().filter(move |(way, _)| !is_left_out(way))
}

fn as_canonical(file: &Path, _: &str) -> Vec<(String, Outcome)> {
    let (folder, outcomes) = run_as_built(file, "--target llvm", "built.ll");
    let again = folder.brilgpu("build --target llvm built.ll").succeeds();
    let first = String::from_utf8(folder.read("built.ll")).unwrap();
    let change = first.lines().zip(again.lines()).find(|(before, after)| before != after);
    assert!(first == again, "a second export changes {change:#?}");
    outcomes
}

fn run_as_built(file: &Path, options: &str, built: &str) -> (Folder, Vec<(String, Outcome)>) {
    let folder = Folder::with(&[("nothing.bril", "")]);
    let json = |words| -> Value {
        serde_json::from_str(&folder.brilgpu(words).arg(file).succeeds()).unwrap()
    };
    let (info, mut host) = (json("info --json"), json("convert --to json nothing.bril"));
    let kernels = info["kernels"].as_array().unwrap();
    let is_kernel = |function: &Value| kernels.iter().any(|it| it["name"] == function["name"]);
    host["functions"].as_array_mut().unwrap().retain(|function| !is_kernel(function));
    let imported = kernels.iter().map(|it| json!({"name": it["symbol"], "alias": it["name"]}));
    host["imports"] = json!([{"path": built, "functions": imported.collect::<Value>()}]);
    folder.write("host.json", host.to_string());

    folder.brilgpu("build").words(options).arg("-o").arg(built).arg(file).succeeds();
    // SPIR-V has no barrier for some of a subgroup, so ours counts on lanes that run in step.
    let is_in_step = built.ends_with(".spv")
        && std::fs::read_to_string(file).unwrap().contains("subgroup.barrier");
    let mut outcome = folder
        .brilgpu("run host.json --device interp")
        .words(if is_in_step { "--ignore-races" } else { "" })
        .run();
    // Such a kernel may print where and why it stops, and then traps.
    let last_line = outcome.stdout.trim_end().rfind('\n').map_or(0, |end| end + 1);
    if outcome.stderr.contains("`trap`") && outcome.stdout[last_line..].contains(".sexp:") {
        outcome.stderr += &outcome.stdout.split_off(last_line);
    }
    (folder, vec![(String::new(), outcome)])
}
