//! NVIDIA's code without a card: our PTX, imported again.

use crate::common::{Brilgpu, Outcome, brilgpu, example, repository};
use crate::program::directives;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

/// The stand-in's sm_90 on `cpu`, and its sm_70 on `interp`.
pub const CARDS: &[&str] = &["cuda:0", "cuda:1"];

/// NVIDIA's subgroups have 32 lanes.
const TOO_WIDE: &str = "--subgroup-size 64";

static DRIVER_FOLDER: LazyLock<String> = LazyLock::new(|| {
    let built = Command::new(repository().join("tools/simulated-cuda.sh")).output().unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    String::from_utf8(built.stdout).unwrap().trim_end().to_owned()
});

/// `brilgpu run` on a device, which if it is `cuda` is behind the stand-in for the driver.
pub fn run_on(device: &str) -> Brilgpu {
    if device == "hsail" {
        return example("hsail_launcher", "run");
    }
    let run = brilgpu("run --device").words(device);
    if device.starts_with("cuda") { run.env("LD_LIBRARY_PATH", &*DRIVER_FOLDER) } else { run }
}

pub fn on_cuda(file: &Path, source: &str) -> Vec<(String, Outcome)> {
    let flags = [""].into_iter().chain(directives(source, "ALSO:"));
    let flags = flags.filter(|&flags| flags != TOO_WIDE);
    let devices = flags.flat_map(|flags| CARDS.iter().map(move |card| format!("{card} {flags}")));
    devices.map(|device| (String::new(), run_on(&device).arg(file).run())).collect()
}
