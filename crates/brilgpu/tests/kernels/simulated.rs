//! NVIDIA's code without a card: our PTX, imported again.

use crate::common::{Brilgpu, Folder, Outcome, brilgpu, repository};
use crate::program::directives;
use serde_json::{Value, json};
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

/// The stand-in's sm_90 on `cpu`, and its sm_70 on `interp`.
pub const CARDS: &[&str] = &["cuda:0", "cuda:1"];

/// NVIDIA's subgroups have 32 lanes.
const TOO_WIDE: &str = "--subgroup-size 64";

/// The programs whose host code cannot launch what `build` writes.
pub const NOT_AS_BUILT: &[&str] = &[
    "data-with-relocations",           // the host reads the kernel's data
    "launch-axes",                     // CUDA's launches do not say how many they have
    "launch-offset",                   // nor have they an offset
    "launch-parameters-of-every-type", // `build` refuses to print a `char`
    "launch-specialize",               // it needs a build for each value
    "launch-target-is",                // `build` refuses a kernel that is never launched
    "loop-without-exit",               // a `bool` parameter has become a byte
    "pointer-generic-as-integer",      // a `ptr.shared` parameter has become an offset
    "shared-sized-at-launch",          // the same
];

static DRIVER_FOLDER: LazyLock<String> = LazyLock::new(|| {
    let built = Command::new(repository().join("tools/simulated-cuda.sh")).output().unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    String::from_utf8(built.stdout).unwrap().trim_end().to_owned()
});

/// `brilgpu run` on a device, which if it is `cuda` is behind the stand-in for the driver.
pub fn run_on(device: &str) -> Brilgpu {
    let run = brilgpu("run --device").words(device);
    if device.starts_with("cuda") { run.env("LD_LIBRARY_PATH", &*DRIVER_FOLDER) } else { run }
}

pub fn on_cuda(file: &Path, source: &str) -> Vec<(String, Outcome)> {
    let flags = [""].into_iter().chain(directives(source, "ALSO:"));
    let flags = flags.filter(|&flags| flags != TOO_WIDE);
    let devices = flags.flat_map(|flags| CARDS.iter().map(move |card| format!("{card} {flags}")));
    devices.map(|device| (String::new(), run_on(&device).arg(file).run())).collect()
}

/// The program's host code, with the kernels from `build --target ptx` in the place of its own.
pub fn as_built(file: &Path, _: &str) -> Vec<(String, Outcome)> {
    let folder = Folder::with(&[("nothing.bril", "")]);
    let json = |words| -> Value {
        serde_json::from_str(&folder.brilgpu(words).arg(file).succeeds()).unwrap()
    };
    let (info, mut host) = (json("info --json"), json("convert --to json nothing.bril"));
    let kernels = info["kernels"].as_array().unwrap();
    let is_kernel = |function: &Value| kernels.iter().any(|it| it["name"] == function["name"]);
    host["functions"].as_array_mut().unwrap().retain(|function| !is_kernel(function));
    let imported = kernels.iter().map(|it| json!({"name": it["symbol"], "alias": it["name"]}));
    host["imports"] = json!([{"path": "built.ptx", "functions": imported.collect::<Value>()}]);
    folder.write("host.json", host.to_string());

    folder.brilgpu("build --target ptx -o built.ptx").arg(file).succeeds();
    let mut outcome = folder.brilgpu("run host.json --device interp").run();
    // Such a kernel prints why it stops, and then traps.
    if outcome.stderr.contains("`trap`") {
        let last_line = outcome.stdout.trim_end().rfind('\n').map_or(0, |end| end + 1);
        outcome.stderr += &outcome.stdout.split_off(last_line);
    }
    vec![(String::new(), outcome)]
}
